/* The module's entry point and its table of device/device.h: a GPU's memory, opening a GPU, and
 * making it current for the length of a call. All work goes to the GPU's primary context, which is
 * the one that MATLAB, CuPy, PyTorch and the CUDA runtime share. */
#include "device/gpu/operations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Memory ---- */

static gw_status locate(gw_context *context, const void *array, size_t alignment, const char *name,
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

static bool owns(const void *array) {
    int ordinal = 0;
    return gw_driver_memory(array, &ordinal) == GW_MEMORY_DEVICE;
}

static gw_status allocate(gw_context *context, size_t bytes, void **array) {
    *array = NULL;
    const gw_status status = gw_cuda_status(cudaMalloc(array, bytes), "allocating memory");
    size_t free_bytes = 0, total_bytes = 0;
    if (status == GW_ERROR_MEMORY && cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess)
        return GW_FAIL(status, "GPU %d is out of memory: it needs %s more, and has %s free",
                       gw_cuda(context)->ordinal, gw_amount_of((double)bytes).text,
                       gw_amount_of((double)free_bytes).text);
    return status;
}

static void release(gw_context *context, void *array) {
    if (!gw_cuda(context)->lost && cudaFree(array) != cudaSuccess)
        cudaGetLastError();
}

/* Small grids go as many at a time as stay in the cache. Of larger ones a few still share their
 * weights, while that takes a small part of the memory. */
static int64_t best_group(const gw_context *context, double grid_bytes, double spare_bytes,
                          int64_t batch) {
    (void)spare_bytes;
    const double cached = 0.5 * (double)gw_gpu_of(context)->cache_bytes / grid_bytes;
    const double affordable = (double)context->capacity / 64 / grid_bytes;
    const double few = affordable >= 4 ? 4 : affordable >= 2 ? 2 : 1;
    return gw_min(batch, (int64_t)fmax(4 * floor(fmin(cached, 16384) / 4), few));
}

static gw_status clear(gw_context *context, void *array, size_t bytes) {
    return gw_cuda_status(cudaMemsetAsync(array, 0, bytes, gw_cuda(context)->stream),
                          "clearing an array");
}

/* ---- Contexts ---- */

static bool survives(const gw_witness *witness) {
    return witness->array && gw_driver_allocation(witness->array) == witness->number;
}

/* All contexts on a GPU share one. */
static cudaError_t find_witness(int ordinal, gw_witness *witness) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static gw_witness witnesses[GW_CUDA_MAX_GPUS];
    cudaError_t error = cudaSuccess;
    pthread_mutex_lock(&lock);
    gw_witness *shared = &witnesses[ordinal];
    if (!survives(shared)) {
        *shared = (gw_witness){NULL, 0};
        error = cudaMalloc(&shared->array, 1);
        shared->number = gw_driver_allocation(shared->array);
    }
    *witness = *shared;
    pthread_mutex_unlock(&lock);
    return error;
}

static gw_status start_gpu(gw_cuda_context *cuda) {
    int compiled_for = 0;
    cudaError_t error = cudaSetDevice(cuda->ordinal);
    if (!error)
        error = gw_probe_kernels(&compiled_for);
    cuda->gpu.has_tensors = compiled_for >= 80;
    cuda->gpu.starts_early = compiled_for >= 90;
    if (!error)
        error = find_witness(cuda->ordinal, &cuda->witness);
    if (!error)
        return GW_OK;
    cudaGetLastError();
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion)
        return GW_FAIL(GW_ERROR_NO_GPU,
                       "this build has no code for GPU %d: build with CMAKE_CUDA_ARCHITECTURES=%d",
                       cuda->ordinal, cuda->gpu.capability);
    return GW_FAIL(GW_ERROR_NO_GPU, "GPU %d cannot be used: %s", cuda->ordinal,
                   cudaGetErrorString(error));
}

