/* From samples to an image in one call: supplies what the caller left out, and solves. */
#include "apps/recon/maps.h"
#include "apps/recon/solver.h"

#include "base/versioned.h"

#include <stdlib.h>

/* Of the transforms. It is far under the noise of any scan. */
static const double USUAL_TOLERANCE = 1e-4;

/* How far from 0 the farthest point may lie, if no period is given. */
static const double LEAST_RADIANS = 1.1, MOST_RADIANS = 7;

typedef struct job {
    const gw_points *points;
    gw_scan scan;
    const void *samples, *maps;
    int64_t batch;
    bool has_gaps; /* where the maps were estimated */
} job;

/* For a step on the operator's device, in the memory that the operator leaves. */
static gw_options options_beside(const gw_operator *op) {
    const gw_context *context = op->base.context;
    gw_options options = op->base.options;
    options.device = context->device;
    if (options.memory_limit > 0)
        options.memory_limit = (size_t)gw_max((int64_t)(context->limit - context->bytes), 1);
    return options;
}

/* Whether the weights are all 0 or 1, with some of each. */
static gw_status find_mask(gw_operator *op, const job *self, bool *is_mask) {
    const gw_precision precision = op->problem.precision;
    const int64_t count = self->points->count;
    const size_t bytes = (size_t)count * gw_real_bytes(precision);
    GW_TRY(gw_context_locate(op->base.context, self->scan.weights, gw_real_bytes(precision),
                             "weights", &(bool){0}));
    void *weights = malloc(bytes);
    if (!weights)
        return GW_OUT_OF_HOST_MEMORY;
    const gw_status status =
        gw_await(op->base.context, gw_copy(op->base.context, weights, self->scan.weights, bytes));
    int64_t zeros = 0, ones = 0;
    for (int64_t j = 0; j < count && status == GW_OK; j++) {
        zeros += gw_load_real(precision, weights, j) == 0;
        ones += gw_load_real(precision, weights, j) == 1;
    }
    free(weights);
    *is_mask = zeros > 0 && ones > 0 && zeros + ones == count;
    return status;
}

/* A later step refuses a count that no array can have. */
static gw_status supply_weights(gw_operator *op, job *self, gw_buffer *weights) {
    const gw_problem *problem = &op->problem;
    const int64_t count = self->points->count;
    if (count <= 0 || count > GW_MAX_ELEMENTS || problem->mode_count == 0)
        return GW_OK;
    bool lacks_weights = true;
    if (self->scan.weights)
        GW_TRY(find_mask(op, self, &lacks_weights));
    if (!lacks_weights)
        return GW_OK;
    GW_TRY(gw_buffer_reserve(op->base.context, weights,
                             (size_t)count * gw_real_bytes(problem->precision)));
    const gw_options options = options_beside(op);
    GW_TRY(gw_scan_density_weights(problem->precision, problem->dim, self->points, &self->scan,
                                   problem->modes, 0, weights->data, &options));
    self->scan.weights = weights->data;
    return GW_OK;
}

static gw_status find_blank_maps(const gw_operator *op, bool *are_blank) {
    const gw_vectors maps = {op->problem.precision, 1, op->coils * op->problem.mode_count,
                             op->own_maps.data, .scale = 1};
    gw_buffer sums = {0};
    value square = {0, 0};
    const gw_status status =
        gw_await(op->base.context, gw_gram(op->base.context, maps, &sums, &square));
    gw_buffer_release(op->base.context, &sums);
    *are_blank = square.re == 0;
    return status;
}

/* Samples of 0 give maps of 0, which would blank the images of the whole batch. */
static gw_status supply_maps(gw_operator *op, job *self) {
    const gw_problem *problem = &op->problem;
    if (self->maps || op->coils == 0)
        return GW_OK;
    GW_TRY(gw_check_coils(op->coils));
    GW_TRY(
        gw_buffer_reserve(op->base.context, &op->own_maps, (size_t)op->coils * gw_layer_bytes(op)));
    const gw_options options = options_beside(op);
    const char *samples = self->samples;
    for (int64_t left = self->batch;; left--) {
        const gw_status status =
            gw_estimate_maps(problem->precision, problem->dim, self->points, &self->scan,
                             problem->modes, op->coils, samples, op->own_maps.data, &options);
        GW_TRY(status);
        self->has_gaps = status == GW_WARNING_MAPS;
        bool tries_next = false;
        if (left > 1 && self->points->count > 0 && problem->mode_count > 0)
            GW_TRY(find_blank_maps(op, &tries_next));
        if (!tries_next)
            break;
        samples += (size_t)(op->coils * self->points->count) * gw_complex_bytes(problem->precision);
    }
    op->maps = op->own_maps.data;
    op->has_maps = true;
    return GW_OK;
}

