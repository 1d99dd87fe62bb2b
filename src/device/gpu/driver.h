/* What the module asks of the NVIDIA driver itself. The driver is not linked but opened,
 * so the module loads on a machine without one. Nothing here creates a CUDA context. */
#ifndef GW_DEVICE_GPU_DRIVER_H
#define GW_DEVICE_GPU_DRIVER_H

#include "base/status.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

enum {
    GW_CUDA_MAX_GPUS = 256
};

typedef struct gw_gpu {
    int capability; /* 90 for 9.0 */
    int processors;
    size_t memory_bytes, cache_bytes;
    double memory_speed;  /* for each processor, as a multiple of the H100's */
    bool fast_arithmetic; /* FP64 and TF32 are quick, as on GPUs for data centres */
    int shared_bytes;     /* the most for one block */
    bool has_tensors;     /* for TF32, and this build uses them */
    bool starts_early;    /* a launch can overlap the kernel before, in this build */
} gw_gpu;

typedef enum gw_memory {
    GW_MEMORY_PAGEABLE,
    GW_MEMORY_PINNED,
    GW_MEMORY_MANAGED,
    GW_MEMORY_DEVICE
} gw_memory;

/* Resolves a request for a GPU to an ordinal, or says why there is none to use. The other functions
 * may be called once this has succeeded. */
gw_status gw_driver_find(gw_device device, int *ordinal, gw_gpu *gpu);

/* Only resolves the request to an ordinal. */
gw_status gw_driver_ordinal(gw_device device, int *ordinal);

/* False in the child of a fork, where CUDA must not be called. */
bool gw_driver_is_connected(void);

CUcontext gw_driver_current(void);
void gw_driver_make_current(CUcontext context);

/* A number that no other allocation of the process ever has, or 0 if `array` is in none. */
unsigned long long gw_driver_allocation(const void *array);

/* May be called at any time. `ordinal` is set for device memory. */
gw_memory gw_driver_memory(const void *array, int *ordinal);

#endif
