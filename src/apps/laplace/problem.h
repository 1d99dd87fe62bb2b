/* The two sets of points, and what is asked of the sum over them. */
#ifndef GW_APPS_LAPLACE_PROBLEM_H
#define GW_APPS_LAPLACE_PROBLEM_H

#include "apps/laplace/steps.h"
#include "device/cloud.h"
#include "gridwave/laplace.h"

enum {
    GW_SOURCES,
    GW_TARGETS
};

typedef struct gw_laplace_problem {
    gw_precision precision; /* of charges and potentials */
    gw_laplace_method method;
    double tolerance;
    int64_t batch;
    bool once; /* the time to set up counts */

    /* Neither set is empty. The axes are in order of the extent of both sets, longest first. */
    gw_points sets[2];
    bool same; /* they are one set */
    gw_precision pair_precision;
    double low[3], extent[3];
    double span[3]; /* the most that a source and a target differ by */
} gw_laplace_problem;

static inline double gw_laplace_diameter(const gw_laplace_problem *problem) {
    const double *span = problem->span;
    return sqrt(span[0] * span[0] + span[1] * span[1] + span[2] * span[2]);
}

/* The vectors of charges that go through the pairs together. */
static inline int gw_laplace_vectors(const gw_laplace_problem *problem) {
    return (int)gw_min(problem->batch, GW_PAIR_VECTORS);
}

#endif
