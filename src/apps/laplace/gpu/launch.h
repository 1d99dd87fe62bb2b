/* The Laplace sum's kernels, as the C side calls them. apps/laplace/pairs.h has their contracts. */
#ifndef GW_APPS_LAPLACE_GPU_LAUNCH_H
#define GW_APPS_LAPLACE_GPU_LAUNCH_H

#include "apps/laplace/steps.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t gw_bin_sort_workspace(const gw_bins *bins, size_t *bytes);
cudaError_t gw_launch_bin_sort(cudaStream_t stream, const gw_bins *bins, const gw_points *points,
                               uint32_t *order, uint32_t *starts, void *workspace, size_t bytes);

cudaError_t gw_launch_charge_gauge(cudaStream_t stream, const gw_charge_gauging *gauging);

/* The direct sum takes the sources from `begin` to `end` - 1, and adds to the sums unless `begin`
 * is 0. The near sum takes them all. */
cudaError_t gw_launch_pairs(cudaStream_t stream, const gw_pairs *pairs, uint32_t begin,
                            uint32_t end);
cudaError_t gw_launch_step(cudaStream_t stream, const gw_step *step);

#ifdef __cplusplus
}
#endif

#endif
