/* Counts the passes that cuFFT makes through a grid. */
#include "fourier/gpu/cost.h"

/* The longest axis, or power of one prime, that cuFFT always takes in one pass. */
static const int64_t SHORT_AXIS = 1024;

/* Whether cuFFT has one kernel for an axis with a stride. */
static bool is_short(const gw_fourier_job *job, int axis) {
    const int64_t cells = job->cells[axis];
    const bool lacks_kernel = cells % 49 == 0 && cells % 4 == 2;
    const int64_t longest =
        job->precision == GW_SINGLE || SHORT_AXIS % cells == 0 ? SHORT_AXIS : SHORT_AXIS / 2;
    return cells <= longest && !lacks_kernel;
}

/* Without one, it makes a pass for each prime that divides the length, or two for a high power. */
static int passes_along(const gw_fourier_job *job, int axis) {
    int64_t rest = job->cells[axis];
    if (axis == 0 ? (double)rest * (double)gw_complex_bytes(job->precision) <= 65536
                  : is_short(job, axis))
        return 1;
    int passes = 0;
    for (int64_t prime = 2; prime <= 7; prime++) {
        int64_t power = 1;
        for (; rest % prime == 0; rest /= prime)
            power *= prime;
        passes += (power > 1) + (power > SHORT_AXIS);
    }
    return passes;
}

/* A batch of strided transforms is several times slower than a whole FFT if it takes many passes.
 */
bool gw_prunes(const gw_fourier_job *job) {
    const double least_bytes = 16e6; /* below it, the launches cost more than pruning saves */
    return job->dim > 1 && is_short(job, job->dim - 1) &&
           gw_complex_array_bytes(job->precision, job->cells) * (double)job->group >= least_bytes;
}

static bool needs_workspace(const gw_fourier_job *job) {
    for (int axis = 0; axis < job->dim; axis++)
        if (job->cells[axis] > SHORT_AXIS || passes_along(job, axis) > 1)
            return true;
    return false;
}

/* In picoseconds. Faster memory gains cuFFT too little to count. */
static double fourier_time(const gw_gpu_rates *rates, const gw_fourier_job *job) {
    const int slowest = job->dim - 1;
    const double kept =
        gw_prunes(job) ? (double)job->modes[slowest] / (double)job->cells[slowest] : 1;
    double per_byte = rates->fft.copy;
    for (int axis = 0; axis <= slowest; axis++)
        per_byte += (axis < slowest ? kept : 1) * passes_along(job, axis) *
                    (axis == 0 ? rates->fft.rows : rates->fft.columns);
    if (fmod((double)job->cells[0] * (double)gw_complex_bytes(job->precision), 32) != 0)
        per_byte *= rates->fft.unaligned;
    return hypot(per_byte * gw_complex_array_bytes(job->precision, job->cells),
                 rates->fft.launch / (double)job->group);
}

gw_cost gw_cuda_fourier_cost(const gw_context *context, const gw_fourier_job *job) {
    const double grid = gw_complex_array_bytes(job->precision, job->cells);
    double bytes = (grid * (needs_workspace(job) ? 2 : 1) + sizeof(gw_gauge)) * (double)job->group;
    for (int axis = 0; axis < job->dim; axis++)
        bytes += ((double)job->modes[axis] / 2 + 1) * (double)gw_real_bytes(job->precision);
    return (gw_cost){1e-12 * fourier_time(&context->rates->gpu, job), bytes};
}
