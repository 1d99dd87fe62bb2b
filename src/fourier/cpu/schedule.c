/* Shares out the blocks of passes among threads. A block's result does not depend on who takes it.
 */
#include "base/pool.h"
#include "fourier/cpu/pass.h"

enum {
    TASKS_PER_THREAD = 4,
    FEW_CELLS = 1 << 12,      /* which take less time than sharing them out, or asking the watch */
    MOST_TASK_CELLS = 1 << 23 /* so that a call can stop soon */
};

/* Each task takes its share of a range of units, through all of the passes. A unit is one part of
 * several passes, or one block of a single pass. */
typedef struct schedule {
    const gw_crew *crew;
    const gw_pass *passes;
    int count;
    int64_t units; /* in all */
    int64_t first, end, tasks;
} schedule;

static int64_t block_count(const gw_crew *crew, const gw_pass *pass) {
    return gw_block_count(pass->lines[0], crew->lanes) * gw_product(pass->lines + 1);
}

static void find_block(const gw_pass *pass, int lanes, const int64_t line[], int scratch,
                       gw_block *block) {
    block->first = line[0];
    block->lines = (int)gw_min(lanes, pass->lines[0] - line[0]);
    for (int i = 0; i < GW_VIEWS; i++) {
        const gw_view *view = &pass->views[i];
        block->at[i] = view->data;
        if (view->data)
            block->at[i] += scratch * view->per_worker + line[0] * view->across[0] +
                            line[1] * view->across[1] + line[2] * view->across[2] +
                            line[3] * view->across[3];
    }
}

/* With the buffer of one thread, and the scratch of the same or of the first. */
static void run_blocks(const gw_crew *crew, const gw_pass *pass, int64_t first, int64_t end,
                       int worker, int scratch) {
    int64_t line[GW_INDICES] = {0};
    for (int64_t index = 0, rest = first; rest > 0; index++) {
        const int64_t count =
            index ? pass->lines[index] : gw_block_count(*pass->lines, crew->lanes);
        line[index] = rest % count * (index ? 1 : crew->lanes);
        rest /= count;
    }
    char *buffer = crew->buffers + (size_t)worker * crew->buffer_bytes;
    gw_block blocks[2];
    find_block(pass, crew->lanes, line, scratch, &blocks[first & 1]);
    for (int64_t number = first; number < end; number++) {
        gw_block *next = number + 1 < end ? &blocks[~number & 1] : NULL;
        line[0] += crew->lanes;
        for (int index = 0; index + 1 < GW_INDICES && line[index] >= pass->lines[index]; index++) {
            line[index] = 0;
            line[index + 1]++;
        }
        if (next)
            find_block(pass, crew->lanes, line, scratch, next);
        crew->kernels->transform(pass, &blocks[number & 1], next, crew->prefetches, buffer);
    }
}

static void run_task(void *state, int64_t task, int worker) {
    const schedule *plan = state;
    const int64_t units = plan->end - plan->first;
    const int64_t least = units / plan->tasks, longer = units % plan->tasks;
    const int64_t first = plan->first + task * least + gw_min(task, longer);
    const int64_t end = first + least + (task < longer);
    if (plan->count == 1) {
        run_blocks(plan->crew, plan->passes, first, end, worker, 0);
        return;
    }
    for (int64_t part = first; part < end; part++)
        for (const gw_pass *pass = plan->passes; pass < plan->passes + plan->count; pass++) {
            const int64_t blocks = block_count(plan->crew, pass) / plan->units;
            run_blocks(plan->crew, pass, part * blocks, (part + 1) * blocks, worker, worker);
        }
}

static gw_status run(schedule plan, int64_t unit_cells) {
    const gw_crew *crew = plan.crew;
    const int64_t units = plan.end - plan.first;
    const int64_t wanted = crew->threads == 1 ? 1 : TASKS_PER_THREAD * (int64_t)crew->threads;
    plan.tasks = gw_min(units, gw_max(wanted, gw_divide_up(units * unit_cells, MOST_TASK_CELLS)));
    return gw_parallel_watched(crew->watch, crew->threads, plan.tasks, run_task, &plan);
}

/* Whether whole parts keep all the threads busy. */
static bool parts_suffice(int threads, int64_t parts) {
    return parts % threads == 0 || parts >= TASKS_PER_THREAD * (int64_t)threads;
}

gw_status gw_run_passes(const gw_crew *crew, const gw_pass *passes, int count, int64_t parts,
                        int scratches) {
    const gw_pass *const end = passes + count;
    int64_t cells = 0;
    for (const gw_pass *pass = passes; pass < end; pass++)
        cells = gw_max(cells, block_count(crew, pass) * crew->lanes * pass->stages->length);
    if (cells <= FEW_CELLS && (scratches == 0 || parts == 1)) {
        for (const gw_pass *pass = passes; pass < end; pass++)
            run_blocks(crew, pass, 0, block_count(crew, pass), 0, 0);
        return GW_OK;
    }
    if (count > 1 && parts_suffice(crew->threads, parts) && cells / parts <= MOST_TASK_CELLS &&
        (scratches == 0 || scratches >= crew->threads))
        return run((schedule){crew, passes, count, parts, .end = parts}, cells / parts);

    const int64_t rounds = scratches > 0 ? parts : 1;
    for (int64_t round = 0; round < rounds; round++)
        for (const gw_pass *pass = passes; pass < end; pass++) {
            const int64_t blocks = block_count(crew, pass), share = blocks / rounds;
            GW_TRY(run((schedule){crew, pass, 1, blocks, round * share, .end = (round + 1) * share},
                       crew->lanes * pass->stages->length));
        }
    return GW_OK;
}
