/* Hands chunks of sorted points to threads.
 *
 * A thread spreads a chunk into private tiles. Those are added to the grid once every earlier chunk
 * that overlaps them has been. Each cell thus gets its sums in one fixed order, without locks or
 * atomic additions, and results repeat bit for bit. The sort puts overlapping chunks far apart, but
 * in a cluster all of them overlap. So a thread that finishes out of turn parks its tiles, for
 * whichever thread finds that their turn has come, and goes on in a second workspace.
 *
 * Long sums of like terms would drift, so they keep what each addition rounds off, and put it into
 * the next. Each thread has tiles of such remainders for its crowded chunks; and a tile of the grid
 * that has very many chunks has its own, which those chunks use in their turns. */
#include "gridding/cpu/sweep.h"

#include "base/pool.h"
#include "device/cpu/context.h"
#include "gridding/cpu/cost.h"
#include "gridding/cpu/sort.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARED_TILE_BYTES = 256 << 10, /* one thread's tiles stay in its level-2 cache */
    TASKS_PER_THREAD = 4
};

struct gw_sweep {
    gw_job job;
    int threads;
    gw_polynomials polynomials;
    gw_chunks sorted;
    gw_buffer workspaces; /* each thread has its own; the remainders follow them */
    gw_buffer added;      /* a flag for each task */
};

/* A workspace holds one of these, or the number of the task that is parked in it. */
enum {
    VACANT = -1,
    BEING_ADDED = -2
};

typedef struct workspace {
    _Atomic int64_t state;
    _Alignas(GW_LINE_BYTES) char tiles[];
} workspace;

/* One call. Task number `set` * chunks + `chunk` takes that chunk through the `set`-th set of
 * `sharing` transforms, which share one evaluation of the weights. */
typedef struct pass {
    const gw_sweep *sweep;
    const gw_gridding_kernels *kernels;
    int64_t transforms, sharing;
    char *strengths;
    const gw_grid *grid;
    _Alignas(GW_LINE_BYTES) _Atomic int64_t first_pending; /* every task before it is added */
    atomic_int parked;
} pass;

static size_t tile_bytes(const gw_job *job) {
    return (size_t)gw_tile_stride(job->precision, job->dim, job->width, 3) *
           gw_complex_bytes(job->precision);
}

static int64_t most_sharing(const gw_job *job) {
    return gw_max(1, gw_min(job->group, (int64_t)(SHARED_TILE_BYTES / tile_bytes(job))));
}

static size_t workspace_bytes(const gw_job *job) {
    return sizeof(workspace) + (size_t)most_sharing(job) * tile_bytes(job);
}

/* Thread t has numbers t, and t + `threads` if there is a second. */
static int workspace_count(int threads) {
    return threads > 1 ? 2 * threads : 1;
}

static workspace *workspace_at(const gw_sweep *sweep, int number) {
    return (workspace *)((char *)sweep->workspaces.data +
                         (size_t)number * workspace_bytes(&sweep->job));
}

/* Tiles of remainders follow the workspaces: first each thread's, if any chunk is crowded, and then
 * those of the busy tiles. These two count the tiles before a thread's, and before a busy tile's.
 */
static int64_t threads_remainders(const gw_sweep *sweep, int threads) {
    return sweep->sorted.crowded ? threads * most_sharing(&sweep->job) : 0;
}

static int64_t grids_remainders(const gw_sweep *sweep, int64_t busy_tiles) {
    return threads_remainders(sweep, sweep->threads) + busy_tiles * sweep->job.group;
}

static char *remainders_at(const gw_sweep *sweep, int64_t tile) {
    return (char *)workspace_at(sweep, workspace_count(sweep->threads)) +
           (size_t)tile * tile_bytes(&sweep->job);
}

static int gridding_threads(const gw_context *context, const gw_job *job) {
    return gw_cpu_threads_for(context, (double)job->group *
                                           gw_cpu_gridding_seconds(context, job, job->spreads));
}

double gw_sweep_bytes(const gw_context *context, const gw_job *job) {
    const int threads = gridding_threads(context, job);
    const double remainders = (job->points > job->chain ? threads * (double)most_sharing(job) : 0) +
                              gw_cpu_most_busy_tiles(context, job) * (double)job->group;
    return gw_cpu_sort_bytes(context, job) + gw_cpu_most_chunks(context, job) * (double)job->group +
           workspace_count(threads) * (double)workspace_bytes(job) +
           (job->lean ? 0 : remainders * (double)tile_bytes(job));
}

