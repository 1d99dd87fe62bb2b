/* The public functions: checks, locking, empty sets and host arrays. */
#include "apps/laplace/sum.h"
#include "base/versioned.h"
#include "device/cloud.h"
#include "device/object.h"
#include "device/staging.h"

/* Squared distances must stay in range, and with derivatives their higher powers. The first of each
 * is for plain sums. Pairs in a diameter that is out of range for single precision take double. */
static const double MOST_COORDINATE[] = {1e150, 1e50};
static const double LEAST_SINGLE_DIAMETER[] = {GW_LEAST_SINGLE_LENGTH, 1e-5},
                    MOST_SINGLE_DIAMETER[] = {1e18, 1e5};

struct gw_laplace_plan {
    gw_object base;
    gw_laplace_problem asked; /* all but the points; its tolerance is in reach */
    int64_t counts[2];
    gw_laplace_sum sum; /* empty if either set is */
};

static gw_status verdict(const gw_laplace_plan *plan) {
    const gw_laplace_problem *asked = &plan->asked;
    return gw_tolerance_verdict(plan->base.options.tolerance, asked->tolerance, asked->precision,
                                asked->method == GW_LAPLACE_FAST ? " by the fast method" : "");
}

static void drop_points(void *object) {
    gw_laplace_plan *plan = object;
    gw_laplace_sum_release(plan->base.context, &plan->sum);
}

static const gw_kind kind = {sizeof(gw_laplace_plan), .drop_points = drop_points};

gw_status gw_laplace_create_with(gw_laplace_plan **plan, gw_precision precision,
                                 gw_laplace_method method, int features,
                                 const gw_options *options) {
    GW_TRY(gw_check_pointer(plan, "plan"));
    *plan = NULL;
    GW_TRY(gw_check_precision_and_dim(precision, 3));
    if ((int)method < GW_LAPLACE_AUTO || method > GW_LAPLACE_FAST)
        return GW_FAIL(GW_ERROR_ARGUMENT, "method is %d, which is no gw_laplace_method",
                       (int)method);
    GW_TRY(gw_require(features >= 0 && features <= GW_DIPOLES_AND_GRADIENTS, "features", features,
                      "a sum of gw_laplace_feature values"));
    gw_laplace_plan draft = {
        .base.kind = &kind,
        .asked = {.precision = precision, .method = method, .features = (gw_pair_form)features}};
    GW_TRY(gw_options_read(options, &draft.base.options));
    draft.asked.tolerance =
        fmax(draft.base.options.tolerance, gw_laplace_reach(&draft.asked, method));
    draft.asked.batch = draft.base.options.batch;
    GW_TRY(gw_object_create(&draft, plan));
    return verdict(*plan);
}

gw_status gw_laplace_create(gw_laplace_plan **plan, gw_precision precision,
                            gw_laplace_method method, const gw_options *options) {
    return gw_laplace_create_with(plan, precision, method, 0, options);
}

void gw_laplace_destroy(gw_laplace_plan *plan) {
    gw_object_destroy(plan);
}

/* ---- Points ---- */

static gw_status read_set(const gw_laplace_plan *plan, const gw_points *points, const char *name,
                          gw_cloud *cloud) {
    const double most = MOST_COORDINATE[plan->asked.features != GW_PLAIN];
    if (points && points->count > INT32_MAX)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s.count is %lld; it must be at most %d", name,
                       (long long)points->count, INT32_MAX);
    GW_TRY(gw_cloud_read(plan->base.context, 3, points, name, cloud));
    for (int axis = 0; axis < 3 && cloud->points.count > 0; axis++) {
        const double largest = fmax(-cloud->survey.low[axis], cloud->survey.high[axis]);
        if (largest > most)
            return GW_FAIL(GW_ERROR_POINTS, "%s has a coordinate of magnitude %g; the most is %g",
                           name, largest, most);
    }
    return GW_OK;
}

static bool same_arrays(const gw_points *a, const gw_points *b) {
    return a->count == b->count && a->precision == b->precision && a->axis[0] == b->axis[0] &&
           a->axis[1] == b->axis[1] && a->axis[2] == b->axis[2] &&
           gw_same_counts(a->stride, b->stride);
}

static double extent_of(const gw_cloud *a, const gw_cloud *b, int axis) {
    return fmax(a->survey.high[axis], b->survey.high[axis]) -
           fmin(a->survey.low[axis], b->survey.low[axis]);
}

