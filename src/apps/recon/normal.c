/* A^H A in its two forms, and the choice between them. */
#include "apps/recon/operator.h"

#include "device/staging.h"

static bool is_empty(const gw_operator *op) {
    return op->points.count == 0 || op->problem.mode_count == 0;
}

/* ---- Choosing ---- */

static double view_seconds(const gw_operator *op, gw_form form) {
    return form == GW_FORM_TOEPLITZ ? gw_toeplitz_estimate(op).seconds
                                    : gw_transform_sizes(op->transform).round_trip;
}

double gw_normal_seconds(const gw_operator *op, gw_form form) {
    return is_empty(op) ? 0 : (double)gw_views_per_image(op) * view_seconds(op, form);
}

/* The kernel and its grids must leave room for the solver, and for an image each way from the host.
 */
static bool toeplitz_fits(const gw_operator *op) {
    const gw_context *context = op->base.context;
    const double held = (double)(context->bytes - op->solver.bytes - op->base.staging.bytes);
    const double images = (GW_SOLVER_IMAGES + 2.0) * (double)gw_image_bytes(op);
    return held + images + gw_toeplitz_estimate(op).bytes <= (double)context->limit;
}

static bool toeplitz_pays(const gw_operator *op, double uses) {
    const double direct = view_seconds(op, GW_FORM_DIRECT);
    const double toeplitz = view_seconds(op, GW_FORM_TOEPLITZ);
    if (op->kernel.data)
        return toeplitz < direct;
    const double saved = uses * (double)gw_views_per_image(op) * (direct - toeplitz);
    return saved > gw_toeplitz_blocks(op) * (direct + toeplitz) && toeplitz_fits(op);
}

gw_status gw_normal_prepare(gw_operator *op, double uses, gw_form *form) {
    const gw_form asked = *form;
    if (asked != GW_FORM_AUTO && asked != GW_FORM_DIRECT && asked != GW_FORM_TOEPLITZ)
        return GW_FAIL(GW_ERROR_ARGUMENT, "form is %d, which is no gw_form", (int)asked);
    if (asked == GW_FORM_AUTO)
        *form = !is_empty(op) && toeplitz_pays(op, uses) ? GW_FORM_TOEPLITZ : GW_FORM_DIRECT;
    if (*form == GW_FORM_DIRECT || op->kernel.data || is_empty(op))
        return GW_OK;
    const gw_status status = gw_toeplitz_prepare(op);
    if (status < GW_OK)
        gw_toeplitz_release(op);
    /* Others may hold the memory that the limit allows. */
    if (status == GW_ERROR_MEMORY && asked == GW_FORM_AUTO) {
        *form = GW_FORM_DIRECT;
        return GW_OK;
    }
    return status;
}

/* ---- Applying ---- */

static int64_t group_of(const gw_operator *op, gw_form form) {
    return form == GW_FORM_TOEPLITZ && !is_empty(op) ? op->doubled.job.group : op->group;
}

static gw_status apply_to_views(gw_operator *op, int64_t count, const void *input, void *output) {
    void *samples = op->samples.data;
    GW_TRY(gw_transform_run(op->base.context, op->transform, false, count, input, samples));
    if (op->roots.data)
        GW_TRY(gw_weigh_samples(op, GW_BY_WEIGHTS, count, samples, samples));
    return gw_transform_run(op->base.context, op->transform, true, count, samples, output);
}

/* As gw_toeplitz_apply, in either form. */
static gw_status apply_to_group(gw_operator *op, gw_form form, int64_t first, int64_t count,
                                const void *input, void *output) {
    if (form == GW_FORM_TOEPLITZ)
        return gw_toeplitz_apply(op, first, count, input, output);
    if (op->coils == 0)
        return apply_to_views(op, count, input, output);
    GW_TRY(gw_make_views(op, input, first, count));
    GW_TRY(apply_to_views(op, count, op->views.data, op->views.data));
    return gw_combine_views(op, first, count, output);
}

gw_status gw_normal_apply(gw_operator *op, gw_form form, int64_t count, const void *input,
                          void *output) {
    if (is_empty(op))
        return gw_clear(op->base.context, output, (size_t)count * gw_image_bytes(op));
    if (op->coils == 0)
        return apply_to_group(op, form, 0, count, input, output);
    const int64_t group = group_of(op, form);
    for (int64_t first = 0; first < op->coils; first += group)
        GW_TRY(apply_to_group(op, form, first, gw_min(group, op->coils - first), input, output));
    return GW_OK;
}

typedef struct call {
    gw_operator *op;
    gw_form form;
} call;

static gw_status apply_call(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first;
    const call *job = state;
    return gw_normal_apply(job->op, job->form, count, arrays[0], arrays[1]);
}

/* Nobody applies a normal operator once, so the kernel's own cost does not count here. */
static gw_status normal(call job, int64_t batch, const void *input, void *output) {
    gw_operator *op = job.op;
    GW_TRY(gw_operator_check_ready(op));
    GW_TRY(gw_normal_prepare(op, INFINITY, &job.form));
    const gw_batch work = {.precision = op->problem.precision,
                           .arrays = {{"input", input, .length = op->problem.mode_count},
                                      {"output", output, op->problem.mode_count, .written = true}},
                           .count = batch,
                           .group = op->coils > 0 ? 1 : group_of(op, job.form),
                           .apply = apply_call,
                           .state = &job};
    return gw_run_batch(op->base.context, &op->base.staging, &work);
}

gw_status gw_operator_normal(gw_operator *op, gw_form form, int64_t batch, const void *input,
                             void *output) {
    GW_RETURN_IN_TURN(op, normal((call){op, form}, batch, input, output));
}