static gw_status open_gpu(const gw_options *options, gw_context **context) {
    gw_cuda_context cuda = {.stream = options->stream, .opener = pthread_self()};
    GW_TRY(gw_driver_find(options->device, &cuda.ordinal, &cuda.gpu));
    CUcontext callers = gw_driver_current();
    const gw_status status = start_gpu(&cuda);
    gw_driver_make_current(callers);
    GW_TRY(status);

    cuda.base.device = GW_DEVICE_GPU0 + cuda.ordinal;
    cuda.base.capacity = cuda.gpu.memory_bytes;
    gw_cuda_context *kept = malloc(sizeof *kept);
    if (!kept)
        return GW_OUT_OF_HOST_MEMORY;
    *kept = cuda;
    *context = &kept->base;
    return GW_OK;
}

static gw_status enter(gw_context *context) {
    gw_cuda_context *cuda = gw_cuda(context);
    if (cuda->entered++ == 0) {
        cuda->callers = gw_driver_current();
        cuda->queued = 0;
    }
    const gw_status status =
        gw_driver_is_connected()
            ? gw_cuda_status(cudaSetDevice(cuda->ordinal), "selecting the GPU")
            : GW_FAIL(GW_ERROR_DEVICE, "a GPU plan cannot be used in the child of a fork");
    cuda->lost = status < GW_OK || !survives(&cuda->witness);
    GW_TRY(status);
    if (cuda->lost)
        return GW_FAIL(GW_ERROR_DEVICE, "GPU %d has been reset since the plan was made",
                       cuda->ordinal);
    return GW_OK;
}

static void leave(gw_context *context) {
    gw_cuda_context *cuda = gw_cuda(context);
    if (--cuda->entered == 0)
        gw_driver_make_current(cuda->callers);
}

static void close_gpu(gw_context *context) {
    if (gw_cuda(context)->surveys) {
        enter(context);
        context->backend->release(context, gw_cuda(context)->surveys);
        leave(context);
    }
    free(context);
}

/* cudaStreamPerThread is another stream in each thread. */
static bool may_resume(const gw_context *context, const gw_options *options) {
    const gw_cuda_context *cuda = (const gw_cuda_context *)context;
    int ordinal = 0;
    return gw_driver_is_connected() && gw_driver_ordinal(options->device, &ordinal) == GW_OK &&
           ordinal == cuda->ordinal && survives(&cuda->witness) &&
           (cuda->stream != cudaStreamPerThread || pthread_equal(cuda->opener, pthread_self()));
}

static gw_status describe(gw_context *context, gw_device_info *info) {
    const gw_cuda_context *cuda = gw_cuda(context);
    struct cudaDeviceProp properties;
    GW_CUDA_TRY(cudaGetDeviceProperties(&properties, cuda->ordinal), "describing the GPU");
    GW_CUDA_TRY(cudaMemGetInfo(&info->free_bytes, &info->total_bytes), "describing the GPU");
    info->processors = cuda->gpu.processors;
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, properties.name);
    return GW_OK;
}

static gw_status synchronize(gw_context *context) {
    gw_cuda(context)->queued = 0;
    return gw_cuda_status(cudaStreamSynchronize(gw_cuda(context)->stream), "work on the stream");
}

static gw_status pace(gw_context *context, double seconds) {
    if (gw_cuda(context)->queued >= GW_WATCH_SECONDS && !gw_cuda_is_capturing(context))
        GW_TRY(synchronize(context));
    gw_cuda(context)->queued += seconds;
    return GW_OK;
}

static const gw_backend backend = {
    .open = open_gpu,
    .close = close_gpu,
    .may_resume = may_resume,
    .enter = enter,
    .leave = leave,
    .describe = describe,
    .locate = locate,
    .owns = owns,
    .allocate = allocate,
    .release = release,
    .best_group = best_group,
    .copy = gw_cuda_copy,
    .copy_aside = gw_cuda_copy_aside,
    .clear = clear,
    .synchronize = synchronize,
    .pace = pace,
    .claim_for_graph = gw_cuda_claim_for_graph,
    .survey = gw_cuda_survey,
    .make_factors = gw_cuda_make_factors,
    .multiply = gw_cuda_multiply,
    .map_reals = gw_cuda_map_reals,
    .gauge_reals = gw_cuda_gauge_reals,
};

GW_API gw_module_entry gw_cuda_start;

const gw_backend *gw_cuda_start(const char *version, const gw_services *services) {
    if (strcmp(version, GW_VERSION_TEXT) != 0)
        return NULL;
    gw_cuda_services = *services;
    return &backend;
}
