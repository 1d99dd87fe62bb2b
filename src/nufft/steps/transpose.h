/* The step between the lines of an array and their contiguous copies. */
#ifndef GW_NUFFT_STEPS_TRANSPOSE_H
#define GW_NUFFT_STEPS_TRANSPOSE_H

#include "device/step_run.h"
#include "nufft/steps.h"

/* An array of reals stands for complex values with no imaginary parts. */
GW_INLINE value element_of(const void *array, int64_t index, bool is_real) {
    return is_real ? value_of(((const real *)array)[index], 0) : ((const value *)array)[index];
}

GW_INLINE void set_element(void *array, int64_t index, bool is_real, value to) {
    if (is_real)
        ((real *)array)[index] = to.re;
    else
        ((value *)array)[index] = to;
}

GW_INLINE void transpose_run(const gw_transposing *work, run part) {
    const int64_t first = part.row * GW_TRANSPOSED_TOGETHER;
    const int count = (int)gw_min(GW_TRANSPOSED_TOGETHER, work->length - first);
    gw_index_place places[GW_TRANSPOSED_TOGETHER];
    for (int j = 0; j < GW_TRANSPOSED_TOGETHER; j++) {
        const gw_index_place packed = {(first + j) * work->inner, work->length * work->inner};
        places[j] = work->places && j < count ? work->places[first + j] : packed;
    }
    const real scale = (real)work->scale;
    int64_t outer = work->first + part.first, inner = split_off(&outer, work->inner);
    value *copy = (value *)work->lines + part.first * work->line_stride + first;
    for (int i = 0; i < part.count; i++, copy += work->line_stride) {
        for (int j = 0; j < GW_TRANSPOSED_TOGETHER && j < count; j++) {
            const int64_t at = places[j].start + outer * places[j].stride + inner;
            if (work->to_lines)
                copy[j] = stretched(element_of(work->array, at, work->is_real), scale);
            else
                set_element(work->array, at, work->is_real, stretched(copy[j], scale));
        }
        inner = inner + 1 < work->inner ? inner + 1 : 0;
        outer += inner == 0;
    }
}

#endif
