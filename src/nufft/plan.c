/* Makes, runs and frees the public plan. */
#include "nufft/plan.h"

#include "base/versioned.h"
#include "device/staging.h"

#include <stdlib.h>

/* A plan adapts to a batch of at least so many times the one that it is sized for. */
static const int64_t LARGER_BATCH = 4;

/* ---- Creating and destroying ---- */

static gw_status start(void *object) {
    gw_plan *plan = object;
    return gw_problem_check(plan->base.context, &plan->problem);
}

static void drop_points(void *object) {
    gw_plan *plan = object;
    gw_transform_drop_points(plan->base.context, plan->transform);
}

static void release(void *object) {
    gw_plan *plan = object;
    gw_transform_destroy(plan->base.context, plan->transform);
    free(plan->division.starts);
}

static const gw_kind kind = {sizeof(gw_plan), start, drop_points, release};

gw_status gw_plan_create(gw_plan **plan, int type, gw_precision precision, int dim,
                         const int64_t *modes, const gw_options *options) {
    GW_TRY(gw_check_pointer(plan, "plan"));
    *plan = NULL;
    gw_problem problem;
    GW_TRY(gw_problem_read(type, precision, dim, modes, options, &problem));
    const gw_options *asked = &problem.options;
    problem.may_sum =
        !asked->oversampling && !asked->spread_only && !asked->keeps_grid && !asked->real;
    const int64_t *counts = problem.modes;
    const gw_plan draft = {
        {&kind, problem.options, .key = {precision, dim, type, counts[0], counts[1], counts[2]}},
        .problem = problem};
    GW_TRY(gw_object_create(&draft, plan));
    return gw_transform_verdict(&(*plan)->problem, NULL, 0);
}

/* The cache must pass on neither a kept grid nor a batch that the plan has adapted to. */
void gw_plan_destroy(gw_plan *plan) {
    if (plan) {
        gw_transform_forget_grid(plan->transform);
        plan->problem.options.batch = plan->base.options.batch;
    }
    gw_object_destroy(plan);
}

gw_status gw_plan_describe(gw_plan *plan, gw_plan_info *info) {
    GW_TRY(gw_object_lock(plan, "plan"));
    const gw_plan_info found = gw_transform_describe(plan->base.context, &plan->problem,
                                                     plan->base.ready ? plan->transform : NULL);
    return gw_object_unlock(plan, gw_versioned_write(info, &found, sizeof found, "info"));
}

/* ---- Executing ---- */

typedef struct call {
    gw_plan *plan;
    bool adjoint;
    bool gives; /* a kept grid gives its output, and does not take an input */
} call;

static gw_status apply(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first;
    const call *asked = state;
    return gw_transform_run(asked->plan->base.context, asked->plan->transform, asked->adjoint,
                            count, arrays[0], arrays[1]);
}

static gw_status check_points(gw_plan *plan) {
    GW_TRY(gw_plan_check_unseen(plan));
    return gw_check_ready(&plan->base, "plan");
}

/* A call on host arrays has waited, and so can report its own bad points. */
static gw_status run(gw_plan *plan, const gw_batch *work) {
    GW_TRY(gw_run_batch(plan->base.context, &plan->base.staging, work));
    return plan->base.staging.data ? gw_plan_check_unseen(plan) : GW_OK;
}

static void adapt(gw_plan *plan, int64_t batch) {
    int64_t *sized_for = &plan->problem.options.batch;
    const int64_t before = *sized_for;
    if (batch / LARGER_BATCH < before || batch > GW_MAX_ELEMENTS ||
        gw_is_capturing(plan->base.context))
        return;
    *sized_for = batch;
    if (!gw_transform_adapt(plan->base.context, &plan->transform))
        *sized_for = before;
}

/* What a call of `batch` whole transforms needs, whatever its arrays. */
static gw_status check_call(gw_plan *plan, int64_t batch) {
    GW_TRY(check_points(plan));
    if (plan->problem.type == 1 && gw_transform_holds_grid(plan->transform))
        return GW_FAIL(GW_ERROR_STATE, "the plan's grid holds strengths; take their modes first");
    const int64_t items = gw_transform_sizes(plan->transform).items;
    if (batch > 0 && (items == 0 || batch % items != 0))
        return GW_FAIL(GW_ERROR_ARGUMENT, "batch is %lld; it must be a multiple of the %lld items",
                       (long long)batch, (long long)items);
    return GW_OK;
}

