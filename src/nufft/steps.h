/* The steps (device/steps.h) of real transforms, gradients and partial FFTs, whose code is in
 * steps/. A step on the points has a row for each transform, and one on the modes a row for each of
 * its lines. */
#ifndef GW_NUFFT_STEPS_H
#define GW_NUFFT_STEPS_H

#include "device/steps.h"

/* An array of modes. Along each axis, fastest first, k takes `counts` values from `lowest` on. */
typedef struct gw_band {
    int64_t counts[3], lowest[3];
    gw_mode_order order;
} gw_band;

/* ---- Real transforms (nufft/real.h) ---- */

/* phases[j] = exp(2 pi i x_j scale), for the coordinates along `axis`. Unless `mirrored` is null it
 * gets each point and then its negative, as doubles one axis after another, twice as far out along
 * `axis`. */
typedef struct gw_phasing {
    gw_points points;
    int dim, axis;
    gw_fold fold; /* only the period and the scale are read */
    double cells; /* of the grid in a unit of x; far points are reduced as base/fold.h does there */
    void *phases;
    double *mirrored;
} gw_phasing;

/* Between the caller's values at the points and the inner transform's. */
typedef struct gw_modulation {
    const void *phases;
    void *callers, *inner;
} gw_modulation;

/* Between two arrays of modes.
 *
 *   rearrange   output(k) = input(k), or 0 outside its band. If it `halves`, that is added to
 *               conj(input(-k)), or averaged with it where k is 0 along `axis`. It is doubled if
 *               0 < 2 k < `doubled`.
 *   pack        output(k) = input(k), which is real. If it `halves`, output(k) is
 *               input(2 k) + i input(2 k + 1) along `axis`.
 *   unpack      the transpose of that. */
typedef struct gw_rearranging {
    gw_band from, to;
    int axis;
    bool halves;
    int64_t doubled;
    const void *input;
    void *output;
} gw_rearranging;

/* ---- Gradients (nufft/gradient.c) ---- */

/* output(k) = k input(k) along `axis`, times `scale`, and times i unless they are real. */
typedef struct gw_sloping {
    gw_band band;
    int axis;
    double scale;
    bool is_real;
    bool adds; /* to what the output holds */
    const void *input;
    void *output;
} gw_sloping;

/* Divides the modes by the transform of a box from 0 to 1 cell. `angles` has the phase that mode 1
 * gains in a cell of each axis. Mode 0 is left out: it has no slope, and would only add rounding.
 */
typedef struct gw_sharpening {
    gw_band band;
    double angles[3];
    const void *input;
    void *output;
} gw_sharpening;

/* How many values apart the rows of an array lie, and the points of a row. */
typedef struct gw_spacing {
    int64_t rows, points;
} gw_spacing;

/* Copies values at the points, times i^turns. */
typedef struct gw_restriding {
    bool is_real;
    bool adds; /* to what the output holds */
    int turns; /* from -1 to 1 */
    const void *input;
    void *output;
    gw_spacing from, to;
} gw_restriding;

/* ---- FFTs that are done an axis at a time ---- */

/* Where one index of an array's middle axis lies: the entries with that index start at `start`, and
 * are `stride` apart along the slowest axis. */
typedef struct gw_index_place {
    int64_t start, stride;
} gw_index_place;

enum {
    GW_TRANSPOSED_TOGETHER = 8 /* values of a line, which fill a cache line or two */
};

/* Between lines that run along the middle axis of an array, and copies of them that are contiguous.
 * Element i is line `first` + i, and a row is the next GW_TRANSPOSED_TOGETHER of its values. */
typedef struct gw_transposing {
    void *array;
    int64_t inner, length;        /* of the array's fastest axis and of its middle one */
    const gw_index_place *places; /* or null, if the array is packed */
    int64_t first;
    void *lines;
    int64_t line_stride;
    double scale;
    bool to_lines;
    bool is_real; /* the array, which then gets the lines' real parts */
} gw_transposing;

/* The name of each step, and the type of its arguments. */
#define GW_NUFFT_STEPS(EACH)                                                                       \
    EACH(phase, gw_phasing)                                                                        \
    EACH(modulate, gw_modulation)                                                                  \
    EACH(demodulate, gw_modulation)                                                                \
    EACH(share, gw_modulation)                                                                     \
    EACH(join, gw_modulation)                                                                      \
    EACH(rearrange, gw_rearranging)                                                                \
    EACH(pack, gw_rearranging)                                                                     \
    EACH(unpack, gw_rearranging)                                                                   \
    EACH(slope, gw_sloping)                                                                        \
    EACH(sharpen, gw_sharpening)                                                                   \
    EACH(restride, gw_restriding)                                                                  \
    EACH(transpose, gw_transposing)

GW_DECLARE_STEPS(nufft, GW_NUFFT_STEPS)

/* The extent of a step that writes `arrays` arrays of a band. */
static inline gw_extent gw_band_extent(gw_precision precision, const gw_band *band,
                                       int64_t arrays) {
    const gw_extent extent = {precision, band->counts[0],
                              band->counts[1] * band->counts[2] * arrays, 2};
    return extent;
}

/* Runs that step on so many lines, which may be none. Its values lie apart, and count as several.
 */
static inline gw_status gw_transpose(gw_context *context, gw_precision precision, int64_t lines,
                                     const gw_transposing *work) {
    const gw_extent extent = {precision, lines, gw_divide_up(work->length, GW_TRANSPOSED_TOGETHER),
                              (int64_t)4 * GW_TRANSPOSED_TOGETHER};
    return lines > 0 ? GW_RUN_STEP(nufft, context, transpose, extent, work) : GW_OK;
}

#endif
