/* Keeps a plan's preparations out of the caller's graph, and lets the graph claim its memory. */
#include "device/gpu/operations.h"

#include "device/claims.h"

static cudaError_t find_graph(cudaStream_t stream, cudaGraph_t *graph) {
    enum cudaStreamCaptureStatus capture;
#if CUDART_VERSION >= 13000
    return cudaStreamGetCaptureInfo(stream, &capture, NULL, graph, NULL, NULL, NULL);
#else
    return cudaStreamGetCaptureInfo(stream, &capture, NULL, graph, NULL, NULL);
#endif
}

/* CUDA destroys a user object once the graph, its copies and its instances are all gone. */
gw_status gw_cuda_claim_for_graph(gw_context *context, gw_claims **claims) {
    if (!gw_cuda_is_capturing(context))
        return GW_OK;
    if (!*claims) {
        if (!(*claims = malloc(sizeof **claims)))
            return GW_OUT_OF_HOST_MEMORY;
        atomic_init(&(*claims)->count, 1);
    }
    cudaGraph_t graph = NULL;
    cudaUserObject_t claim = NULL;
    GW_CUDA_TRY(find_graph(gw_cuda(context)->stream, &graph), "capturing");
    GW_CUDA_TRY(
        cudaUserObjectCreate(&claim, *claims, gw_drop_claim, 1, cudaUserObjectNoDestructorSync),
        "capturing");
    (*claims)->count++;
    const cudaError_t error = cudaGraphRetainUserObject(graph, claim, 1, 0);
    cudaUserObjectRelease(claim, 1);
    return gw_cuda_status(error, "capturing");
}

static gw_status prepare_aside(gw_context *context, gw_preparation *prepare, void *state) {
    gw_cuda_context aside;
    GW_TRY(gw_cuda_begin_aside(context, &aside));
    return gw_cuda_end_aside(&aside, prepare(aside.stream, state));
}

gw_status gw_cuda_once(gw_context *context, gw_preparation *prepare, void *state) {
    if (!gw_cuda_is_capturing(context))
        return prepare(gw_cuda(context)->stream, state);

    /* In any other mode, CUDA lets a capturing thread wait for nothing. */
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    GW_CUDA_TRY(cudaThreadExchangeStreamCaptureMode(&mode), "work beside a capture");
    const gw_status status = prepare_aside(context, prepare, state);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}
