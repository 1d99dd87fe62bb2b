/* The cost model: chooses between the methods, and the fast method's cutoff, grid and window. */
#ifndef GW_APPS_LAPLACE_PLANNER_H
#define GW_APPS_LAPLACE_PLANNER_H

#include "apps/laplace/census.h"
#include "fourier/fourier.h"
#include "gridding/gridding.h"

/* The periodic kernel is blended within this many cutoffs of its seams. */
#define GW_LAPLACE_BLEND 1.25

typedef struct gw_laplace_choice {
    gw_laplace_method method; /* direct or fast */
    int slices;
    gw_cost cost; /* for one vector of charges */

    /* For the fast method: */
    double bandwidth, cutoff;
    double spacing; /* of the fine grid, in cutoffs */
    gw_job job;     /* of the sources */
    int64_t modes[3];
    double oversampling; /* that the window is shaped for */
    gw_bins bins;
} gw_laplace_choice;

/* The fast method's gridding of one of the sets, and its FFT. */
gw_job gw_laplace_job(const gw_laplace_problem *problem, const gw_laplace_choice *choice, int set);
gw_fourier_job gw_laplace_fourier_job(const gw_laplace_choice *choice);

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
