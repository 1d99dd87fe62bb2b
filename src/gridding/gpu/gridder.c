/* The GPU's table of gridding/gridding.h: the launches that take the strengths of its points
 * (points.h) to the grid and back. One launch takes a group of a ragged batch's items.
 *
 * To presort is to order each 1024 consecutive strengths by bin, and a point's slot is its place
 * among them (kernels/decks.cuh). To gather is to fetch each result from the sorted order into the
 * caller's.
 *
 * Spreading always takes the sorted points. Interpolation goes by the method:
 *
 *                           first call after new points    later calls
 *     sorted                sorted, to slots               sorted, then gathered
 *     the sort deferred     in the caller's order          sorted, then gathered
 *     GW_UNSORTED           in the caller's order          in the caller's order
 *
 * A method that does not gather goes to the slots in every call. One that does not presort has no
 * slots, and writes each result in place. */
#include "device/gpu/context.h"
#include "gridding/gpu/cost.h"
#include "gridding/gpu/points.h"

#include <stdlib.h>

/* What depends on the size of the group. */
typedef struct grouping {
    gw_schedule schedule;
    int interpolated_together;
    gw_buffer memory; /* holds the crowds and the gauges */
    gw_crowds crowds;
    gw_gauge *gauges; /* if the job only spreads, or is repeatable */
    gw_exact exact;
    gw_buffer planes; /* of exact sums, from the first spreading on */
} grouping;

struct gw_gridder {
    gw_job job;
    gw_window window;
    gw_method method;
    const int64_t *starts; /* on the host, if there are several items */
    gw_point_store points;
    grouping group;
};

/* ---- Methods ---- */

static double plane_bytes(const gw_job *job) {
    return job->repeatable ? 2 * (double)job->group * gw_grid_bytes(job) : 0;
}

static double count_bytes(const gw_context *context, const gw_job *job, gw_method method) {
    const gw_gpu *gpu = gw_gpu_of(context);
    const gw_point_arena points = gw_lay_out_points(gpu, job, method);
    return (double)points.end + (double)points.spare.end + plane_bytes(job) +
           (double)gw_lay_out_sums(job, method, gw_schedule_of(gpu, job, method)).end;
}

static gw_method_name describe(const gw_context *context, gw_method method) {
    (void)context;
    static const char *const interpolations[] = {"", " direct", " unsorted"};
    const gw_tile tile = gw_tiles[method.tile];
    gw_method_name name;
    snprintf(name.text, sizeof name.text, "%s%s %dx%dx%d/%d/%d%s%s", tile.real ? "real " : "",
             tile.tensor ? "tensor" : "lanes", tile.x, tile.y, tile.slide, tile.teams, tile.warps,
             interpolations[method.interpolation],
             method.gathers    ? " gathered"
             : method.presorts ? " presorted"
                               : "");
    return name;
}

/* ---- Points ---- */

/* A bound on the sum of the magnitudes of one point's weights. */
static double most_weight(const gw_window *window, int dim) {
    double sum = 0;
    for (int power = 0; power <= GW_WINDOW_DEGREE(window->width); power++)
        for (int cell = 0; cell < (window->width + 1) / 2; cell++)
            sum += 2 * fabs(window->coefficients[power][cell]);
    return pow(sum, dim);
}

/* Exact sums leave their planes zero. */
static gw_status reserve_planes(gw_context *context, gw_buffer *planes, double bytes) {
    if ((double)planes->bytes == bytes)
        return GW_OK;
    GW_TRY(gw_buffer_reserve(context, planes, (size_t)bytes));
    return planes->data ? gw_clear(context, planes->data, planes->bytes) : GW_OK;
}

static void release_group(gw_context *context, grouping *group) {
    gw_buffer_release(context, &group->memory);
    gw_buffer_release(context, &group->planes);
}

