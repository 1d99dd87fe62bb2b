/* The time of the passes along an axis, from counts of their work and the CPU's rates. */
#include "device/cpu/context.h"
#include "fourier/cpu/array_fft.h"

/* Arrays larger than this come from memory, and are no slower for being larger still. */
static const double ALL_CACHES_BYTES = 64 << 20;

static double doublings_past(double bytes, double cache_bytes) {
    return bytes > cache_bytes ? log2(bytes / cache_bytes) : 0;
}

/* For a pass over `lines` neighbours. It copies `copied` values of each in and out. */
static double pass_nanoseconds(const gw_context *context, const gw_array_fft *fft,
                               const gw_stages *stages, int64_t lines, double copied) {
    const gw_cpu_fft_rates *rates = &context->rates->cpu.fft;
    const double length = (double)stages->length;
    const double buffer_bytes = length * 2 * gw_cpu_vector_bytes(context);
    const double block = rates->block + rates->copy * copied +
                         length * (rates->operation * stages->operations +
                                   rates->spill * doublings_past(buffer_bytes, GW_LEVEL_1_BYTES));
    return (double)gw_block_count(lines, fft->lanes) * block;
}

double gw_axis_seconds(const gw_context *context, const gw_array_fft *fft, int axis, double bytes) {
    const gw_axis *self = &fft->axes[axis];
    const int64_t *lines = self->job.lines, row = self->rows.length, column = self->columns.length;
    const double kept = (double)self->job.modes / (double)self->job.length;
    const double copied = (1 + kept) * (double)row;
    const int64_t size = (int64_t)gw_complex_bytes(fft->precision);
    double time, moved = (1 + kept) * (double)self->job.length, crowded = 0;
    if (gw_is_matrix(self)) { /* whose twiddle factors count as a third copy of the columns */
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
    const double doublings =
        doublings_past(bytes < ALL_CACHES_BYTES ? bytes : ALL_CACHES_BYTES, GW_LEVEL_2_BYTES);
    time += (double)size * (rates->far_byte * moved * doublings +
                            rates->crowded_byte * crowded * (double)self->job.length);
    return 1e-9 * gw_line_count(self) * time;
}
