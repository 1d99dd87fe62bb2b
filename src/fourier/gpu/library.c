/* The calls to cuFFT. */
#include "fourier/gpu/library.h"

static gw_status library_status(cufftResult result, const char *action) {
    if (result == CUFFT_SUCCESS)
        return GW_OK;
    if (result == CUFFT_ALLOC_FAILED)
        return GW_FAIL(GW_ERROR_MEMORY, "cuFFT ran out of memory in %s", action);
    return GW_FAIL(GW_ERROR_DEVICE, "cuFFT failed in %s, with cufftResult %d", action, (int)result);
}

gw_status gw_cufft_create(gw_context *context, gw_cufft *plan, gw_precision precision, int dim,
                          const int64_t *sizes, int64_t stride, int64_t distance, int64_t count) {
    long long slowest_first[3];
    for (int axis = 0; axis < dim; axis++)
        slowest_first[dim - 1 - axis] = sizes[axis];

    GW_TRY(library_status(cufftCreate(&plan->handle), "planning"));
    plan->exists = true;
    plan->precision = precision;
    GW_TRY(library_status(cufftSetAutoAllocation(plan->handle, 0), "planning"));
    GW_TRY(library_status(cufftMakePlanMany64(plan->handle, dim, slowest_first, slowest_first,
                                              stride, distance, slowest_first, stride, distance,
                                              precision == GW_SINGLE ? CUFFT_C2C : CUFFT_Z2Z, count,
                                              &plan->workspace_bytes),
                          "planning"));
    return library_status(cufftSetStream(plan->handle, gw_cuda(context)->stream), "planning");
}

gw_status gw_cufft_use(gw_cufft *plan, void *workspace) {
    if (plan->workspace_bytes == 0)
        return GW_OK;
    return library_status(cufftSetWorkArea(plan->handle, workspace), "planning");
}

gw_status gw_cufft_run(const gw_cufft *plan, int sign, const void *input, void *output) {
    const int direction = sign < 0 ? CUFFT_FORWARD : CUFFT_INVERSE;
    void *source = (void *)input; /* a complex transform out of place does not write to it */
    return library_status(plan->precision == GW_SINGLE
                              ? cufftExecC2C(plan->handle, source, output, direction)
                              : cufftExecZ2Z(plan->handle, source, output, direction),
                          "a transform");
}

void gw_cufft_destroy(gw_context *context, gw_cufft *plan) {
    /* cuFFT would free tables at addresses that, after a reset, may be someone else's. */
    if (plan->exists && !gw_cuda(context)->lost)
        cufftDestroy(plan->handle);
    *plan = (gw_cufft){0};
}
