/* Keeps data of extreme magnitude within the range of the arithmetic.
 *
 * The window makes values far smaller than the input, and the deconvolution far larger. So an input
 * whose largest value is near either end of the range is multiplied by a power of two, which loses
 * nothing, and the result is divided by it. Each transform has its own factor.
 *
 * A GPU finds and applies the factor in its kernels, as the host may not wait to see the data
 * (device/gpu/gauge.cu and modes.cu). On the CPU the plan does it around the transform
 * (nufft/rescale.c). */
#ifndef GW_DEVICE_GAUGE_H
#define GW_DEVICE_GAUGE_H

#include "base/sizes.h"

/* All zeros is ready for use. */
typedef struct gw_gauge {
    int exponent;             /* of the factor */
    unsigned long long tally; /* of the blocks that have looked at their part of the input */
} gw_gauge;

/* Magnitudes from 2^-range to 2^range are ordinary, and need no scaling. */
GW_INLINE int gw_ordinary_range(gw_precision precision) {
    return precision == GW_SINGLE ? 64 : 512;
}

/* An input is scaled down if it has a huge value, and else up if it has no ordinary one. */
GW_INLINE int gw_gauge_exponent(gw_precision precision, bool has_huge, bool has_ordinary) {
    return has_huge       ? -gw_ordinary_range(precision)
           : has_ordinary ? 0
                          : gw_ordinary_range(precision);
}

#endif