static void round_polynomials(const gw_window *window, gw_precision precision,
                              gw_polynomials *polynomials) {
    for (int cell = 0; cell < (window->width + 1) / 2; cell++)
        for (int degree = 0; degree <= GW_WINDOW_DEGREE(window->width); degree++) {
            if (precision == GW_SINGLE)
                polynomials->in_single[cell][degree] = (float)window->coefficients[degree][cell];
            else
                polynomials->in_double[cell][degree] = window->coefficients[degree][cell];
        }
}

gw_status gw_sweep_prepare(gw_context *context, const gw_job *job, const gw_window *window,
                           const gw_fold folds[3], const gw_points *points, gw_sweep **sweep) {
    if (!*sweep)
        *sweep = calloc(1, sizeof **sweep);
    gw_sweep *self = *sweep;
    if (!self)
        return GW_OUT_OF_HOST_MEMORY;
    self->job = *job;
    self->threads = gridding_threads(context, job);
    round_polynomials(window, job->precision, &self->polynomials);
    GW_TRY(gw_cpu_sort(context, job, folds, points, self->threads, &self->sorted));
    GW_TRY(gw_buffer_reserve(context, &self->added, (size_t)(self->sorted.count * job->group)));
    const int64_t remainders = grids_remainders(self, self->sorted.busy_tiles);
    GW_TRY(gw_buffer_reserve(context, &self->workspaces,
                             (size_t)workspace_count(self->threads) * workspace_bytes(job) +
                                 (size_t)remainders * tile_bytes(job)));
    /* Vectors reach past a chunk's box, where subnormal numbers would slow them. */
    return gw_clear(context, self->workspaces.data, self->workspaces.bytes);
}

void gw_sweep_destroy(gw_context *context, gw_sweep *sweep) {
    if (!sweep)
        return;
    gw_chunks_release(context, &sweep->sorted);
    gw_buffer_release(context, &sweep->workspaces);
    gw_buffer_release(context, &sweep->added);
    free(sweep);
}

size_t gw_sweep_shed(gw_context *context, gw_sweep *sweep) {
    const size_t bytes = sweep->workspaces.bytes;
    gw_buffer_release(context, &sweep->workspaces);
    gw_buffer_release(context, &sweep->sorted.scratch);
    return bytes;
}

void gw_sweep_lend(gw_sweep *sweep, void *memory) {
    sweep->workspaces.data = memory;
}

static int64_t first_transform(const pass *call, int64_t task) {
    return task / call->sweep->sorted.count * call->sharing;
}

static gw_chunk_work describe_task(const pass *call, int64_t task, workspace *space) {
    const gw_sweep *sweep = call->sweep;
    const gw_chunk *chunks = sweep->sorted.chunks.data;
    const int64_t first = first_transform(call, task);
    const int64_t value_bytes = (int64_t)gw_complex_bytes(sweep->job.precision);
    gw_chunk_work work = {
        .tiling = &sweep->sorted.tiling,
        .polynomials = &sweep->polynomials,
        .chunk = &chunks[task % sweep->sorted.count],
        .transforms = (int)gw_min(call->sharing, call->transforms - first),
        .tiles = space->tiles,
        .strengths = call->strengths + first * sweep->job.points * value_bytes,
        .strengths_stride = sweep->job.points,
        .grid = *call->grid,
    };
    work.grid.data = (char *)work.grid.data + first * work.grid.batch_stride * value_bytes;
    return work;
}

/* On the periodic grid. */
static bool boxes_overlap(const gw_tiling *tiling, const gw_chunk *a, const gw_chunk *b) {
    for (int axis = 0; axis < tiling->dim; axis++) {
        const int64_t cells = tiling->cells[axis];
        const int64_t apart = b->origin[axis] + b->low[axis] - a->origin[axis] - a->low[axis];
        const int64_t ahead = apart < 0 ? apart + cells : apart;
        if (ahead >= a->extent[axis] && cells - ahead >= b->extent[axis])
            return false;
    }
    return true;
}

static bool has_its_turn(pass *call, int64_t task) {
    const gw_chunks *sorted = &call->sweep->sorted;
    const gw_chunk *chunks = sorted->chunks.data;
    const atomic_bool *added = call->sweep->added.data;
    const int64_t known = call->first_pending, set_start = task - task % sorted->count;
    int64_t earlier = known;
    while (earlier < task && added[earlier])
        earlier++;
    if (earlier > known)
        atomic_store_explicit(&call->first_pending, earlier, memory_order_release);
    for (earlier = gw_max(earlier, set_start); earlier < task; earlier++)
        if (!added[earlier] &&
            boxes_overlap(&sorted->tiling, &chunks[task - set_start], &chunks[earlier - set_start]))
            return false;
    return true;
}