static gw_bounds box_of(const gw_cloud *cloud) {
    gw_bounds box;
    memcpy(box.low, cloud->survey.low, sizeof box.low);
    memcpy(box.high, cloud->survey.high, sizeof box.high);
    return box;
}

static void describe_points(gw_laplace_problem *problem, gw_cloud sources, gw_cloud targets) {
    gw_axes axes = {3, {0, 1, 2}};
    for (int swap = 0; swap < 3; swap++) {
        int *pair = &axes.source[swap % 2], first = pair[0];
        if (extent_of(&sources, &targets, first) < extent_of(&sources, &targets, pair[1])) {
            pair[0] = pair[1];
            pair[1] = first;
        }
    }
    gw_cloud_select(&sources, &axes);
    gw_cloud_select(&targets, &axes);
    problem->sets[GW_SOURCES] = sources.points;
    problem->sets[GW_TARGETS] = targets.points;
    memcpy(problem->axes, axes.source, sizeof problem->axes);
    problem->whole = gw_region_of(box_of(&sources), box_of(&targets));

    /* Rounding the points would ruin the distances between close ones. */
    const double diameter = gw_laplace_diameter(problem);
    const bool derivatives = problem->features != GW_PLAIN;
    const bool single = problem->precision == GW_SINGLE && sources.points.precision == GW_SINGLE &&
                        targets.points.precision == GW_SINGLE &&
                        diameter >= LEAST_SINGLE_DIAMETER[derivatives] &&
                        diameter <= MOST_SINGLE_DIAMETER[derivatives];
    problem->pair_precision = single ? GW_SINGLE : GW_DOUBLE;
}

static gw_status read_and_set(gw_laplace_plan *plan, const gw_points *sources,
                              const gw_points *targets, gw_cloud clouds[2]) {
    gw_context *context = plan->base.context;
    gw_laplace_problem problem = plan->asked;
    problem.same = !targets || (sources && same_arrays(sources, targets));
    GW_TRY(read_set(plan, sources, "sources", &clouds[GW_SOURCES]));
    if (!problem.same)
        GW_TRY(read_set(plan, targets, "targets", &clouds[GW_TARGETS]));
    const gw_cloud *target_cloud = &clouds[problem.same ? GW_SOURCES : GW_TARGETS];
    plan->counts[GW_SOURCES] = clouds[GW_SOURCES].points.count;
    plan->counts[GW_TARGETS] = target_cloud->points.count;
    if (plan->counts[GW_SOURCES] == 0 || plan->counts[GW_TARGETS] == 0) {
        drop_points(plan);
        return GW_OK;
    }
    describe_points(&problem, clouds[GW_SOURCES], *target_cloud);
    const int64_t staged = plan->counts[GW_SOURCES] * gw_most_rows(problem.features, GW_SOURCES) +
                           plan->counts[GW_TARGETS] * gw_most_rows(problem.features, GW_TARGETS);
    const gw_budget budget =
        gw_budget_beside(context, clouds[0].staging.bytes + clouds[1].staging.bytes,
                         (double)(staged + 256) * (double)gw_real_bytes(problem.precision));
    return gw_laplace_sum_prepare(context, &plan->sum, &problem, budget.wanted);
}

static gw_status take_points(void *object, const void *given) {
    gw_laplace_plan *plan = object;
    const gw_points *const *sets = given;
    gw_cloud clouds[2] = {0};
    const gw_status status = gw_await(
        plan->base.context, read_and_set(plan, sets[GW_SOURCES], sets[GW_TARGETS], clouds));
    gw_cloud_release(plan->base.context, &clouds[0]);
    gw_cloud_release(plan->base.context, &clouds[1]);
    return status;
}

gw_status gw_laplace_set_points(gw_laplace_plan *plan, const gw_points *sources,
                                const gw_points *targets) {
    const gw_points *const sets[] = {sources, targets};
    GW_RETURN_IN_TURN(plan, gw_object_set_points(plan, take_points, (const void *)sets));
}

/* ---- Executing ---- */

enum {
    CHARGES,
    DIPOLES,
    POTENTIALS,
    GRADIENTS,
    ARRAYS
};

typedef struct execution {
    gw_laplace_plan *plan;
    int places[ARRAYS]; /* in the batch, or -1 */
} execution;

