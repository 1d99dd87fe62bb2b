/* The GPU's table of fourier/fourier.h: the fine grids of a group, and the pruned FFT between them
 * and the modes.
 *
 * Only the planes (in 2D, the rows) at the two ends of the slowest axis hold modes, so only they
 * need transforming along the other axes. To make that few calls for a whole group, the group's
 * planes are interleaved: the order in memory is plane, then transform, then cell. The slowest axis
 * is then one strided batch, and each end is one contiguous batch. */
#include "fourier/gpu/cost.h"
#include "fourier/gpu/launch.h"
#include "fourier/gpu/library.h"

#include <stdlib.h>

struct gw_grid_fft {
    gw_mode_map map;
    gw_buffer memory; /* the grids, their gauges, and then the corrections */
    gw_buffer workspace;
    gw_cufft outer; /* along the slowest axis; along all of them if the FFT is not pruned */
    gw_cufft inner; /* across the planes of one end */
    size_t far_end; /* where the planes of the negative frequencies begin, in bytes */
};

static gw_status plan_whole(gw_context *context, const gw_fourier_job *job, gw_grid_fft *fft) {
    const int64_t cells = gw_product(job->cells);
    fft->map.grid.batch_stride = cells;
    return gw_cufft_create(context, &fft->outer, job->precision, job->dim, job->cells, 1, cells,
                           job->group);
}

static gw_status plan_pruned(gw_context *context, const gw_fourier_job *job, gw_grid_fft *fft) {
    const int slowest = job->dim - 1;
    gw_grid *grid = &fft->map.grid;
    const int64_t plane = grid->stride[slowest], layer = plane * job->group;
    const int64_t kept = gw_divide_up(job->modes[slowest], 2);
    grid->batch_stride = plane;
    grid->stride[slowest] = layer;
    fft->far_end =
        (size_t)((job->cells[slowest] - kept) * layer) * gw_complex_bytes(job->precision);
    GW_TRY(gw_cufft_create(context, &fft->outer, job->precision, 1, &job->cells[slowest], layer, 1,
                           layer));
    return gw_cufft_create(context, &fft->inner, job->precision, slowest, job->cells, 1, plane,
                           kept * job->group);
}

static gw_status allocate_grids(gw_context *context, const gw_fourier_job *job,
                                const void *const corrections[3], gw_grid_fft *fft) {
    const size_t grids =
        (size_t)(gw_product(job->cells) * job->group) * gw_complex_bytes(job->precision);
    size_t starts[4] = {grids + (size_t)job->group * sizeof(gw_gauge)};
    for (int axis = 0; axis < job->dim; axis++)
        starts[axis + 1] =
            starts[axis] + (size_t)(job->modes[axis] / 2 + 1) * gw_real_bytes(job->precision);
    GW_TRY(gw_buffer_reserve(context, &fft->memory, starts[job->dim]));

    char *memory = fft->memory.data;
    fft->map.grid.data = memory;
    fft->map.grid.gauges = job->gauged ? (gw_gauge *)(memory + grids) : NULL;
    for (int axis = 0; axis < job->dim; axis++) {
        fft->map.corrections[axis] = memory + starts[axis];
        GW_TRY(gw_copy(context, memory + starts[axis], corrections[axis],
                       starts[axis + 1] - starts[axis]));
    }
    /* The FFT always takes the whole group, so its idle grids must hold numbers too. */
    const size_t first_zero = job->group > 1 ? 0 : grids;
    return gw_clear(context, memory + first_zero, starts[0] - first_zero);
}

static gw_status create(gw_context *context, const gw_fourier_job *job,
                        const void *const corrections[3], gw_grid_fft **fft, gw_grid *grid) {
    gw_grid_fft *made = *fft = calloc(1, sizeof *made);
    if (!made)
        return GW_OUT_OF_HOST_MEMORY;
    made->map = (gw_mode_map){.precision = job->precision,
                              .order = job->order,
                              .modes = {job->modes[0], job->modes[1], job->modes[2]},
                              .cells = {job->cells[0], job->cells[1], job->cells[2]},
                              .grid.stride = {1, job->cells[0], job->cells[0] * job->cells[1]}};
    GW_TRY(allocate_grids(context, job, corrections, made));
    GW_TRY(gw_prunes(job) ? plan_pruned(context, job, made) : plan_whole(context, job, made));

    const size_t outer = made->outer.workspace_bytes, inner = made->inner.workspace_bytes;
    GW_TRY(gw_buffer_reserve(context, &made->workspace, outer > inner ? outer : inner));
    GW_TRY(gw_cufft_use(&made->outer, made->workspace.data));
    *grid = made->map.grid;
    return gw_cufft_use(&made->inner, made->workspace.data);
}

static void destroy(gw_context *context, gw_grid_fft *fft) {
    if (!fft)
        return;
    gw_buffer_release(context, &fft->memory);
    gw_buffer_release(context, &fft->workspace);
    gw_cufft_destroy(context, &fft->outer);
    gw_cufft_destroy(context, &fft->inner);
    free(fft);
}

static gw_status transform_ends(const gw_grid_fft *fft, int sign) {
    if (!fft->inner.exists)
        return GW_OK;
    char *near_end = fft->map.grid.data, *far_end = near_end + fft->far_end;
    GW_TRY(gw_cufft_run(&fft->inner, sign, near_end, near_end));
    return gw_cufft_run(&fft->inner, sign, far_end, far_end);
}

static gw_status grid_to_modes(gw_context *context, gw_grid_fft *fft, int sign, int64_t count,
                               void *modes) {
    GW_TRY(gw_cufft_run(&fft->outer, sign, fft->map.grid.data, fft->map.grid.data));
    GW_TRY(transform_ends(fft, sign));
    return gw_cuda_status(gw_launch_crop(gw_cuda(context)->stream, &fft->map, count, modes),
                          "deconvolving");
}

static gw_status modes_to_grid(gw_context *context, gw_grid_fft *fft, int sign, int64_t count,
                               const void *modes) {
    cudaStream_t stream = gw_cuda(context)->stream;
    const gw_mode_map *map = &fft->map;
    const gw_gauging gauging = {map->precision,         count,
                                gw_product(map->modes), modes,
                                .may_overflow = true,   .gauges = map->grid.gauges};
    if (gauging.gauges)
        GW_CUDA_TRY(gw_launch_gauge(stream, &gauging), "deconvolving");
    GW_CUDA_TRY(gw_launch_pad(stream, map, count, modes), "deconvolving");
    GW_TRY(transform_ends(fft, sign));
    return gw_cufft_run(&fft->outer, sign, map->grid.data, map->grid.data);
}

const gw_fourier_table gw_cuda_fourier = {
    .cost = gw_cuda_fourier_cost,
    .create = create,
    .destroy = destroy,
    .grid_to_modes = grid_to_modes,
    .modes_to_grid = modes_to_grid,
};
