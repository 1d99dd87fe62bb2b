/* The steps that take strengths from the caller's arrays, and return results to them. */
#ifndef GW_APPS_LAPLACE_STEPS_VALUES_H
#define GW_APPS_LAPLACE_STEPS_VALUES_H

#include "apps/laplace/steps.h"
#include "device/step_run.h"

GW_INLINE double scale_of(const gw_scaling *scaling, int64_t row) {
    return scaling->gauges ? scaling->gauges[scaling->shared ? 0 : row].scale : 1;
}

GW_INLINE void gather_run(const gw_gathering *work, run part) {
    const void *row = work->rows.data[part.row];
    const int64_t stride = work->rows.strides[part.row];
    const double scale = scale_of(&work->scaling, part.row);
    real *strengths = (real *)work->strengths + part.row * part.extent.length;
    for (int64_t i = part.first; i < part.first + part.count; i++) {
        const int64_t source = work->order ? work->order[i] : i;
        strengths[i] =
            row ? (real)(scale * gw_load_real(work->rows.precision, row, source * stride)) : 0;
    }
}

GW_INLINE void merge_run(const gw_merging *work, run part) {
    const double *terms = work->terms + part.row * work->row_length;
    const int64_t equal_length = work->row_length * work->parts / part.extent.length;
    for (int i = 0; i < part.count; i++) {
        int64_t segment = part.first + i;
        const int64_t offset = split_off(&segment, work->parts);
        const int64_t first = work->starts ? work->starts[segment] : segment * equal_length;
        const int64_t end = work->starts ? work->starts[segment + 1] : first + equal_length;
        double sum = 0, carry = 0;
        for (int64_t term = first + offset; term < end; term += work->parts)
            gw_add_with_carry(&sum, &carry, terms[term]);
        work->sums[start_of(part) + i] = sum;
    }
}

GW_INLINE void widen_run(const gw_widening *work, run part) {
    const int64_t length = part.extent.length, first = 2 * part.row * length + part.first;
    const double scale = work->dipole_scale;
    real *reals = (real *)work->values + start_of(part);
    value *values = (value *)work->values + start_of(part);
    for (int i = 0; i < part.count; i++) {
        const double re = gw_load_real(work->precision, work->strengths, first + i);
        const double im =
            scale > 0 ? gw_load_real(work->precision, work->strengths, first + length + i) : 0;
        if (work->real_values)
            reals[i] = (real)re;
        else
            values[i] = value_of((real)(part.row > 0 ? scale * re : re), (real)(scale * im));
    }
}

GW_INLINE void finish_run(const gw_finishing *work, run part) {
    const int64_t length = part.extent.length, row = work->first_row + part.row;
    void *results = work->results.data[row];
    if (!results)
        return;
    const double *sums = work->sums + row * work->slices * length;
    const int64_t first_smooth = part.row / 2 * 2 * length + part.row % 2;
    const double scale = scale_of(&work->scaling, row);
    for (int64_t i = part.first; i < part.first + part.count; i++) {
        const int64_t target = work->order ? work->order[i] : i;
        const bool refined = work->homes && work->homes[i] == GW_REFINED;
        double sum = work->adds ? work->totals[row * work->targets + target] : 0, carry = 0;
        if (work->smooth)
            sum += work->smooth_scales[part.row > 0] *
                   ((const real *)work->smooth)[first_smooth + work->smooth_stride * i];
        for (int slice = 0; slice < work->slices && !refined; slice++)
            gw_add_with_carry(&sum, &carry, sums[slice * length + i]);
        if (refined || work->continues)
            work->totals[row * work->targets + target] = sum;
        else
            gw_store_real(work->results.precision, results, target * work->results.strides[row],
                          sum / scale);
    }
}

#endif
