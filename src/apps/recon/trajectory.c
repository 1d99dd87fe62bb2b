/* Reads a scan, and cuts its off-resonance into segments.
 *
 * As a function of time, the field's phase is interpolated from its values at Chebyshev nodes. Each
 * node gives a term, which is a phase on the image, a transform, and a polynomial on the samples.
 * The normal operator depends only on differences of the field between pixels, so the same serves
 * for it, over twice the range (Fessler and others, IEEE Trans. Signal Process. 53, 2005). */
#include "apps/recon/trajectory.h"

#include "base/versioned.h"

#include <stdlib.h>

/* ---- Arrays ---- */

static gw_status copy_reals(gw_context *context, gw_precision precision, const char *name,
                            const void *given, int64_t count, gw_buffer *copy) {
    const size_t real_bytes = gw_real_bytes(precision);
    bool resident;
    GW_TRY(gw_check_pointer(given, name));
    GW_TRY(gw_context_locate(context, given, real_bytes, name, &resident));
    GW_TRY(gw_buffer_reserve(context, copy, (size_t)count * real_bytes));
    return gw_copy(context, copy->data, given, (size_t)count * real_bytes);
}

/* `values` has 1 or 2 axes, and `flaw` says what one that is not finite means. */
static gw_status check_finite(gw_context *context, const char *name, const char *flaw, int dim,
                              gw_points values, gw_survey *survey) {
    GW_TRY(gw_take_survey(context, dim, &values, survey));
    if (survey->first_bad >= 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s has a value that is %s at index %lld", name, flaw,
                       (long long)survey->first_bad);
    return GW_OK;
}

/* ---- Points, weights and frames ---- */

/* Points that were staged from the host are a copy already. */
static gw_status copy_points(gw_context *context, int dim, gw_cloud *cloud) {
    gw_points *points = &cloud->points;
    if (cloud->staging.data || points->count == 0)
        return GW_OK;
    const size_t axis_bytes = (size_t)points->count * gw_real_bytes(points->precision);
    GW_TRY(gw_buffer_reserve(context, &cloud->staging, (size_t)dim * axis_bytes));
    return gw_pack_points(context, dim, *points, NULL, cloud->staging.data, points);
}

/* The root of a negative weight is not finite, so one survey finds every bad one. */
static gw_status take_roots(gw_context *context, const void *weights, gw_trajectory *self) {
    const int64_t count = self->cloud.points.count;
    if (!weights || count == 0)
        return GW_OK;
    GW_TRY(copy_reals(context, self->precision, "weights", weights, count, &self->roots));
    void *roots = self->roots.data;
    gw_real_map root = gw_real_copy(self->precision, count, roots, roots);
    root.function = GW_REAL_ROOT;
    GW_TRY(context->backend->map_reals(context, &root));
    return check_finite(context, "weights", "negative or not finite", 1,
                        (gw_points){count, self->precision, {roots}, {1}}, &(gw_survey){0});
}

gw_status gw_zero_padding(gw_context *context, int dim, bool all, gw_trajectory *self) {
    gw_cloud *cloud = &self->cloud;
    const gw_extent extent = {cloud->points.precision, cloud->points.count, 1, 1};
    for (int axis = 0; axis < dim; axis++) {
        const gw_padding work = {self->roots.data, self->precision,
                                 (void *)cloud->points.axis[axis], cloud->points.stride[axis], all};
        GW_TRY(GW_STEP(context, pad, extent, &work));
    }
    GW_TRY(gw_cloud_begin_survey(context, dim, cloud));
    return gw_cloud_end_survey(context, dim, "points", cloud);
}

static gw_status take_points(gw_context *context, int dim, const gw_points *points,
                             const void *weights, gw_trajectory *self) {
    gw_cloud *cloud = &self->cloud;
    const gw_status surveyed = gw_cloud_read(context, dim, points, "points", cloud);
    const bool may_be_padded = surveyed == GW_ERROR_POINTS && weights;
    GW_TRY(may_be_padded ? GW_OK : surveyed);
    GW_TRY(copy_points(context, dim, cloud));
    GW_TRY(take_roots(context, weights, self));
    return may_be_padded ? gw_zero_padding(context, dim, false, self) : GW_OK;
}

static gw_status check_scan(const gw_problem *problem, const gw_scan *scan) {
    GW_TRY(gw_require(scan->frames >= 0, "frames", (double)scan->frames, "0 or more"));
    if (scan->rank < 0 || scan->rank > GW_MOST_RANK)
        return GW_FAIL(GW_ERROR_ARGUMENT, "the basis has a rank of %lld; it must be at most %d",
                       (long long)scan->rank, GW_MOST_RANK);
    if (scan->frames == 0 && (scan->counts || scan->rank > 0))
        return GW_FAIL(GW_ERROR_ARGUMENT, "there are no frames, which %s needs",
                       scan->rank > 0 ? "a basis" : "counts");
    if (scan->rank == 0 && scan->basis)
        return GW_FAIL(GW_ERROR_ARGUMENT, "the basis has a rank of 0; it must be 1 or more");
    if ((double)gw_max(scan->frames, scan->rank) * fmax((double)problem->mode_count, 1) >
        (double)GW_MAX_ELEMENTS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "frames is %lld, which is more than an array can hold",
                       (long long)scan->frames);
    return GW_OK;
}

