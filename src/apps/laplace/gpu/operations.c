/* The GPU's table for the Laplace sum. */
#include "apps/laplace/gpu/launch.h"
#include "device/gpu/context.h"

/* Counts the cycles that a warp's instructions take on a quarter of a multiprocessor. */
static gw_pair_rates rates(const gw_context *context, gw_precision precision) {
    const gw_gpu *gpu = &((const gw_cuda_context *)context)->gpu;
    const double cycles = precision == GW_SINGLE ? 1 : gpu->fast_arithmetic ? 2 : 64;
    const double term = cycles / (1.8e9 * 4 * 32 * gpu->processors);
    return (gw_pair_rates){.group = 32,
                           .tasks = 256 * (int64_t)gpu->processors,
                           .pair = 11 * term,
                           .term = term,
                           .byte = 5e-11 / gpu->processors,
                           .latency = 6e-5,
                           .set_up = 2e-3};
}

static gw_status sort(gw_context *context, const gw_bins *bins, const gw_points *points,
                      uint32_t *order, uint32_t *starts, gw_buffer *workspace) {
    size_t bytes = 0;
    GW_CUDA_TRY(gw_bin_sort_workspace(bins, &bytes), "sorting the points");
    GW_TRY(gw_buffer_reserve(context, workspace, bytes));
    return gw_cuda_status(gw_launch_bin_sort(gw_cuda(context)->stream, bins, points, order, starts,
                                             workspace->data, bytes),
                          "sorting the points");
}

static gw_status gauge(gw_context *context, const gw_charge_gauging *gauging) {
    return gw_cuda_status(gw_launch_charge_gauge(gw_cuda(context)->stream, gauging),
                          "gauging the charges");
}

/* A kernel cannot be stopped, so a long direct sum takes its sources in parts. */
static gw_status sum_pairs(gw_context *context, const gw_pairs *pairs) {
    const int64_t sources = pairs->sources.count;
    const double pair = pairs->starts ? 0 : rates(context, pairs->sources.precision).pair;
    const double seconds = pair * (double)pairs->targets.count * (double)sources;
    const int64_t parts = 1 + (int64_t)(seconds / GW_WATCH_SECONDS);
    const int64_t part = gw_round_up(gw_divide_up(sources, parts), 32 * (int64_t)pairs->slices);
    for (int64_t begin = 0; begin < sources; begin += part) {
        GW_TRY(gw_checkpoint(context, seconds / (double)parts));
        GW_CUDA_TRY(gw_launch_pairs(gw_cuda(context)->stream, pairs, (uint32_t)begin,
                                    (uint32_t)gw_min(begin + part, sources)),
                    "summing pairs");
    }
    return GW_OK;
}

static gw_status run_step(gw_context *context, const gw_step *step) {
    return gw_cuda_status(gw_launch_step(gw_cuda(context)->stream, step), "the Laplace sum");
}

const gw_laplace_table gw_cuda_laplace = {rates, sort, gauge, sum_pairs, run_step};
