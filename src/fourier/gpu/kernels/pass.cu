/* Launches the passes. */
#include "fourier/gpu/kernels/pass.cuh"
#include "fourier/gpu/layout.h"

using PassKernel = void (*)(gw_pass);

template <int Row = 0>
static PassKernel kernel_of(const gw_pass &pass) {
    if constexpr (Row + 1 < GW_PASS_KERNELS)
        if (pass.shape.kernel != Row)
            return kernel_of<Row + 1>(pass);
    return transform_lines<std::conditional_t<gw_pass_kernels[Row].precision == GW_SINGLE, float, double>, Row>;
}

/* Value i at place p takes root number i p of radix * places. */
template <class Real>
__global__ void write_roots(void *roots, int radix, int places) {
    const int i = thread_index() / places, place = thread_index() % places;
    if (i >= radix)
        return;
    const double2 root = root_of_unity<double>(i * place, radix * places);
    static_cast<Complex<Real> *>(roots)[gw_root_index(radix, place, i)] = {Real(root.x), Real(root.y)};
}

gw_status gw_prepare_pass(gw_context *context, const gw_pass *pass) {
    for (int number = 0; number + 1 < pass->shape.stages; number++) {
        const gw_stage &stage = pass->stages[number];
        const int places = stage.flies.value / stage.runs.value;
        GW_TRY(enqueue(context, "planning an FFT", GW_KERNEL_FOR(pass->precision, write_roots),
                       {blocks_for(stage.radix * places)}, stage.roots, stage.radix, places));
    }
    return gw_cuda_status(cudaFuncSetAttribute(kernel_of(*pass),
                                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                                               gw_gpu_of(context)->shared_bytes),
                          "planning an FFT");
}

gw_status gw_launch_pass(gw_context *context, const gw_pass *pass) {
    const unsigned blocks =
        pass->maps ? pass->lines : gw_divide_up(pass->count * pass->lines, pass->shape.lanes);
    return enqueue(context, "an FFT", kernel_of(*pass),
                   {blocks, unsigned(pass->threads), size_t(pass->shared_bytes)}, *pass);
}
