/* Density compensation after Pipe and Menon (Magn. Reson. Med. 41, 1999): w <- w / (C w), where C
 * spreads onto a grid and interpolates back. The window has unit integral, so at the fixed point
 * every cell near the points holds unit weight, and a point's weight is its volume in cells. */
#include "apps/recon/trajectory.h"
#include "device/object.h"
#include "device/staging.h"

enum {
    DEFAULT_ITERATIONS = 40
};

/* A narrower window ripples between points that are a mode apart. A wider one blurs the centre of a
 * radial scan, and takes more iterations to resolve it. These give one of about five cells. */
static const int64_t CELLS_PER_MODE = 2;
static const double WINDOW_TOLERANCE = 3e-4;

/* The oversampling that the window is shaped for. The ripple takes up to 1.5% off a lattice's
 * weights on each axis, so on three axes the window is a little broader, which makes that 1.1%. */
static const double WINDOW_SHAPE = 2, WINDOW_SHAPE_3D = 1.8;

/* An object that lives for one call. */
typedef struct estimate {
    gw_object base;
    gw_problem problem; /* spreads only */
    int iterations;
    gw_trajectory scan;
    gw_transform *transform;
    gw_buffer weights, smoothed;
    gw_buffer grid;
} estimate;

static gw_status read_problem(gw_precision precision, int dim, const int64_t *modes,
                              const gw_options *given, gw_problem *problem) {
    gw_options options;
    int64_t cells[3], count;
    GW_TRY(gw_check_precision_and_dim(precision, dim));
    GW_TRY(gw_options_read(given, &options));
    GW_TRY(gw_counts_read(modes, dim, precision, "modes", cells, &count));
    if (count == 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "modes has a 0; density needs a mode on every axis");
    int axes = 0;
    for (int axis = 0; axis < dim; axis++)
        if (cells[axis] > 1) {
            cells[axis] = CELLS_PER_MODE * cells[axis];
            axes++;
        }
    options.spread_only = 1;
    options.tolerance = WINDOW_TOLERANCE;
    options.oversampling = axes == 3 ? WINDOW_SHAPE_3D : WINDOW_SHAPE;
    options.batch = 1;
    options.real = GW_REAL_POINTS;
    options.half_modes = options.keeps_grid = 0;
    options.spread_scale = 0;
    options.mode_order = GW_ORDER_FFT;
    options.layout = GW_FIRST_AXIS_FASTEST;
    return gw_problem_read(1, precision, dim, cells, &options, problem);
}

/* Runs a map onto the weights, and puts 0 back at the points that are left out. */
static gw_status renew(const estimate *work, const gw_real_map *map) {
    gw_context *context = work->base.context;
    const gw_trajectory *scan = &work->scan;
    const gw_extent extent = {map->output_precision, map->length, 1, 1};
    const gw_padding left_out = {scan->roots.data, scan->precision, map->output, 1, .all = true};
    GW_TRY(context->backend->map_reals(context, map));
    return scan->roots.data ? GW_STEP(context, pad, extent, &left_out) : GW_OK;
}

static gw_status iterate(void *state, int64_t first, int64_t count, void *const results[]) {
    (void)first;
    const estimate *work = state;
    gw_context *context = work->base.context;
    void *weights = work->weights.data, *smoothed = work->smoothed.data, *grid = work->grid.data;
    gw_real_map map =
        gw_real_copy(work->problem.precision, work->scan.cloud.points.count, smoothed, weights);
    map.function = GW_REAL_ONE;
    GW_TRY(renew(work, &map));
    map.function = GW_REAL_QUOTIENT;
    for (int iteration = 0; iteration < work->iterations; iteration++) {
        GW_TRY(gw_transform_run(context, work->transform, false, count, weights, grid));
        GW_TRY(gw_transform_run(context, work->transform, true, count, grid, smoothed));
        GW_TRY(renew(work, &map));
    }
    map = gw_real_copy(work->problem.precision, map.length, weights, results[0]);
    map.scale = 1 / (double)work->problem.mode_count;
    return context->backend->map_reals(context, &map);
}

static gw_status compute(estimate *work, const gw_points *points, const gw_scan *scan,
                         void *weights) {
    gw_context *context = work->base.context;
    gw_problem *problem = &work->problem;
    gw_cloud *cloud = &work->scan.cloud;
    GW_TRY(gw_problem_check(context, problem));
    GW_TRY(gw_trajectory_read(context, problem, points, scan, &work->scan));
    if (cloud->points.count == 0)
        return GW_OK;
    const gw_budget budget = gw_budget_beside(context, cloud->staging.bytes, 0);
    const gw_status status = gw_await(
        context, gw_transform_set_points(context, problem, cloud, NULL, budget, &work->transform));
    if (status == GW_ERROR_MEMORY)
        gw_name_whole(context, problem, cloud, NULL, budget);
    GW_TRY(status);
    gw_buffer_release(context, &cloud->staging);

    const size_t value_bytes = gw_complex_bytes(problem->precision);
    GW_TRY(gw_buffer_reserve(context, &work->weights,
                             (size_t)cloud->points.count * gw_real_bytes(problem->precision)));
    GW_TRY(gw_buffer_reserve(context, &work->smoothed, work->weights.bytes));
    GW_TRY(gw_buffer_reserve(context, &work->grid,
                             (size_t)(cloud->division.items * problem->mode_count) * value_bytes));
    const gw_batch one = {.precision = problem->precision,
                          .real = true,
                          .arrays = {{"weights", weights, cloud->points.count, .written = true,
                                      .room = work->smoothed.data}},
                          .count = 1,
                          .group = 1,
                          .apply = iterate,
                          .state = work};
    return gw_run_batch(context, &work->base.staging, &one);
}

static void release(void *object) {
    estimate *work = object;
    gw_context *context = work->base.context;
    gw_trajectory_release(context, &work->scan);
    gw_transform_destroy(context, work->transform);
    gw_buffer_release(context, &work->weights);
    gw_buffer_release(context, &work->smoothed);
    gw_buffer_release(context, &work->grid);
}

gw_status gw_scan_density_weights(gw_precision precision, int dim, const gw_points *points,
                                  const gw_scan *scan, const int64_t *modes, int iterations,
                                  void *weights, const gw_options *options) {
    static const gw_kind kind = {sizeof(estimate), .release = release};
    GW_TRY(gw_require(iterations >= 0, "iterations", iterations, "positive"));
    estimate draft = {.base.kind = &kind,
                      .iterations = iterations ? iterations : DEFAULT_ITERATIONS};
    GW_TRY(read_problem(precision, dim, modes, options, &draft.problem));
    draft.base.options = draft.problem.options;
    estimate *work;
    GW_TRY(gw_object_create(&draft, &work));
    GW_RETURN_FROM_LAST_CALL(work, compute(work, points, scan, weights));
}

gw_status gw_density_weights(gw_precision precision, int dim, const gw_points *points,
                             const int64_t *modes, int iterations, void *weights,
                             const gw_options *options) {
    return gw_scan_density_weights(precision, dim, points, NULL, modes, iterations, weights,
                                   options);
}
