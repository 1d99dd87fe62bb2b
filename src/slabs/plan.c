/* A plan of type 1 or 2 whose fine grid is divided among ranks (slabs/slabs.h).
 *
 * Type 1 sends each strength to the rank of its slab, which spreads it. The halos are added to
 * their owners' planes, and an FFT across the ranks gives each its modes. Type 2 takes the same
 * steps backwards. */
#include "base/versioned.h"
#include "device/object.h"
#include "device/staging.h"
#include "nufft/transform.h"
#include "slabs/gridders.h"
#include "slabs/halo.h"
#include "slabs/spectrum.h"

#include <stdlib.h>

struct gw_slab_plan {
    gw_object base;
    gw_problem problem;
    gw_slabs slabs;
    double *magnitudes; /* of each rank's input */

    /* These follow from the points. */
    gw_slab_census census;
    int64_t given;     /* to this rank */
    gw_choice choice;  /* all zeros if there is nothing to sum */
    gw_real_form form; /* of which only the side of the points has arrays */
    gw_slab_gridders gridders;
    gw_halo halo;
    gw_slab_spectrum spectrum;
};

/* ---- Creating and destroying ---- */

static gw_status start(void *object) {
    gw_slab_plan *plan = object;
    gw_slabs *slabs = &plan->slabs;
    gw_problem *problem = &plan->problem;
    const size_t length = (size_t)slabs->peers.size + 1;
    slabs->context = plan->base.context;
    problem->reachable = fmax(problem->options.tolerance, gw_least_slab_error(slabs, problem));
    plan->magnitudes = malloc(length * sizeof *plan->magnitudes);
    slabs->mode_starts = calloc(4 * length, sizeof(int64_t));
    if (!plan->magnitudes || !slabs->mode_starts)
        return GW_OUT_OF_HOST_MEMORY;
    slabs->cuts = slabs->mode_starts + length;
    slabs->counts[0] = slabs->cuts + length;
    slabs->counts[1] = slabs->counts[0] + length;
    return GW_OK;
}

static void drop_points(void *object) {
    gw_slab_plan *plan = object;
    gw_context *context = plan->base.context;
    gw_real_release(context, &plan->form);
    gw_slab_gridders_release(context, &plan->gridders);
    gw_halo_release(&plan->halo);
    gw_slab_spectrum_release(context, &plan->spectrum);
    gw_buffer_release(context, &plan->slabs.scratch);
    gw_buffer_release(context, &plan->base.staging);
    plan->choice = (gw_choice){0};
}

static void release(void *object) {
    gw_slab_plan *plan = object;
    free(plan->magnitudes);
    free(plan->slabs.mode_starts);
}

static gw_status check(const gw_problem *problem) {
    const gw_options *options = &problem->options;
    GW_TRY(gw_require(problem->dim > 1, "dim", problem->dim, "2 or 3 for slabs"));
    const char *unfit = options->spread_only    ? "spread_only"
                        : options->keeps_grid   ? "keeps_grid"
                        : options->asynchronous ? "asynchronous"
                                                : NULL;
    return unfit ? GW_FAIL(GW_ERROR_ARGUMENT, "a plan of slabs cannot have the option %s", unfit)
                 : GW_OK;
}

/* The modes' axes, with the two slowest exchanged. */
static gw_axes axes_of_grid(const gw_problem *problem) {
    const int last = problem->dim - 1;
    gw_axes axes = gw_axes_of(problem->dim, (int64_t[]){0, 0, 0}, problem->options.layout);
    const int slowest = axes.source[last];
    axes.source[last] = axes.source[last - 1];
    axes.source[last - 1] = slowest;
    return axes;
}

static gw_status verdict(const gw_slab_plan *plan, double reached) {
    const gw_options *options = &plan->problem.options;
    return gw_tolerance_verdict(options->tolerance, reached, plan->problem.precision,
                                options->oversampling ? " at this oversampling" : "");
}

