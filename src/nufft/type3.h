/* Type 3: factors, and an outer pipeline that only spreads, around the inner one of a type 2. */
#ifndef GW_NUFFT_TYPE3_H
#define GW_NUFFT_TYPE3_H

#include "device/cloud.h"
#include "nufft/pipeline.h"
#include "nufft/problem.h"

typedef struct gw_type3_state gw_type3_state; /* all but the inner pipeline */

/* Checks the options, and gives the least error in reach. */
gw_status gw_type3_check(const gw_problem *problem, double *least_error);

/* For at least one point and one frequency. *state is null or an earlier one. GW_ERROR_ARGUMENT
 * leaves all as it was. */
gw_status gw_type3_prepare(gw_context *context, const gw_problem *problem, const gw_cloud *points,
                           const gw_cloud *frequencies, gw_budget budget, gw_pipeline *inner,
                           gw_type3_state **state);
void gw_type3_destroy(gw_context *context, gw_type3_state *state); /* null is ignored */

gw_axes gw_type3_axes(const gw_type3_state *state); /* of its pipelines */
double gw_type3_error(const gw_type3_state *state); /* the bound for the whole */

/* The transform and its adjoint, for at most a group. */
gw_status gw_type3_from_points(gw_context *context, gw_type3_state *state, gw_pipeline *inner,
                               int64_t count, const void *input, void *output);
gw_status gw_type3_to_points(gw_context *context, gw_type3_state *state, gw_pipeline *inner,
                             int64_t count, const void *input, void *output);

#endif
