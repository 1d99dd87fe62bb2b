/* A context on one GPU, and how CUDA's errors become ours. */
#ifndef GW_DEVICE_GPU_CONTEXT_H
#define GW_DEVICE_GPU_CONTEXT_H

#include "device/buffer.h"
#include "device/gpu/driver.h"
#include "device/module.h"

#include <pthread.h>

extern gw_services gw_cuda_services;

/* An allocation that is never freed, so that its loss shows that the program has reset the GPU. */
typedef struct gw_witness {
    void *array;
    unsigned long long number;
} gw_witness;

typedef struct gw_cuda_context {
    gw_context base;
    int ordinal;
    cudaStream_t stream;
    pthread_t opener;
    gw_gpu gpu;
    gw_witness witness;
    bool lost;         /* by a reset, with all that it held: nothing may be freed */
    int entered;       /* `enter` may nest */
    double queued;     /* seconds of work since the outermost `enter` or the last `synchronize` */
    CUcontext callers; /* the current context before the outermost `enter` */
    void *surveys;     /* a few kilobytes on the device, from the first survey on */
} gw_cuda_context;

static inline gw_cuda_context *gw_cuda(gw_context *context) {
    return (gw_cuda_context *)context;
}

static inline const gw_gpu *gw_gpu_of(const gw_context *context) {
    return &((const gw_cuda_context *)context)->gpu;
}

bool gw_cuda_is_capturing(gw_context *context);

/* Whether a launch may overlap the kernel before. Older drivers cannot capture that in a graph. */
GW_C bool gw_may_start_early(gw_context *context);

/* Makes a context for work beside this one's and in no order with it, on a stream of its own. */
gw_status gw_cuda_begin_aside(gw_context *context, gw_cuda_context *aside);

/* Follows calls on `aside` that gave `status`, and waits for them as gw_await does. */
gw_status gw_cuda_end_aside(gw_cuda_context *aside, gw_status status);

typedef gw_status gw_preparation(cudaStream_t stream, void *state);

/* Has `prepare` enqueue its work ahead of the context's later work. A graph would repeat that at
 * every launch, or never do it, so during a capture it is done at once on another stream. It must
 * therefore not depend on work that is still queued, nor disturb it. */
gw_status gw_cuda_once(gw_context *context, gw_preparation *prepare, void *state);

/* Reports `error`, if it is one, as the failure of `action`. */
GW_C gw_status gw_cuda_status(cudaError_t error, const char *action);

#define GW_CUDA_TRY(call, action) GW_TRY(gw_cuda_status((call), (action)))

#endif
