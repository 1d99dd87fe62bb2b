/* Chooses between the methods, and the fast method's cutoff, grid and window. */
#ifndef GW_APPS_LAPLACE_PLANNER_H
#define GW_APPS_LAPLACE_PLANNER_H

#include "apps/laplace/steps.h"
#include "device/cloud.h"
#include "fourier/fourier.h"
#include "gridding/gridding.h"
#include "gridwave/laplace.h"

enum {
    GW_SOURCES,
    GW_TARGETS
};

/* The two sets of points, and what is asked of the sum over them. */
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

/* ---- census.c: the distances between sources and targets ---- */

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

/* ---- resolution.c: the bandwidths and the oversampling that a tolerance takes ---- */

enum {
    GW_LAPLACE_WIDTHS = 3 /* of the window, that are worth trying */
};

typedef struct gw_resolution {
    double bandwidth;    /* of the split */
    int width;           /* of the window */
    double shape;        /* the oversampling that the window is shaped for */
    double oversampling; /* of the split's band by the fine grid */
} gw_resolution;

/* `widening`, below GW_LAPLACE_WIDTHS, gives a wider window on a coarser grid. */
gw_resolution gw_resolution_for(double tolerance, int widening);

/* ---- planner.c: the cost model ---- */

typedef struct gw_laplace_choice {
    gw_laplace_method method; /* direct or fast */
    int slices;
    gw_cost cost; /* for one vector of charges */

    /* For the fast method: */
    double bandwidth, cutoff;
    double spacing; /* of the fine grid, in cutoffs */
    gw_job job;     /* of the sources */
    gw_fourier_job fourier;
    double oversampling; /* that the window is shaped for */
    gw_bins bins;
} gw_laplace_choice;

/* The fast method's gridding of one of the sets. */
gw_job gw_laplace_job(const gw_laplace_problem *problem, const gw_laplace_choice *choice, int set);

/* The least tolerance that a method reaches. */
double gw_laplace_reach(gw_precision precision, gw_laplace_method method);

gw_laplace_choice gw_laplace_choose_direct(const gw_context *context,
                                           const gw_laplace_problem *problem);

/* Whether the fast method is asked for, or could beat `direct` on the kindest points. */
bool gw_laplace_may_be_fast(const gw_context *context, const gw_laplace_problem *problem,
                            const gw_laplace_choice *direct);

/* Whether so many pairs coincide that the fast method would miss the tolerance. */
bool gw_laplace_too_many_coincide(const gw_laplace_problem *problem, const gw_census *census);

/* The fastest that holds at most `bytes` or, if there is none, the smallest. */
gw_laplace_choice gw_laplace_choose_fast(const gw_context *context,
                                         const gw_laplace_problem *problem, const gw_census *census,
                                         double bytes);

#endif
