/* The steps (device/steps.h) of a split transform, whose code is in step_runs.h. Each has one row.
 */
#ifndef GW_NUFFT_SPLIT_STEPS_H
#define GW_NUFFT_SPLIT_STEPS_H

#include "nufft/steps.h"

/* Some values of the caller's array, and a packed complex array of them.
 *
 * They form a lattice of `counts` values, which lie `spacing` apart from `lowest` on. The caller's
 * array is a band, and values outside it count as zero. Values at points are a band of one line.
 *
 *   gather    packed = factor * caller's
 *   scatter   caller's = conj(factor) * packed, or the real part of that */
typedef struct gw_selection {
    void *callers;
    bool is_real;
    gw_band band;
    int64_t counts[3], lowest[3], spacing[3];
    const uint32_t *picks; /* null, or the number of each value's point, in place of `lowest` */

    /* The factor is `scale`, doubled if 0 < 2 k < `doubled` along the fastest axis, and times i k
     * along `axis` if it is `sloped`. */
    double scale;
    int64_t doubled;
    bool sloped;
    int axis;

    bool adds;     /* scatter, to what the caller's array holds */
    int64_t first; /* the number in the lattice of the step's first value */
    void *packed;  /* from that value on */
} gw_selection;

/* Whether its values are complex, and its factor is 1. */
GW_INLINE bool gw_is_plain(const gw_selection *work) {
    return !work->is_real && !work->sloped && work->doubled == 0 && work->scale == 1;
}

/* For `length` of its values. Those that lie apart count as several, so that more threads help. */
static inline gw_extent gw_selection_extent(gw_precision precision, const gw_selection *work,
                                            int64_t length) {
    const gw_extent extent = {precision, length, 1, work->picks || work->spacing[0] > 1 ? 4 : 2};
    return extent;
}

/* Multiplies the value at each point x by exp(2 pi i (x - origin) . rate). A fold's scale is the
 * rate on its axis. A coordinate too large for that is first reduced by the fold's period. */
typedef struct gw_turning {
    gw_points points;
    gw_fold folds[3];
    void *values;
} gw_turning;

/* sums += terms. Unless `carries` is null it holds what has been rounded off, which is nothing if
 * the sum `begins`. */
typedef struct gw_adding {
    const void *terms;
    void *sums, *carries;
    bool begins;
} gw_adding;

#define GW_SPLIT_STEPS(EACH)                                                                       \
    EACH(gather, gw_selection)                                                                     \
    EACH(scatter, gw_selection)                                                                    \
    EACH(turn, gw_turning)                                                                         \
    EACH(add, gw_adding)

GW_DECLARE_STEPS(split, GW_SPLIT_STEPS)

#endif