/* Fills in *group, whose memory may be from an earlier job. */
static gw_status make_group(gw_context *context, const gw_gridder *gridder, const gw_job *job,
                            grouping *group) {
    const gw_schedule schedule = gw_schedule_of(gw_gpu_of(context), job, gridder->method);
    const gw_sum_arena arena = gw_lay_out_sums(job, gridder->method, schedule);
    *group = (grouping){schedule, gw_interpolated_together(context, job, gridder->method),
                        .memory = group->memory, .planes = group->planes};
    const bool spreads_exactly = job->repeatable && (job->spreads || job->one_order);
    GW_TRY(gw_buffer_reserve(context, &group->memory, arena.end));
    GW_TRY(reserve_planes(context, &group->planes, spreads_exactly ? plane_bytes(job) : 0));
    char *memory = group->memory.data;
    if (!memory)
        return GW_OK;
    group->gauges = arena.arrivals > arena.gauges ? (gw_gauge *)(memory + arena.gauges) : NULL;
    group->crowds = (gw_crowds){schedule.section, memory + arena.accumulators,
                                (uint32_t *)(memory + arena.arrivals)};
    if (job->repeatable)
        group->exact =
            (gw_exact){job->group * (int64_t)gw_grid_bytes(job),
                       gw_exact_shift(job->precision, most_weight(&gridder->window, job->dim))};
    return gw_clear(context, memory, arena.end);
}

static gw_status prepare(gw_context *context, const gw_job *job, gw_method method,
                         const gw_window *window, const gw_placement *where, gw_gridder **gridder) {
    if (job->points > INT32_MAX)
        return GW_FAIL(GW_ERROR_MEMORY, "a GPU plan takes at most %d points, not %lld", INT32_MAX,
                       (long long)job->points);
    const gw_tile tile = gw_tiles[method.tile];
    if (!gw_tile_serves(tile, job->precision, job->dim, job->width) || !gw_bins_fit(job, tile))
        return GW_FAIL(
            GW_ERROR_MEMORY, "a grid of %lld x %lld x %lld cells is too large for a GPU plan",
            (long long)job->cells[0], (long long)job->cells[1], (long long)job->cells[2]);
    if (!*gridder && !(*gridder = calloc(1, sizeof **gridder)))
        return GW_OUT_OF_HOST_MEMORY;
    gw_gridder *self = *gridder;
    self->job = *job;
    self->window = *window;
    self->method = method;
    self->starts = job->items > 1 ? where->starts : NULL;
    GW_TRY(gw_store_reserve(context, &self->points, job, method, self->starts));
    GW_TRY(make_group(context, self, job, &self->group));
    if (where->points)
        return gw_store_load(context, &self->points, where, false);
    return context->aside ? gw_store_load_origins(context, &self->points, *where) : GW_OK;
}

static void destroy(gw_context *context, gw_gridder *gridder) {
    if (!gridder)
        return;
    gw_buffer_release(context, &gridder->points.memory);
    gw_buffer_release(context, &gridder->points.spare);
    release_group(context, &gridder->group);
    free(gridder);
}

static gw_status move(gw_context *context, gw_gridder *gridder, const gw_placement *where,
                      bool surveying) {
    return gw_store_load(context, &gridder->points, where, surveying);
}

static void move_back(gw_gridder *gridder) {
    gridder->points.progress = gridder->points.earlier;
}

static gw_status regroup(gw_context *context, gw_gridder *gridder, int64_t size) {
    gw_job job = gridder->job;
    job.group = size;
    grouping larger = {0};
    const gw_status status = make_group(context, gridder, &job, &larger);
    release_group(context, status < GW_OK ? &larger : &gridder->group);
    GW_TRY(status);
    gridder->job = job;
    gridder->group = larger;
    return GW_OK;
}

/* ---- Launches ---- */

/* The work of all the points, for `count` transforms of a group from `first` on. */
static gw_launch_work work_of(const gw_gridder *gridder, int64_t first, int64_t count,
                              const gw_grid *grid, const void *strengths) {
    const int64_t value_bytes = (int64_t)gw_complex_bytes(gridder->job.precision);
    gw_launch_work work = {.sorted = gridder->points.sorted,
                           .end = gridder->points.sorted.count,
                           .window = &gridder->window,
                           .tile = gridder->method.tile,
                           .chunk = gridder->group.schedule.chunk,
                           .transforms = (int)count,
                           .crowds = gridder->group.crowds,
                           .grid = *grid,
                           .strengths = (char *)strengths + (size_t)(first * gridder->job.points) *
                                                                gw_strength_bytes(&gridder->job)};
    work.grid.data = (char *)grid->data + first * grid->batch_stride * value_bytes;
    work.grid.gauges = grid->gauges ? grid->gauges + first : NULL;
    return work;
}

static cudaError_t launch(cudaStream_t stream, const gw_gridder *gridder,
                          const gw_launch_work *work, bool spreads) {
    if (gridder->method.interpolation == GW_DIRECT && !spreads)
        return gw_launch_direct(stream, work);
    return work->sorted.precision == GW_SINGLE ? gw_launch_pencils_single(stream, work, spreads)
                                               : gw_launch_pencils_double(stream, work, spreads);
}

