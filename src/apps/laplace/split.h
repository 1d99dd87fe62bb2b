/* Splits 1 / r into a smooth kernel and a near one. */
#ifndef GW_APPS_LAPLACE_SPLIT_H
#define GW_APPS_LAPLACE_SPLIT_H

#include "apps/laplace/pairs.h"

/* The smooth kernel has no frequency above bandwidth / cutoff, to within about exp(-bandwidth). */
gw_split gw_split_make(double bandwidth, double cutoff);

#endif
