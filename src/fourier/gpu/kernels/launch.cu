/* Writes the roots of the passes, and launches them. */
#include "fourier/gpu/kernels/butterfly.cuh"
#include "fourier/gpu/pass.h"

/* kernels/pass.cuh defines it, and a file for each precision compiles it. */
template <class Real>
void (*pass_kernel(int row))(gw_pass);

static auto kernel_of(const gw_pass *pass) {
    return GW_KERNEL_FOR(pass->precision, pass_kernel)(pass->shape.kernel);
}

/* Value i of the butterflies at place p takes root number i p of radix * places. */
template <class Real>
__global__ void write_roots(void *roots, gw_stage stage) {
    const int places = stage.flies.value / stage.runs.value;
    const int i = thread_index() / places, place = thread_index() % places;
    if (i >= stage.radix)
        return;
    const double2 root = root_of_unity<double>(i * place, stage.radix * places);
    static_cast<Complex<Real> *>(roots)[stage.first_root + gw_root_index(stage.radix, place, i)] = {
        Real(root.x), Real(root.y)};
}

gw_status gw_prepare_pass(gw_context *context, const gw_pass *pass) {
    for (int stage = 0; stage + 1 < pass->shape.stages; stage++)
        GW_TRY(enqueue(context, "planning an FFT", GW_KERNEL_FOR(pass->precision, write_roots),
                       {blocks_for(pass->length)}, pass->roots, pass->stages[stage]));
    return gw_cuda_status(cudaFuncSetAttribute(kernel_of(pass),
                                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                                               gw_gpu_of(context)->shared_bytes),
                          "planning an FFT");
}

gw_status gw_launch_pass(gw_context *context, const gw_pass *pass) {
    const unsigned blocks = gw_divide_up(pass->count * pass->grid_lines, pass->lines.value);
    return enqueue(
        context, "an FFT", kernel_of(pass),
        {blocks, unsigned(pass->threads), size_t(pass->shared_bytes), gw_may_start_early(context)},
        *pass);
}