static gw_status create(gw_slab_plan **plan, const gw_peers *peers, int type,
                        gw_precision precision, int dim, const int64_t *modes,
                        const gw_options *options) {
    static const gw_kind kind = {sizeof(gw_slab_plan), start, drop_points, release};
    gw_problem problem;
    GW_TRY(gw_problem_read(type, precision, dim, modes, options, &problem));
    GW_TRY(check(&problem));
    gw_slab_plan draft = {
        {&kind, .options = problem.options},
        .problem = problem,
        .slabs = {.peers = *peers, .precision = precision, dim, axes_of_grid(&problem)}};
    const gw_band band = gw_band_of(&problem);
    for (int axis = 0; axis < dim; axis++)
        draft.slabs.modes[axis] = band.counts[gw_axis_at(&problem, draft.slabs.axes.source[axis])];
    GW_TRY(gw_object_create(&draft, plan));
    return verdict(*plan, (*plan)->problem.reachable);
}

static void destroy(gw_slab_plan *plan) {
    gw_object_destroy(plan);
}

static gw_status refused(const gw_slab_plan *plan, gw_status status) {
    return status == GW_ERROR_MEMORY ? gw_refuse_slabs(&plan->slabs, &plan->problem, plan->census)
                                     : status;
}

static gw_status divide(gw_slab_plan *plan, int64_t count, int64_t *first) {
    gw_slabs *slabs = &plan->slabs;
    const gw_peers *peers = &slabs->peers;
    const int64_t all = gw_across_modes(slabs);
    int64_t *starts = slabs->mode_starts;
    if (count < 0 || count > all)
        return GW_FAIL(GW_ERROR_ARGUMENT,
                       "count is %lld; it must be from 0 to the %lld modes of the slowest axis",
                       (long long)count, (long long)all);
    GW_TRY(peers->gather(peers->state, &count, sizeof count, starts + 1));
    for (int rank = 0; rank < peers->size; rank++)
        starts[rank + 1] = gw_min(starts[rank + 1] + starts[rank], 2 * GW_MAX_ELEMENTS);
    if (starts[peers->size] != all)
        return GW_FAIL(GW_ERROR_ARGUMENT,
                       "the ranks' counts sum to %lld, and the slowest axis has %lld modes",
                       (long long)starts[peers->size], (long long)all);
    *first = starts[peers->rank];
    const double least = GW_MIN_OVERSAMPLING * (double)gw_bytes_of(slabs, gw_along_modes(slabs)) *
                         (double)gw_lines_of(slabs, peers->rank);
    return refused(plan, least <= (double)slabs->context->limit
                             ? GW_OK
                             : gw_over_limit(slabs->context, least));
}

static gw_status describe(gw_slab_plan *plan, gw_plan_info *info) {
    const gw_slabs *slabs = &plan->slabs;
    const gw_choice *choice = &plan->choice;
    gw_plan_info found = gw_transform_describe(slabs->context, &plan->problem, NULL);
    if (choice->job.width > 0) {
        found.tolerance = fmax(found.tolerance, choice->error);
        found.width = choice->job.width;
        found.grid[2] = found.group = found.parts = 1;
        for (int axis = 0; axis < slabs->dim; axis++)
            found.grid[slabs->axes.source[axis]] = slabs->job.cells[axis];
        found.oversampling = choice->oversampling;
        found.expected_error = GW_TYPICAL_SHARE * choice->error;
    }
    return gw_versioned_write(info, &found, sizeof found, "info");
}

/* ---- Points ---- */

/* If the band is halved, each strength takes its phase before it travels. */
static gw_status find_phases(gw_slab_plan *plan, gw_cloud *own) {
    gw_context *context = plan->base.context;
    gw_real_form *form = &plan->form;
    const gw_form_bytes bytes = gw_real_form_bytes(&plan->problem, form->halved, own, 1);
    GW_TRY(gw_buffer_reserve(context, &form->phases, (size_t)bytes.phases));
    GW_TRY(gw_buffer_reserve(context, &form->strengths, (size_t)bytes.strengths));
    return own->points.count > 0 ? gw_real_load(context, &plan->problem, form, own) : GW_OK;
}

