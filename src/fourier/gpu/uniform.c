/* The FFT of the caller's packed arrays, which is cuFFT's. */
#include "fourier/fourier.h"
#include "fourier/gpu/library.h"

#include <stdlib.h>

struct gw_uniform {
    gw_cufft plan;
    gw_buffer workspace;
};

static gw_status create(gw_context *context, gw_precision precision, int dim,
                        const int64_t sizes[3], int64_t count, gw_uniform **fft) {
    gw_uniform *made = *fft = calloc(1, sizeof *made);
    if (!made)
        return GW_OUT_OF_HOST_MEMORY;
    GW_TRY(
        gw_cufft_create(context, &made->plan, precision, dim, sizes, 1, gw_product(sizes), count));
    GW_TRY(gw_buffer_reserve(context, &made->workspace, made->plan.workspace_bytes));
    return gw_cufft_use(&made->plan, made->workspace.data);
}

static void destroy(gw_context *context, gw_uniform *fft) {
    gw_buffer_release(context, &fft->workspace);
    gw_cufft_destroy(context, &fft->plan);
    free(fft);
}

static int plans(const gw_uniform *fft) {
    return fft->plan.exists;
}

static gw_status execute(gw_context *context, gw_uniform *fft, int sign, const void *input,
                         void *output) {
    (void)context;
    return gw_cufft_run(&fft->plan, sign, input, output);
}

const gw_uniform_table gw_cuda_uniform = {create, destroy, plans, execute};
