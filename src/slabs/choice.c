/* Merges the ranks' surveys into one, and asks the planner. */
#include "slabs/choice.h"

#include <stdlib.h>

/* A rank is expected to hold at most this many times its share of one process's memory. */
static const double OVERHEAD = 1.5;

/* Covers a rank's least scratch and its tables, or the workspaces of one of its threads. */
static const double SMALL_BYTES = 1 << 20;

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
    gw_cloud one = gw_one_point();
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

/* ---- Refusing ---- */

/* What a rank holds for each point that it is given: its slot, its phase, its strength times that,
 * and that in a parcel. A GPU may also have to stage the point and its value. */
static double given_point_bytes(const gw_slabs *slabs, const gw_problem *problem,
                                double coordinate) {
    const double value = (double)gw_bytes_of(slabs, 1);
    return sizeof(uint32_t) + (problem->options.half_modes ? 2 * value : 0) +
           fmax(value, slabs->dim * coordinate) / 8 +
           (gw_on_cpu(slabs->context) ? 0 : fmax(value, (slabs->dim + 1) * coordinate));
}

/* A bound for any rank, wherever the points lie. The cuts (slabs/cuts.c) give none more than
 * `share` bytes of planes and sorted points. */
static double most_bytes(const gw_slabs *slabs, const gw_problem *problem,
                         const gw_slab_census *census, gw_job job) {
    const gw_context *context = slabs->context;
    const int last = slabs->dim - 1;
    const double ranks = slabs->peers.size, planes = (double)job.cells[last - 1];
    const double plane = gw_grid_bytes(&job) / planes, halo = (job.width + 2) * plane;
    const double sorted = gw_sorted_point_bytes(slabs);
    int64_t most_lines = 0;
    for (int rank = 0; rank < slabs->peers.size; rank++)
        most_lines = gw_max(most_lines, gw_lines_of(slabs, rank));
    const double lines = (double)gw_bytes_of(slabs, most_lines) * planes;
    const double share = (gw_grid_bytes(&job) + sorted * (double)job.points) / ranks;
    const double modes =
        gw_on_cpu(context) ? 0 : (double)gw_bytes_of(slabs, most_lines * gw_along_modes(slabs));

    const double points = fmin((double)job.points, (share + lines) / sorted);
    job.points = (int64_t)ceil(points);
    job.cells[last - 1] = (int64_t)fmin(planes, ceil((share + lines) / plane)) + job.width;
    job.one_order = true;
    job.lean = false;
    gw_candidate best[2];
    gw_choose_methods(context, &job, best);
    const double gridders = gw_gridding_on(context)->bytes(context, &job, best[job.spreads].method);
    const double coordinate = (double)gw_real_bytes(census->all.points.precision);
    return OVERHEAD * share + lines + 2 * halo + modes + fmax(gridders - sorted * points, 0) +
           (double)census->most_given * given_point_bytes(slabs, problem, coordinate) +
           SMALL_BYTES * (2 + (gw_on_cpu(context) ? context->threads : 8));
}

/* Under the limit that it names, the planner takes the choice that it would take under none. */
gw_status gw_refuse_slabs(const gw_slabs *slabs, const gw_problem *problem, gw_slab_census census) {
    const gw_context *context = slabs->context;
    const bool has_points = census.all.points.count > 0;
    gw_problem planned = for_the_planner(problem);
    planned.options.memory_limit = SIZE_MAX;
    census.all = has_points ? census.all : gw_one_point();
    census.least_limit = INFINITY;
    decision made = {0};
    if (context->limit >= context->capacity || decide(slabs, &planned, &census, &made) < GW_OK)
        return GW_ERROR_MEMORY;
    const double enough = gw_round_up_amount(most_bytes(slabs, problem, &census, made.choice.job));
    if (enough <= (double)context->limit)
        return GW_ERROR_MEMORY;
    return GW_FAIL(GW_ERROR_MEMORY,
                   "the plan's memory limit of %s is too low; on each rank, it would fit in %s%s",
                   gw_amount_of((double)context->limit).text, gw_amount_of(enough).text,
                   has_points ? "" : " before it has points");
}
