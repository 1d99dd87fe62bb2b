/* Types 1 and 2: one pipeline, on the axes that have more than one mode. */
#ifndef GW_NUFFT_TYPE12_H
#define GW_NUFFT_TYPE12_H

#include "device/cloud.h"
#include "nufft/pipeline.h"
#include "nufft/problem.h"

/* Refuses what no points could make possible, and gives the least error in reach. */
gw_status gw_type12_check(const gw_context *context, const gw_problem *problem,
                          double *least_error);

/* What the planner is asked, for at least one point and one mode. It selects the cloud's axes. */
gw_request gw_type12_request(const gw_context *context, const gw_problem *problem,
                             gw_cloud *points);

gw_status gw_type12_prepare(gw_context *context, const gw_problem *problem, gw_cloud points,
                            gw_budget budget, gw_pipeline *pipeline);

#endif