static gw_status spread_presorted(cudaStream_t stream, const gw_gridder *gridder,
                                  gw_launch_work work) {
    void *scratch = gridder->points.scratch;
    GW_CUDA_TRY(gw_launch_to_slots(stream, &work.sorted, work.strengths, scratch), "spreading");
    work.strengths = scratch;
    return gw_cuda_status(launch(stream, gridder, &work, true), "spreading");
}

/* A gather needs destinations, which cost more to find than one call gains. */
static gw_status interpolate_presorted(cudaStream_t stream, const gw_gridder *gridder,
                                       gw_launch_work work) {
    const gw_point_store *points = &gridder->points;
    const bool gathers = points->destinations && points->progress.has_destinations;
    void *results = work.strengths;
    if (gathers) {
        work.sorted.indices = NULL;
        work.strengths = points->scratch;
    }
    GW_CUDA_TRY(launch(stream, gridder, &work, false), "interpolating");
    return gw_cuda_status(gathers ? gw_launch_gather(stream, &work.sorted, points->destinations,
                                                     work.strengths, results)
                                  : gw_launch_from_slots(stream, &work.sorted, 1, 1, results),
                          "interpolating");
}

static gw_status run(gw_context *context, const gw_gridder *gridder, gw_launch_work work,
                     bool spreads) {
    cudaStream_t stream = gw_cuda(context)->stream;
    const gw_schedule *schedule = &gridder->group.schedule;
    /* Lengthened chunks make one wave of blocks, which an early start would place unevenly. */
    work.early =
        gw_may_start_early(context) && !(spreads && schedule->spreading_chunk > schedule->chunk);
    if (spreads) {
        work.chunk = schedule->spreading_chunk;
        work.exact = gridder->group.exact;
    } else if (gridder->method.interpolation == GW_UNSORTED ||
               !gridder->points.progress.is_sorted) {
        work.sorted = gridder->points.placed;
        return gw_cuda_status(gw_launch_direct(stream, &work), "interpolating");
    }
    if (gridder->method.presorts)
        return spreads ? spread_presorted(stream, gridder, work)
                       : interpolate_presorted(stream, gridder, work);
    return gw_cuda_status(launch(stream, gridder, &work, spreads),
                          spreads ? "spreading" : "interpolating");
}

/* ---- Groups ---- */

/* The strengths of set `first`. Those of all the items count as one array. */
static const char *strengths_from(const gw_gridder *gridder, int64_t first, const char *strengths) {
    const int64_t values = gridder->starts ? 0 : first * gridder->job.points;
    return strengths + (size_t)values * gw_strength_bytes(&gridder->job);
}

static gw_status run_group(gw_context *context, const gw_gridder *gridder, int64_t first,
                           int64_t count, const gw_grid *grid, const void *strengths,
                           bool spreads) {
    if (gridder->starts) {
        gw_launch_work work = work_of(gridder, 0, 1, grid, strengths);
        work.first_item = (uint32_t)first;
        work.first = (uint32_t)gridder->starts[first];
        work.end = (uint32_t)gridder->starts[first + count];
        return work.first < work.end ? run(context, gridder, work, spreads) : GW_OK;
    }
    const int64_t together = spreads ? gridder->group.schedule.together
                             : gridder->points.progress.is_sorted
                                 ? gridder->group.interpolated_together
                                 : count;
    for (int64_t done = 0; done < count; done += together)
        GW_TRY(run(context, gridder,
                   work_of(gridder, done, gw_min(together, count - done), grid, strengths),
                   spreads));
    return GW_OK;
}

static gw_gauging gauging_of(const gw_gridder *gridder, int64_t first, int64_t count,
                             const void *strengths, gw_gauge *gauges) {
    const gw_job *job = &gridder->job;
    gw_gauging work = {job->precision, gauges ? count : 0, job->points,
                       strengths,      .gauges = gauges,   .real = job->real};
    if (gridder->starts) {
        work.starts = gridder->points.sorted.starts + first;
        work.end = gridder->starts[first + count];
        work.length = (work.end - gridder->starts[first]) / count;
    }
    return work;
}

static gw_status add_planes(gw_context *context, void *state) {
    gw_gridder *gridder = state;
    return reserve_planes(context, &gridder->group.planes, plane_bytes(&gridder->job));
}