static void add_task(const pass *call, int64_t task, workspace *space) {
    const gw_sweep *sweep = call->sweep;
    gw_chunk_work work = describe_task(call, task, space);
    if (work.chunk->remainders >= 0)
        work.remainders = remainders_at(sweep, grids_remainders(sweep, work.chunk->remainders) +
                                                   first_transform(call, task));
    atomic_bool *added = sweep->added.data;
    call->kernels->add_tiles(&work);
    added[task] = true;
}

/* Adds parked tiles until none has its turn. */
static void add_parked(pass *call) {
    const int count = workspace_count(call->sweep->threads);
    for (int number = 0, idle = 0; call->parked > 0 && idle < count;
         number = (number + 1) % count) {
        workspace *space = workspace_at(call->sweep, number);
        int64_t task = space->state;
        idle++;
        if (task >= 0 && has_its_turn(call, task) &&
            atomic_compare_exchange_strong(&space->state, &task, BEING_ADDED)) {
            call->parked--;
            add_task(call, task, space);
            space->state = VACANT;
            idle = 0;
        }
    }
}

/* What is parked in a thread's workspaces waits only for tasks that have been started. */
static workspace *await_workspace(pass *call, int worker) {
    const int threads = call->sweep->threads;
    for (unsigned polls = 0;; gw_pause(&polls)) {
        for (int number = worker; number < workspace_count(threads); number += threads)
            if (workspace_at(call->sweep, number)->state == VACANT)
                return workspace_at(call->sweep, number);
        add_parked(call);
    }
}

static void spread_chunk(void *state, int64_t task, int worker) {
    pass *call = state;
    workspace *space = await_workspace(call, worker);
    gw_chunk_work work = describe_task(call, task, space);
    call->kernels->clear_tiles(&work);
    if (work.chunk->crowded) {
        gw_chunk_work remainders = work;
        work.remainders = remainders.tiles =
            remainders_at(call->sweep, threads_remainders(call->sweep, worker));
        call->kernels->clear_tiles(&remainders);
    }
    call->kernels->spread(&work);
    if (has_its_turn(call, task)) {
        add_task(call, task, space);
    } else {
        call->parked++;
        space->state = task;
    }
    add_parked(call);
}

static void interpolate_chunk(void *state, int64_t task, int worker) {
    const pass *call = state;
    const gw_chunk_work work = describe_task(call, task, workspace_at(call->sweep, worker));
    call->kernels->fill_tiles(&work);
    call->kernels->interpolate(&work);
}

/* Transforms share weights as far as that leaves every thread some tasks. */
static gw_status run_pass(gw_context *context, const gw_sweep *sweep, int64_t count,
                          void *strengths, const gw_grid *grid, gw_task *task) {
    const int64_t chunks = sweep->sorted.count;
    const int64_t tasks_wanted = sweep->threads == 1 ? 1 : TASKS_PER_THREAD * sweep->threads;
    const int64_t sets =
        gw_max(gw_divide_up(count, most_sharing(&sweep->job)), gw_divide_up(tasks_wanted, chunks));
    pass call = {.sweep = sweep,
                 .kernels = gw_gridding_kernels_for(context, sweep->job.precision),
                 .transforms = count,
                 .sharing = gw_divide_up(count, sets),
                 .strengths = strengths,
                 .grid = grid};
    GW_TRY(gw_parallel_watched(&context->watch, sweep->threads,
                               gw_divide_up(count, call.sharing) * chunks, task, &call));
    add_parked(&call);
    return GW_OK;
}

gw_status gw_sweep_spread(gw_context *context, gw_sweep *sweep, int64_t count,
                          const void *strengths, const gw_grid *grid) {
    const gw_job *job = &sweep->job;
    const int64_t span = gw_grid_span(grid, job->cells, count);
    GW_TRY(gw_clear(context, grid->data, (size_t)span * gw_complex_bytes(job->precision)));

    const int64_t busy_tiles = sweep->sorted.busy_tiles;
    if (busy_tiles > 0)
        GW_TRY(gw_clear(context, remainders_at(sweep, grids_remainders(sweep, 0)),
                        (size_t)(busy_tiles * job->group) * tile_bytes(job)));
    memset(sweep->added.data, 0, sweep->added.bytes);
    for (int number = 0; number < workspace_count(sweep->threads); number++)
        workspace_at(sweep, number)->state = VACANT;
    return run_pass(context, sweep, count, (void *)strengths, grid, spread_chunk);
}

gw_status gw_sweep_interpolate(gw_context *context, gw_sweep *sweep, int64_t count,
                               const gw_grid *grid, void *strengths) {
    return run_pass(context, sweep, count, strengths, grid, interpolate_chunk);
}