static gw_status apply(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first;
    const execution *work = state;
    gw_laplace_plan *plan = work->plan;
    void *at[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        at[i] = work->places[i] < 0 ? NULL : arrays[work->places[i]];
    const gw_laplace_arrays group = {sizeof group, at[CHARGES], at[DIPOLES], at[POTENTIALS],
                                     at[GRADIENTS]};
    return gw_laplace_sum_run(plan->base.context, &plan->sum, (int)count, plan->base.options.layout,
                              &group);
}

static gw_status execute(gw_laplace_plan *plan, int64_t batch, const gw_laplace_arrays *given) {
    GW_TRY(gw_check_ready(&plan->base, "plan"));
    const int features = gw_features_of(given), lacking = features & ~(int)plan->asked.features;
    if (lacking)
        return GW_FAIL(GW_ERROR_ARGUMENT, "the plan was not made for %s",
                       lacking & GW_LAPLACE_DIPOLES ? "dipoles" : "gradients");
    const int64_t sources = plan->counts[GW_SOURCES], targets = plan->counts[GW_TARGETS];
    const gw_array arrays[ARRAYS] = {{"charges", given->charges, .length = sources},
                                     {"dipoles", given->dipoles, .length = 3 * sources},
                                     {"potentials", given->potentials, targets, .written = true},
                                     {"gradients", given->gradients, 3 * targets, .written = true}};
    /* If a set has neither of its arrays, the batch refuses the first. */
    const bool used[ARRAYS] = {given->charges || !given->dipoles, given->dipoles,
                               given->potentials || !given->gradients, given->gradients};
    execution state = {.plan = plan};
    gw_batch work = {.precision = plan->asked.precision,
                     .real = true,
                     .count = batch,
                     .group = features ? 1 : gw_laplace_vectors(&plan->asked),
                     .apply = apply,
                     .state = &state};
    for (int i = 0, count = 0; i < ARRAYS; i++) {
        state.places[i] = used[i] ? count : -1;
        if (used[i])
            work.arrays[count++] = arrays[i];
    }
    return gw_run_batch(plan->base.context, &plan->base.staging, &work);
}

static gw_status read_arrays(const gw_laplace_arrays *given, gw_laplace_arrays *arrays) {
    GW_TRY(gw_check_pointer(given, "arrays"));
    return gw_versioned_read(arrays, sizeof *arrays, given, "arrays");
}

gw_status gw_laplace_apply(gw_laplace_plan *plan, int64_t batch, const gw_laplace_arrays *arrays) {
    gw_laplace_arrays own;
    GW_TRY(read_arrays(arrays, &own));
    GW_RETURN_IN_TURN(plan, execute(plan, batch, &own));
}

gw_status gw_laplace_execute(gw_laplace_plan *plan, int64_t batch, const void *charges,
                             void *potentials) {
    const gw_laplace_arrays arrays = {sizeof arrays, charges, .potentials = potentials};
    return gw_laplace_apply(plan, batch, &arrays);
}

gw_status gw_laplace_describe(gw_laplace_plan *plan, gw_laplace_info *info) {
    GW_TRY(gw_object_lock(plan, "plan"));
    gw_laplace_info found = {.device = plan->base.context->device,
                             .tolerance = plan->asked.tolerance,
                             .bytes = plan->base.context->bytes};
    gw_laplace_sum_describe(&plan->sum, &found);
    return gw_object_unlock(plan, gw_versioned_write(info, &found, sizeof found, "info"));
}

static gw_status run_once(gw_laplace_plan *plan, const gw_points *const sets[2],
                          const gw_laplace_arrays *arrays) {
    plan->asked.once = true;
    GW_TRY(gw_object_set_points(plan, take_points, (const void *)sets));
    GW_TRY(execute(plan, plan->asked.batch, arrays));
    return verdict(plan);
}

gw_status gw_laplace_evaluate(gw_precision precision, gw_laplace_method method,
                              const gw_points *sources, const gw_points *targets,
                              const gw_laplace_arrays *arrays, const gw_options *options) {
    const gw_points *const sets[] = {sources, targets};
    gw_laplace_arrays own;
    GW_TRY(read_arrays(arrays, &own));
    gw_laplace_plan *plan;
    GW_TRY(gw_laplace_create_with(&plan, precision, method, gw_features_of(&own), options));
    GW_RETURN_FROM_LAST_CALL(plan, run_once(plan, sets, &own));
}

gw_status gw_laplace(gw_precision precision, gw_laplace_method method, const gw_points *sources,
                     const gw_points *targets, const void *charges, void *potentials,
                     const gw_options *options) {
    const gw_laplace_arrays arrays = {sizeof arrays, charges, .potentials = potentials};
    return gw_laplace_evaluate(precision, method, sources, targets, &arrays, options);
}
