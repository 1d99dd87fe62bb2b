/* The operator and its adjoint, a group of views at a time. */
#include "apps/recon/operator.h"

#include "device/staging.h"

gw_status gw_weigh_samples(gw_operator *op, gw_weighting by, int64_t count, const void *input,
                           void *output) {
    const gw_weighing weighing = {.precision = op->problem.precision,
                                  .count = count,
                                  .length = op->points.count,
                                  .factors = op->roots.data,
                                  .squared = by == GW_BY_WEIGHTS,
                                  .input = input,
                                  .output = output};
    return gw_recon_on(op->base.context)->weigh(op->base.context, &weighing);
}

gw_status gw_make_views(gw_operator *op, const void *image, int64_t first, int64_t count) {
    const gw_multiplication product = {.precision = op->problem.precision,
                                       .count = count,
                                       .length = op->problem.mode_count,
                                       .scale = 1,
                                       .factors = op->maps + (size_t)first * gw_image_bytes(op),
                                       .factors_stride = op->problem.mode_count,
                                       .input = image,
                                       .output = op->views.data};
    return gw_multiply(op->base.context, &product);
}

gw_status gw_combine_views(gw_operator *op, int64_t first, int64_t count, void *image) {
    const gw_combination combination = {.precision = op->problem.precision,
                                        .count = count,
                                        .length = op->problem.mode_count,
                                        .maps = op->maps + (size_t)first * gw_image_bytes(op),
                                        .views = op->views.data,
                                        .adds = first > 0,
                                        .image = image};
    return gw_recon_on(op->base.context)->combine(op->base.context, &combination);
}

/* ---- A batch ---- */

enum {
    IMAGES,
    SAMPLES
};

typedef struct call {
    gw_operator *op;
    gw_weighting by;
    bool back; /* from the samples to the images */
} call;

static gw_status project_group(void *state, int64_t first, int64_t count, void *const arrays[]) {
    const call *job = state;
    gw_operator *op = job->op;
    if (op->coils > 0)
        GW_TRY(gw_make_views(op, arrays[IMAGES], first % op->coils, count));
    const void *views = op->coils > 0 ? op->views.data : arrays[IMAGES];
    void *samples = arrays[SAMPLES];
    GW_TRY(gw_transform_run(op->base.context, op->transform, false, count, views, samples));
    return op->roots.data ? gw_weigh_samples(op, job->by, count, samples, samples) : GW_OK;
}

static gw_status back_project_group(void *state, int64_t first, int64_t count,
                                    void *const arrays[]) {
    const call *job = state;
    gw_operator *op = job->op;
    if (op->roots.data)
        GW_TRY(gw_weigh_samples(op, job->by, count, arrays[SAMPLES], op->samples.data));
    const void *samples = op->roots.data ? op->samples.data : arrays[SAMPLES];
    void *views = op->coils > 0 ? op->views.data : arrays[IMAGES];
    GW_TRY(gw_transform_run(op->base.context, op->transform, true, count, samples, views));
    return op->coils > 0 ? gw_combine_views(op, first % op->coils, count, arrays[IMAGES]) : GW_OK;
}

/* Host arrays pass through the operator's own samples and, without maps, its views. */
static gw_status apply(call job, int64_t batch, const void *images, const void *samples) {
    gw_operator *op = job.op;
    GW_TRY(gw_operator_check_ready(op));
    const bool has_maps = op->coils > 0;
    const gw_batch work = {
        .precision = op->problem.precision,
        .arrays = {[IMAGES] = {"images", images, op->problem.mode_count, job.back,
                               .shared = has_maps, .room = has_maps ? NULL : op->views.data},
                   [SAMPLES] = {"samples", samples, op->points.count, !job.back,
                                .room = op->samples.data}},
        .count = batch,
        .members = op->coils,
        .group = op->group,
        .apply = job.back ? back_project_group : project_group,
        .state = &job};
    return gw_run_batch(op->base.context, &op->base.staging, &work);
}

gw_status gw_back_project(gw_operator *op, gw_weighting by, int64_t batch, const void *samples,
                          void *images) {
    return apply((call){op, by, true}, batch, images, samples);
}

gw_status gw_operator_forward(gw_operator *op, int64_t batch, const void *images, void *samples) {
    GW_RETURN_IN_TURN(op, apply((call){op, GW_BY_ROOTS, false}, batch, images, samples));
}

gw_status gw_operator_adjoint(gw_operator *op, int64_t batch, const void *samples, void *images) {
    GW_RETURN_IN_TURN(op, gw_back_project(op, GW_BY_ROOTS, batch, samples, images));
}

gw_status gw_operator_grid(gw_operator *op, int64_t batch, const void *samples, void *images) {
    GW_RETURN_IN_TURN(op, gw_back_project(op, GW_BY_WEIGHTS, batch, samples, images));
}
