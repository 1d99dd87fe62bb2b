/* Runs steps (device/steps.h) with a thread for one or a few elements. The file that includes this
 * is compiled for each precision, and the build sets GW_REAL_BYTES and GW_VARIANT, which names it.
 */
#ifndef GW_DEVICE_GPU_STEPS_CUH
#define GW_DEVICE_GPU_STEPS_CUH

#include "device/gpu/common.cuh"

using real = std::conditional_t<GW_REAL_BYTES == 4, float, double>;

/* Each precision has its own type of this name. */
namespace {
struct alignas(2 * sizeof(real)) value {
    real re, im;
};
} // namespace

constexpr int RUN = 1;

#include "device/step_run.h"

/* A row has so many `threads`, which take its elements in turns. */
template <class Work, void (*Step)(const Work *, run)>
static __global__ __launch_bounds__(block_size) void run_elements(const __grid_constant__ Work work,
                                                                  gw_extent extent,
                                                                  int64_t threads) {
    await_earlier_kernels();
    int64_t row = thread_index();
    int64_t first = split_off(&row, threads);
    if (row >= extent.rows)
        return;
    GW_NO_UNROLL
    do
        Step(&work, {extent, row, first, RUN});
    while ((first += threads) < extent.length);
}

/* Finding its row can take a thread longer than a shallow element does. So it takes several, while
 * that leaves a warp for each row, and threads enough to fill the GPU a few times. */
static int64_t threads_for_row(const gw_gpu *gpu, gw_extent extent) {
    constexpr int most_turns = 8, most_depth = 4, enough_for_a_processor = 4096;
    const int64_t spare = extent.length * extent.rows / (enough_for_a_processor * gpu->processors);
    const int64_t turns = gw_min(gw_min(spare, extent.length / warp_size), most_turns);
    if (turns <= 1 || extent.depth > most_depth)
        return extent.length;
    const int64_t threads = gw_divide_up(extent.length, turns);
    return threads > block_size ? gw_round_up(threads, warp_size) : threads; /* stays aligned */
}

template <class Work, void (*Step)(const Work *, run)>
static gw_status launch_step(gw_context *context, gw_extent extent, const Work *work) {
    const int64_t threads = threads_for_row(gw_gpu_of(context), extent);
    return enqueue(context, "a step on each element", run_elements<Work, Step>,
                   {blocks_for(threads * extent.rows), block_size, 0, gw_may_start_early(context)},
                   *work, extent, threads);
}

#define LIST_STEP(name, type) launch_step<type, name##_run>,
#define EXPAND_NAME(part, variant) JOIN_NAME(part, variant)
#define JOIN_NAME(part, variant) gw_cuda_##part##_steps_##variant

/* Follows the functions of a part's steps. */
#define DEFINE_STEPS(part, STEPS)                                                                  \
    extern "C" GW_API const gw_##part##_steps EXPAND_NAME(part, GW_VARIANT) = {STEPS(LIST_STEP)};

#endif
