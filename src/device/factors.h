/* Factors that depend on where a point lies, and products of arrays with factors. */
#ifndef GW_DEVICE_FACTORS_H
#define GW_DEVICE_FACTORS_H

#include "base/fold.h"
#include "device/gauge.h"
#include "window/prolate.h"

/* The factor of a point x is the product over the axes of
 *
 *   exp(2 pi i (x - origin) rate) / psi0((x - center) squeeze).
 *
 * Only the origin and the scale of a fold are read; its scale is the rate, in turns. */
typedef struct gw_factor_rule {
    int dim;
    gw_fold phases[3];
    double center[3], squeeze[3]; /* a squeeze of 0 leaves out the division */
    gw_prolate prolate;
} gw_factor_rule;

/* output[b][j] = scale * factors[b][j] * input[b][j], for b below `count` and j below `length`.
 * All are complex. A stride is from one b to the next, and 0 shares one row among all. */
typedef struct gw_multiplication {
    gw_precision precision;
    int64_t count, length;
    double scale;
    const void *factors; /* null stands for ones */
    int64_t factors_stride;
    bool conjugate; /* the factors */
    const void *input;
    int64_t input_stride;
    void *output; /* with stride `length`; it may be the input */
    /* Null, or a gauge for each row. A GPU then scales rows of extreme magnitude, which must be
     * packed, and notes there by how much (device/gauge.h). */
    gw_gauge *gauges;
} gw_multiplication;

/* The phase of a point's factor in radians. Whole turns are taken out before anything is rounded,
 * so points far from the origin lose nothing. */
GW_INLINE double gw_factor_phase(const gw_factor_rule *rule, const gw_points *points,
                                 int64_t index) {
    double turns = 0;
    for (int axis = 0; axis < rule->dim; axis++) {
        const gw_fold *fold = &rule->phases[axis];
        const gw_twofold x =
            gw_twofold_difference(gw_coordinate(points, axis, index), fold->origin);
        const double whole = rint(x.high * fold->scale);
        if (fabs(whole) < 0x1p100) /* beyond it, no digit of the phase is known */
            turns += gw_fold_rest(fold, x, whole);
    }
    return 2 * GW_PI * (turns - rint(turns));
}

/* The argument of psi0 on one axis. */
GW_INLINE double gw_factor_argument(const gw_factor_rule *rule, const gw_points *points, int axis,
                                    int64_t index) {
    return (gw_coordinate(points, axis, index) - rule->center[axis]) * rule->squeeze[axis];
}

#endif
