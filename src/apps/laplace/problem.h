/* The two sets of points, and what is asked of the sum over them. */
#ifndef GW_APPS_LAPLACE_PROBLEM_H
#define GW_APPS_LAPLACE_PROBLEM_H

#include "apps/laplace/steps.h"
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

    /* Neither set is empty. Axis 0 is the longest of the box around both, and axis 2 the shortest.
     */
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

/* Copies `count` of the points to `to`, one axis after another, and describes them in *packed. Null
 * `picks` takes them in order. */
static inline gw_status gw_pack_points(gw_context *context, const gw_points *points,
                                       const uint32_t *picks, int64_t count, gw_precision precision,
                                       void *to, gw_points *packed) {
    *packed = (gw_points){count, precision, {NULL}, {1, 1, 1}};
    for (int axis = 0; axis < 3; axis++) {
        void *coordinates = (char *)to + (size_t)(axis * count) * gw_real_bytes(precision);
        packed->axis[axis] = coordinates;
        const gw_step step = {GW_STEP_GATHER,
                              {count, 1, 1},
                              .gather = {.from_precision = points->precision,
                                         .to_precision = precision,
                                         .from = points->axis[axis],
                                         .stride = points->stride[axis],
                                         .picks = picks,
                                         .to = coordinates}};
        GW_TRY(gw_laplace_on(context)->run_step(context, &step));
    }
    return GW_OK;
}

#endif
