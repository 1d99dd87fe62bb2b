/* Keeps a plan's preparations out of the caller's graph. */
#include "cuda/capture.h"

/* The query fails only on a stream that no launch would accept, and the launch reports that. */
bool gw_cuda_is_capturing(gw_context *context) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(gw_cuda(context)->stream, &capture);
    return capture != cudaStreamCaptureStatusNone;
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
