/* The GPU's table of gridding/gridding.h: sorted points, and the launches that take their strengths
 * to the grid and back. The item is the leading part of a point's bin, so one sort serves all the
 * items of a ragged batch, and one launch a group of them.
 *
 * To presort is to order each 1024 consecutive strengths by bin, and a point's slot is its place
 * among them (kernels/decks.cuh). To gather is to fetch each result from the sorted order into the
 * caller's.
 *
 * Spreading always takes the sorted points. Interpolation goes by the method:
 *
 *                           first call after new points    later calls
 *     sorted                sorted, to slots               sorted, then gathered
 *     sorted, but kept      in the caller's order          sorted, then gathered
 *       unsorted too
 *     GW_UNSORTED           in the caller's order          in the caller's order
 *
 * A method that does not presort has no slots and no gather, and writes each result in place. */
#include "device/gpu/context.h"
#include "gridding/gpu/cost.h"
#include "gridding/gpu/schedule.h"

#include <stdlib.h>
#include <string.h>

struct gw_gridder {
    gw_job job;
    gw_window window;
    gw_method method;
    gw_schedule schedule;
    int interpolated_together;
    int64_t *starts; /* on the host, if there are several items */

    gw_buffer memory; /* holds the arena, and so all that follows */
    gw_sorted sorted;
    gw_sorted placed; /* in the caller's order, if they are kept so */
    bool is_sorted;
    bool is_fresh; /* nothing has been interpolated at these points */
    void *scratch, *workspace;
    size_t workspace_bytes;
    uint32_t *destinations;  /* of each of the caller's points, in sorted order */
    bool lacks_destinations; /* they wait for the first call that gathers */
    gw_crowds crowds;
    gw_gauge *gauges; /* for the caller's grids, if the job only spreads */
};

/* ---- Methods ---- */

static double count_bytes(const gw_context *context, const gw_job *job, gw_method method) {
    const bool keeps_unsorted = gw_keeps_unsorted(context, job, method);
    return (double)gw_lay_out_arena(job, method, gw_schedule_of(gw_gpu_of(context), job, method),
                                    keeps_unsorted)
        .end;
}

static gw_method_name describe(const gw_context *context, gw_method method) {
    (void)context;
    static const char *const interpolations[] = {"", " direct", " unsorted"};
    const gw_tile tile = gw_tiles[method.tile];
    gw_method_name name;
    snprintf(name.text, sizeof name.text, "%s %dx%dx%d/%d/%d%s%s", tile.tensor ? "tensor" : "lanes",
             tile.x, tile.y, tile.slide, tile.teams, tile.warps,
             interpolations[method.interpolation], method.presorts ? " presorted" : "");
    return name;
}

/* ---- Points ---- */

static gw_status allocate_arrays(gw_context *context, gw_gridder *gridder) {
    const gw_job *job = &gridder->job;
    gw_sorted *sorted = &gridder->sorted;
    *sorted = (gw_sorted){.precision = job->precision,
                          .dim = job->dim,
                          .count = (uint32_t)job->points,
                          .binning = gw_binning_of(job, gw_tiles[gridder->method.tile])};

    const gw_arena arena =
        gw_lay_out_arena(job, gridder->method, gridder->schedule, !gridder->is_sorted);
    GW_CUDA_TRY(gw_sort_workspace(sorted, &gridder->workspace_bytes), "sorting the points");
    const size_t needed = arena.workspace + gridder->workspace_bytes;
    GW_TRY(gw_buffer_reserve(context, &gridder->memory, needed > arena.end ? needed : arena.end));
    char *memory = gridder->memory.data;
    sorted->bins = (uint32_t *)(memory + arena.bins);
    sorted->indices = (uint32_t *)(memory + arena.indices);
    sorted->positions = memory + arena.positions;
    sorted->slots = gridder->method.presorts ? (uint16_t *)(memory + arena.slots) : NULL;
    sorted->starts = (int64_t *)(memory + arena.starts);
    gridder->placed = *sorted;
    gridder->placed.bins = (uint32_t *)(memory + arena.placed_bins);
    gridder->placed.positions = memory + arena.placed_positions;
    gridder->placed.indices = NULL;
    gridder->placed.slots = NULL;
    gridder->scratch = memory + arena.scratch;
    gridder->destinations = (uint32_t *)(memory + arena.destinations);
    gridder->lacks_destinations = gw_gathers(gridder->method);
    gridder->workspace = memory + arena.workspace;
    gridder->gauges = arena.arrivals > arena.gauges ? (gw_gauge *)(memory + arena.gauges) : NULL;
    gridder->crowds = (gw_crowds){gridder->schedule.section, memory + arena.accumulators,
                                  (uint32_t *)(memory + arena.arrivals)};
    const size_t zeros = arena.workspace - arena.gauges;
    return zeros ? gw_clear(context, memory + arena.gauges, zeros) : GW_OK;
}

