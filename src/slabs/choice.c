/* Merges the ranks' surveys into one, and asks the planner. */
#include "slabs/choice.h"

#include <stdlib.h>

/* A rank is expected to hold at most this many times its share of one process's memory. */
static const double OVERHEAD = 1.5;

/* Past so many modes or points, a GPU's cost model has no method to price. */
static const double MOST_FOR_A_GPU = INT32_MAX;

/* ---- The census ---- */

typedef struct report {
    int64_t count;
    gw_precision precision;
    double limit;
    gw_survey survey;
} report;

/* Adds one rank's survey to that of all the points, of which the lower ranks have `before`. Each
 * sample of the whole comes from the rank that has the point at its index. */
static void merge_survey(const report *part, int64_t before, gw_cloud *all) {
    const int64_t count = all->points.count;
    gw_survey *whole = &all->survey;
    for (int axis = 0; axis < 3; axis++) {
        const double low = part->survey.low[axis], high = part->survey.high[axis];
        whole->low[axis] = before ? fmin(whole->low[axis], low) : low;
        whole->high[axis] = before ? fmax(whole->high[axis], high) : high;
        whole->mean_step[axis] +=
            part->survey.mean_step[axis] * ((double)part->count / (double)count);
        for (int sample = 0; sample < GW_SURVEY_SAMPLES; sample++)
            if (gw_sample_index(sample, count) >= before)
                whole->samples[axis][sample] = part->survey.samples[axis][sample];
    }
}

static gw_slab_census merge(const report *reports, int ranks) {
    gw_slab_census census = {
        {.points.precision = GW_SINGLE, .survey.first_bad = -1, .surveyed = true},
        .least_limit = INFINITY};
    gw_points *points = &census.all.points;
    for (const report *part = reports; part < reports + ranks; part++) {
        points->count += part->count;
        census.most_given = gw_max(census.most_given, part->count);
        census.least_limit = fmin(census.least_limit, part->limit);
        if (part->count > 0 && part->precision == GW_DOUBLE)
            points->precision = GW_DOUBLE;
    }
    census.all.division = (gw_division){1, NULL, points->count};
    int64_t before = 0;
    for (const report *part = reports; part < reports + ranks; before += part++->count)
        if (part->count > 0)
            merge_survey(part, before, &census.all);
    return census;
}

gw_status gw_take_census(const gw_slabs *slabs, const gw_cloud *own, gw_slab_census *census) {
    const gw_peers *peers = &slabs->peers;
    const report mine = {own->points.count, own->points.precision, (double)slabs->context->limit,
                         own->survey};
    report *reports = malloc((size_t)peers->size * sizeof *reports);
    if (!reports)
        return GW_OUT_OF_HOST_MEMORY;
    const gw_status status = peers->gather(peers->state, &mine, sizeof mine, reports);
    if (status == GW_OK)
        *census = merge(reports, peers->size);
    free(reports);
    return status;
}

/* ---- The choice ---- */

/* The planner would leave out an axis with one mode, and a slab plan needs them all. */
static gw_problem for_the_planner(const gw_problem *asked) {
    gw_problem problem = *asked;
    for (int axis = 0; axis < problem.dim; axis++)
        problem.modes[axis] = gw_max(problem.modes[axis], 2);
    const gw_band band = gw_band_of(&problem);
    problem.mode_count = gw_product(band.counts);
    problem.options.batch = 1;
    return problem;
}

double gw_least_slab_error(const gw_slabs *slabs, const gw_problem *problem) {
    const gw_problem planned = for_the_planner(problem);
    gw_cloud one = {.points.count = 1, .division = {1, NULL, 1}};
    gw_request request = gw_type12_request(slabs->context, &planned, &one);
    request.most_gain = 0;
    return gw_least_error(&request);
}

typedef struct decision {
    gw_choice choice;
    bool halved;
} decision;

static gw_status ask_planner(const gw_context *context, const gw_problem *problem,
                             const gw_cloud *points, gw_budget budget, decision *made) {
    gw_real_form form = {.inner = gw_inner_problem(problem, false)};
    const gw_status status =
        problem->options.half_modes
            ? gw_real_choose(context, problem, *points, budget, &form, &made->choice)
            : gw_type12_choose(context, &form.inner, *points, budget, form.answers, &made->choice);
    made->halved = form.halved;
    return status;
}

static gw_status decide_on(const gw_context *context, const gw_slabs *slabs,
                           const gw_problem *problem, const gw_slab_census *census,
                           decision *made) {
    const double ranks = slabs->peers.size, most = ranks * census->least_limit;
    const gw_status status =
        ask_planner(context, problem, &census->all, (gw_budget){most / OVERHEAD, most}, made);
    if (status != GW_ERROR_MEMORY)
        return status;
    return GW_FAIL(status, "the plan needs about %s of memory on each rank, and a limit is %s",
                   gw_amount_of(made->choice.cost.bytes / ranks).text,
                   gw_amount_of(census->least_limit).text);
}

/* Where no GPU could do the job alone, the CPU's model chooses. It prefers a small grid, as the
 * exchanges do. */
static gw_status decide(const gw_slabs *slabs, const gw_problem *problem,
                        const gw_slab_census *census, decision *made) {
    if (fmax((double)problem->mode_count, (double)census->all.points.count) <= MOST_FOR_A_GPU)
        return decide_on(slabs->context, slabs, problem, census, made);
    gw_context *cpu;
    GW_TRY(gw_context_open(&(gw_options){.device = GW_DEVICE_CPU, .threads = 1}, &cpu));
    const gw_status status = decide_on(cpu, slabs, problem, census, made);
    cpu->backend->close(cpu);
    return status;
}

/* The ranks' devices may differ, so the first decides for all. */
static gw_status share_decision(const gw_peers *peers, decision *made) {
    decision *all = malloc((size_t)peers->size * sizeof *all);
    if (!all)
        return GW_OUT_OF_HOST_MEMORY;
    const gw_status status = peers->gather(peers->state, made, sizeof *made, all);
    if (status == GW_OK)
        *made = all[0];
    free(all);
    return status;
}

gw_status gw_choose_for_slabs(gw_slabs *slabs, const gw_problem *problem,
                              const gw_slab_census *census, gw_real_form *form, gw_choice *choice) {
    const gw_problem planned = for_the_planner(problem);
    decision made = {0};
    if (slabs->peers.rank == 0)
        GW_TRY(decide(slabs, &planned, census, &made));
    GW_TRY(share_decision(&slabs->peers, &made));
    *choice = made.choice;
    gw_real_settle(problem, made.halved, choice, form);

    const int last = slabs->dim - 1;
    slabs->job = choice->job;
    slabs->job.cells[last] = choice->job.cells[last - 1];
    slabs->job.cells[last - 1] = choice->job.cells[last];
    gw_make_window(choice, &slabs->window);
    return GW_OK;
}
