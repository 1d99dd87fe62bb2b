/* The CPU's table of fourier/fourier.h: the layout of the fine grids, and the cost of their FFT. */
#include "device/cpu/context.h"
#include "fourier/cpu/passes.h"
#include "fourier/modes.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_WHOLE_LINE = 1 << 14
};

GW_VARIANTS(gw_line_kernels, line_kernels);

/* ---- Layout ---- */

static bool is_long_line(const gw_fourier_job *job) {
    return job->dim == 1 && job->cells[0] > LONGEST_WHOLE_LINE;
}

/* The lengths of the FFTs in each pass, then ones. A long line's factors go to the shorter side one
 * by one. Rows are even, which aligns them. */
static void line_lengths(const gw_fourier_job *job, int64_t lengths[3]) {
    memcpy(lengths, job->cells, sizeof job->cells);
    if (!is_long_line(job))
        return;
    static const int primes[] = {7, 5, 3, 2};
    int64_t rest = job->cells[0] / 2;
    lengths[0] = 2;
    for (size_t i = 0; i < sizeof primes / sizeof *primes; i++)
        for (; rest % primes[i] == 0; rest /= primes[i])
            lengths[lengths[1] <= lengths[0]] *= primes[i];
}

static size_t buffer_bytes(const gw_fourier_job *job, const int64_t lengths[3]) {
    const int64_t block = gw_block_lines(job->precision);
    int64_t cells = gw_padded(job->precision, lengths[0]) * (is_long_line(job) ? block : 1);
    for (int pass = 1; pass < 3; pass++)
        cells = gw_max(cells, gw_padded(job->precision, lengths[pass]) * gw_min(block, lengths[0]));
    return (size_t)cells * gw_complex_bytes(job->precision);
}

/* FFTW's time for a value on this length, over that on its best. It estimates a good plan for most
 * lengths that are the product of two of its vector codelets' sizes, and a poor one for the rest.
 */
static double length_penalty(gw_precision precision, int64_t length) {
    const int64_t odd = length >> __builtin_ctzll((uint64_t)length);
    if (odd == 1 || odd == 5)
        return 1;
    const bool single = precision == GW_SINGLE;
    if (length % 8 == 0 && (odd == 25 || odd == 15 || odd == (single ? 3 : 7)))
        return length <= 448 ? 1.05 : 1.7;
    if (single)
        return length % 4 == 0 ? 2.3 : 3.3;
    return length % 9 == 0 ? 2.5 : 1.8;
}

/* For one grid on one thread. */
static double fft_seconds(const gw_context *context, const gw_fourier_job *job) {
    const gw_cpu_rates *rates = &context->rates->cpu;
    int64_t lengths[3];
    line_lengths(job, lengths);
    double bytes = gw_complex_array_bytes(job->precision, job->cells), time = 0;
    for (int pass = 0; pass < 3 && lengths[pass] > 1; pass++) {
        time += bytes * (rates->moved_byte +
                         rates->line_byte * length_penalty(job->precision, lengths[pass]));
        if (job->dim > 1)
            bytes *= (double)job->modes[pass] / (double)job->cells[pass];
    }
    return 1e-9 * time;
}

static int fft_threads(const gw_context *context, const gw_fourier_job *job) {
    const int threads = gw_cpu_threads_for(context, (double)job->group * fft_seconds(context, job));
    return job->dim == 1 && !is_long_line(job) ? (int)gw_min(threads, job->group) : threads;
}

static size_t corrections_bytes(const gw_fourier_job *job) {
    return (size_t)(job->modes[0] + job->modes[1] + job->modes[2]) * gw_real_bytes(job->precision);
}

static double count_bytes(const gw_context *context, const gw_fourier_job *job) {
    int64_t lengths[3];
    line_lengths(job, lengths);
    double cells = 1;
    for (int axis = 0; axis < job->dim; axis++)
        cells = cells * (double)job->cells[axis] + 2 * gw_line_cells(job->precision);
    return (double)job->group * cells * (double)gw_complex_bytes(job->precision) +
           (double)corrections_bytes(job) +
           2.0 * fft_threads(context, job) * (double)buffer_bytes(job, lengths) +
           (is_long_line(job) ? (double)gw_cpu_twiddle_bytes(job->precision, lengths) : 0);
}

static gw_cost cost(const gw_context *context, const gw_fourier_job *job) {
    return (gw_cost){fft_seconds(context, job) / context->threads, count_bytes(context, job)};
}