static gw_status sort(cudaStream_t stream, const gw_gridder *gridder, gw_source source) {
    return gw_cuda_status(gw_launch_sort(stream, &source, &gridder->sorted, gridder->scratch,
                                         gridder->workspace, gridder->workspace_bytes),
                          "sorting the points");
}

static gw_status send_starts(gw_context *context, gw_gridder *gridder, const int64_t *starts) {
    const size_t bytes = (size_t)gridder->job.items * sizeof *starts;
    gridder->starts = malloc(bytes + sizeof *starts);
    if (!gridder->starts)
        return GW_OUT_OF_HOST_MEMORY;
    memcpy(gridder->starts, starts, bytes + sizeof *starts);
    return gw_copy(context, gridder->sorted.starts, gridder->starts, bytes);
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
    free(self->starts);
    *self = (gw_gridder){.job = *job,
                         .window = *window,
                         .method = method,
                         .schedule = gw_schedule_of(gw_gpu_of(context), job, method),
                         .interpolated_together = gw_interpolated_together(context, job, method),
                         .memory = self->memory,
                         .is_sorted = !gw_keeps_unsorted(context, job, method),
                         .is_fresh = true};
    GW_TRY(allocate_arrays(context, self));
    if (job->items > 1)
        GW_TRY(send_starts(context, self, where->starts));
    cudaStream_t stream = gw_cuda(context)->stream;
    const gw_source source = {.folds = where->folds, .points = where->points};
    if (self->is_sorted)
        return sort(stream, self, source);
    return gw_cuda_status(gw_launch_place(stream, &source, &self->placed), "placing the points");
}

static void destroy(gw_context *context, gw_gridder *gridder) {
    if (!gridder)
        return;
    gw_buffer_release(context, &gridder->memory);
    free(gridder->starts);
    free(gridder);
}

/* ---- Launches ---- */

/* The work of all the points, for `count` transforms of a group from `first` on. */
static gw_launch_work work_of(const gw_gridder *gridder, int64_t first, int64_t count,
                              const gw_grid *grid, const void *strengths) {
    const int64_t value_bytes = (int64_t)gw_complex_bytes(gridder->job.precision);
    gw_launch_work work = {.sorted = gridder->sorted,
                           .end = gridder->sorted.count,
                           .window = &gridder->window,
                           .tile = gridder->method.tile,
                           .chunk = gridder->schedule.chunk,
                           .transforms = (int)count,
                           .crowds = gridder->crowds,
                           .grid = *grid,
                           .strengths =
                               (char *)strengths + first * gridder->job.points * value_bytes};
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
    GW_CUDA_TRY(gw_launch_to_slots(stream, &work.sorted, work.strengths, gridder->scratch),
                "spreading");
    work.strengths = gridder->scratch;
    return gw_cuda_status(launch(stream, gridder, &work, true), "spreading");
}

static gw_status interpolate_presorted(cudaStream_t stream, const gw_gridder *gridder,
                                       gw_launch_work work) {
    void *results = work.strengths;
    work.sorted.indices = NULL;
    work.strengths = gridder->scratch;
    GW_CUDA_TRY(launch(stream, gridder, &work, false), "interpolating");
    return gw_cuda_status(
        gw_launch_gather(stream, &work.sorted, gridder->destinations, gridder->scratch, results),
        "interpolating");
}

static gw_status interpolate_unsorted(cudaStream_t stream, const gw_gridder *gridder,
                                      gw_launch_work work) {
    work.sorted = gridder->placed;
    return gw_cuda_status(gw_launch_direct(stream, &work), "interpolating");
}

/* What set points has left undone. The destinations follow a late sort at once, as gw_cuda_once
 * could not order them after it in a later call. */
static gw_status finish_sorting(cudaStream_t stream, void *state) {
    gw_gridder *gridder = state;
    if (!gridder->is_sorted)
        GW_TRY(sort(stream, gridder, (gw_source){.placed = &gridder->placed}));
    if (gridder->lacks_destinations)
        GW_CUDA_TRY(gw_launch_destinations(stream, &gridder->sorted, gridder->destinations),
                    "sorting the points");
    gridder->is_sorted = true;
    gridder->lacks_destinations = false;
    return GW_OK;
}

