/* Checks what a transform is asked for, before it has points. */
#include "nufft/real.h"
#include "nufft/split/cut.h"
#include "nufft/transform.h"
#include "nufft/type3_planner.h"

gw_status gw_problem_read(int type, gw_precision precision, int dim, const int64_t *modes,
                          const gw_options *options, gw_problem *problem) {
    *problem = (gw_problem){.type = type, .precision = precision, .dim = dim};
    if (type < 1 || type > 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "type is %d; it must be 1, 2 or 3", type);
    GW_TRY(gw_check_precision_and_dim(precision, dim));
    GW_TRY(gw_options_read(options, &problem->options));
    if (problem->options.sign == 0)
        problem->options.sign = type == 2 ? -1 : 1;
    if (problem->options.keeps_grid && (type == 3 || problem->options.spread_only))
        return GW_FAIL(GW_ERROR_ARGUMENT, "keeps_grid is for types 1 and 2, without spread_only");
    if (problem->options.real && type == 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "real is for types 1 and 2");
    if (problem->options.half_modes && problem->options.spread_only)
        return GW_FAIL(GW_ERROR_ARGUMENT, "half_modes is set, and spread_only has no modes");
    if (type == 3)
        return GW_OK;
    GW_TRY(gw_counts_read(modes, dim, precision, "modes", problem->modes, &problem->mode_count));
    const gw_band band = gw_band_of(problem);
    problem->mode_count = gw_product(band.counts);
    return GW_OK;
}

/* For a problem whose whole has been refused. */
static gw_status check_parts(const gw_context *context, const gw_problem *problem) {
    const gw_cloud one = gw_one_point();
    const gw_cut_request request = {problem, {one}, .bytes = gw_usual_room(context, 0)};
    if (gw_find_cut(context, &request, &(gw_cut){0}))
        return GW_OK;
    return gw_refuse_cut(
        context, request,
        gw_name_whole(context, problem, &one, NULL, gw_budget_beside(context, 0, 0)));
}

gw_status gw_problem_check(const gw_context *context, gw_problem *problem) {
    double least_error = 0;
    gw_status status = GW_OK;
    if (problem->type == 3 && problem->options.spread_only)
        return GW_FAIL(GW_ERROR_ARGUMENT, "spread_only is for types 1 and 2");
    if (problem->type == 3)
        least_error =
            gw_type3_least_error(problem->precision, problem->dim, problem->options.oversampling);
    else if (problem->mode_count > 0)
        status = (problem->options.real ? gw_real_check : gw_type12_check)(context, problem,
                                                                           &least_error);
    problem->reachable = fmax(problem->options.tolerance, least_error);
    return status == GW_ERROR_MEMORY ? check_parts(context, problem) : status;
}
