/* What the three types share: empty transforms, ragged batches, extreme magnitudes on the CPU, and
 * points that a CUDA graph still uses. */
#include "nufft/transform.h"

#include "device/claims.h"
#include "nufft/rescale.h"
#include "nufft/type12.h"
#include "nufft/type3.h"
#include "nufft/type3_planner.h"

#include <string.h>

struct gw_transform {
    const gw_problem *problem;
    gw_sizes sizes;
    int64_t *starts;      /* as in gw_division */
    gw_axes axes;         /* of the pipeline */
    double error;         /* the bound on it; 0 if there is nothing to sum */
    gw_pipeline pipeline; /* for type 3, the inner one */
    gw_type3_state *type3;

    /* A CUDA graph replays a call with the points that it was captured with. So while a graph has a
     * claim on a transform, new points get a new one, which keeps the old in this list. */
    gw_claims *claims; /* null until a call is captured */
    gw_transform *older;
};

/* ---- Problems ---- */

gw_status gw_problem_read(int type, gw_precision precision, int dim, const int64_t *modes,
                          const gw_options *options, gw_problem *problem) {
    *problem = (gw_problem){.type = type, .precision = precision, .dim = dim};
    if (type < 1 || type > 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "type is %d; it must be 1, 2 or 3", type);
    GW_TRY(gw_check_precision_and_dim(precision, dim));
    GW_TRY(gw_options_read(options, &problem->options));
    if (problem->options.sign == 0)
        problem->options.sign = type == 2 ? -1 : 1;
    if (type == 3)
        return GW_OK;
    return gw_counts_read(modes, dim, precision, "modes", problem->modes, &problem->mode_count);
}

gw_status gw_problem_check(const gw_context *context, gw_problem *problem) {
    double least_error = 0;
    if (problem->type == 3 && problem->options.spread_only)
        return GW_FAIL(GW_ERROR_ARGUMENT, "spread_only is for types 1 and 2");
    if (problem->type == 3)
        least_error =
            gw_type3_least_error(problem->precision, problem->dim, problem->options.oversampling);
    else if (problem->mode_count > 0)
        GW_TRY(gw_type12_check(context, problem, &least_error));
    problem->reachable = fmax(problem->options.tolerance, least_error);
    return GW_OK;
}

/* ---- Points ---- */

static bool is_claimed(const gw_transform *self) {
    return self->claims && self->claims->count > 1;
}

static void release_parts(gw_context *context, gw_transform *self) {
    gw_pipeline_release(context, &self->pipeline);
    gw_type3_destroy(context, self->type3);
    self->type3 = NULL;
}

/* Frees the first of a list, and returns the rest. */
static gw_transform *free_first(gw_context *context, gw_transform *self) {
    gw_transform *older = self->older;
    release_parts(context, self);
    gw_drop_claim(self->claims);
    free(self->starts);
    free(self);
    return older;
}

void gw_transform_destroy(gw_context *context, gw_transform *transform) {
    while (transform)
        transform = free_first(context, transform);
}

void gw_transform_drop_points(gw_context *context, gw_transform *transform) {
    if (!transform)
        return;
    transform->error = 0;
    if (!is_claimed(transform))
        release_parts(context, transform);
}

static gw_status keep_starts(gw_transform *self, const gw_division *division) {
    free(self->starts);
    self->starts = NULL;
    const size_t bytes = (size_t)(division->items + 1) * sizeof *self->starts;
    if (division->starts && !(self->starts = malloc(bytes)))
        return GW_OUT_OF_HOST_MEMORY;
    if (division->starts)
        memcpy(self->starts, division->starts, bytes);
    return GW_OK;
}

static gw_status prepare(gw_context *context, gw_transform *self, const gw_cloud *points,
                         const gw_cloud *frequencies, gw_budget budget) {
    const gw_problem *problem = self->problem;
    const int64_t items = points->division.items, count = points->points.count;
    const int64_t modes =
        problem->type == 3 ? frequencies->points.count : items * problem->mode_count;
    const gw_choice *choice = &self->pipeline.choice;
    if (count == 0 || modes == 0) {
        gw_transform_drop_points(context, self);
    } else if (problem->type == 3) {
        GW_TRY(gw_type3_prepare(context, problem, points, frequencies, budget, &self->pipeline,
                                &self->type3));
        self->axes = gw_type3_axes(self->type3);
        self->error = gw_type3_error(self->type3);
    } else {
        GW_TRY(gw_type12_prepare(context, problem, *points, budget, &self->pipeline));
        self->axes = gw_problem_axes(problem);
        self->error = choice->error;
    }
    self->sizes = (gw_sizes){items, count, modes, items > 1 ? 1 : gw_max(choice->job.group, 1),
                             choice->round_trip};
    return keep_starts(self, &points->division);
}