/* The work of such a call, less its arrays. */
static gw_batch batch_of(const gw_plan *plan, int64_t batch) {
    const gw_sizes sizes = gw_transform_sizes(plan->transform);
    return (gw_batch){.precision = plan->problem.precision,
                      .count = batch > 0 ? batch / sizes.items : batch,
                      .group = sizes.group,
                      .takes_host_arrays = sizes.is_split};
}

static gw_array array_of(const gw_plan *plan, const char *name, const void *data, bool of_points,
                         bool written) {
    const gw_sizes sizes = gw_transform_sizes(plan->transform);
    return (gw_array){name, data, of_points ? sizes.points : sizes.modes, written,
                      .real = (of_points ? gw_real_points : gw_real_modes)(&plan->problem)};
}

static gw_status execute(call asked, int64_t batch, const void *input, void *output) {
    gw_plan *plan = asked.plan;
    GW_TRY(check_call(plan, batch));
    if (input && output)
        adapt(plan, batch);
    const bool from_points = (plan->problem.type != 2) != asked.adjoint;
    gw_batch work = batch_of(plan, batch);
    work.arrays[0] = array_of(plan, "input", input, from_points, false);
    work.arrays[1] = array_of(plan, "output", output, !from_points, true);
    work.apply = apply;
    work.state = &asked;
    return run(plan, &work);
}

gw_status gw_plan_execute(gw_plan *plan, int64_t batch, const void *input, void *output) {
    GW_RETURN_IN_TURN(plan, execute((call){plan, .adjoint = false}, batch, input, output));
}

gw_status gw_plan_adjoint(gw_plan *plan, int64_t batch, const void *input, void *output) {
    GW_RETURN_IN_TURN(plan, execute((call){plan, .adjoint = true}, batch, input, output));
}

/* ---- Gradients ---- */

static gw_status apply_gradient(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first;
    const call *asked = state;
    const gw_gradient_call work = {asked->adjoint, count, arrays[0], arrays[2], arrays[1]};
    return gw_transform_gradient(asked->plan->base.context, asked->plan->transform, work);
}

/* Staging takes what it can, which may leave the gradient no room. It then gets the least. */
static gw_status run_gradient(gw_plan *plan, gw_batch work) {
    gw_context *context = plan->base.context;
    gw_status status = run(plan, &work);
    if (status != GW_ERROR_MEMORY)
        return status;
    work.most_bytes = gw_least_staging(context, &work);
    if (plan->base.staging.bytes > work.most_bytes && !gw_is_capturing(context)) {
        gw_buffer_release(context, &plan->base.staging);
        status = run(plan, &work);
    }
    return status == GW_ERROR_MEMORY
               ? gw_transform_refuse_gradient(context, plan->transform, work.most_bytes)
               : status;
}

static gw_status differentiate(call asked, int64_t batch, const void *modes, const void *values,
                               const void *gradient) {
    gw_plan *plan = asked.plan;
    const bool back = asked.adjoint;
    if (plan->problem.type == 3 || plan->problem.options.spread_only)
        return GW_FAIL(GW_ERROR_ARGUMENT, "gradients are for types 1 and 2, without spread_only");
    GW_TRY(check_call(plan, batch));
    gw_batch work = batch_of(plan, batch);
    work.arrays[0] = array_of(plan, "modes", modes, false, back);
    work.arrays[1] = array_of(plan, back ? "dipoles" : "gradient", gradient, true, !back);
    work.arrays[1].length *= plan->problem.dim;
    work.arrays[2] = array_of(plan, back ? "strengths" : "values", values, true, !back);
    work.arrays[2].optional = true;
    work.apply = apply_gradient;
    work.state = &asked;
    return run_gradient(plan, work);
}

gw_status gw_plan_gradient(gw_plan *plan, int64_t batch, const void *modes, void *values,
                           void *gradient) {
    GW_RETURN_IN_TURN(
        plan, differentiate((call){plan, .adjoint = false}, batch, modes, values, gradient));
}

gw_status gw_plan_gradient_adjoint(gw_plan *plan, int64_t batch, const void *strengths,
                                   const void *dipoles, void *modes) {
    GW_RETURN_IN_TURN(
        plan, differentiate((call){plan, .adjoint = true}, batch, modes, strengths, dipoles));
}

/* ---- Kept grids ---- */

