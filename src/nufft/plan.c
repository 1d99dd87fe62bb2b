/* The public plan: a transform as an object (device/object.h), for arrays wherever they are.
 *
 *   set points: gw_object_set_points -> take_points -> read_and_set -> gw_transform_set_points
 *   execute:    gw_run_batch -> apply, for each group -> gw_transform_run */
#include "base/versioned.h"
#include "device/object.h"
#include "device/staging.h"
#include "nufft/transform.h"

struct gw_plan {
    gw_object base;
    gw_problem problem;
    gw_transform *transform;
};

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
}

static const gw_kind kind = {sizeof(gw_plan), start, drop_points, release};

gw_status gw_plan_create(gw_plan **plan, int type, gw_precision precision, int dim,
                         const int64_t *modes, const gw_options *options) {
    GW_TRY(gw_check_pointer(plan, "plan"));
    *plan = NULL;
    gw_problem problem;
    GW_TRY(gw_problem_read(type, precision, dim, modes, options, &problem));
    const int64_t *counts = problem.modes;
    const gw_plan draft = {
        {&kind, problem.options, .key = {precision, dim, type, counts[0], counts[1], counts[2]}},
        .problem = problem};
    GW_TRY(gw_object_create(&draft, plan));
    return gw_transform_verdict(&(*plan)->problem, NULL, 0);
}

void gw_plan_destroy(gw_plan *plan) {
    gw_object_destroy(plan);
}

gw_status gw_plan_describe(gw_plan *plan, gw_plan_info *info) {
    GW_TRY(gw_object_lock(plan, "plan"));
    const gw_plan_info found = gw_transform_describe(plan->base.context, &plan->problem,
                                                     plan->base.ready ? plan->transform : NULL);
    return gw_object_unlock(plan, gw_versioned_write(info, &found, sizeof found, "info"));
}

/* ---- Points ---- */

/* What the caller passed. */
typedef struct given_points {
    const gw_points *points, *frequencies;
    bool ragged;
    int64_t items;
    const int64_t *counts;
} given_points;

static gw_status check_items(const gw_problem *problem, int64_t items) {
    if (problem->type == 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "type is 3; a ragged batch must have type 1 or 2");
    if (items < 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "items is %lld; it must be 0 or more", (long long)items);
    if ((double)items * fmax((double)problem->mode_count, 1) > (double)GW_MAX_ELEMENTS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "items is %lld, which is more than an array can hold",
                       (long long)items);
    return GW_OK;
}

static gw_status read_and_set(gw_plan *plan, const given_points *given, gw_cloud *points,
                              gw_cloud *frequencies) {
    gw_context *context = plan->base.context;
    const gw_problem *problem = &plan->problem;
    if (given->frequencies && problem->type != 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "frequencies must be null for type %d", problem->type);
    if (given->ragged)
        GW_TRY(check_items(problem, given->items));
    GW_TRY(gw_cloud_read(context, problem->dim, given->points, "points", points));
    if (given->ragged)
        GW_TRY(gw_cloud_divide(context, given->items, given->counts, points));
    if (problem->type == 3)
        GW_TRY(
            gw_cloud_read(context, problem->dim, given->frequencies, "frequencies", frequencies));

    const int64_t values = points->points.count + frequencies->points.count +
                           points->division.items * problem->mode_count;
    const gw_budget budget =
        gw_budget_beside(context, points->staging.bytes + frequencies->staging.bytes,
                         (double)(values + 64) * (double)gw_complex_bytes(problem->precision));
    return gw_transform_set_points(context, problem, points, frequencies, budget, &plan->transform);
}

static gw_status take_points(void *object, const void *given) {
    gw_plan *plan = object;
    gw_cloud points = {0}, frequencies = {0};
    const gw_status status = read_and_set(plan, given, &points, &frequencies);
    gw_cloud_release(plan->base.context, &points);
    gw_cloud_release(plan->base.context, &frequencies);
    return status;
}

static gw_status set_points(gw_plan *plan, given_points given) {
    GW_TRY(gw_object_set_points(plan, take_points, &given));
    return gw_transform_verdict(&plan->problem, plan->transform, plan->problem.reachable);
}

