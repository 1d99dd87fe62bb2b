/* The kernels of apps/recon/vectors.h, on the terms of device/gpu/launch.h. */
#ifndef GW_APPS_RECON_GPU_LAUNCH_H
#define GW_APPS_RECON_GPU_LAUNCH_H

#include "apps/recon/vectors.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t gw_launch_real_map(cudaStream_t stream, const gw_real_map *map);
cudaError_t gw_launch_weighing(cudaStream_t stream, const gw_weighing *weighing);
cudaError_t gw_launch_combination(cudaStream_t stream, const gw_combination *combination);
cudaError_t gw_launch_kernel_term(cudaStream_t stream, const gw_kernel_term *term);
cudaError_t gw_launch_descent(cudaStream_t stream, const gw_descent *descent, gw_descent_pass pass);

#ifdef __cplusplus
}
#endif

#endif
