/* A pass is bound by memory, or by the time that its blocks take in waves. The two overlap, but
 * never fully, so they add in quadrature. Times are in picoseconds. */
#include "fourier/gpu/cost.h"

#include "fourier/gpu/layout.h"

static double memory_time(const gw_gpu_rates *rates, const gw_gpu *gpu, const gw_pass *pass,
                          double lines) {
    const gw_fft_axis *axis = &pass->axes[pass->axis];
    const double value = (double)gw_complex_bytes(pass->precision);
    const double kept = pass->after > 1 ? 1 : (double)axis->modes / (double)axis->cells;
    const double bytes = lines * pass->length * value;
    const double misses = bytes / (bytes + 0.5 * (double)gpu->cache_bytes);
    double per_byte = rates->fft.byte + rates->fft.missed * misses / gpu->memory_speed;
    if (gw_goes_across(pass))
        per_byte *= 1 + rates->fft.segment / (pass->lines.value * value);
    if (!gw_is_last(pass) && fmod((double)pass->stride * value, 32) != 0)
        per_byte *= 1 + rates->fft.unaligned;
    return bytes * (1 + kept) * per_byte;
}

static double block_time(const gw_gpu_rates *rates, const gw_gpu *gpu, const gw_pass *pass,
                         double lines) {
    const gw_block_shape *shape = &pass->shape;
    const int64_t resident = gw_min(gw_pass_kernels[shape->kernel].most_threads / pass->threads,
                                    gpu->shared_bytes / pass->shared_bytes);
    const double waves = lines / pass->lines.value / gpu->processors / (double)resident;
    double per_value =
        pass->precision == GW_SINGLE ? rates->fft.single_value : rates->fft.double_value;
    if (pass->precision == GW_DOUBLE && !gpu->fast_arithmetic)
        per_value *= rates->slow_double;
    double wave = pass->after > 1 ? rates->fft.digit : gw_is_last(pass) ? rates->fft.last : 0;
    for (const gw_stage *stage = pass->stages; stage < pass->stages + shape->stages; stage++)
        wave += rates->fft.stage +
                per_value * stage->radix *
                    (double)gw_divide_up((int64_t)stage->flies.value * pass->lines.value,
                                         pass->threads);
    return wave * (waves + rates->fft.tail);
}

gw_cost gw_cuda_fourier_cost(const gw_context *context, const gw_fourier_job *job) {
    const gw_gpu_rates *rates = &context->rates->gpu;
    const gw_gpu *gpu = gw_gpu_of(context);
    gw_pass passes[GW_MOST_PASSES];
    const int count = gw_list_passes(gpu, job, passes);
    const double group = (double)job->group;
    double time = count > 0 ? 0 : INFINITY, values = gw_volume(job->cells) * group;
    for (const gw_pass *pass = passes; pass < passes + count; pass++) {
        const double lines = (double)pass->grid_lines * group;
        time += rates->fft.launch +
                hypot(memory_time(rates, gpu, pass, lines), block_time(rates, gpu, pass, lines));
        values += pass->root_count;
    }
    double bytes = values * (double)gw_complex_bytes(job->precision) + group * sizeof(gw_gauge);
    for (int axis = 0; axis < job->dim; axis++)
        bytes += (double)gw_correction_bytes(job, axis);
    return (gw_cost){1e-12 * time / group, bytes};
}
