/* The smooth part of the fast method: a type 1 from the sources, a product with the kernel's
 * transform, and a type 2 to the targets. */
#ifndef GW_APPS_LAPLACE_SMOOTH_H
#define GW_APPS_LAPLACE_SMOOTH_H

#include "apps/laplace/planner.h"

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

#endif
