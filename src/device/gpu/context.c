/* What all of the module uses: messages, and a context's stream. */
#include "device/gpu/context.h"

#include <stdarg.h>

gw_services gw_cuda_services;

/* The module's own definition of base/status.h's, which hands the text to the core. */
void gw_set_message(const char *format, ...) {
    char text[GW_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gw_cuda_services.report(text);
}

gw_status gw_cuda_status(cudaError_t error, const char *action) {
    if (error == cudaSuccess)
        return GW_OK;
    cudaGetLastError(); /* or the next launch would report it again */
    return GW_FAIL(error == cudaErrorMemoryAllocation ? GW_ERROR_MEMORY : GW_ERROR_DEVICE,
                   "CUDA failed in %s: %s", action, cudaGetErrorString(error));
}

/* The query fails only on a stream that no launch would accept, and the launch reports that. */
bool gw_cuda_is_capturing(gw_context *context) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(gw_cuda(context)->stream, &capture);
    return capture != cudaStreamCaptureStatusNone;
}

gw_status gw_cuda_begin_aside(gw_context *context, gw_cuda_context *aside) {
    *aside = *gw_cuda(context);
    return gw_cuda_status(cudaStreamCreateWithFlags(&aside->stream, cudaStreamNonBlocking),
                          "making a stream");
}

gw_status gw_cuda_end_aside(gw_cuda_context *aside, gw_status status) {
    status = gw_await(&aside->base, status);
    cudaStreamDestroy(aside->stream);
    return status;
}
