/* A counting sort by bin, which leaves the bins' starts behind: each bin's entry is counted up,
 * summed into its end, and counted down again as the points take their places. */
#include "apps/laplace/pairs.h"
#include "device/gpu/common.cuh"

#include <cub/device/device_scan.cuh>

__global__ void count_bins(const __grid_constant__ gw_bins bins,
                           const __grid_constant__ gw_points points, uint32_t *counts) {
    const uint32_t point = blockIdx.x * block_size + threadIdx.x;
    if (point < points.count)
        atomicAdd(&counts[gw_bin_of(&bins, &points, point)], 1);
}

__global__ void fill_bins(const __grid_constant__ gw_bins bins,
                          const __grid_constant__ gw_points points, uint32_t *ends,
                          uint32_t *order) {
    const uint32_t point = blockIdx.x * block_size + threadIdx.x;
    if (point < points.count)
        order[atomicSub(&ends[gw_bin_of(&bins, &points, point)], 1) - 1] = point;
}

gw_status gw_cuda_sort_into_bins(gw_context *context, const gw_bins *bins, const gw_points *points,
                                 uint32_t *order, uint32_t *starts, gw_buffer *workspace) {
    const char *action = "sorting the points";
    const int entries = gw_bin_count(bins) + 1;
    size_t bytes = 0;
    GW_CUDA_TRY(cub::DeviceScan::InclusiveSum(nullptr, bytes, starts, entries), action);
    GW_TRY(gw_buffer_reserve(context, workspace, bytes));
    GW_TRY(gw_clear(context, starts, entries * sizeof *starts));
    const LaunchShape shape = {blocks_for(points->count)};
    GW_TRY(enqueue(context, action, count_bins, shape, *bins, *points, starts));
    GW_CUDA_TRY(cub::DeviceScan::InclusiveSum(workspace->data, bytes, starts, entries,
                                              gw_cuda(context)->stream),
                action);
    return enqueue(context, action, fill_bins, shape, *bins, *points, starts, order);
}
