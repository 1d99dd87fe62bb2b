/* The time of the passes along an axis, from counts of their work and the CPU's rates. */
#include "device/cpu/context.h"
#include "fourier/cpu/array_fft.h"

/* The caches that the rates speak of. */
static const double LEVEL_1_BYTES = 32 << 10, LEVEL_2_BYTES = 1 << 20;

/* Vector operations for each value of a line: about p for a prime factor p, and 4 for a twiddle
 * factor. */
static double operations(const gw_stages *stages) {
    int primes[64];
    gw_factorise(stages->length, primes);
    double count = 4 * (stages->count - 1);
    for (const int *prime = primes; *prime; prime++)
        count += *prime;
    return count;
}

static double doublings_past(double bytes, double cache_bytes) {
    return bytes > cache_bytes ? log2(bytes / cache_bytes) : 0;
}

/* Addresses that are this far apart compete for the same few places of the level-2 cache. */
static const int64_t CACHE_WAY_BYTES = 64 << 10;

double gw_stride_crowding(int64_t count, int64_t stride_bytes) {
    const int64_t power_of_two = gw_min(stride_bytes & -stride_bytes, CACHE_WAY_BYTES);
    return fmin(1, (double)count * (double)power_of_two / LEVEL_2_BYTES);
}

/* For a pass over `lines` neighbours. It copies `copied` values of each in and out. */
static double pass_nanoseconds(const gw_context *context, const gw_array_fft *fft,
                               const gw_stages *stages, int64_t lines, double copied) {
    const gw_cpu_fft_rates *rates = &context->rates->cpu.fft;
    const double length = (double)stages->length;
    const double buffer_bytes = length * 2 * gw_cpu_vector_bytes(context);
    const double block = rates->block + rates->copy * copied +
                         length * (rates->operation * operations(stages) +
                                   rates->spill * doublings_past(buffer_bytes, LEVEL_1_BYTES));
    return (double)gw_divide_up(lines, fft->lanes) * block;
}

double gw_axis_seconds(const gw_context *context, const gw_array_fft *fft, int axis, double bytes) {
    const gw_axis *self = &fft->axes[axis];
    const int64_t *lines = self->job.lines, row = self->rows.length, column = self->columns.length;
    const double all_lines = gw_volume(lines) * (double)lines[GW_BATCH_AXIS];
    const double kept = (double)self->job.modes / (double)self->job.length;
    const double copied = (1 + kept) * (double)row;
    const int64_t size = (int64_t)gw_complex_bytes(fft->precision);
    double time, moved = (1 + kept) * (double)self->job.length, crowded = 0;
    if (gw_is_matrix(self)) {
        time = pass_nanoseconds(context, fft, &self->columns, row, 3 * (double)column) +
               pass_nanoseconds(context, fft, &self->rows, column, copied);
        moved += 2 * (double)self->job.length;
        crowded = gw_stride_crowding(column, row * size) +
                  kept * gw_stride_crowding(self->job.modes / column, column * size);
    } else {
        const int64_t neighbours = lines[self->order[0]];
        time = pass_nanoseconds(context, fft, &self->rows, neighbours, copied) / (double)neighbours;
    }
    const gw_cpu_fft_rates *rates = &context->rates->cpu.fft;
    time +=
        (double)size * (rates->far_byte * moved * fmin(doublings_past(bytes, LEVEL_2_BYTES), 6) +
                        rates->crowded_byte * crowded * (double)self->job.length);
    return 1e-9 * all_lines * time;
}
