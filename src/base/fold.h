/* From a caller's coordinate to a place on the fine grid. The CPU and the GPU both run this code,
 * so they agree on where each point lies. */
#ifndef GW_BASE_FOLD_H
#define GW_BASE_FOLD_H

#include "base/twofold.h"

#include <math.h>

/* One axis. Coordinate x lies at (x - origin) * (scale + scale_low) + shift cells, where the two
 * parts of the scale hold cells / period to twice the precision of a double. */
typedef struct gw_fold {
    double origin, period;
    double scale, scale_low;
    double shift; /* whole or half; includes the distance to the first cell of a point's window */
    int64_t cells;
} gw_fold;

/* A fold, with no cells or shift as yet, that advances by `units` in a period. */
GW_INLINE gw_fold gw_fold_make(double origin, gw_twofold period, double units) {
    const gw_twofold whole = {units, 0}, scale = gw_twofold_quotient(whole, period);
    const gw_fold fold = {origin, period.high, scale.high, scale.low, 0, 0};
    return fold;
}

/* A point touches `width` cells from `cell` on, wrapping at the end of the axis as often as needed.
 * `offset`, in [-1, 1], is the argument of the window's polynomials. */
typedef struct gw_place {
    int64_t cell;
    double offset;
} gw_place;

GW_INLINE double gw_coordinate(const gw_points *points, int axis, int64_t index) {
    return gw_load_real(points->precision, points->axis[axis], index * points->stride[axis]);
}

/* What (x - origin) * (scale + scale_low) exceeds `whole` by, which is at most a few units. Nothing
 * large is rounded, so it is good to 1e-16 of a unit however many there are. */
GW_INLINE double gw_fold_rest(const gw_fold *fold, gw_twofold x, double whole) {
    return fma(x.high, fold->scale, -whole) + fma(x.high, fold->scale_low, x.low * fold->scale);
}

/* `coordinate` must be finite. */
GW_INLINE gw_place gw_fold_coordinate(const gw_fold *fold, double coordinate) {
    gw_twofold x = gw_twofold_difference(coordinate, fold->origin);
    if (!(fabs(x.high * fold->scale) < 0x1p52))
        x = gw_twofold_difference(fmod(x.high, fold->period), 0);
    const double whole = floor(x.high * fold->scale), whole_shift = floor(fold->shift);
    const double rest = gw_fold_rest(fold, x, whole) + (fold->shift - whole_shift);
    const double carry = floor(rest);

    gw_place place;
    place.offset = 2 * (rest - carry) - 1;
    place.cell = (int64_t)(whole + whole_shift + carry);
    place.cell += place.cell < 0 ? fold->cells : 0;
    if (place.cell < 0 || place.cell >= fold->cells)
        place.cell = (place.cell % fold->cells + fold->cells) % fold->cells;
    return place;
}

#endif
