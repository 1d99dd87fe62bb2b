/* Scaling by a power of two, which changes no digit, keeps a long computation within range. */
#ifndef GW_BASE_UNIT_SCALE_H
#define GW_BASE_UNIT_SCALE_H

#include "base/sizes.h"

#include <float.h>
#include <math.h>

/* The power of two that brings `magnitude` into [1, 2), or as near as a finite one can. It is 1 for
 * 0 and for a magnitude that is not finite. */
GW_INLINE double gw_unit_scale(double magnitude) {
    if (magnitude == 0 || !isfinite(magnitude))
        return 1;
    return ldexp(1.0, -ilogb(fmax(magnitude, DBL_MIN)));
}

#endif