static gw_status read_scan(const gw_problem *problem, const gw_scan *scan, gw_scan *given,
                           gw_trajectory *self) {
    GW_TRY(gw_versioned_read(given, sizeof *given, scan, "scan"));
    GW_TRY(check_scan(problem, given));
    self->precision = problem->precision;
    self->layers = gw_max(given->rank > 0 ? given->rank : given->frames, 1);
    return GW_OK;
}

static gw_status take_frames(gw_context *context, const gw_scan *given, gw_trajectory *self) {
    if (given->frames == 0)
        return GW_OK;
    const int64_t count = self->cloud.points.count;
    GW_TRY(
        gw_check_counts(context, given->frames, given->counts, count, &self->frames, &(bool){0}));
    GW_TRY(gw_divide(given->frames, given->counts, count, &self->frames));
    if (given->rank == 0)
        self->cloud.division = self->frames;
    return GW_OK;
}

gw_status gw_trajectory_read(gw_context *context, const gw_problem *problem,
                             const gw_points *points, const gw_scan *scan, gw_trajectory *self) {
    gw_scan given;
    GW_TRY(read_scan(problem, scan, &given, self));
    GW_TRY(take_points(context, problem->dim, points, given.weights, self));
    return take_frames(context, &given, self);
}

/* Points of weight 0 may spoil the survey. The rest are then taken to lie everywhere. */
gw_status gw_trajectory_outline(gw_context *context, const gw_problem *problem,
                                const gw_points *points, const gw_scan *scan, gw_trajectory *self) {
    gw_scan given;
    gw_cloud *cloud = &self->cloud;
    GW_TRY(read_scan(problem, scan, &given, self));
    const gw_status surveyed =
        gw_cloud_read_in_place(context, problem->dim, points, "points", cloud);
    GW_TRY(surveyed == GW_ERROR_POINTS && given.weights ? GW_OK : surveyed);
    cloud->surveyed = surveyed == GW_OK;
    const size_t real = gw_real_bytes(problem->precision), count = (size_t)points->count;
    if (cloud->staging.bytes == 0)
        cloud->staging.bytes = problem->dim * count * gw_real_bytes(points->precision);
    self->roots.bytes = given.weights ? count * real : 0;
    self->rank = (int)given.rank;
    self->basis.bytes = (size_t)(2 * given.rank * given.frames) * real;
    self->starts.bytes = given.rank > 0 ? (size_t)given.frames * sizeof(int64_t) : 0;
    self->segments = given.field_map != NULL;
    self->field.reals.bytes = (size_t)(self->segments * problem->mode_count) * real;
    self->times.reals.bytes = self->segments * count * real;
    return take_frames(context, &given, self);
}

/* ---- The basis and the off-resonance ---- */

static gw_status take_basis(gw_context *context, const gw_scan *scan, gw_trajectory *self) {
    const int64_t count = scan->rank * scan->frames;
    GW_TRY(copy_reals(context, self->precision, "basis", scan->basis, 2 * count, &self->basis));
    const char *parts = self->basis.data;
    const gw_points values = {
        count, self->precision, {parts, parts + gw_real_bytes(self->precision)}, {2, 2}};
    gw_survey survey;
    GW_TRY(check_finite(context, "basis", "not finite", 2, values, &survey));
    self->rank = (int)scan->rank;
    self->has_complex_basis = survey.low[1] != 0 || survey.high[1] != 0;
    if (!self->frames.starts)
        return GW_OK;
    const size_t bytes = (size_t)scan->frames * sizeof *self->frames.starts;
    GW_TRY(gw_buffer_reserve(context, &self->starts, bytes));
    return gw_copy(context, self->starts.data, self->frames.starts, bytes);
}

static gw_status find_range(gw_context *context, gw_precision precision, const char *name,
                            int64_t count, gw_ranged *ranged) {
    gw_cloud values = {.points = {count, precision, {ranged->reals.data}, {1}}};
    GW_TRY(check_finite(context, name, "not finite", 1, values.points, &values.survey));
    ranged->middle = gw_cloud_center(&values, 0);
    ranged->radius = gw_cloud_radius(&values, 0);
    return GW_OK;
}

