/* The FFT of a 1D grid that outgrows the cache, as short FFTs that do not and that threads can
 * share.
 *
 * The line is read as a matrix, cell x + X y in column x of row y, with X Y cells in all. Frequency
 * l + Y k is then the k-th of an FFT along row l, after an FFT down each column and the twiddle
 * factors exp(sign 2 pi i x l / X Y). Towards the grid, the same steps run backwards. */
#include "fourier/cpu/passes.h"

#include <string.h>

enum {
    ROWS,   /* the pass whose lines have length X */
    COLUMNS /* and length Y */
};

/* ---- Twiddle factors ----
 *
 * Those of column x are the product of two stored lines: of x % step, and of the rest of x. */

static int64_t twiddle_step(const int64_t lengths[3]) {
    return (int64_t)ceil(sqrt((double)lengths[ROWS]));
}

size_t gw_cpu_twiddle_bytes(gw_precision precision, const int64_t lengths[3]) {
    return (size_t)(2 * twiddle_step(lengths) * gw_padded(precision, lengths[COLUMNS])) *
           gw_complex_bytes(precision);
}

void gw_cpu_fill_twiddles(gw_grid_fft *fft) {
    const gw_fourier_job *job = &fft->job;
    const int64_t step = twiddle_step(fft->lengths), length = fft->lengths[COLUMNS];
    const int64_t cells = job->cells[0], pitch = gw_padded(job->precision, length);
    for (int64_t line = 0; line < 2 * step; line++) {
        const int64_t x = line < step ? line : (line - step) * step;
        for (int64_t l = 0; l < pitch; l++) {
            const int64_t turn = (x * l + cells / 2) % cells - cells / 2, at = line * pitch + l;
            const double angle = 2 * GW_PI * (double)turn / (double)cells;
            gw_store_real(job->precision, fft->twiddles.data, 2 * at, cos(angle));
            gw_store_real(job->precision, fft->twiddles.data, 2 * at + 1, sin(angle));
        }
    }
}

static void twiddle(const gw_fourier_call *call, int64_t x, int64_t pitch, char *line) {
    const int64_t step = twiddle_step(call->fft->lengths), bytes = pitch * call->value_bytes;
    const char *table = call->fft->twiddles.data;
    call->kernels->rotate(line, table + x % step * bytes, table + (step + x / step) * bytes,
                          call->sign, call->fft->lengths[COLUMNS]);
}

/* ---- Passes. A sheet is one transform of the batch. ---- */

static char *grid_of(const gw_fourier_call *call, const gw_strip *strip) {
    const gw_grid *grid = &call->fft->grid;
    return (char *)grid->data + strip->sheet * grid->batch_stride * call->value_bytes;
}

static void transform_columns(const gw_fourier_call *call, const gw_strip *strip) {
    const gw_precision precision = call->fft->job.precision;
    const int64_t stride = call->fft->lengths[ROWS], length = call->fft->lengths[COLUMNS];
    const int64_t size = call->value_bytes, block = gw_block_lines(precision);
    const int64_t pitch = gw_padded(precision, length);
    for (int64_t first = strip->first; first < strip->end; first += block) {
        const int64_t count = gw_min(block, strip->end - first);
        char *cells = grid_of(call, strip) + first * size;
        call->kernels->transpose(strip->input, pitch, cells, stride, length, count);
        for (int64_t line = 0; line < count; line++) {
            char *input = strip->input + line * pitch * size;
            char *output = strip->output + line * pitch * size;
            if (first + block < strip->end)
                gw_prefetch_block(cells + block * size, stride * size, length, line, block);
            if (!call->to_modes)
                twiddle(call, first + line, pitch, input);
            gw_line_fft_execute(call->ffts[COLUMNS], input, output);
            if (call->to_modes)
                twiddle(call, first + line, pitch, output);
        }
        call->kernels->transpose(cells, stride, strip->output, pitch, count, length);
    }
}

/* Moves the modes among frequencies `first` + Y k + (0 to `count` - 1) between the caller's array
 * and values[k][count], correcting them. */
static void move_modes(const gw_fourier_call *call, const gw_strip *strip, int64_t first,
                       int64_t count, char *values) {
    const gw_grid_fft *fft = call->fft;
    const int64_t size = call->value_bytes, step = fft->lengths[COLUMNS];
    char *modes = call->modes + strip->sheet * fft->job.modes[0] * size;
    for (const gw_run *run = fft->runs[0]; run < fft->runs[0] + 2; run++)
        for (int64_t k = run->cell / step; first + step * k < run->cell + run->count; k++) {
            const int64_t start = first + step * k - run->cell;
            const int64_t low = gw_max(start, 0), high = gw_min(start + count, run->count);
            if (low >= high)
                continue;
            char *mode = modes + (run->mode + low) * size;
            char *value = values + (k * count + low - start) * size;
            const char *corrections = run->corrections + low * size / 2;
            gw_prefetch_bytes(mode + count * size, count * size);
            gw_prefetch(corrections + count * size / 2);
            call->kernels->scale(call->to_modes ? mode : value, call->to_modes ? value : mode,
                                 corrections, high - low);
        }
}

static void transform_rows(const gw_fourier_call *call, const gw_strip *strip) {
    const gw_precision precision = call->fft->job.precision;
    const int64_t length = call->fft->lengths[ROWS], pitch = gw_padded(precision, length);
    const int64_t size = call->value_bytes, block = gw_block_lines(precision);
    char *by_row = strip->input, *by_frequency = strip->output;
    for (int64_t first = strip->first; first < strip->end; first += block) {
        const int64_t count = gw_min(block, strip->end - first);
        if (!call->to_modes) {
            memset(by_frequency, 0, (size_t)(length * count * size));
            move_modes(call, strip, first, count, by_frequency);
            call->kernels->transpose(by_row, pitch, by_frequency, count, length, count);
        }
        for (int64_t line = 0; line < count; line++) {
            char *cells = grid_of(call, strip) + (first + line) * length * size;
            char *row = by_row + line * pitch * size;
            if (first + line + 1 < strip->end)
                gw_prefetch_bytes(cells + length * size, length * size);
            gw_line_fft_execute(call->ffts[ROWS], call->to_modes ? cells : row,
                                call->to_modes ? row : cells);
        }
        if (call->to_modes) {
            call->kernels->transpose(by_frequency, count, by_row, pitch, count, length);
            move_modes(call, strip, first, count, by_frequency);
        }
    }
}

gw_status gw_cpu_transform_long_line(const gw_fourier_call *call) {
    const int64_t *lengths = call->fft->lengths;
    if (call->to_modes)
        GW_TRY(gw_cpu_for_strips(call, COLUMNS, call->count, lengths[ROWS], transform_columns));
    GW_TRY(gw_cpu_for_strips(call, ROWS, call->count, lengths[COLUMNS], transform_rows));
    if (!call->to_modes)
        GW_TRY(gw_cpu_for_strips(call, COLUMNS, call->count, lengths[ROWS], transform_columns));
    return GW_OK;
}
