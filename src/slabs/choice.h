/* The window and the fine grid of a slab plan, which are what one process would choose for all the
 * points. */
#ifndef GW_SLABS_CHOICE_H
#define GW_SLABS_CHOICE_H

#include "nufft/real.h"
#include "slabs/slabs.h"

/* What all the ranks know of each other's points. */
typedef struct gw_slab_census {
    gw_cloud all;       /* with no arrays; its precision is the highest of any rank's */
    int64_t most_given; /* to one rank */
    double least_limit; /* on a rank's memory */
} gw_slab_census;

/* Collective. */
gw_status gw_take_census(const gw_slabs *slabs, const gw_cloud *own, gw_slab_census *census);

/* The least error in reach, whatever the points. */
double gw_least_slab_error(const gw_slabs *slabs, const gw_problem *problem);

/* Follows a GW_ERROR_MEMORY, and gives it again. If this rank's limit may be too low, the message
 * then names one that would do for every rank. It is not collective, and the census may be all
 * zeros. */
gw_status gw_refuse_slabs(const gw_slabs *slabs, const gw_problem *problem, gw_slab_census census);

/* Collective, for at least one point and one mode. It sets the job and the window of `slabs`, and
 * the inner problem of the form (nufft/real.h). Only half modes are ever halved: the other ways of
 * halving combine modes that lie on different ranks. */
gw_status gw_choose_for_slabs(gw_slabs *slabs, const gw_problem *problem,
                              const gw_slab_census *census, gw_real_form *form, gw_choice *choice);

#endif
