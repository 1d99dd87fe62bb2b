/* The steps of split/steps.h, for a run of elements. */
#ifndef GW_NUFFT_SPLIT_STEP_RUNS_H
#define GW_NUFFT_SPLIT_STEP_RUNS_H

#include "nufft/split/steps.h"
#include "nufft/steps/real.h"

/* ---- Selecting ---- */

/* Consecutive values of a selection that lie evenly spaced in one line of the caller's array. */
typedef struct segment {
    int count;
    int64_t index; /* of the first in the caller's array, or -1 if they lie outside it */
    int64_t x;     /* its frequency along the line */
    mode_line line;
} segment;

/* It ends with the line, at an edge of the band, or where the FFT order wraps. */
GW_INLINE segment segment_at(const gw_selection *work, int64_t number, int most) {
    segment found = {1, -1, 0, {0, 0, 0}};
    if (work->picks) {
        found.index = work->picks[number] * work->spacing[0];
        return found;
    }
    const gw_band *band = &work->band;
    const int64_t place = split_off(&number, work->counts[0]);
    found.x = work->lowest[0] + work->spacing[0] * place;
    found.line.y = work->lowest[1] + work->spacing[1] * split_off(&number, work->counts[1]);
    found.line.z = work->lowest[2] + work->spacing[2] * number;
    const int64_t start = start_in(band, found.line), end = band->lowest[0] + band->counts[0];
    if (start >= 0 && in_band(band, 0, found.x))
        found.index = start + index_in(band, 0, found.x);
    if (RUN > 1) {
        const int64_t edge = found.x < band->lowest[0] ? band->lowest[0] : found.x < 0 ? 0 : end;
        const int64_t in_line = gw_min(most, work->counts[0] - place);
        found.count = (int)(found.x >= edge
                                ? in_line
                                : gw_min(in_line, gw_divide_up(edge - found.x, work->spacing[0])));
    }
    return found;
}

/* A value times the factor of the segment's element i, or for `side` -1 its conjugate. */
GW_INLINE value weighed(const gw_selection *work, const segment *at, int64_t i, real side,
                        value given) {
    const int64_t x = at->x + i * work->spacing[0];
    const double scale = x > 0 && 2 * x < work->doubled ? 2 * work->scale : work->scale;
    if (!work->sloped)
        return stretched(given, (real)scale);
    return stretched(value_of(-given.im, given.re),
                     side * (real)(scale * (double)along(work->axis, x, at->line)));
}

GW_INLINE void gather_segment(const gw_selection *work, const segment *at, value *packed) {
    const int64_t stride = work->spacing[0];
    if (at->index < 0) {
        for (int64_t i = 0; i < at->count; i++)
            packed[i] = value_of(0, 0);
    } else if (work->is_real) {
        const real *callers = (const real *)work->callers + at->index;
        for (int64_t i = 0; i < at->count; i++)
            packed[i] = weighed(work, at, i, 1, value_of(callers[i * stride], 0));
    } else {
        const value *callers = (const value *)work->callers + at->index;
        for (int64_t i = 0; i < at->count; i++)
            packed[i] = callers[i * stride];
        for (int64_t i = 0; i < at->count && !gw_is_plain(work); i++)
            packed[i] = weighed(work, at, i, 1, packed[i]);
    }
}

GW_INLINE void scatter_segment(const gw_selection *work, const segment *at, const value *packed) {
    const int64_t stride = work->spacing[0];
    if (work->is_real) {
        real *callers = (real *)work->callers + at->index;
        for (int64_t i = 0; i < at->count; i++) {
            const real term = weighed(work, at, i, -1, packed[i]).re;
            callers[i * stride] = work->adds ? callers[i * stride] + term : term;
        }
        return;
    }
    value *callers = (value *)work->callers + at->index;
    if (!gw_is_plain(work)) {
        for (int64_t i = 0; i < at->count; i++) {
            const value term = weighed(work, at, i, -1, packed[i]);
            callers[i * stride] = work->adds ? plus(callers[i * stride], term) : term;
        }
    } else if (work->adds) {
        for (int64_t i = 0; i < at->count; i++)
            callers[i * stride] = plus(callers[i * stride], packed[i]);
    } else {
        for (int64_t i = 0; i < at->count; i++)
            callers[i * stride] = packed[i];
    }
}

/* The usual picked values get loops of their own, whose misses in the cache overlap. */
GW_INLINE bool is_plainly_picked(const gw_selection *work) {
    return work->picks && gw_is_plain(work) && work->spacing[0] == 1;
}

GW_INLINE void gather_run(const gw_selection *work, run part) {
    if (is_plainly_picked(work)) {
        const uint32_t *picks = work->picks + work->first + part.first;
        value *packed = (value *)work->packed + part.first;
        for (int i = 0; i < part.count; i++)
            packed[i] = ((const value *)work->callers)[picks[i]];
        return;
    }
    for (int done = 0; done < part.count;) {
        const segment at = segment_at(work, work->first + part.first + done, part.count - done);
        gather_segment(work, &at, (value *)work->packed + part.first + done);
        done += at.count;
    }
}

GW_INLINE void scatter_run(const gw_selection *work, run part) {
    if (is_plainly_picked(work)) {
        const uint32_t *picks = work->picks + work->first + part.first;
        const value *packed = (const value *)work->packed + part.first;
        value *callers = (value *)work->callers;
        for (int i = 0; i < part.count; i++)
            callers[picks[i]] = work->adds ? plus(callers[picks[i]], packed[i]) : packed[i];
        return;
    }
    for (int done = 0; done < part.count;) {
        const segment at = segment_at(work, work->first + part.first + done, part.count - done);
        if (at.index >= 0)
            scatter_segment(work, &at, (const value *)work->packed + part.first + done);
        done += at.count;
    }
}

/* ---- Phases and sums ---- */

GW_INLINE void add_turns(const gw_turning *work, run part, int axis, double *turns) {
    const gw_fold fold = work->folds[axis];
    double coordinates[RUN];
    for (int i = 0; i < part.count; i++) {
        const double x = gw_coordinate(&work->points, axis, part.first + i);
        coordinates[i] = fabs((x - fold.origin) * fold.scale) < 0x1p51
                             ? x
                             : fold.origin + fmod(x - fold.origin, fold.period);
    }
    for (int i = 0; i < part.count; i++) {
        const gw_twofold x = gw_twofold_difference(coordinates[i], fold.origin);
        turns[i] += gw_fold_rest(&fold, x, rint(x.high * fold.scale));
    }
}

GW_INLINE void turn_run(const gw_turning *work, run part) {
    double turns[RUN] = {0};
    for (int axis = 0; axis < 3; axis++)
        if (work->folds[axis].scale != 0)
            add_turns(work, part, axis, turns);
    value *values = (value *)work->values + part.first;
    for (int i = 0; i < part.count; i++)
        values[i] = product(values[i], turned(turns[i]));
}

/* Kahan's summation. */
GW_INLINE void add_run(const gw_adding *work, run part) {
    const value *terms = (const value *)work->terms + part.first;
    value *sums = (value *)work->sums + part.first;
    if (!work->carries) {
        for (int i = 0; i < part.count; i++)
            sums[i] = plus(sums[i], terms[i]);
        return;
    }
    value *carries = (value *)work->carries + part.first;
    for (int i = 0; i < part.count; i++) {
        const value term = work->begins ? terms[i] : plus(terms[i], carries[i]);
        const value sum = plus(sums[i], term);
        carries[i] = minus(term, minus(sum, sums[i]));
        sums[i] = sum;
    }
}

#endif
