/* The sum over given points, by either method, on device arrays. */
#ifndef GW_APPS_LAPLACE_SUM_H
#define GW_APPS_LAPLACE_SUM_H

#include "apps/laplace/planner.h"

/* ---- smooth.c: the smooth part of the fast method ---- */

/* All zeros is empty. */
typedef struct gw_smooth_part {
    gw_window window;
    gw_spectrum spectrum;
    gw_gridder *gridders[2]; /* by set; the targets have none if they are the sources */
    gw_buffer values;        /* complex: first the charges, then the potentials */
    gw_buffer modes, multipliers, corrections;
} gw_smooth_part;

/* For the sorted points and the split in `pairs`. After a failure it is fit only to be released. */
gw_status gw_smooth_prepare(gw_context *context, gw_smooth_part *part,
                            const gw_laplace_problem *problem, const gw_laplace_choice *choice,
                            const gw_pairs *pairs);

/* Sums one of the pairs' vectors of charges, and tells `finishing` where the result is. */
gw_status gw_smooth_sum(gw_context *context, gw_smooth_part *part, const gw_pairs *pairs,
                        int vector, gw_finishing *finishing);

void gw_smooth_release(gw_context *context, gw_smooth_part *part);

/* ---- sum.c ---- */

/* All zeros is empty. */
typedef struct gw_laplace_sum {
    gw_precision precision;
    gw_laplace_choice choice;
    gw_pairs pairs;                      /* with as many vectors as there is room for */
    gw_buffer coordinates[2], orders[2]; /* by set; none for targets that are the sources */
    gw_buffer starts, gauges, charges, sums, sample, workspace;
    gw_smooth_part smooth;
} gw_laplace_sum;

/* Chooses a method that holds at most `bytes`, and copies the points. It keeps what memory it can
 * from earlier points. After a failure the sum is fit only to be released. */
gw_status gw_laplace_sum_prepare(gw_context *context, gw_laplace_sum *sum,
                                 const gw_laplace_problem *problem, double bytes);

/* For at most pairs.vectors vectors. */
gw_status gw_laplace_sum_run(gw_context *context, gw_laplace_sum *sum, int vectors,
                             const void *charges, void *potentials);

void gw_laplace_sum_release(gw_context *context, gw_laplace_sum *sum);

#endif
