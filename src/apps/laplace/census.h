/* The distances between a random sample of the sources and one of the targets. */
#ifndef GW_APPS_LAPLACE_CENSUS_H
#define GW_APPS_LAPLACE_CENSUS_H

#include "apps/laplace/problem.h"
#include "apps/laplace/tree.h"

enum {
    GW_CENSUS_SAMPLE = 1024, /* at most */
    GW_CENSUS_CLASSES = 2208 /* of distance, four to an octave, from 2^-50 to 2^502 */
};

typedef struct gw_census {
    int count;
    double samples[6 * GW_CENSUS_SAMPLE]; /* [set][axis][count] */

    double left_out; /* the share of the pairs that all but coincide */
    double blurred;  /* the share that the pairs at blurred places count as, for their errors */
    double copies;   /* as in gw_repeats */
    bool repeats;    /* whether some places with many sources are not piles */
    int first, end;  /* the classes that the others lie in */
    double shares[GW_CENSUS_CLASSES];
} gw_census;

/* The next of a fixed sequence of random numbers below `population`. A stride could fall in step
 * with a lattice. */
uint32_t gw_pick(int64_t population, uint64_t *state);

/* Brings `count` points of each set to the host, as [set][axis][count]. `picks` has their numbers,
 * as [set][count]. Waits for the device. */
gw_status gw_fetch_picks(gw_context *context, const gw_points *sets, int set_count,
                         const uint32_t *picks, int64_t count, double *samples);

/* Waits for the device. */
gw_status gw_census_take(gw_context *context, const gw_laplace_problem *problem, gw_census *census);

/* Counts again, with none of the pairs whose source lies in a leaf of the tree. */
void gw_census_exclude(gw_census *census, const gw_tree *excluded);

/* The share of the pairs that are closer than `distance`. */
double gw_census_within(const gw_census *census, double distance);

/* The mean of min(1, distance / r)^(2 power), where a pair that is left out gives 0. */
double gw_census_moment(const gw_census *census, double distance, int power);

#endif