static gw_status spread_exactly(gw_context *context, gw_gridder *gridder, int64_t first,
                                int64_t count, const void *strengths, const gw_grid *grid) {
    cudaStream_t stream = gw_cuda(context)->stream;
    const grouping *group = &gridder->group;
    if (!group->planes.data)
        GW_TRY(context->backend->set_up(context, add_planes, gridder));
    gw_grid sums = *grid;
    sums.data = group->planes.data;
    sums.gauges = group->gauges;
    gw_gauging gauging = gauging_of(gridder, first, count, strengths, sums.gauges);
    gauging.length = gridder->job.points / gridder->job.items; /* whatever the group */
    GW_CUDA_TRY(gw_launch_bounds(stream, &gauging), "spreading");
    GW_TRY(run_group(context, gridder, first, count, &sums, strengths, true));
    return gw_cuda_status(
        gw_launch_round_sums(stream, gridder->job.precision, group->exact, &sums, count, grid),
        "spreading");
}

/* One launch clears the grids, and gauges the strengths if the grids have gauges. */
static gw_status spread(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                        const void *strengths, const gw_grid *grid) {
    GW_TRY(gw_store_complete(context, &gridder->points, false));
    strengths = strengths_from(gridder, first, strengths);
    if (gridder->job.repeatable)
        return spread_exactly(context, gridder, first, count, strengths, grid);
    if (grid->accumulates)
        return run_group(context, gridder, first, count, grid, strengths, true);

    gw_gauge *own = gridder->group.gauges;
    gw_grid gauged = *grid;
    gauged.gauges = own ? own : grid->gauges;
    gw_gauging gauging = gauging_of(gridder, first, count, strengths, gauged.gauges);
    gauging.zeros = grid->data;
    gauging.zero_count = gw_grid_span(grid, gridder->job.cells, count);
    GW_CUDA_TRY(gw_launch_gauge(context, &gauging), "spreading");
    GW_TRY(run_group(context, gridder, first, count, &gauged, strengths, true));
    if (!own)
        return GW_OK;
    return gw_cuda_status(gw_launch_unscale(gw_cuda(context)->stream, gridder->job.precision, own,
                                            count, grid->batch_stride, grid->data),
                          "spreading");
}

/* Points may be used only once, so the first call does without what would pay only later. A graph
 * is there to be repeated. If one is captured next, its sort must wait for this call. */
static gw_status interpolate(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                             const gw_grid *grid, void *strengths) {
    gw_progress *progress = &gridder->points.progress;
    const bool sorts = gridder->method.interpolation != GW_UNSORTED;
    const bool hurries = !progress->was_used && (count == 1 || !progress->is_sorted) &&
                         !gw_cuda_is_capturing(context);
    progress->was_used = true;
    if (sorts && !hurries)
        GW_TRY(gw_store_complete(context, &gridder->points, true));
    GW_TRY(run_group(context, gridder, first, count, grid,
                     strengths_from(gridder, first, strengths), false));
    return sorts && !progress->is_sorted ? gw_cuda_mark(context) : GW_OK;
}

static gw_status differentiate(gw_context *context, gw_gridder *gridder, int64_t count,
                               const gw_smoothed_window *window, const gw_grid *grid,
                               const gw_derivatives *results) {
    cudaStream_t stream = gw_cuda(context)->stream;
    const bool sorts = gridder->method.interpolation != GW_UNSORTED;
    if (sorts)
        GW_TRY(gw_store_complete(context, &gridder->points, false));
    gw_launch_work work = work_of(gridder, 0, count, grid, results->gradient);
    work.early = gw_may_start_early(context);
    if (!sorts)
        work.sorted = gridder->points.placed;
    GW_CUDA_TRY(gw_launch_gradient(stream, &work, window, results), "differentiating");
    if (!sorts || !gridder->method.presorts)
        return GW_OK;
    const int breadth = (int)results->stride, arrays = (int)count * gridder->job.dim / breadth;
    if (results->values)
        GW_CUDA_TRY(gw_launch_from_slots(stream, &work.sorted, 1, (int)count, results->values),
                    "differentiating");
    return gw_cuda_status(
        gw_launch_from_slots(stream, &work.sorted, breadth, arrays, results->gradient),
        "differentiating");
}

const gw_gridding_table gw_cuda_gridding = {
    .list = gw_cuda_list_methods,
    .bytes = count_bytes,
    .describe = describe,
    .prepare = prepare,
    .destroy = destroy,
    .move = move,
    .move_back = move_back,
    .regroup = regroup,
    .spread = spread,
    .interpolate = interpolate,
    .differentiate = differentiate,
    .differentiating_seconds = gw_cuda_differentiating_seconds,
};
