/* Type 3: factors, and an outer pipeline that only spreads, around the inner one of a type 2. */
#ifndef GW_NUFFT_TYPE3_H
#define GW_NUFFT_TYPE3_H

#include "device/cloud.h"
#include "nufft/pipeline.h"
#include "nufft/problem.h"

typedef struct gw_type3_state gw_type3_state; /* all but the inner pipeline */

/* For at least one point and one frequency. *state is null or an earlier one. GW_ERROR_ARGUMENT
 * leaves all as it was. */
gw_status gw_type3_prepare(gw_context *context, const gw_problem *problem, const gw_cloud *points,
                           const gw_cloud *frequencies, gw_budget budget, gw_pipeline *inner,
                           gw_type3_state **state);
void gw_type3_destroy(gw_context *context, gw_type3_state *state); /* null is ignored */

gw_axes gw_type3_axes(const gw_type3_state *state); /* of its pipelines */
double gw_type3_error(const gw_type3_state *state); /* the bound for the whole */

/* The transform or its adjoint, for at most a group. */
gw_status gw_type3_run(gw_context *context, gw_type3_state *state, gw_pipeline *inner, bool adjoint,
                       int64_t count, const void *input, void *output);

#endif