/* Points that find no room still join the census, so that the refusal can name a limit. */
static gw_status take_census(gw_slab_plan *plan, const gw_points *given, gw_cloud *own) {
    const gw_slabs *slabs = &plan->slabs;
    plan->census = (gw_slab_census){0};
    const gw_status status = gw_cloud_read(slabs->context, slabs->dim, given, "points", own);
    gw_cloud unstaged = {0};
    GW_TRY(status == GW_ERROR_MEMORY
               ? gw_cloud_read_in_place(slabs->context, slabs->dim, given, "points", &unstaged)
               : status);
    GW_TRY(gw_take_census(slabs, status == GW_OK ? own : &unstaged, &plan->census));
    return status;
}

static gw_status distribute(gw_slab_plan *plan, const gw_points *given, gw_cloud *own) {
    gw_slabs *slabs = &plan->slabs;
    GW_TRY(take_census(plan, given, own));
    gw_slab_census census = plan->census;
    plan->given = own->points.count;
    if (census.all.points.count == 0 || plan->problem.mode_count == 0)
        return GW_OK;
    GW_TRY(gw_choose_for_slabs(slabs, &plan->problem, &census, &plan->form, &plan->choice));
    GW_TRY(find_phases(plan, own));
    gw_frame frame = {0};
    for (int axis = 0; axis < 3; axis++)
        frame.period[axis] = gw_problem_period(&plan->problem, slabs->axes.source[axis]);
    gw_cloud_select(own, &slabs->axes);
    gw_cloud_select(&census.all, &slabs->axes);
    return gw_slab_gridders_create(slabs, &frame, &own->points, &census, &plan->gridders);
}

/* The grid is made after the arrived coordinates have been freed, which keeps the peak memory low.
 */
static gw_status take_points(gw_slab_plan *plan, const gw_points *points) {
    gw_slabs *slabs = &plan->slabs;
    gw_cloud own = {0};
    const gw_status status = gw_await(slabs->context, distribute(plan, points, &own));
    gw_cloud_release(slabs->context, &own);
    if (status < GW_OK || plan->choice.job.width == 0)
        return status;
    GW_TRY(gw_halo_create(slabs, &plan->halo));
    GW_TRY(gw_slab_spectrum_create(slabs, &plan->problem, &plan->form, &plan->spectrum));
    return plan->choice.error > plan->problem.reachable ? verdict(plan, plan->choice.error) : GW_OK;
}

static gw_status replace_points(gw_slab_plan *plan, const gw_points *points) {
    drop_points(plan);
    const gw_status status = take_points(plan, points);
    if (status < GW_OK)
        drop_points(plan);
    return refused(plan, status);
}

static gw_status set_points(gw_slab_plan *plan, const gw_points *points) {
    GW_RETURN_IN_TURN(plan, replace_points(plan, points));
}

/* ---- Executing ---- */

/* The power of two that takes the largest of all the ranks' inputs towards 1 (device/gauge.h). */
static gw_status find_scale(const gw_slab_plan *plan, const void *input, int64_t reals,
                            double *scale) {
    const gw_slabs *slabs = &plan->slabs;
    const gw_peers *peers = &slabs->peers;
    gw_survey survey = {.first_bad = -1};
    if (reals > 0) /* a survey finds their range, as if they were coordinates */
        GW_TRY(gw_take_survey(slabs->context, 1,
                              &(gw_points){reals, slabs->precision, {input}, {1}}, &survey));
    double largest = survey.first_bad < 0 ? fmax(-survey.low[0], survey.high[0]) : 0;
    GW_TRY(peers->gather(peers->state, &largest, sizeof largest, plan->magnitudes));
    for (int rank = 0; rank < peers->size; rank++)
        largest = fmax(largest, plan->magnitudes[rank]);
    const double most = ldexp(1, gw_ordinary_range(slabs->precision));
    *scale = fmin(fmax(gw_unit_scale(largest), 1 / most), most);
    return GW_OK;
}

