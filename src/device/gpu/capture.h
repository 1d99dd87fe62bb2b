/* Work that a plan puts off until a call needs it, while that call may be captured in a graph. */
#ifndef GW_DEVICE_GPU_CAPTURE_H
#define GW_DEVICE_GPU_CAPTURE_H

#include "device/gpu/context.h"

/* The entry of the table in device/device.h. */
gw_status gw_cuda_claim_for_graph(gw_context *context, struct gw_claims **claims);

typedef gw_status gw_preparation(cudaStream_t stream, void *state);

/* Has `prepare` enqueue its work ahead of the context's later work. A graph would repeat that at
 * every launch, or never do it, so during a capture it is done at once on another stream. It must
 * therefore not depend on work that is still queued, nor disturb it. */
gw_status gw_cuda_once(gw_context *context, gw_preparation *prepare, void *state);

#endif
