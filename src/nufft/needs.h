/* Finds the memory limit that a refusal names: one under which the whole transform succeeds. */
#ifndef GW_NUFFT_NEEDS_H
#define GW_NUFFT_NEEDS_H

#include "device/cloud.h"
#include "nufft/problem.h"

/* A whole transform. The clouds' coordinates are not read. */
typedef struct gw_demand {
    const gw_problem *problem;
    const gw_cloud *points, *frequencies; /* the second is for type 3 */
    gw_budget budget;                     /* under the present limit */
    bool gradients;                       /* it must have room for them too */
} gw_demand;

/* A limit that meets the demand, which is the present one if that does or if there is none. This
 * leaves the thread's message as it is. */
double gw_limit_for(const gw_context *context, gw_demand demand);

#endif