/* The farthest coordinate that matters: not one of a point that is left out, nor one on an axis
 * that has a single pixel. */
static gw_status find_reach(const gw_operator *op, const job *self, gw_trajectory *scan,
                            double *reach) {
    const gw_problem *problem = &op->problem;
    const gw_cloud *cloud = &scan->cloud;
    GW_TRY(gw_trajectory_read(op->base.context, problem, self->points, &self->scan, scan));
    if (scan->roots.data)
        GW_TRY(gw_zero_padding(op->base.context, problem->dim, true, scan));
    for (int axis = 0; axis < problem->dim && cloud->points.count > 0; axis++)
        if (problem->modes[axis] > 1)
            *reach = fmax(*reach, fmax(-cloud->survey.low[axis], cloud->survey.high[axis]));
    return GW_OK;
}

/* A scan in radians reaches about pi, or 2 pi if it starts at 0. One in cycles per pixel reaches
 * 1/2, and BART's half the image's size. Taken for radians, those would give a wrong picture. */
static gw_status check_unit(const gw_operator *op, const job *self) {
    for (int axis = 0; axis < op->problem.dim; axis++)
        if (op->base.options.period[axis] != 0)
            return GW_OK;
    gw_trajectory scan = {0};
    double reach = 0;
    const gw_status status = gw_await(op->base.context, find_reach(op, self, &scan, &reach));
    gw_trajectory_release(op->base.context, &scan);
    GW_TRY(status);
    if (reach == 0 || (reach > LEAST_RADIANS && reach <= MOST_RADIANS))
        return GW_OK;
    return GW_FAIL(GW_ERROR_ARGUMENT,
                   "the points reach %.3g, which does not look like radians per pixel; give their "
                   "period: 1 for cycles per pixel, the image's size for BART's unit, or 2 pi",
                   reach);
}

static gw_status supply_and_load(gw_operator *op, job *self) {
    GW_TRY(check_unit(op, self));
    gw_buffer weights = {0};
    gw_status status = supply_weights(op, self, &weights);
    if (status >= GW_OK)
        status = supply_maps(op, self);
    if (status >= GW_OK)
        status = gw_operator_take_scan(op, self->points, &self->scan);
    gw_buffer_release(op->base.context, &weights);
    return status;
}

static gw_status load(gw_operator *op, job *self) {
    if (self->maps)
        GW_TRY(gw_operator_set_maps(op, self->maps, GW_BORROW));
    GW_RETURN_IN_TURN(op, supply_and_load(op, self));
}

/* The other warnings outrank one about the tolerance. */
static gw_status solve(gw_operator *op, job self, void *image, const gw_solver_options *solver,
                       gw_solver_info *info) {
    GW_TRY(load(op, &self));
    const gw_status status = gw_operator_solve(op, self.samples, image, solver, info);
    if (status >= GW_OK && self.has_gaps)
        return gw_warn_of_gaps(status);
    return status != GW_OK ? status : gw_transform_verdict(&op->problem, op->transform, 0);
}

gw_status gw_reconstruct(gw_precision precision, int dim, const gw_points *points,
                         const gw_scan *scan, const int64_t *modes, int64_t coils,
                         const void *samples, const void *maps, void *image,
                         const gw_solver_options *solver, gw_solver_info *info,
                         const gw_options *options, gw_operator **op) {
    gw_operator *own = NULL, **made = op ? op : &own;
    job self = {points, .samples = samples, .maps = maps};
    gw_options planning;
    const gw_solver_options usual = {.size = sizeof usual, .usual_penalties = 1};
    *made = NULL;
    GW_TRY(gw_check_pointer(points, "points"));
    GW_TRY(gw_require(coils > 0, "coils", (double)coils, "positive"));
    GW_TRY(gw_versioned_read(&self.scan, sizeof self.scan, scan, "scan"));
    gw_solver_options checked;
    GW_TRY(gw_read_solver_options(solver, &checked));
    GW_TRY(gw_versioned_read(&planning, sizeof planning, options, "options"));
    if (checked.sum)
        return GW_FAIL(GW_ERROR_ARGUMENT, "solver.sum must be null");
    self.batch = checked.batch;
    self.scan.size = sizeof self.scan;
    planning.size = sizeof planning;
    planning.tolerance = planning.tolerance == 0 ? USUAL_TOLERANCE : planning.tolerance;
    planning.asynchronous = 0;
    GW_TRY(
        gw_operator_create(made, precision, dim, modes, maps || coils > 1 ? coils : 0, &planning));
    const gw_status status = solve(*made, self, image, solver ? solver : &usual, info);
    gw_operator_destroy(own);
    return status;
}
