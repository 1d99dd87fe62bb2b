/* The size of the smallest choice is not such a limit. The planner does not count all that a plan
 * may hold, and under a higher limit it may take a larger choice. So the limit is raised until the
 * choice that it leads to fits, with all that goes beside it. */
#include "nufft/needs.h"

#include "nufft/direct.h"
#include "nufft/kept_grid.h"
#include "nufft/real.h"
#include "nufft/transform.h"
#include "nufft/type3.h"

#include <string.h>

/* A refusal does not steer its reader to a direct sum that takes longer than this. */
static const double BEARABLE_SECONDS = 1;

/* Of the arrays that a gradient takes for each transform of a group. */
static double gradient_bytes(const gw_problem *problem, const gw_cloud *points) {
    const double modes = (double)points->division.items * (double)problem->mode_count;
    return modes * (double)gw_element_bytes(problem->precision, gw_real_modes(problem)) +
           (double)points->points.count *
               (double)gw_element_bytes(problem->precision, gw_real_points(problem));
}

/* For gradients, each of the CPU's threads holds what one point with a wider window would. */
static double slope_tile_bytes(const gw_context *context, const gw_choice *choice) {
    if (!gw_on_cpu(context) || choice->job.dim == 1)
        return 0;
    gw_job one = choice->job;
    one.width++;
    one.points = one.items = one.group = one.cells[0] = one.cells[1] = one.cells[2] = 1;
    return context->threads * gw_gridding_on(context)->bytes(context, &one, choice->method);
}

/* The totals of a type 1 are as large as its grids. */
static double kept_bytes(const gw_context *context, const gw_problem *problem, gw_choice *choice) {
    gw_kept_adapt(&(gw_kept_grid){0}, &(gw_pipeline){0}, choice);
    gw_set_group(context, choice, problem->options.batch);
    const gw_fourier_job job = gw_fourier_job_of(choice, GW_ORDER_CENTERED);
    return problem->type == 1 ? gw_fourier_on(context)->cost(context, &job).bytes : 0;
}

/* These two give the most that the choice within a budget holds, or else the smallest choice. */
static double type12_bytes(const gw_context *context, gw_demand demand, gw_budget budget) {
    const gw_problem *problem = demand.problem;
    const gw_cloud one = gw_one_point();
    const gw_cloud *points = demand.points->points.count > 0 ? demand.points : &one;
    gw_real_form form = {0};
    gw_choice choice = {0};
    if (problem->options.real)
        gw_real_choose(context, problem, *points, budget, &form, &choice);
    else
        gw_type12_choose(context, problem, *points, budget, form.answers, &choice);
    if (choice.job.width == 0)
        return INFINITY;
    if (demand.gradients && choice.cost.bytes <= budget.most &&
        gw_prefers_sum(context, problem, points, NULL, budget,
                       (gw_rival){choice.round_trip / 2, choice.set_up}))
        return gw_direct_cost(context, problem, points, NULL).bytes +
               (double)gw_direct_group(problem, points->points.count + problem->mode_count) *
                   gradient_bytes(problem, points);
    double bytes = problem->options.keeps_grid ? kept_bytes(context, problem, &choice) : 0;
    const int64_t group = points->division.items > 1 ? 1 : choice.job.group;
    if (problem->options.real)
        bytes += gw_real_held_bytes(problem, form.halved, points, group);
    if (demand.gradients)
        bytes +=
            (double)group * gradient_bytes(problem, points) + slope_tile_bytes(context, &choice);
    return bytes + choice.cost.bytes + gw_crowd_bytes(context, &choice);
}

static double type3_bytes(const gw_context *context, gw_demand demand, gw_budget budget) {
    gw_type3_design design = {0};
    gw_type3_design_for(context, demand.problem, demand.points, demand.frequencies, budget, NULL,
                        &design);
    return design.choice.cost.bytes + gw_crowd_bytes(context, &design.choice.outer) +
           gw_crowd_bytes(context, &design.choice.inner);
}

double gw_limit_for(const gw_context *context, gw_demand demand) {
    char message[GW_MESSAGE_BYTES];
    memcpy(message, gw_message_buffer(), sizeof message);
    const double beside = (double)context->limit - demand.budget.most;
    gw_problem tried = *demand.problem;
    demand.problem = &tried;
    double limit = (double)context->limit;
    while (limit < (double)context->capacity) {
        tried.options.memory_limit = (size_t)limit;
        /* A plan has made its choice before it knows what a gradient needs beside it. */
        const double more = limit - (double)context->limit + (demand.gradients ? beside : 0);
        const gw_budget budget = {demand.budget.wanted + more, demand.budget.most + more};
        const double bytes =
            (demand.problem->type == 3 ? type3_bytes : type12_bytes)(context, demand, budget);
        if (!(beside + bytes > limit))
            break;
        limit = gw_round_up_amount(beside + bytes);
    }
    memcpy(gw_message_buffer(), message, sizeof message);
    return limit;
}

/* Infinite unless a sum would serve, and lacks only the room. */
static double limit_for_sum(const gw_context *context, gw_demand demand) {
    if (!demand.points->surveyed ||
        !gw_prefers_sum(context, demand.problem, demand.points, demand.frequencies,
                        (gw_budget){INFINITY, INFINITY}, (gw_rival){BEARABLE_SECONDS, 0}))
        return INFINITY;
    const double lack =
        gw_direct_cost(context, demand.problem, demand.points, demand.frequencies).bytes -
        demand.budget.most;
    return lack > 0 ? gw_round_up_amount((double)context->limit + lack) : INFINITY;
}

double gw_name_whole(const gw_context *context, const gw_problem *problem, const gw_cloud *points,
                     const gw_cloud *frequencies, gw_budget budget) {
    const gw_demand demand = {problem, points, frequencies, .budget = budget};
    const double limit = fmin(gw_limit_for(context, demand), limit_for_sum(context, demand));
    if (limit == (double)context->limit || isinf(limit))
        return 0;
    gw_over_limit(context, limit);
    return limit;
}