typedef struct call {
    gw_slab_plan *plan;
    bool to_modes;
    int sign;
    gw_array input, output;
} call;

static gw_status transform(const call *asked, void *input, void *output) {
    const gw_slab_plan *plan = asked->plan;
    const gw_slabs *slabs = &plan->slabs;
    const bool to_modes = asked->to_modes;
    double scale;
    GW_TRY(find_scale(plan, input, asked->input.length * (asked->input.real ? 1 : 2), &scale));

    const gw_real_call phases = {slabs->context, &plan->problem, &plan->form, 1, 1, plan->given};
    const gw_slab_modes modes = {to_modes ? output : input, asked->sign,
                                 to_modes ? 1 / scale : scale, gw_real_modes(&plan->problem)};
    void *values = gw_inner_array(&plan->form, true, to_modes ? input : output);
    void *planes = plan->spectrum.planes;
    if (to_modes) {
        GW_TRY(gw_real_convert(&phases, true, true, input));
        GW_TRY(gw_slab_spread(slabs, &plan->gridders, scale, values, planes));
        GW_TRY(gw_halo_add(slabs, &plan->halo, planes));
        return gw_planes_to_modes(slabs, &plan->spectrum, modes);
    }
    GW_TRY(gw_modes_to_planes(slabs, &plan->spectrum, modes));
    GW_TRY(gw_halo_fill(slabs, &plan->halo, planes));
    GW_TRY(gw_slab_interpolate(slabs, &plan->gridders, 1 / scale, planes, values));
    return gw_real_convert(&phases, true, false, output);
}

static gw_status apply(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first, (void)count;
    const call *asked = state;
    const bool has_input = asked->input.length > 0;
    return transform(asked, has_input ? arrays[0] : NULL,
                     asked->output.length > 0 ? arrays[has_input] : NULL);
}

static gw_array array_for(const gw_slab_plan *plan, const char *name, const void *data,
                          bool of_modes) {
    const gw_slabs *slabs = &plan->slabs;
    const int64_t modes = gw_lines_of(slabs, slabs->peers.rank) * gw_along_modes(slabs);
    return (gw_array){name, data, of_modes ? modes : plan->given,
                      .real = (of_modes ? gw_real_modes : gw_real_points)(&plan->problem)};
}

/* Given an empty array, gw_run_batch clears the results and does no work. A rank with no points or
 * no modes must still take part in the exchanges, so its empty arrays are left out. An empty one is
 * put in only if no rank has anything to sum. */
static gw_status execute(gw_slab_plan *plan, bool adjoint, int64_t batch, const void *input,
                         void *output) {
    gw_context *context = plan->base.context;
    const int sign = plan->problem.options.sign;
    const bool to_modes = (plan->problem.type == 1) != adjoint;
    call asked = {plan, to_modes, adjoint ? -sign : sign,
                  array_for(plan, "input", input, !to_modes),
                  array_for(plan, "output", output, to_modes)};
    asked.output.written = true;
    gw_batch work = {plan->problem.precision, .count = batch, .group = 1, .apply = apply, &asked};
    gw_array *next = work.arrays;
    if (plan->choice.job.width == 0)
        *next++ = (gw_array){.name = "nothing"};
    if (asked.input.length > 0)
        *next++ = asked.input;
    if (asked.output.length > 0)
        *next = asked.output;
    return refused(plan, gw_await(context, gw_run_batch(context, &plan->base.staging, &work)));
}

static gw_status run(gw_slab_plan *plan, bool adjoint, int64_t batch, const void *input,
                     void *output) {
    GW_RETURN_IN_TURN(plan, execute(plan, adjoint, batch, input, output));
}

const gw_slab_table gw_slab_plans = {
    .create = create,
    .divide = divide,
    .set_points = set_points,
    .run = run,
    .describe = describe,
    .destroy = destroy,
};