/* Points of weight 0 get the time of one that counts, so that they do not widen the range. */
static gw_status pad_times(gw_context *context, const gw_trajectory *self) {
    const gw_precision precision = self->precision;
    const int64_t count = self->cloud.points.count;
    const size_t bytes = (size_t)count * gw_real_bytes(precision);
    char *roots = malloc(2 * bytes);
    if (!roots)
        return GW_OUT_OF_HOST_MEMORY;
    char *times = roots + bytes;
    gw_status status = gw_copy(context, roots, self->roots.data, bytes);
    if (status == GW_OK)
        status = gw_copy(context, times, self->times.reals.data, bytes);
    if ((status = gw_await(context, status)) == GW_OK) {
        double usable = 0;
        for (int64_t j = 0; j < count; j++)
            if (gw_load_real(precision, roots, j) > 0 &&
                isfinite(gw_load_real(precision, times, j)))
                usable = gw_load_real(precision, times, j);
        for (int64_t j = 0; j < count; j++)
            if (gw_load_real(precision, roots, j) == 0)
                gw_store_real(precision, times, j, usable);
        status = gw_await(context, gw_copy(context, self->times.reals.data, times, bytes));
    }
    free(roots);
    return status;
}

/* How many nodes interpolate exp(i rate x) from -1 to 1. With n of them the error is a few times
 * the Bessel function J_n(rate), which is well under Kapteyn's bound here. */
static int nodes_for(double rate, double tolerance) {
    for (int n = (int)rate + 1;; n++) {
        const double z = rate / n, root = sqrt(1 - z * z);
        if (pow(z * exp(root) / (1 + root), n) <= tolerance / 2)
            return n;
    }
}

static gw_status take_field(gw_context *context, const gw_problem *problem, const gw_scan *scan,
                            gw_trajectory *self) {
    const gw_precision precision = self->precision;
    const int64_t pixels = problem->mode_count, points = self->cloud.points.count;
    GW_TRY(
        copy_reals(context, precision, "field_map", scan->field_map, pixels, &self->field.reals));
    GW_TRY(copy_reals(context, precision, "times", scan->times, points, &self->times.reals));
    if (self->roots.data)
        GW_TRY(pad_times(context, self));
    GW_TRY(find_range(context, precision, "the field map", pixels, &self->field));
    GW_TRY(find_range(context, precision, "times", points, &self->times));
    const double cycles = 4 * self->field.radius * self->times.radius;
    if (!(cycles <= GW_MOST_CYCLES))
        return GW_FAIL(GW_ERROR_ARGUMENT,
                       "the field map spans %.3g Hz and the times %.3g seconds, which makes %.3g "
                       "cycles; the most is %d. Are those their units?",
                       2 * self->field.radius, 2 * self->times.radius, cycles, GW_MOST_CYCLES);
    self->segments = nodes_for(GW_PI / 2 * cycles, problem->reachable);
    self->toeplitz_segments = nodes_for(GW_PI * cycles, problem->reachable);
    return GW_OK;
}

gw_status gw_trajectory_read_terms(gw_context *context, const gw_problem *problem,
                                   const gw_scan *scan, gw_trajectory *self) {
    gw_scan given;
    GW_TRY(gw_versioned_read(&given, sizeof given, scan, "scan"));
    if (given.rank > 0)
        GW_TRY(take_basis(context, &given, self));
    const bool is_empty = problem->mode_count == 0 || self->cloud.points.count == 0;
    return !is_empty && (given.field_map || given.times)
               ? take_field(context, problem, &given, self)
               : GW_OK;
}

void gw_trajectory_release(gw_context *context, gw_trajectory *self) {
    gw_cloud_release(context, &self->cloud);
    gw_buffer_release(context, &self->roots);
    gw_buffer_release(context, &self->basis);
    gw_buffer_release(context, &self->starts);
    gw_buffer_release(context, &self->field.reals);
    gw_buffer_release(context, &self->times.reals);
    free(self->frames.starts);
    *self = (gw_trajectory){0};
}

/* ---- Using it ---- */

gw_status gw_weigh(gw_context *context, const gw_trajectory *self, int64_t count,
                   gw_weighing work) {
    const gw_extent extent = {self->precision, self->cloud.points.count, count, 1};
    work.roots = self->roots.data;
    return GW_STEP(context, weigh, extent, &work);
}

static double node_of(int segment, int segments) {
    return segments > 0 ? cos(GW_PI * (segment + 0.5) / segments) : 0;
}

gw_factoring gw_segment_factoring(const gw_trajectory *self, int segment, int segments) {
    return (gw_factoring){.starts = self->starts.data,
                          .frames = self->frames.items,
                          .times = self->times.reals.data,
                          .middle = self->times.middle,
                          .radius = self->times.radius,
                          .node = node_of(segment, segments),
                          .nodes = segments};
}

gw_viewing gw_segment_viewing(const gw_trajectory *self, int sign, int segment, int segments) {
    const double time = self->times.middle + self->times.radius * node_of(segment, segments);
    return (gw_viewing){
        .field = self->field.reals.data, .middle = self->field.middle, .time = sign * time};
}
