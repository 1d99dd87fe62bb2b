/* The CPU's table of gridding/gridding.h. Each item has a sweep of its own.
 *
 * In a ragged batch, a small item is one thread's task, from its sort to its last cell. An item
 * that would keep the other threads waiting is large, and has all of them. The items share their
 * working memory. */
#include "base/pool.h"
#include "gridding/cpu/cost.h"
#include "gridding/cpu/sort.h"
#include "gridding/cpu/sweep.h"

#include <stdlib.h>

enum {
    ITEM_BYTES = 1024 /* that a small item holds beside its points, at most */
};

static const double least_large_seconds = 1e-4;

typedef struct item {
    gw_sweep *sweep; /* null if it has no points */
    int64_t start, points;
    size_t workspace_bytes;
    bool large;
} item;

/* What one thread works with. */
typedef struct helper {
    gw_cpu_context context; /* a copy with one thread, whose count of bytes no other touches */
    gw_status status;
} helper;

struct gw_gridder {
    gw_job job;
    gw_sweep *only; /* if there is one item; what follows is for several */
    item *items;
    gw_buffer workspace;
    size_t helper_bytes; /* of the workspace, for each small item under way */
    int threads;
    helper helpers[];
};

/* One step on some items. */
typedef struct pass pass;
typedef gw_status item_step(const pass *call, gw_context *context, int64_t index, int worker);
struct pass {
    gw_gridder *gridder;
    item_step *step;
    int64_t first, count;

    const gw_window *window; /* these are for sorting */
    const gw_placement *where;

    const gw_grid *grid; /* and these for gridding */
    char *strengths;
    bool spreads;
};

/* ---- Costs ---- */

static gw_job item_job(const gw_job *job, int64_t points) {
    gw_job one = *job;
    one.items = 1;
    one.points = points;
    one.group = 1;
    return one;
}

static gw_cpu_context one_thread(const gw_context *context) {
    gw_cpu_context alone = *(const gw_cpu_context *)context;
    alone.base.threads = 1;
    return alone;
}

/* All the jobs that a planner compares would wake about as many threads. */
static int list(const gw_context *context, const gw_job *job, gw_candidate *candidates) {
    const gw_cpu_context alone = one_thread(context);
    const gw_context *worker = job->items > 1 ? &alone.base : context;
    const gw_job mean = item_job(job, gw_divide_up(job->points, job->items));
    *candidates = (gw_candidate){
        .spread = gw_cpu_gridding_seconds(worker, &mean, true) / context->threads,
        .interpolate = gw_cpu_gridding_seconds(worker, &mean, false) / context->threads,
 .set_up = 1e-9 * context->rates->cpu.sort_point * (double)job->points / context->threads};
    return 1;
}

/* For several items: the points, a chunk for each tile that an item touches, and the threads'
 * working memory. */
static double count_bytes(const gw_context *context, const gw_job *job, gw_method method) {
    (void)method;
    if (job->items == 1)
        return gw_sweep_bytes(context, job);
    const gw_cpu_context alone = one_thread(context);
    const gw_job whole = item_job(job, job->points), least = item_job(job, 1);
    const double chunks = fmin((double)job->points, (double)job->items * gw_cpu_tile_count(job));
    return gw_sweep_bytes(context, &whole) + chunks * sizeof(gw_chunk) +
           (double)job->items * ITEM_BYTES + context->threads * gw_sweep_bytes(&alone.base, &least);
}

static gw_method_name describe(const gw_context *context, gw_method method) {
    (void)method;
    gw_method_name name;
    snprintf(name.text, sizeof name.text, "%s tiles", gw_isa_name(gw_cpu_isa(context)));
    return name;
}

/* Large is more than half of a thread's share of the group. */
static void find_large_items(const gw_context *context, const gw_job *job, const int64_t *starts,
                             item *items) {
    for (int64_t index = 0; index < job->items; index++) {
        const int64_t first = index - index % job->group;
        const int64_t in_group = starts[gw_min(first + job->group, job->items)] - starts[first];
        const gw_job one = item_job(job, starts[index + 1] - starts[index]);
        items[index] = (item){.start = starts[index], .points = one.points};
        items[index].large =
            one.points > in_group / (2 * (int64_t)context->threads) &&
            gw_cpu_gridding_seconds(context, &one, job->spreads) > least_large_seconds;
    }
}

/* ---- Handing out the items ---- */

static void small_item_task(void *state, int64_t place, int worker) {
    const pass *call = state;
    helper *own = &call->gridder->helpers[worker];
    const int64_t index = call->first + place;
    if (!call->gridder->items[index].large && own->status == GW_OK)
        own->status = call->step(call, &own->context.base, index, worker);
}

static gw_status run_pass(gw_context *context, pass *call) {
    gw_gridder *self = call->gridder;
    const size_t bytes = context->bytes;
    for (int worker = 0; worker < self->threads; worker++) {
        self->helpers[worker].context = one_thread(context);
        self->helpers[worker].status = GW_OK;
    }
    const gw_status status =
        gw_parallel_watched(&context->watch, self->threads, call->count, small_item_task, call);

    bool failed = false;
    for (int worker = 0; worker < self->threads; worker++) {
        context->bytes += self->helpers[worker].context.base.bytes - bytes;
        failed |= self->helpers[worker].status < GW_OK;
    }
    GW_TRY(status);
    /* Only an allocation can fail, and its message stays with the thread that made it. */
    if (failed || context->bytes > context->limit)
        return GW_FAIL(GW_ERROR_MEMORY, "out of memory for the items' points, with %s held of %s",
                       gw_amount_of((double)context->bytes).text,
                       gw_amount_of((double)context->limit).text);
    for (int64_t index = call->first; index < call->first + call->count; index++)
        if (self->items[index].large)
            GW_TRY(call->step(call, context, index, 0));
    return GW_OK;
}