gw_status gw_plan_set_points(gw_plan *plan, const gw_points *points, const gw_points *frequencies) {
    GW_RETURN_IN_TURN(plan, set_points(plan, (given_points){points, frequencies, .ragged = false}));
}

gw_status gw_plan_set_ragged_points(gw_plan *plan, const gw_points *points, int64_t items,
                                    const int64_t *counts) {
    GW_RETURN_IN_TURN(plan, set_points(plan, (given_points){points, NULL, true, items, counts}));
}

/* ---- Executing ---- */

typedef struct call {
    gw_plan *plan;
    bool adjoint;
} call;

static gw_status apply(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first;
    const call *asked = state;
    return gw_transform_run(asked->plan->base.context, asked->plan->transform, asked->adjoint,
                            count, arrays[0], arrays[1]);
}

static gw_status execute(call asked, int64_t batch, const void *input, void *output) {
    gw_plan *plan = asked.plan;
    GW_TRY(gw_check_ready(&plan->base, "plan"));
    const gw_sizes sizes = gw_transform_sizes(plan->transform);
    if (batch > 0 && (sizes.items == 0 || batch % sizes.items != 0))
        return GW_FAIL(GW_ERROR_ARGUMENT, "batch is %lld; it must be a multiple of the %lld items",
                       (long long)batch, (long long)sizes.items);
    const bool from_points = (plan->problem.type != 2) != asked.adjoint;
    const gw_batch work = {
        .precision = plan->problem.precision,
        .arrays = {{"input", input, .length = from_points ? sizes.points : sizes.modes},
                   {"output", output, from_points ? sizes.modes : sizes.points, .written = true}},
        .count = batch > 0 ? batch / sizes.items : batch,
        .group = sizes.group,
        .apply = apply,
        .state = &asked};
    return gw_run_batch(plan->base.context, &plan->base.staging, &work);
}

gw_status gw_plan_execute(gw_plan *plan, int64_t batch, const void *input, void *output) {
    GW_RETURN_IN_TURN(plan, execute((call){plan, false}, batch, input, output));
}

gw_status gw_plan_adjoint(gw_plan *plan, int64_t batch, const void *input, void *output) {
    GW_RETURN_IN_TURN(plan, execute((call){plan, true}, batch, input, output));
}

/* ---- One-shot calls ---- */

static gw_status run_once(gw_plan *plan, given_points given, const void *input, void *output) {
    GW_TRY(set_points(plan, given));
    GW_TRY(execute((call){plan, false}, given.ragged ? given.items : plan->problem.options.batch,
                   input, output));
    return gw_transform_verdict(&plan->problem, plan->transform, 0);
}

static gw_status once(int type, gw_precision precision, int dim, const int64_t *modes,
                      given_points given, const void *input, void *output,
                      const gw_options *options) {
    gw_options cached;
    gw_plan *plan;
    GW_TRY(gw_options_for_one_call(options, &cached));
    GW_TRY(gw_plan_create(&plan, type, precision, dim, modes, &cached));
    GW_RETURN_FROM_LAST_CALL(plan, run_once(plan, given, input, output));
}

gw_status gw_type1(gw_precision precision, int dim, const gw_points *points, const int64_t *modes,
                   const void *input, void *output, const gw_options *options) {
    return once(1, precision, dim, modes, (given_points){.points = points}, input, output, options);
}

gw_status gw_type2(gw_precision precision, int dim, const gw_points *points, const int64_t *modes,
                   const void *input, void *output, const gw_options *options) {
    return once(2, precision, dim, modes, (given_points){.points = points}, input, output, options);
}

gw_status gw_type3(gw_precision precision, int dim, const gw_points *points,
                   const gw_points *frequencies, const void *input, void *output,
                   const gw_options *options) {
    const given_points given = {points, frequencies, .ragged = false};
    return once(3, precision, dim, NULL, given, input, output, options);
}

gw_status gw_ragged(int type, gw_precision precision, int dim, const gw_points *points,
                    int64_t items, const int64_t *counts, const int64_t *modes, const void *input,
                    void *output, const gw_options *options) {
    const given_points given = {points, NULL, true, items, counts};
    return once(type, precision, dim, modes, given, input, output, options);
}
