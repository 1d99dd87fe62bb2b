/* Finds where a line of a pass lies, in the grids and among the modes. */
#ifndef GW_FOURIER_GPU_KERNELS_LINES_CUH
#define GW_FOURIER_GPU_KERNELS_LINES_CUH

#include "device/gpu/common.cuh"
#include "fourier/gpu/pass.h"
#include "fourier/modes.h"

/* The whole block waits for these divisions, and most of them are by 1. */
GW_DEVICE int64_t divided(int64_t number, int64_t divisor) {
    return divisor == 1 ? number : number < divisor ? 0 : uint64_t(number) / uint64_t(divisor);
}

/* Takes the lowest digit off a number. */
GW_DEVICE int64_t take_digit(int64_t &number, int64_t base) {
    const int64_t whole = number;
    number = divided(whole, base);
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
GW_DEVICE void find_line(const gw_pass &pass, int64_t number, gw_line &line) {
    const gw_fft_axis &own = pass.axes[pass.axis];
    const int64_t faster = take_digit(number, pass.stride),
                  earlier = take_digit(number, pass.before);
    int64_t cell = faster + place_of(own, pass.digit, earlier) * pass.length * pass.stride;
    line.mode = number * own.modes + gw_mode_index(earlier, own.modes, pass.order);
    GW_NO_UNROLL
    for (int slower = pass.axis + 1; slower < 3 && pass.axes[slower].count > 0; slower++) {
        const gw_fft_axis &axis = pass.axes[slower];
        const int64_t k = gw_mode_frequency(take_digit(number, axis.modes), axis.modes, pass.order);
        line.frequencies[slower] = k;
        cell +=
            place_of(axis, axis.count, gw_mode_index(k, axis.cells, GW_ORDER_FFT)) * axis.stride;
    }
    line.grid = number;
    line.cell = cell + number * pass.cells;
    const auto values_below = [&](int64_t end) {
        return pass.after > 1 ? pass.length
                              : int(divided(end - earlier + pass.before - 1, pass.before));
    };
    line.frequencies[pass.axis] = pass.after > 1 ? divided(faster, own.stride) : earlier;
    line.positive_end = values_below((own.modes + 1) / 2);
    line.negative_begin = values_below(own.cells - own.modes / 2);
}

#endif
