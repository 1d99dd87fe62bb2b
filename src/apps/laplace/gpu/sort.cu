/* A counting sort by bin, which leaves the table of starts behind: each bin's entry is counted up,
 * summed into its end, and counted down again as the points take their places. */
#include "apps/laplace/gpu/launch.h"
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

cudaError_t gw_bin_sort_workspace(const gw_bins *bins, size_t *bytes) {
    uint32_t *counts = nullptr;
    return cub::DeviceScan::InclusiveSum(nullptr, *bytes, counts, gw_bin_count(bins) + 1);
}

cudaError_t gw_launch_bin_sort(cudaStream_t stream, const gw_bins *bins, const gw_points *points,
                               uint32_t *order, uint32_t *starts, void *workspace, size_t bytes) {
    const int entries = gw_bin_count(bins) + 1;
    GW_LAUNCHED(cudaMemsetAsync(starts, 0, entries * sizeof *starts, stream));
    count_bins<<<blocks_for(points->count), block_size, 0, stream>>>(*bins, *points, starts);
    GW_LAUNCHED(cub::DeviceScan::InclusiveSum(workspace, bytes, starts, entries, stream));
    fill_bins<<<blocks_for(points->count), block_size, 0, stream>>>(*bins, *points, starts, order);
    return cudaGetLastError();
}