/* Lays the corrections out by ascending k, and returns the end of them. */
static char *set_runs(gw_grid_fft *self, int axis, gw_mode_order order, const void *by_magnitude,
                      char *corrections) {
    const int64_t modes = self->job.modes[axis], negative = modes / 2;
    const int64_t real_bytes = (int64_t)gw_real_bytes(self->job.precision);
    for (int64_t k = -negative; k < modes - negative; k++) {
        if (self->job.precision == GW_SINGLE)
            ((float *)corrections)[negative + k] = ((const float *)by_magnitude)[llabs(k)];
        else
            ((double *)corrections)[negative + k] = ((const double *)by_magnitude)[llabs(k)];
    }
    self->runs[axis][0] = (gw_run){0, gw_mode_index(0, modes, order), modes - negative,
                                   corrections + negative * real_bytes};
    self->runs[axis][1] = (gw_run){self->job.cells[axis] - negative,
                                   gw_mode_index(-negative, modes, order), negative, corrections};
    return corrections + modes * real_bytes;
}

static gw_status create(gw_context *context, const gw_fourier_job *job,
                        const void *const corrections[3], gw_grid_fft **fft, gw_grid *grid) {
    gw_grid_fft *self = *fft = calloc(1, sizeof *self);
    if (!self)
        return GW_OUT_OF_HOST_MEMORY;
    self->job = *job;
    self->threads = fft_threads(context, job);
    line_lengths(job, self->lengths);
    self->buffer_bytes = buffer_bytes(job, self->lengths);
    self->grid.stride[0] = 1;
    self->grid.stride[1] = gw_padded(job->precision, job->cells[0]);
    self->grid.stride[2] = gw_padded(job->precision, self->grid.stride[1] * job->cells[1]);
    self->grid.batch_stride = gw_padded(job->precision, self->grid.stride[2] * job->cells[2]);

    const size_t cells = (size_t)(job->group * self->grid.batch_stride);
    GW_TRY(gw_buffer_reserve(context, &self->cells, cells * gw_complex_bytes(job->precision)));
    GW_TRY(gw_buffer_reserve(context, &self->corrections, corrections_bytes(job)));
    GW_TRY(
        gw_buffer_reserve(context, &self->buffers, 2 * self->buffer_bytes * (size_t)self->threads));
    if (is_long_line(job)) {
        GW_TRY(gw_buffer_reserve(context, &self->twiddles,
                                 gw_cpu_twiddle_bytes(job->precision, self->lengths)));
        gw_cpu_fill_twiddles(self);
    }
    char *next = self->corrections.data;
    for (int axis = 0; axis < job->dim; axis++)
        next = set_runs(self, axis, job->order, corrections[axis], next);
    self->grid.data = self->cells.data;
    *grid = self->grid;
    return GW_OK;
}

static void destroy(gw_context *context, gw_grid_fft *fft) {
    if (!fft)
        return;
    for (int pass = 0; pass < 3; pass++) {
        gw_line_fft_release(fft->ffts[0][pass]);
        gw_line_fft_release(fft->ffts[1][pass]);
    }
    gw_buffer_release(context, &fft->cells);
    gw_buffer_release(context, &fft->corrections);
    gw_buffer_release(context, &fft->buffers);
    gw_buffer_release(context, &fft->twiddles);
    free(fft);
}

/* ---- Transforms ---- */

static gw_status transform(gw_context *context, gw_grid_fft *self, int sign, int64_t count,
                           void *modes, bool to_modes) {
    const gw_fourier_job *job = &self->job;
    gw_line_fft **ffts = self->ffts[sign > 0];
    for (int pass = 0; pass < 3 && self->lengths[pass] > 1; pass++)
        if (!ffts[pass])
            GW_TRY(gw_line_fft_acquire(job->precision, self->lengths[pass], sign, self->cells.data,
                                       self->buffers.data, &ffts[pass]));
    const gw_fourier_call call = {.fft = self,
                                  .watch = &context->watch,
                                  .kernels = GW_VARIANT_FOR(line_kernels, context, job->precision),
                                  .ffts = ffts,
                                  .value_bytes = (int64_t)gw_complex_bytes(job->precision),
                                  .count = count,
                                  .sign = sign,
                                  .to_modes = to_modes,
                                  .modes = modes};
    return is_long_line(job) ? gw_cpu_transform_long_line(&call) : gw_cpu_transform_pruned(&call);
}

static gw_status grid_to_modes(gw_context *context, gw_grid_fft *fft, int sign, int64_t count,
                               void *modes) {
    return transform(context, fft, sign, count, modes, true);
}

static gw_status modes_to_grid(gw_context *context, gw_grid_fft *fft, int sign, int64_t count,
                               const void *modes) {
    return transform(context, fft, sign, count, (void *)modes, false);
}

const gw_fourier_table gw_cpu_fourier = {
    .cost = cost,
    .create = create,
    .destroy = destroy,
    .grid_to_modes = grid_to_modes,
    .modes_to_grid = modes_to_grid,
};
