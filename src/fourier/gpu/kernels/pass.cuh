/* The kernel of a pass. Its radices are chosen at run time, so one kernel serves many lengths. */
#ifndef GW_FOURIER_GPU_KERNELS_PASS_CUH
#define GW_FOURIER_GPU_KERNELS_PASS_CUH

#include "fourier/gpu/kernels/maps.cuh"

#include <cuda_pipeline_primitives.h>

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
    using Value = Complex<Real>;
    const int lanes = pass.shape.lines;
    const int64_t number = pass.reverses ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    const int64_t first = pass.maps ? number : number * lanes,
                  gap = pass.maps ? pass.grid_lines : 1;
    const auto *roots = static_cast<const Value *>(pass.roots);
    auto *copy = reinterpret_cast<Value *>(shared + lanes * sizeof(gw_line));
    Value *values = copy + pass.copied_roots;
    const Block<Real> block = {pass,
                               int(gw_min(pass.count * pass.grid_lines - first, lanes)),
                               reinterpret_cast<gw_line *>(shared),
                               pass.copied_roots ? copy : roots,
                               values,
                               values + lanes * pass.row};
    constexpr int at_once = 16 / sizeof(Value);
    for (int i = threadIdx.x * at_once; i < pass.copied_roots; i += blockDim.x * at_once)
        __pipeline_memcpy_async(copy + i, roots + i, 16);
    __pipeline_commit();
    if (threadIdx.x < block.lanes)
        find_line(pass, first + threadIdx.x * gap, block.lines[threadIdx.x]);
    __pipeline_wait_prior(0);
    __syncthreads();
    if (pass.after > 1) {
        const int place = quotient(threadIdx.x, pass.lines), lane = threadIdx.x - place * lanes;
        if (place < last.radix && lane < block.lanes)
            block.digit_roots[lane * (last.radix | 1) + place] =
                digit_root<Real>(pass, block.lines[lane], place * last.flies.value);
        __syncthreads();
    }
    return block;
}

template <int Kernel, class Real>
GW_DEVICE void run_stage(const Block<Real> &block, int number, bool to_grid) {
    const gw_pass &pass = block.pass;
    const gw_stage &stage = pass.stages[number];
    const gw_divisor fastest = stage.along ? stage.flies : pass.lines;
    const int slow = quotient(threadIdx.x, fastest), fast = threadIdx.x - slow * fastest.value;
    const int lane = stage.along ? slow : fast, fly = stage.along ? fast : slow;
    if (lane >= block.lanes || fly >= stage.flies.value)
        return;
    const bool is_last = number == pass.shape.stages - 1;
    const Complex<Real> root = is_last && pass.after > 1
                                   ? digit_root<Real>(pass, block.lines[lane], fly)
                                   : Complex<Real>{};
    const Task<Real> task = {block, stage, lane, fly, to_grid, number == 0, is_last, root};
    with_radix<Kernel>(stage.radix, [&](auto radix) { task.template run<radix>(); });
}

/* The steps below zero go to the grid, and the others to the modes. */
template <class Real, int Kernel>
__global__ __launch_bounds__(gw_pass_kernels[Kernel].most_threads,
                             1) void transform_lines(const __grid_constant__ gw_pass pass) {
    const int stages = pass.shape.stages, end = pass.to_modes ? stages : 0;
    const gw_stage &last = pass.stages[stages - 1];
    const Block<Real> block = start_block<Real>(pass, last);
    if (pass.maps && pass.to_grid) {
        apply_maps(block, last);
        __syncthreads();
    }
    GW_NO_UNROLL
    for (int step = pass.to_grid ? -stages : 0; step < end; step++) {
        run_stage<Kernel>(block, step < 0 ? -1 - step : step, step < 0);
        if (step + 1 < end || pass.maps)
            __syncthreads();
    }
    if (pass.maps && pass.to_modes)
        sum_over_maps(block, last);
}

template <class Real>
void (*pass_kernel(int row))(gw_pass) {
    void (*found)(gw_pass) = nullptr;
    with_constant<0, GW_PASS_KERNELS - 1>(row, [&](auto known) {
        if constexpr (gw_pass_kernels[known].precision == precision_of<Real>)
            found = transform_lines<Real, known>;
        return cudaSuccess;
    });
    return found;
}

#endif