static gw_status apply_half(void *state, int64_t first, int64_t count, void *const arrays[]) {
    const call *asked = state;
    gw_plan *plan = asked->plan;
    if (first > 0 || count < plan->problem.options.batch)
        return GW_FAIL(GW_ERROR_MEMORY, "the memory limit has no room for the host's whole array");
    return asked->gives ? gw_transform_from_grid(plan->base.context, plan->transform, arrays[0])
                        : gw_transform_to_grid(plan->base.context, plan->transform, arrays[0]);
}

static gw_status run_half(call asked, const void *array) {
    gw_plan *plan = asked.plan;
    const gw_problem *problem = &plan->problem;
    if (!problem->options.keeps_grid)
        return GW_FAIL(GW_ERROR_STATE, "the plan was made without the option keeps_grid");
    if (problem->type == 1 && gw_is_capturing(plan->base.context))
        return GW_FAIL(GW_ERROR_STATE, "a type 1 counts the sets on its grid, so a graph cannot "
                                       "capture them");
    GW_TRY(check_points(plan));
    const gw_sizes sizes = gw_transform_sizes(plan->transform);
    const bool at_points = (problem->type == 1) != asked.gives;
    if (asked.gives && sizes.modes > 0 && !gw_transform_holds_grid(plan->transform))
        return GW_FAIL(GW_ERROR_STATE, "the plan's grid holds nothing; give it an input first");
    if (!asked.gives && at_points && sizes.points == 0 && sizes.modes > 0)
        return gw_transform_to_grid(plan->base.context, plan->transform, NULL);
    gw_batch work = {
        .precision = problem->precision,
        .arrays = {array_of(plan, asked.gives ? "output" : "input", array, at_points, asked.gives)},
        .count = problem->options.batch,
        .group = problem->options.batch,
        .apply = apply_half,
        .state = &asked};
    if (sizes.modes == 0) /* an empty array makes the results zero */
        work.arrays[1] = (gw_array){.name = "modes"};
    return run(plan, &work);
}

gw_status gw_plan_to_grid(gw_plan *plan, const void *input) {
    GW_RETURN_IN_TURN(plan, run_half((call){plan, .gives = false}, input));
}

gw_status gw_plan_from_grid(gw_plan *plan, void *output) {
    GW_RETURN_IN_TURN(plan, run_half((call){plan, .gives = true}, output));
}

/* ---- One-shot calls ---- */

static gw_status run_once(gw_plan *plan, gw_given_points given, const void *input, void *output) {
    given.may_borrow = !plan->base.options.asynchronous;
    GW_TRY(gw_plan_take_points(plan, given));
    GW_TRY(execute((call){plan, .adjoint = false},
                   given.ragged ? given.items : plan->base.options.batch, input, output));
    return gw_transform_verdict(&plan->problem, plan->transform, 0);
}

static gw_status once(int type, gw_precision precision, int dim, const int64_t *modes,
                      gw_given_points given, const void *input, void *output,
                      const gw_options *options) {
    gw_options cached;
    gw_plan *plan;
    GW_TRY(gw_options_for_one_call(options, &cached));
    GW_TRY(gw_plan_create(&plan, type, precision, dim, modes, &cached));
    GW_RETURN_FROM_LAST_CALL(plan, run_once(plan, given, input, output));
}

gw_status gw_type1(gw_precision precision, int dim, const gw_points *points, const int64_t *modes,
                   const void *input, void *output, const gw_options *options) {
    return once(1, precision, dim, modes, (gw_given_points){.points = points}, input, output,
                options);
}

gw_status gw_type2(gw_precision precision, int dim, const gw_points *points, const int64_t *modes,
                   const void *input, void *output, const gw_options *options) {
    return once(2, precision, dim, modes, (gw_given_points){.points = points}, input, output,
                options);
}

gw_status gw_type3(gw_precision precision, int dim, const gw_points *points,
                   const gw_points *frequencies, const void *input, void *output,
                   const gw_options *options) {
    const gw_given_points given = {points, frequencies, .ragged = false};
    return once(3, precision, dim, NULL, given, input, output, options);
}

gw_status gw_ragged(int type, gw_precision precision, int dim, const gw_points *points,
                    int64_t items, const int64_t *counts, const int64_t *modes, const void *input,
                    void *output, const gw_options *options) {
    const gw_given_points given = {points, NULL, true, items, .counts = counts};
    return once(type, precision, dim, modes, given, input, output, options);
}
