/* The time that gridding takes on the CPU. */
#ifndef GW_GRIDDING_CPU_COST_H
#define GW_GRIDDING_CPU_COST_H

#include "gridding/gridding.h"

/* For one transform of one item on one thread. */
double gw_cpu_gridding_seconds(const gw_context *context, const gw_job *job, bool spreads);

#endif