/* ---- Sorting ---- */

static gw_status sort_item(const pass *call, gw_context *context, int64_t index, int worker) {
    (void)worker;
    item *part = &call->gridder->items[index];
    if (part->points == 0)
        return GW_OK;
    const gw_job job = item_job(&call->gridder->job, part->points);
    gw_points points = *call->where->points;
    points.count = part->points;
    for (int axis = 0; axis < job.dim; axis++)
        points.axis[axis] =
            (const char *)points.axis[axis] +
            part->start * points.stride[axis] * (int64_t)gw_real_bytes(points.precision);
    GW_TRY(
        gw_sweep_prepare(context, &job, call->window, call->where->folds, &points, &part->sweep));
    part->workspace_bytes = gw_sweep_shed(context, part->sweep);
    return GW_OK;
}

static gw_status reserve_workspace(gw_context *context, gw_gridder *self) {
    int64_t small = 0, large = 0;
    for (const item *part = self->items; part < self->items + self->job.items; part++) {
        int64_t *most = part->large ? &large : &small;
        *most = gw_max(*most, (int64_t)part->workspace_bytes);
    }
    self->helper_bytes = (size_t)gw_round_up(small, GW_LINE_BYTES);
    const size_t bytes = (size_t)gw_max(self->threads * (int64_t)self->helper_bytes, large);
    GW_TRY(gw_buffer_reserve(context, &self->workspace, bytes));
    return gw_clear(context, self->workspace.data, bytes);
}

static void destroy(gw_context *context, gw_gridder *gridder) {
    if (!gridder)
        return;
    for (int64_t index = 0; gridder->items && index < gridder->job.items; index++)
        gw_sweep_destroy(context, gridder->items[index].sweep);
    gw_sweep_destroy(context, gridder->only);
    gw_buffer_release(context, &gridder->workspace);
    free(gridder->items);
    free(gridder);
}

static gw_status sort_items(gw_context *context, gw_gridder *self, const gw_window *window,
                            const gw_placement *where) {
    self->items = calloc((size_t)self->job.items, sizeof(item));
    if (!self->items)
        return GW_OUT_OF_HOST_MEMORY;
    find_large_items(context, &self->job, where->starts, self->items);
    pass call = {self, sort_item, 0, self->job.items, .window = window, .where = where};
    GW_TRY(run_pass(context, &call));
    return reserve_workspace(context, self);
}

static int helper_count(const gw_context *context, const gw_job *job) {
    const gw_job mean = item_job(job, gw_divide_up(job->points, job->items));
    const double seconds = gw_cpu_gridding_seconds(context, &mean, job->spreads);
    return gw_cpu_threads_for(context, (double)job->group * seconds);
}

static gw_status prepare(gw_context *context, const gw_job *job, gw_method method,
                         const gw_window *window, const gw_placement *where, gw_gridder **gridder) {
    (void)method;
    gw_gridder *self = *gridder;
    if (!self || self->items || job->items > 1) {
        destroy(context, self);
        const int threads = job->items > 1 ? helper_count(context, job) : 0;
        self = *gridder = calloc(1, sizeof *self + (size_t)threads * sizeof(helper));
        if (!self)
            return GW_OUT_OF_HOST_MEMORY;
        self->threads = threads;
    }
    self->job = *job;
    return job->items > 1
               ? sort_items(context, self, window, where)
               : gw_sweep_prepare(context, job, window, where->folds, where->points, &self->only);
}

/* ---- Gridding ---- */

static gw_status grid_item(const pass *call, gw_context *context, int64_t index, int worker) {
    const gw_gridder *self = call->gridder;
    const item *part = &self->items[index];
    const size_t value_bytes = gw_complex_bytes(self->job.precision);
    const size_t grid_bytes = (size_t)call->grid->batch_stride * value_bytes;
    gw_grid grid = *call->grid;
    grid.data = (char *)grid.data + (size_t)(index - call->first) * grid_bytes;
    if (!part->sweep)
        return call->spreads ? gw_clear(context, grid.data, grid_bytes) : GW_OK;

    char *strengths = call->strengths + (size_t)part->start * value_bytes;
    gw_sweep_lend(part->sweep, (char *)self->workspace.data + (size_t)worker * self->helper_bytes);
    const gw_status status = call->spreads
                                 ? gw_sweep_spread(context, part->sweep, 1, strengths, &grid)
                                 : gw_sweep_interpolate(context, part->sweep, 1, &grid, strengths);
    gw_sweep_lend(part->sweep, NULL);
    return status;
}

static gw_status run(gw_context *context, gw_gridder *self, int64_t first, int64_t count,
                     char *strengths, const gw_grid *grid, bool spreads) {
    if (self->items) {
        pass call = {self,
                     grid_item,
                     first,
                     count,
                     .grid = grid,
                     .strengths = strengths,
                     .spreads = spreads};
        return run_pass(context, &call);
    }
    strengths += (size_t)(first * self->job.points) * gw_complex_bytes(self->job.precision);
    return spreads ? gw_sweep_spread(context, self->only, count, strengths, grid)
                   : gw_sweep_interpolate(context, self->only, count, grid, strengths);
}

static gw_status spread(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                        const void *strengths, const gw_grid *grid) {
    return run(context, gridder, first, count, (void *)strengths, grid, true);
}

static gw_status interpolate(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                             const gw_grid *grid, void *strengths) {
    return run(context, gridder, first, count, strengths, grid, false);
}

const gw_gridding_table gw_cpu_gridding = {list,    count_bytes, describe,   prepare,
                                           destroy, spread,      interpolate};
