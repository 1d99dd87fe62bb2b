/* A pass is bound by memory, or by the time that its blocks take in waves. The two overlap, but
 * never fully, so they add in quadrature. Times are in picoseconds. */
#include "fourier/gpu/cost.h"

#include "fourier/gpu/layout.h"

/* The sum of radices whose code costs nothing, as if it stayed in the cache of instructions. */
static const double CACHED_CODE = 28;

/* The blocks that a processor runs at once. */
static double resident(const gw_gpu *gpu, const gw_pass *pass) {
    return (double)gw_min(gw_pass_kernels[pass->shape.kernel].most_threads / pass->threads,
                          gpu->shared_bytes / pass->shared_bytes);
}

/* Memory idles while a block computes, unless other blocks share its processor. */
static double memory_time(const gw_gpu_rates *rates, const gw_gpu *gpu, const gw_pass *pass,
                          double lines) {
    const gw_fft_axis *axis = &pass->axes[pass->axis];
    const double value = (double)gw_complex_bytes(pass->precision);
    const double kept = pass->after > 1 ? 1 : (double)axis->modes / (double)axis->cells;
    const double bytes = lines * pass->length * value;
    const double misses = bytes / (bytes + 0.5 * (double)gpu->cache_bytes);
    double per_byte =
        rates->fft.byte * (1 - misses) + rates->fft.missed * misses / gpu->memory_speed;
    if (gw_goes_across(pass))
        per_byte *= 1 + rates->fft.segment / (pass->lines.value * value);
    if (!gw_is_last(pass) && fmod((double)pass->stride * value, 32) != 0)
        per_byte *= 1 + rates->fft.unaligned;
    return bytes * (1 + kept) * per_byte * (1 + rates->fft.alone / resident(gpu, pass));
}

/* A last wave takes as long however few blocks it has. */
static double block_time(const gw_gpu_rates *rates, const gw_gpu *gpu, const gw_pass *pass,
                         double lines) {
    const double waves = ceil(lines / pass->lines.value / gpu->processors / resident(gpu, pass));
    double per_value = rates->fft.value;
    if (pass->precision == GW_DOUBLE && !gpu->fast_arithmetic)
        per_value *= rates->slow_double;
    double wave = 0;
    for (const gw_stage *stage = pass->stages; stage < pass->stages + pass->shape.stages; stage++)
        wave += rates->fft.stage +
                per_value * stage->radix *
                    (double)gw_divide_up((int64_t)stage->flies.value * pass->lines.value,
                                         pass->threads);
    return wave * waves;
}

/* Passes are quicker if they run the same instructions. Each kernel has code of its own for each
 * radix, and that is about as long as the radix is large. */
static double code_time(const gw_gpu_rates *rates, const gw_pass *passes, int count) {
    uint64_t used[GW_PASS_KERNELS] = {0}; /* a bit for each radix */
    double code = 0, changes = 0;
    for (const gw_pass *pass = passes; pass < passes + count; pass++) {
        const gw_block_shape *shape = &pass->shape;
        changes += pass > passes && shape->kernel != pass[-1].shape.kernel;
        for (int i = 0; i < shape->stages; i++) {
            const uint64_t bit = (uint64_t)1 << shape->radices[i];
            code += used[shape->kernel] & bit ? 0 : shape->radices[i];
            used[shape->kernel] |= bit;
        }
    }
    return rates->fft.change * changes + rates->fft.code * fmax(code - CACHED_CODE, 0);
}

gw_cost gw_cuda_fourier_cost(const gw_context *context, const gw_fourier_job *job) {
    const gw_gpu_rates *rates = &context->rates->gpu;
    const gw_gpu *gpu = gw_gpu_of(context);
    gw_pass passes[GW_MOST_PASSES];
    const int count = gw_list_passes(gpu, job, passes);
    const double group = (double)job->group;
    double time = count > 0 ? code_time(rates, passes, count) : INFINITY;
    double values = gw_volume(job->cells) * group;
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
