/* A cuFFT plan on a context's stream, with a workspace that the context accounts for. */
#ifndef GW_FOURIER_GPU_LIBRARY_H
#define GW_FOURIER_GPU_LIBRARY_H

#include "device/gpu/context.h"

#include <cufft.h>

/* All zeros is no plan. */
typedef struct gw_cufft {
    bool exists;
    cufftHandle handle;
    gw_precision precision;
    size_t workspace_bytes;
} gw_cufft;

/* `count` complex transforms of `dim` axes, whose `sizes` begin with the fastest. Their first
 * elements are `distance` apart, and the elements of one `stride` apart. After a failure the plan
 * is fit only to be destroyed. */
gw_status gw_cufft_create(gw_context *context, gw_cufft *plan, gw_precision precision, int dim,
                          const int64_t *sizes, int64_t stride, int64_t distance, int64_t count);

/* Plans that run one after another may share a workspace. */
gw_status gw_cufft_use(gw_cufft *plan, void *workspace);

gw_status gw_cufft_run(const gw_cufft *plan, int sign, const void *input, void *output);
void gw_cufft_destroy(gw_context *context, gw_cufft *plan);

#endif
