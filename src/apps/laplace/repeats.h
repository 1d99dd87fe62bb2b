/* The places at which many sources coincide, as far as a large sample shows them. */
#ifndef GW_APPS_LAPLACE_REPEATS_H
#define GW_APPS_LAPLACE_REPEATS_H

#include "apps/laplace/problem.h"
#include "apps/laplace/tree.h"

typedef struct gw_repeats {
    gw_tree places; /* a leaf for each; the caller frees the nodes */
    double most;    /* about the sources at the fullest place; 0 if there is none */
    double copies;  /* how many other sources share a source's place, on average, but for piles */

    /* The shares of the pairs of sources that lie at one full place: where that is not in the tree,
     * and where its sources differ slightly. Neither kind can be a pile. */
    double others, blurred;
    double most_blurred; /* the share of the sources at the fullest place of the second kind */
} gw_repeats;

/* Lists the places with the most sources, but few enough that every target can meet them all. One
 * with some hundred sources is hardly ever missed. Waits for the device. */
gw_status gw_repeats_find(gw_context *context, const gw_points *sources, gw_repeats *repeats);

/* Whether one place has about the square root of the number of sources, or more. If their charges
 * have one sign, they outweigh all the others with random signs. This takes a far smaller sample,
 * which gives `copies` too, and also waits. */
gw_status gw_repeats_dominate(gw_context *context, const gw_points *sources, bool *dominate,
                              double *copies);

#endif