static gw_status run(gw_context *context, gw_gridder *gridder, gw_launch_work work, bool spreads) {
    cudaStream_t stream = gw_cuda(context)->stream;
    /* Lengthened chunks make one wave of blocks, which an early start would place unevenly. */
    work.early = gw_may_start_early(context) &&
                 !(spreads && gridder->schedule.spreading_chunk > gridder->schedule.chunk);
    if (spreads)
        work.chunk = gridder->schedule.spreading_chunk;
    if (gridder->method.interpolation == GW_UNSORTED && !spreads)
        return interpolate_unsorted(stream, gridder, work);
    if (!gridder->is_sorted || (gridder->lacks_destinations && !spreads))
        GW_TRY(gw_cuda_once(context, finish_sorting, gridder));
    if (gridder->method.presorts)
        return spreads ? spread_presorted(stream, gridder, work)
                       : interpolate_presorted(stream, gridder, work);
    return gw_cuda_status(launch(stream, gridder, &work, spreads),
                          spreads ? "spreading" : "interpolating");
}

/* Slower than a gather, but quicker than finding the destinations for it. */
static gw_status interpolate_to_slots(cudaStream_t stream, const gw_gridder *gridder,
                                      gw_launch_work work) {
    GW_CUDA_TRY(launch(stream, gridder, &work, false), "interpolating");
    return gw_cuda_status(gw_launch_from_slots(stream, &work.sorted, work.strengths),
                          "interpolating");
}

/* ---- Groups ---- */

/* The strengths of set `first`. Those of all the items count as one array. */
static const char *strengths_from(const gw_gridder *gridder, int64_t first, const char *strengths) {
    const int64_t values = gridder->starts ? 0 : first * gridder->job.points;
    return strengths + (size_t)values * gw_complex_bytes(gridder->job.precision);
}

static gw_status run_group(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                           const gw_grid *grid, const void *strengths, bool spreads) {
    if (gridder->starts) {
        gw_launch_work work = work_of(gridder, 0, 1, grid, strengths);
        work.first_item = (uint32_t)first;
        work.first = (uint32_t)gridder->starts[first];
        work.end = (uint32_t)gridder->starts[first + count];
        return work.first < work.end ? run(context, gridder, work, spreads) : GW_OK;
    }
    const int together = spreads ? gridder->schedule.together : gridder->interpolated_together;
    for (int64_t done = 0; done < count; done += together)
        GW_TRY(run(context, gridder,
                   work_of(gridder, done, gw_min(together, count - done), grid, strengths),
                   spreads));
    return GW_OK;
}

/* One launch clears the grids, and gauges the strengths if the grids have gauges. */
static gw_status clear_grids(gw_context *context, const gw_gridder *gridder, int64_t first,
                             int64_t count, const void *strengths, const gw_grid *grid) {
    const gw_job *job = &gridder->job;
    gw_gauging work = {job->precision, grid->gauges ? count : 0, job->points,
                       strengths,      .gauges = grid->gauges,   .zeros = grid->data};
    if (gridder->starts) {
        work.starts = gridder->sorted.starts + first;
        work.end = gridder->starts[first + count];
        work.length = (work.end - gridder->starts[first]) / count;
    }
    work.zero_count = gw_grid_span(grid, job->cells, count);
    return gw_cuda_status(gw_launch_gauge(context, &work), "spreading");
}

static gw_status spread(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                        const void *strengths, const gw_grid *grid) {
    gw_grid gauged = *grid;
    gauged.gauges = gridder->gauges ? gridder->gauges : grid->gauges;
    strengths = strengths_from(gridder, first, strengths);
    GW_TRY(clear_grids(context, gridder, first, count, strengths, &gauged));
    GW_TRY(run_group(context, gridder, first, count, &gauged, strengths, true));
    if (!gridder->gauges)
        return GW_OK;
    return gw_cuda_status(gw_launch_unscale(gw_cuda(context)->stream, gridder->job.precision,
                                            gridder->gauges, count, grid->batch_stride, grid->data),
                          "spreading");
}

/* Points may be used only once, so the first call does without what would pay only later. A graph
 * is there to be repeated. */
static gw_status interpolate(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                             const gw_grid *grid, void *strengths) {
    const void *results = strengths_from(gridder, first, strengths);
    if (gridder->is_fresh && !gridder->starts && !gw_cuda_is_capturing(context)) {
        cudaStream_t stream = gw_cuda(context)->stream;
        const gw_launch_work work = work_of(gridder, 0, count, grid, results);
        gridder->is_fresh = false;
        if (!gridder->is_sorted)
            return interpolate_unsorted(stream, gridder, work);
        if (gridder->lacks_destinations && count == 1)
            return interpolate_to_slots(stream, gridder, work);
    }
    return run_group(context, gridder, first, count, grid, results, false);
}

const gw_gridding_table gw_cuda_gridding = {
    gw_cuda_list_methods, count_bytes, describe, prepare, destroy, spread, interpolate};
