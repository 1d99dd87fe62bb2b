/* The best levelled window of each width, at GW_KNOTS oversamplings from the least to the most.
 * Between those knots, both tables are interpolated. */
#ifndef GW_WINDOW_TABLE_H
#define GW_WINDOW_TABLE_H

#include "window/accuracy.h"

enum {
    GW_KNOTS = 10,
    GW_WIDTHS = GW_MAX_WIDTH - GW_MIN_WIDTH + 1
};

/* `build/tuning/gridwave-fit-window > src/window/table.c` finds them again. */
extern const float gw_window_clearances[GW_WIDTHS][GW_KNOTS];
extern const float gw_window_digits[GW_WIDTHS][GW_KNOTS]; /* -log10 of the bound on one axis */

/* From 0 to GW_KNOTS - 1. The knots are evenly spaced in the decay rate. */
static inline double gw_knot_of(double oversampling) {
    const double low = gw_decay_rate(GW_MIN_OVERSAMPLING),
                 high = gw_decay_rate(GW_MAX_OVERSAMPLING);
    return (GW_KNOTS - 1) * (gw_decay_rate(oversampling) - low) / (high - low);
}

static inline double gw_between_knots(const float row[GW_KNOTS], double knot) {
    const int below = (int)gw_min((int64_t)knot, GW_KNOTS - 2);
    return row[below] + (knot - below) * (row[below + 1] - row[below]);
}

#endif
