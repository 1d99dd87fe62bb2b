/* Finds where a line of a pass lies, in the grids and among the modes. */
#ifndef GW_FOURIER_GPU_KERNELS_LINES_CUH
#define GW_FOURIER_GPU_KERNELS_LINES_CUH

#include "device/gpu/common.cuh"
#include "fourier/gpu/pass.h"
#include "fourier/modes.h"

/* Takes the lowest digit off a number. */
GW_DEVICE int64_t take_digit(int64_t &number, int64_t base) {
    const int64_t whole = number;
    number = uint64_t(whole) / uint64_t(base);
    return whole - number * base;
}

/* Where the passes along the first `count` digits have put a frequency: those digits reversed. */
GW_DEVICE int64_t place_of(const gw_fft_axis &axis, int count, int64_t frequency) {
    int64_t place = 0;
    GW_NO_UNROLL
    for (int digit = 0; digit + 1 < count; digit++)
        place = (place + take_digit(frequency, axis.digits[digit])) * axis.digits[digit + 1];
    return place + frequency;
}

/* Lines are numbered by the faster cells, the frequency in the earlier digits, the modes of the
 * slower axes and the grid, in that order. So neighbouring lines are neighbours in the grid, or in
 * the last pass of a long axis, among the modes. */
GW_DEVICE gw_line find_line(const gw_pass &pass, int64_t number) {
    const gw_fft_axis &own = pass.axes[pass.axis];
    int64_t rest = number;
    const int64_t faster = take_digit(rest, pass.step), earlier = take_digit(rest, pass.before);
    gw_line line = {faster + place_of(own, pass.digit, earlier) * pass.length * pass.step,
                    rest * own.modes + gw_mode_index(earlier, own.modes, pass.order)};
    GW_NO_UNROLL
    for (int slower = pass.axis + 1; slower < 3 && pass.axes[slower].count > 0; slower++) {
        const gw_fft_axis &axis = pass.axes[slower];
        const int64_t k = gw_mode_frequency(take_digit(rest, axis.modes), axis.modes, pass.order);
        line.cell +=
            place_of(axis, axis.count, gw_mode_index(k, axis.cells, GW_ORDER_FFT)) * axis.stride;
    }
    line.grid = rest * pass.axes[2].stride * pass.axes[2].cells;
    line.cell += line.grid;
    line.exponent = exponent_of(pass.gauges, rest);
    if (pass.after > 1) {
        line.positive_end = line.negative_begin = pass.length;
        line.frequency = uint64_t(faster) / uint64_t(own.stride);
        return line;
    }
    const auto values_below = [&](int64_t cell) {
        return int(uint64_t(cell - earlier + pass.before - 1) / uint64_t(pass.before));
    };
    line.frequency = earlier;
    line.positive_end = values_below((own.modes + 1) / 2);
    line.negative_begin = values_below(own.cells - own.modes / 2);
    return line;
}

/* A line as frequencies. Until the last pass of its axis, all of them are kept. */
struct Band {
    const gw_pass &pass;
    const gw_line line;

    GW_DEVICE bool is_negative(int value) const {
        return value >= line.negative_begin;
    }

    GW_DEVICE bool keeps(int value) const {
        return value < line.positive_end || is_negative(value);
    }

    GW_DEVICE int64_t frequency(int value) const {
        return line.frequency + pass.before * (is_negative(value) ? value - pass.length : value);
    }

    template <class Real>
    GW_DEVICE Real correction(int value) const {
        return __ldg(static_cast<const Real *>(pass.corrections) + llabs(frequency(value)));
    }

    /* Its index among the modes in the last pass of all, and otherwise in the grids. */
    GW_DEVICE int64_t index(int value) const {
        const gw_fft_axis &own = pass.axes[0];
        const bool last = gw_is_last(&pass);
        const int64_t wrap = !last ? 0 : (pass.order == GW_ORDER_FFT ? own.modes : 0) - own.cells;
        return (last ? line.mode : line.cell) + (last ? pass.before : pass.step) * value +
               (is_negative(value) ? wrap : 0);
    }
};

#endif
