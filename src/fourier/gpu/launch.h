/* The kernels between the grid and the modes. Each function enqueues its work and returns. */
#ifndef GW_FOURIER_GPU_LAUNCH_H
#define GW_FOURIER_GPU_LAUNCH_H

#include "device/gpu/launch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_mode_map {
    gw_precision precision;
    gw_mode_order order;
    int64_t modes[3], cells[3];
    const void *corrections[3]; /* on the device; null on an unused axis */
    gw_grid grid;
} gw_mode_map;

/* Copies the modes out of the grid, corrected. */
cudaError_t gw_launch_crop(cudaStream_t stream, const gw_mode_map *map, int64_t transforms,
                           void *modes);

/* Writes the whole grid: the corrected modes, and zeros around them. */
cudaError_t gw_launch_pad(cudaStream_t stream, const gw_mode_map *map, int64_t transforms,
                          const void *modes);

#ifdef __cplusplus
}
#endif

#endif
