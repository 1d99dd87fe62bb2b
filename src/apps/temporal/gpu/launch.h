/* The kernels of the temporal step, as the C side calls them. Each function enqueues its work on
 * `stream` and returns. */
#ifndef GW_APPS_TEMPORAL_GPU_LAUNCH_H
#define GW_APPS_TEMPORAL_GPU_LAUNCH_H

#include "apps/temporal/gpu/cascade.h"

#include <cuda_runtime_api.h>

#define GW_NO_UNROLL _Pragma("unroll 1")

#ifdef __cplusplus
extern "C" {
#endif

/* ---- In registers, for the usual filters (team.cuh) ---- */

enum {
    GW_MIN_CHUNK = 7,
    GW_MAX_CHUNK = 22,
    GW_CHUNK_STEP = 3, /* between those that are compiled */
    GW_MAX_TEAM = 256  /* whose registers fill a multiprocessor */
};

/* A voxel belongs to `threads` threads, a power of two up to 32 or else whole warps, of which each
 * holds `chunk` consecutive samples. */
typedef struct gw_team_shape {
    int threads, chunk;
} gw_team_shape;

cudaError_t gw_launch_team_denoise(cudaStream_t stream, const gw_temporal_job *job,
                                   gw_team_shape shape);

/* ---- In scratch memory, for any filter and length (block.cuh) ---- */

enum {
    GW_MAX_BLOCK = 1024,
    GW_DENOISE_ARRAYS = 5,   /* of gw_cascade_length reals */
    GW_DECONVOLVE_ARRAYS = 2 /* of as many doubles */
};

/* Each block takes one voxel after another. */
typedef struct gw_block_shape {
    int blocks, threads;
    size_t bytes;  /* of scratch for each block */
    char *scratch; /* null for shared memory */
} gw_block_shape;

/* Needs scratch for the wavelet details, at 8 bytes each. */
cudaError_t gw_launch_noise(cudaStream_t stream, const gw_temporal_job *job, gw_block_shape shape);

/* The cascade is on the device. */
cudaError_t gw_launch_block_denoise(cudaStream_t stream, const gw_temporal_job *job,
                                    const gw_cascade *cascade, gw_block_shape shape);
cudaError_t gw_launch_deconvolve(cudaStream_t stream, const gw_temporal_job *job,
                                 const gw_cascade *cascade, gw_block_shape shape);

#ifdef __cplusplus
}
#endif

#endif
