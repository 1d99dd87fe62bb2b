/* How the distances between sources and targets are distributed, from a sample of each. It tells a
 * volume from a surface or a cluster, which a bounding box cannot. */
#ifndef GW_APPS_LAPLACE_CENSUS_H
#define GW_APPS_LAPLACE_CENSUS_H

#include "apps/laplace/problem.h"

enum {
    GW_CENSUS_CLASSES = 160
};

typedef struct gw_census {
    double diameter;
    double within[GW_CENSUS_CLASSES + 1]; /* the share of pairs in each class and the closer ones */
    double left_out;                      /* the share that all but coincide */
} gw_census;

/* Waits for the device. `scratch` is any buffer of the caller's. */
gw_status gw_census_take(gw_context *context, const gw_laplace_problem *problem, gw_buffer *scratch,
                         gw_census *census);

/* The share of the pairs that are closer than `distance`. */
double gw_census_within(const gw_census *census, double distance);

#endif