gw_status gw_transform_set_points(gw_context *context, const gw_problem *problem,
                                  const gw_cloud *points, const gw_cloud *frequencies,
                                  gw_budget budget, gw_transform **transform) {
    gw_transform *before = *transform;
    for (gw_transform *newer = before; newer && newer->older;) {
        if (is_claimed(newer->older))
            newer = newer->older;
        else
            newer->older = free_first(context, newer->older);
    }
    if (before && !is_claimed(before))
        return prepare(context, before, points, frequencies, budget);

    gw_transform *self = calloc(1, sizeof *self);
    if (!self)
        return GW_OUT_OF_HOST_MEMORY;
    self->problem = problem;
    self->older = before;
    const gw_status status = prepare(context, self, points, frequencies, budget);
    *transform = status == GW_ERROR_ARGUMENT ? free_first(context, self) : self;
    return status;
}

/* ---- Running ---- */

typedef struct direction {
    gw_context *context;
    gw_transform *self;
    bool from_points;
    int sign;
} direction;

static gw_status apply(void *state, int64_t count, const void *input, void *output) {
    const direction *way = state;
    gw_pipeline *pipeline = &way->self->pipeline;
    if (way->self->type3)
        return gw_type3_run(way->context, way->self->type3, pipeline, !way->from_points, count,
                            input, output);
    const gw_pipeline_call call = {way->from_points, way->sign, count, input, output, NULL};
    return gw_pipeline_run(way->context, pipeline, call);
}

gw_status gw_transform_run(gw_context *context, gw_transform *transform, bool adjoint,
                           int64_t count, const void *input, void *output) {
    const gw_problem *problem = transform->problem;
    direction way = {context, transform, (problem->type != 2) != adjoint,
                     adjoint ? -problem->options.sign : problem->options.sign};
    if (!gw_on_cpu(context)) {
        GW_TRY(context->backend->claim_for_graph(context, &transform->claims));
        return apply(&way, count, input, output);
    }
    const gw_side points = {transform->sizes.points, transform->starts};
    const gw_side modes = {transform->sizes.modes, NULL};
    const gw_rescaling map = {.context = context,
                              .precision = problem->precision,
                              .items = transform->sizes.items,
                              .input = way.from_points ? points : modes,
                              .output = way.from_points ? modes : points,
                              .may_overflow = !way.from_points || problem->type == 3,
                              .apply = apply,
                              .state = &way};
    return gw_apply_rescaled(&map, count, input, output);
}

/* ---- Describing ---- */

gw_sizes gw_transform_sizes(const gw_transform *transform) {
    return transform->sizes;
}

/* The points may put a tolerance out of reach that the sizes alone do not. */
static double tolerance_reached(const gw_problem *problem, const gw_transform *self) {
    return fmax(problem->reachable, self ? self->error : 0);
}

gw_status gw_transform_verdict(const gw_problem *problem, const gw_transform *transform,
                               double known) {
    const double reached = tolerance_reached(problem, transform);
    if (reached <= known)
        return GW_OK;
    return gw_tolerance_verdict(problem->options.tolerance, reached, problem->precision,
                                problem->options.oversampling ? " at this oversampling" : "");
}

gw_plan_info gw_transform_describe(const gw_context *context, const gw_problem *problem,
                                   const gw_transform *transform) {
    gw_plan_info info = {.device = context->device,
                         .sign = problem->options.sign,
                         .tolerance = tolerance_reached(problem, transform),
                         .bytes = context->bytes,
                         .threads = context->threads};
    if (!transform || transform->error == 0)
        return info;
    const gw_choice *choice = &transform->pipeline.choice;
    info.width = choice->job.width;
    info.grid[0] = info.grid[1] = info.grid[2] = 1;
    for (int axis = 0; axis < transform->axes.dim; axis++)
        info.grid[transform->axes.source[axis]] = choice->job.cells[axis];
    info.group = choice->job.group;
    info.oversampling = choice->oversampling;
    info.expected_error = GW_TYPICAL_SHARE * transform->error;
    return info;
}
