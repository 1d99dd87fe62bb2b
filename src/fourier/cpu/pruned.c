/* The FFT between fine grids and modes, an axis at a time.
 *
 * Towards the modes, the pass along an axis transforms each line, keeps the frequencies that are
 * modes, corrects them, and stores them at the head of the same line; the last pass stores them in
 * the caller's array. Axis 0 goes first, so the passes with long strides see only the lines that
 * are kept. Towards the grid, the same passes run backwards.
 *
 * The sheets of axes 0 and 1 are the planes of constant z, and those of axis 2 have constant y. */
#include "fourier/cpu/passes.h"

#include <string.h>

/* Lines of cells, or of modes. In bytes. */
typedef struct lines {
    char *first;
    int64_t along, across;
} lines;

static int64_t sheet_count(const gw_fourier_job *job, int axis) {
    return axis < 2 ? job->cells[2] : job->modes[1];
}

static int64_t sheet_lines(const gw_fourier_job *job, int axis) {
    return axis == 0 ? job->cells[1] : job->modes[0];
}

/* Sheets are numbered through the whole batch. */
static lines sheet_of(const gw_fourier_call *call, const gw_strip *strip, const gw_grid *array) {
    const int axis = strip->pass;
    const int64_t size = call->value_bytes, sheets = sheet_count(&call->fft->job, axis);
    const int64_t offset = strip->sheet / sheets * array->batch_stride +
                           strip->sheet % sheets * array->stride[axis < 2 ? 2 : 1];
    return (lines){(char *)array->data + offset * size, array->stride[axis] * size,
                   array->stride[axis == 0 ? 1 : 0] * size};
}

static lines modes_of(const gw_fourier_call *call, const gw_strip *strip) {
    const gw_fourier_job *job = &call->fft->job;
    const gw_grid callers = {.data = call->modes,
                             .stride = {1, job->modes[0], job->modes[0] * job->modes[1]},
                             .batch_stride = gw_product(job->modes)};
    return sheet_of(call, strip, strip->pass == job->dim - 1 ? &callers : &call->fft->grid);
}

static void clear_between_runs(const gw_fourier_call *call, int axis, char *line) {
    const gw_run *runs = call->fft->runs[axis];
    memset(line + runs[0].count * call->value_bytes, 0,
           (size_t)((runs[1].cell - runs[0].count) * call->value_bytes));
}

static void transform_rows(const gw_fourier_call *call, const gw_strip *strip) {
    const lines cells = sheet_of(call, strip, &call->fft->grid), modes = modes_of(call, strip);
    const int64_t size = call->value_bytes;
    const gw_run *runs = call->fft->runs[0];
    if (!call->to_modes)
        clear_between_runs(call, 0, strip->input);
    for (int64_t row = strip->first; row < strip->end; row++) {
        char *cell = cells.first + row * cells.across, *mode = modes.first + row * modes.across;
        if (row + 2 < strip->end)
            gw_prefetch_bytes(cell + 2 * cells.across, cells.across);
        if (call->to_modes) {
            gw_line_fft_execute(call->ffts[0], cell, strip->output);
            for (const gw_run *run = runs; run < runs + 2; run++)
                call->kernels->scale(mode + run->mode * size, strip->output + run->cell * size,
                                     run->corrections, run->count);
        } else {
            for (const gw_run *run = runs; run < runs + 2; run++)
                call->kernels->scale(strip->input + run->cell * size, mode + run->mode * size,
                                     run->corrections, run->count);
            gw_line_fft_execute(call->ffts[0], strip->input, cell);
        }
    }
}

static void transform_buffered_line(const gw_fourier_call *call, int axis, char *input,
                                    char *output) {
    const gw_run *runs = call->fft->runs[axis];
    if (call->to_modes)
        gw_line_fft_execute(call->ffts[axis], input, output);
    for (const gw_run *run = runs; run < runs + 2; run++) {
        char *values = (call->to_modes ? output : input) + run->cell * call->value_bytes;
        call->kernels->scale(values, values, run->corrections, run->count);
    }
    if (!call->to_modes) {
        clear_between_runs(call, axis, input);
        gw_line_fft_execute(call->ffts[axis], input, output);
    }
}

static void transform_columns(const gw_fourier_call *call, const gw_strip *strip) {
    const gw_fourier_job *job = &call->fft->job;
    const lines cells = sheet_of(call, strip, &call->fft->grid), modes = modes_of(call, strip);
    const int axis = strip->pass;
    const int64_t size = call->value_bytes, length = job->cells[axis];
    const int64_t pitch = gw_padded(job->precision, length), block = gw_block_lines(job->precision);
    const gw_run *runs = call->fft->runs[axis];
    for (int64_t first = strip->first; first < strip->end; first += block) {
        const int64_t count = gw_min(block, strip->end - first);
        char *cell = cells.first + first * size, *mode = modes.first + first * size;
        if (call->to_modes)
            call->kernels->transpose(strip->input, pitch, cell, cells.along / size, length, count);
        else
            for (const gw_run *run = runs; run < runs + 2; run++)
                call->kernels->transpose(strip->input + run->cell * size, pitch,
                                         mode + run->mode * modes.along, modes.along / size,
                                         run->count, count);

        for (int64_t line = 0; line < count; line++) {
            if (first + block < strip->end) {
                gw_prefetch_block(cell + block * size, cells.along, length, line, block);
                if (mode != cell)
                    gw_prefetch_block(mode + block * size, modes.along, job->modes[axis], line,
                                      block);
            }
            transform_buffered_line(call, axis, strip->input + line * pitch * size,
                                    strip->output + line * pitch * size);
        }

        if (call->to_modes)
            for (const gw_run *run = runs; run < runs + 2; run++)
                call->kernels->transpose(mode + run->mode * modes.along, modes.along / size,
                                         strip->output + run->cell * size, pitch, count,
                                         run->count);
        else
            call->kernels->transpose(cell, cells.along / size, strip->output, pitch, count, length);
    }
}

/* A whole plane goes through both of its passes while it is in cache. */
static void transform_plane(const gw_fourier_call *call, const gw_strip *columns) {
    gw_strip rows = *columns;
    rows.pass = 0;
    rows.end = sheet_lines(&call->fft->job, 0);
    if (call->to_modes)
        transform_rows(call, &rows);
    transform_columns(call, columns);
    if (!call->to_modes)
        transform_rows(call, &rows);
}

gw_status gw_cpu_transform_pruned(const gw_fourier_call *call) {
    const gw_fourier_job *job = &call->fft->job;
    gw_strip_task *tasks[3] = {transform_rows, transform_columns, transform_columns};
    if (job->dim > 1 && gw_cpu_planes_stay_whole(call->fft, call->count * job->cells[2])) {
        tasks[0] = NULL;
        tasks[1] = transform_plane;
    }
    for (int step = 0; step < 3; step++) {
        const int axis = call->to_modes ? step : 2 - step;
        if (axis < job->dim && tasks[axis])
            GW_TRY(gw_cpu_for_strips(call, axis, call->count * sheet_count(job, axis),
                                     sheet_lines(job, axis), tasks[axis]));
    }
    return GW_OK;
}
