/* Work that a plan puts off until a call needs it, while that call may be captured in a graph. */
#ifndef GW_CUDA_CAPTURE_H
#define GW_CUDA_CAPTURE_H

#include "cuda/context.h"

bool gw_cuda_is_capturing(gw_context *context);

typedef gw_status gw_preparation(cudaStream_t stream, void *state);

/* Has `prepare` enqueue its work ahead of the context's later work. A graph would repeat that at
 * every launch, or never do it, so during a capture it is done at once on another stream. It must
 * therefore not depend on work that is still queued, nor disturb it. */
gw_status gw_cuda_once(gw_context *context, gw_preparation *prepare, void *state);

#endif
