/* Device memory: ours, and telling the caller's from host memory. */
#include "device/gpu/operations.h"

gw_status gw_cuda_locate(gw_context *context, const void *array, size_t alignment, const char *name,
                         bool *resident) {
    int ordinal = 0;
    const gw_memory memory = gw_driver_memory(array, &ordinal);
    *resident = memory == GW_MEMORY_DEVICE || memory == GW_MEMORY_MANAGED;
    if (memory == GW_MEMORY_DEVICE && ordinal != gw_cuda(context)->ordinal)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s is on GPU %d, and the plan is on GPU %d", name,
                       ordinal, gw_cuda(context)->ordinal);
    if (*resident && (uintptr_t)array % alignment != 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s is on the GPU and is not aligned to %zu bytes", name,
                       alignment);
    return GW_OK;
}

bool gw_cuda_owns(const void *array) {
    int ordinal = 0;
    return gw_driver_memory(array, &ordinal) == GW_MEMORY_DEVICE;
}

gw_status gw_cuda_allocate(gw_context *context, size_t bytes, void **array) {
    *array = NULL;
    const gw_status status = gw_cuda_status(cudaMalloc(array, bytes), "allocating memory");
    size_t free_bytes = 0, total_bytes = 0;
    if (status == GW_ERROR_MEMORY && cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess)
        return GW_FAIL(status, "GPU %d is out of memory: it needs %s more, and has %s free",
                       gw_cuda(context)->ordinal, gw_amount_of((double)bytes).text,
                       gw_amount_of((double)free_bytes).text);
    return status;
}

void gw_cuda_release(gw_context *context, void *array) {
    if (!gw_cuda(context)->lost && cudaFree(array) != cudaSuccess)
        cudaGetLastError();
}

/* Small grids go as many at a time as stay in the cache. Of larger ones a few still share their
 * weights, while that takes a small part of the memory. */
int64_t gw_cuda_best_group(const gw_context *context, double grid_bytes, double spare_bytes,
                           int64_t batch) {
    (void)spare_bytes;
    const double cached = 0.5 * (double)gw_gpu_of(context)->cache_bytes / grid_bytes;
    const double affordable = (double)context->capacity / 64 / grid_bytes;
    const double few = affordable >= 4 ? 4 : affordable >= 2 ? 2 : 1;
    return gw_min(batch, (int64_t)fmax(4 * floor(fmin(cached, 16384) / 4), few));
}

gw_status gw_cuda_clear(gw_context *context, void *array, size_t bytes) {
    return gw_cuda_status(cudaMemsetAsync(array, 0, bytes, gw_cuda(context)->stream),
                          "clearing an array");
}
