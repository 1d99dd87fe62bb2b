/* Keeps data of extreme magnitude within the range of the arithmetic.
 *
 * The window makes values far smaller than the input, and the deconvolution far larger. So an input
 * whose largest value is near either end of the range is multiplied by a power of two, which loses
 * nothing, and the result is divided by it. Each transform has its own factor.
 *
 * A GPU does not look for huge values: where they could overflow, it scales down every input that
 * is not tiny. It finds and applies the factor in its kernels, as the host may not wait to see the
 * data (device/gpu/gauge.cu). On the CPU nufft/rescale.c does it around the transform. */
#ifndef GW_DEVICE_GAUGE_H
#define GW_DEVICE_GAUGE_H

#include "base/sizes.h"

#include <float.h>
#include <math.h>

/* All zeros is ready for use. */
typedef struct gw_gauge {
    int exponent;             /* of the factor */
    unsigned long long tally; /* of the blocks that have looked at their part of the input */
} gw_gauge;

/* Magnitudes from 2^-range to 2^range are ordinary, and need no scaling. */
GW_INLINE int gw_ordinary_range(gw_precision precision) {
    return precision == GW_SINGLE ? 64 : 512;
}

/* Work that squares its input, or divides it by distances, has less range to spare. It always
 * scales the input, so that the largest magnitude is about 1. All zeros is ready for use. */
typedef struct gw_unit_gauge {
    double scale;               /* gw_unit_scale of that magnitude, if the input is finite */
    unsigned long long largest; /* these two are a GPU's scratch */
    unsigned finished;
} gw_unit_gauge;

/* The power of two that brings `magnitude` into [1, 2), or as near as a finite one can. It is 1 for
 * 0 and for a magnitude that is not finite. */
GW_INLINE double gw_unit_scale(double magnitude) {
    if (magnitude == 0 || !isfinite(magnitude))
        return 1;
    return ldexp(1.0, -ilogb(fmax(magnitude, DBL_MIN)));
}

#endif
