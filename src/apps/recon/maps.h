/* The stages of estimating coil maps. All but the last are small, and run on the host in double
 * precision. Axes are those of the image that have more than one pixel, fastest first, and arrays
 * on them are in FFT order. */
#ifndef GW_APPS_RECON_MAPS_H
#define GW_APPS_RECON_MAPS_H

#include "apps/recon/matrices.h"
#include "apps/recon/trajectory.h"

/* Arrays of one size, whose values the owner frees. */
typedef struct gw_stack {
    int dim;
    int64_t counts[3], arrays;
    value *values;
} gw_stack;

/* stack.c: allocates its values, as zeros; and takes their FFTs, in place and not normalised. */
gw_status gw_stack_allocate(gw_stack *stack);
gw_status gw_stack_transform(const gw_context *context, gw_direction direction, gw_stack *stack);

/* The options of the transforms on the host. */
gw_options gw_host_options(const gw_context *context);

/* calibration.c: from the caller's samples, the lowest frequencies of each coil's image, on a
 * lattice. Their scale is arbitrary. The stack has its sizes already. It also says whether the
 * points leave such gaps that those frequencies are unreliable. */
gw_status gw_calibrate(gw_context *context, const gw_problem *problem, const gw_trajectory *scan,
                       const void *samples, gw_stack *spectra, bool *has_gaps);

/* Warns of such gaps, after work that gave GW_OK or a warning. That warning stays the status, and
 * its message comes second. */
gw_status gw_warn_of_gaps(gw_status status);

/* espirit.c: from the middle `used` of those on each axis, in patches of `patch`, the maps on a
 * coarse grid. They have a pixel's direction and phase, but not a length of 1. That stack too has
 * its sizes. It overwrites the spectra.
 *
 * An axis that is no longer than two patches, such as a thin slab's, must have all the image's
 * frequencies. Those repeat, so its patches wrap around, and the maps may differ from each of its
 * pixels to the next. */
gw_status gw_espirit(gw_context *context, const gw_stack *spectra, const int64_t used[3],
                     const int64_t patch[3], gw_stack *maps);

#endif
