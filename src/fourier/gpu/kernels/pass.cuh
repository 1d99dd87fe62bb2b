/* The kernel of a pass. Its radices are chosen at run time, so one kernel serves many lengths. */
#ifndef GW_FOURIER_GPU_KERNELS_PASS_CUH
#define GW_FOURIER_GPU_KERNELS_PASS_CUH

#include "fourier/gpu/kernels/lines.cuh"
#include "fourier/gpu/kernels/stages.cuh"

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

/* Fills in what the stages need to know of the block's lines. It reads only the plan's own tables.
 */
template <class Real>
GW_DEVICE Block<Real> start_block(const gw_pass &pass, const gw_stage &last) {
    using Value = Complex<Real>;
    const int lines = pass.lines.value;
    const int64_t number = pass.reverses ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    const int64_t first = gw_sums(&pass) ? number : number * lines;
    const int64_t gap = gw_sums(&pass) ? pass.grid_lines : 1;
    const Block<Real> block = {pass, int(gw_min(pass.count * pass.grid_lines - first, lines))};
    constexpr int at_once = 16 / sizeof(Value);
    for (int i = threadIdx.x * at_once; i < pass.copied_roots; i += blockDim.x * at_once)
        __pipeline_memcpy_async(block.shared(pass.roots_at) + i,
                                static_cast<const Value *>(pass.roots) + i, 16);
    __pipeline_commit();
    for (int which = threadIdx.x; which < block.count; which += blockDim.x) {
        find_line(pass, first + which * gap, block.line(which));
        block.line(which).digit_roots_at =
            pass.digit_roots_at + which * pass.digit_roots * sizeof(Value);
    }
    __pipeline_wait_prior(0);
    __syncthreads();
    if (pass.after > 1) {
        find_digit_roots(block, last);
        __syncthreads();
    }
    return block;
}

/* One butterfly of a stage, by its number in the block. */
template <int Kernel, class Real>
GW_DEVICE void run_task(const Block<Real> &block, int stage_number, bool to_grid, int number) {
    const gw_pass &pass = block.pass;
    const gw_stage &stage = pass.stages[stage_number];
    const gw_divisor fastest = stage.along ? stage.flies : pass.lines;
    const int slow = quotient(number, fastest), fast = number - slow * fastest.value;
    const int which = stage.along ? slow : fast, fly = stage.along ? fast : slow;
    if (which >= block.count || fly >= stage.flies.value)
        return;
    const bool is_last_stage = stage_number == pass.shape.stages - 1;
    const Task<Real> task = {block, stage,   block.line(which), block.start(stage, which, fly),
                             fly,   to_grid, stage_number == 0, is_last_stage};
    with_radix<Kernel>(stage.radix, [&](auto radix) { task.template run<radix>(); });
}

/* The phases below zero go to the grid, and the others to the modes. A thread has one butterfly in
 * each, unless the lines are very long. One loop takes both, since the compiler would fill the
 * registers with what it could move out of an inner one. */
template <class Real, int Kernel>
__global__ __launch_bounds__(gw_pass_kernels[Kernel].most_threads,
                             1) void transform_lines(const __grid_constant__ gw_pass pass) {
    const int stages = pass.shape.stages, end = pass.to_modes ? stages : 0;
    const gw_stage &last = pass.stages[stages - 1];
    const Block<Real> block = start_block<Real>(pass, last);
    await_earlier_kernels();
    GW_NO_UNROLL
    for (int phase = pass.to_grid ? -stages : 0, done = 0; phase < end;) {
        const int stage = phase < 0 ? -1 - phase : phase;
        run_task<Kernel>(block, stage, phase < 0, done + threadIdx.x);
        done += blockDim.x;
        if (done < pass.stages[stage].flies.value * pass.lines.value)
            continue;
        done = 0;
        phase++;
        if (phase != 0 && (phase < end || pass.maps)) /* at the turn, a thread keeps its values */
            __syncthreads();
    }
    if (gw_sums(&pass))
        sum_lines(block, last);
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
