/* A slab is a grid of its own to the gridder. Only the fold knows of the whole grid: it wraps
 * around that, and counts from the slab's first plane. */
#include "nufft/split/slab.h"

#include "fourier/rows.h"
#include "nufft/steps.h"

/* A point this near the edge between two planes may be rounded into either. It counts under the
 * lower one, and a slab holds one plane more for it. */
static const double EDGE_CELLS = 1.0 / 1024;

/* The grids of the lines that go together stay in the last cache, and take at most a share of the
 * memory. */
static const double LINE_BYTES = 24 << 20, LINE_SHARE = 1.0 / 16;

/* ---- Choosing ---- */

/* Makes the fastest axis the slowest. */
static void rotate(gw_axes *axes, gw_choice *choice) {
    const gw_axes sources = *axes;
    const gw_choice whole = *choice;
    for (int axis = 0; axis < axes->dim; axis++) {
        const int from = (axis + 1) % axes->dim;
        axes->source[axis] = sources.source[from];
        choice->job.cells[axis] = whole.job.cells[from];
        choice->modes[axis] = whole.modes[from];
    }
}

/* The first `dim` axes of a choice's FFT, for a group of grids. */
static gw_fourier_job partial_fft(const gw_choice *choice, int dim, int64_t group) {
    gw_fourier_job job = gw_fourier_job_of(choice, GW_ORDER_CENTERED);
    for (int axis = dim; axis < 3; axis++)
        job.modes[axis] = job.cells[axis] = 1;
    job.dim = dim;
    job.group = group;
    job.gauged = false;
    return job;
}

/* The lines of a group are those of whole layers of the modes, across their slowest axis. */
static int64_t line_group(const gw_choice *choice, double room) {
    const int last = choice->job.dim - 1;
    const int64_t lines = last == 2 ? choice->modes[1] : 1;
    const double layer = (double)(lines * choice->job.cells[0]) * gw_value_bytes(&choice->job);
    const double layers = fmax(fmin(LINE_SHARE * room, LINE_BYTES) / layer, 1);
    return lines * gw_even_group(choice->modes[last], (int64_t)layers);
}

bool gw_slice(int64_t count, double room, gw_axes *axes, gw_choice *choice, gw_slicing *slicing) {
    gw_job *job = &choice->job;
    const int last = job->dim - 1;
    slicing->thickness = gw_divide_up(job->cells[0], count);
    if (slicing->thickness < job->width)
        return false;
    slicing->lines = partial_fft(choice, 1, line_group(choice, room));
    rotate(axes, choice);
    job->cells[last] = choice->modes[last] = slicing->thickness + job->width;
    slicing->planes = partial_fft(choice, last, job->cells[last]);
    return true;
}

/* ---- Points ---- */

gw_fold gw_slicing_fold(const gw_slicing *slicing, int width, gw_twofold period) {
    const gw_job line = {.width = width, .cells = {slicing->lines.cells[0], 1, 1}};
    const gw_frame frame = {.period = {period, period, period}};
    gw_fold fold = gw_place_in(&line, &frame, NULL, NULL).folds[0];
    fold.shift -= EDGE_CELLS;
    return fold;
}

/* To the gridder, the group of planes is one grid. */
static gw_status make_planes(gw_context *context, const gw_fourier_job *planes,
                             gw_pipeline *pipeline) {
    gw_make_window(&pipeline->choice, &pipeline->window);
    GW_TRY(gw_spectrum_create(context, planes, &pipeline->window, &pipeline->spectrum));
    gw_grid *grid = &pipeline->spectrum.grid;
    grid->stride[planes->dim] = grid->batch_stride;
    grid->batch_stride *= planes->group;
    if (planes->dim == 1)
        grid->stride[2] = grid->batch_stride;
    return GW_OK;
}

gw_status gw_slab_prepare(gw_context *context, const gw_slicing *slicing, int64_t slab,
                          gw_pipeline *pipeline, const gw_choice *choice, gw_setting setting) {
    const int last = slicing->planes.dim;
    pipeline->choice = *choice;
    if (!pipeline->spectrum.fft)
        GW_TRY(make_planes(context, &slicing->planes, pipeline));
    gw_job whole = choice->job;
    whole.cells[last] = slicing->lines.cells[0];
    gw_placement where = gw_place_in(&whole, &setting.frame, setting.points, NULL);
    where.folds[last].shift -= (double)(slab * slicing->thickness);
    return gw_gridding_on(context)->prepare(context, &choice->job, choice->method,
                                            &pipeline->window, &where, &pipeline->gridder);
}

/* ---- Lines ---- */

/* The last slabs wrap around the end of the lines. */
static gw_status transpose(gw_context *context, const gw_slicing *slicing, const gw_grid *lines,
                           gw_line_call call) {
    const gw_precision precision = slicing->lines.precision;
    const int64_t value = (int64_t)gw_complex_bytes(precision);
    const gw_rows planes = {call.slab * slicing->thickness, slicing->planes.group};
    gw_transposing work = {call.middle,         gw_product(slicing->planes.modes),
                           .first = call.first, .line_stride = lines->batch_stride,
                           .scale = 1,          .to_lines = call.to_modes};
    for (int run = 0; run < 2; run++) {
        const gw_rows part = gw_run_of_rows(planes, slicing->lines.cells[0], run);
        work.length = part.count;
        work.lines = (char *)lines->data + part.first * value;
        GW_TRY(gw_transpose(context, precision, part.count > 0 ? call.count : 0, &work));
        work.array = (char *)work.array + part.count * work.inner * value;
    }
    return GW_OK;
}

gw_status gw_run_lines(gw_context *context, const gw_slicing *slicing, const gw_spectrum *lines,
                       gw_line_call call) {
    const gw_grid *grid = &lines->grid;
    if (!call.to_modes) {
        GW_TRY(gw_modes_to_grid(context, lines, call.sign, call.count, call.rows));
        return transpose(context, slicing, grid, call);
    }
    GW_TRY(gw_clear(context, grid->data,
                    (size_t)gw_grid_span(grid, lines->job.cells, call.count) *
                        gw_complex_bytes(lines->job.precision)));
    GW_TRY(transpose(context, slicing, grid, call));
    return gw_grid_to_modes(context, lines, call.sign, call.count, call.rows);
}
