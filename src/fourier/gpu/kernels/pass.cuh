/* The kernel of a pass. Its radices are chosen at run time, so one kernel serves many lengths. */
#ifndef GW_FOURIER_GPU_KERNELS_PASS_CUH
#define GW_FOURIER_GPU_KERNELS_PASS_CUH

#include "fourier/gpu/kernels/maps.cuh"

/* Calls `work` with the radix as a constant. */
template <int Kernel, int Index = GW_RADICES - 1, class Work>
GW_DEVICE void with_radix(int radix, Work work) {
    constexpr gw_pass_kernel kernel = gw_pass_kernels[Kernel];
    constexpr int known = gw_radices[Index];
    if constexpr (known <= kernel.most_radix)
        if (known == kernel.least_radix || radix == known)
            return work(std::integral_constant<int, known>{});
    if constexpr (known > kernel.least_radix)
        with_radix<Kernel, Index - 1>(radix, work);
}

/* Fills in what the stages need to know of the block's lines. */
template <class Real>
GW_DEVICE Block<Real> start_block(const gw_pass &pass, const gw_stage &last) {
    extern __shared__ __align__(16) char shared[];
    const int lanes = pass.shape.lanes;
    const int64_t number = pass.reverses ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    const int64_t first = pass.maps ? number : number * lanes;
    auto *values = reinterpret_cast<Complex<Real> *>(shared + lanes * sizeof(gw_line));
    const Block<Real> block = {
        pass, int(pass.maps ? pass.count : gw_min(pass.count * pass.lines - first, lanes)),
        reinterpret_cast<gw_line *>(shared), values, values + lanes * pass.row};
    for (int lane = threadIdx.x; lane < block.lanes; lane += blockDim.x)
        block.lines[lane] = find_line(pass, first + lane * (pass.maps ? pass.lines : 1));
    __syncthreads();
    if (pass.after > 1) {
        find_twists(block, last);
        __syncthreads();
    }
    return block;
}

template <class Real, int Kernel>
__global__ __launch_bounds__(gw_pass_kernels[Kernel].most_threads, 1) void transform_lines(
    const __grid_constant__ gw_pass pass) {
    const gw_stage &last = pass.stages[pass.shape.stages - 1];
    const int last_inner = pass.shape.stages - (pass.maps ? 1 : 2);
    const Block<Real> block = start_block<Real>(pass, last);

    if (pass.to_grid) {
        if (pass.maps)
            apply_maps(block, last);
        else
            with_radix<Kernel>(last.radix,
                               [&](auto radix) { frequency_stage<radix, true>(block, last); });
        __syncthreads();
        for (int inner = last_inner; inner > 0; inner--) {
            const gw_stage &stage = pass.stages[inner];
            with_radix<Kernel>(stage.radix,
                               [&](auto radix) { inner_stage<radix, true>(block, stage); });
            __syncthreads();
        }
    }

    with_radix<Kernel>(pass.stages[0].radix, [&](auto radix) {
        if (!pass.to_grid)
            cell_stage<radix, false, true>(block);
        else if (!pass.to_modes)
            cell_stage<radix, true, false>(block);
        else
            cell_stage<radix, true, true>(block);
    });

    if (pass.to_modes) {
        __syncthreads();
        for (int inner = 1; inner <= last_inner; inner++) {
            const gw_stage &stage = pass.stages[inner];
            with_radix<Kernel>(stage.radix,
                               [&](auto radix) { inner_stage<radix, false>(block, stage); });
            __syncthreads();
        }
        if (pass.maps)
            sum_over_maps(block, last);
        else
            with_radix<Kernel>(last.radix,
                               [&](auto radix) { frequency_stage<radix, false>(block, last); });
    }
}

#endif
