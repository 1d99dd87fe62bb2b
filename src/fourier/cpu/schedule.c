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
    bool own_scratch; /* whether each thread uses its own, or all share the first */
} schedule;

static int64_t block_count(const gw_crew *crew, const gw_pass *pass) {
    return gw_divide_up(pass->lines[0], crew->lanes) * pass->lines[1] * pass->lines[2] *
           pass->lines[3];
}

static gw_block block_at(const gw_pass *pass, int lanes, const int64_t line[], int scratch) {
    gw_block block = {.first = line[0], .lines = (int)gw_min(lanes, pass->lines[0] - line[0])};
    for (int i = 0; i < GW_VIEWS; i++) {
        const gw_view *view = &pass->views[i];
        if (!view->data)
            continue;
        block.at[i] = view->data + scratch * view->per_worker;
        for (int level = 0; level < GW_LEVELS; level++)
            block.at[i] += line[level] * view->across[level];
    }
    return block;
}

static void run_blocks(const schedule *plan, const gw_pass *pass, int64_t first, int64_t end,
                       int worker) {
    const gw_crew *crew = plan->crew;
    const int64_t across = gw_divide_up(pass->lines[0], crew->lanes);
    int64_t line[GW_LEVELS] = {first % across * crew->lanes}, rest = first / across;
    for (int level = 1; level < GW_LEVELS && rest > 0; rest /= pass->lines[level++])
        line[level] = rest % pass->lines[level];

    const int scratch = plan->own_scratch ? worker : 0;
    char *buffer = crew->buffers + (size_t)worker * crew->buffer_bytes;
    gw_block next = block_at(pass, crew->lanes, line, scratch);
    for (int64_t index = first; index < end; index++) {
        const gw_block block = next;
        line[0] += crew->lanes;
        for (int level = 0; level + 1 < GW_LEVELS && line[level] >= pass->lines[level]; level++) {
            line[level] = 0;
            line[level + 1]++;
        }
        if (index + 1 < end)
            next = block_at(pass, crew->lanes, line, scratch);
        crew->kernels->transform(pass, &block, index + 1 < end ? &next : NULL, buffer);
    }
}

static void run_task(void *state, int64_t task, int worker) {
    const schedule *plan = state;
    const int64_t units = plan->end - plan->first;
    const int64_t least = units / plan->tasks, longer = units % plan->tasks;
    const int64_t first = plan->first + task * least + gw_min(task, longer);
    const int64_t end = first + least + (task < longer);
    if (plan->count == 1) {
        run_blocks(plan, plan->passes, first, end, worker);
        return;
    }
    for (int64_t part = first; part < end; part++)
        for (const gw_pass *pass = plan->passes; pass < plan->passes + plan->count; pass++) {
            const int64_t blocks = block_count(plan->crew, pass) / plan->units;
            run_blocks(plan, pass, part * blocks, (part + 1) * blocks, worker);
        }
}

static gw_status run(schedule plan, int64_t unit_cells) {
    const gw_crew *crew = plan.crew;
    const int64_t units = plan.end - plan.first;
    if (units * unit_cells <= FEW_CELLS) {
        plan.tasks = 1;
        run_task(&plan, 0, 0);
        return GW_OK;
    }
    const int64_t wanted = crew->threads == 1 ? 1 : TASKS_PER_THREAD * (int64_t)crew->threads;
    plan.tasks = gw_min(units, gw_max(wanted, gw_divide_up(units * unit_cells, MOST_TASK_CELLS)));
    return gw_parallel_watched(crew->watch, crew->threads, plan.tasks, run_task, &plan);
}

gw_status gw_run_passes(const gw_crew *crew, const gw_pass *passes, int count, int64_t parts,
                        int scratches) {
    int64_t part_cells = 0;
    for (const gw_pass *pass = passes; pass < passes + count; pass++)
        part_cells = gw_max(part_cells,
                            block_count(crew, pass) / parts * crew->lanes * pass->stages->length);
    if (count > 1 && gw_parts_suffice(crew->threads, parts) && part_cells <= MOST_TASK_CELLS &&
        (scratches == 0 || scratches >= crew->threads))
        return run((schedule){crew, passes, count, parts, 0, parts, .own_scratch = true},
                   part_cells);

    const int64_t rounds = scratches > 0 ? parts : 1;
    for (int64_t round = 0; round < rounds; round++)
        for (const gw_pass *pass = passes; pass < passes + count; pass++) {
            const int64_t blocks = block_count(crew, pass), share = blocks / rounds;
            GW_TRY(run((schedule){crew, pass, 1, blocks, round * share, (round + 1) * share,
                                  .own_scratch = false},
                       crew->lanes * pass->stages->length));
        }
    return GW_OK;
}
