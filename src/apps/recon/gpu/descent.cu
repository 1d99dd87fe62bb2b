/* A pass of apps/recon/descent.h. Each block leaves a partial sum, and a second kernel adds them
 * in a fixed order and updates the scalars. */
#include "apps/recon/gpu/launch.h"
#include "device/gpu/common.cuh"

constexpr int sweep_threads = 512;
static_assert(GW_DESCENT_PARTS <= sweep_threads, "one block adds the parts, a thread for each");

GW_DEVICE double warp_sum(gw_descent_pass pass, double value) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value = gw_descent_join(pass, value, __shfl_down_sync(all_lanes, value, distance));
    return value;
}

/* Thread 0 gets the sum. */
GW_DEVICE double block_sum(gw_descent_pass pass, double value) {
    constexpr unsigned warps = sweep_threads / warp_size;
    __shared__ double sums[warps];
    value = warp_sum(pass, value);
    if (threadIdx.x % warp_size == 0)
        sums[threadIdx.x / warp_size] = value;
    __syncthreads();
    return warp_sum(pass, threadIdx.x < warps ? sums[threadIdx.x] : 0);
}

template <gw_precision Precision>
__global__ void __launch_bounds__(sweep_threads)
    sweep(const __grid_constant__ gw_descent descent, gw_descent_pass pass) {
    const gw_descent_state *state = &descent.memory->state;
    if (gw_descent_skips(state, pass))
        return;
    const gw_descent_factors factors = gw_descent_factors_of(state);
    double sum = 0;
    for (int64_t index = int64_t{blockIdx.x} * sweep_threads + threadIdx.x; index < descent.length;
         index += int64_t{gridDim.x} * sweep_threads)
        sum = gw_descent_join(pass, sum, gw_descent_at(&descent, Precision, pass, factors, index));
    sum = block_sum(pass, sum);
    if (threadIdx.x == 0)
        descent.memory->parts[blockIdx.x] = sum;
}

__global__ void __launch_bounds__(sweep_threads)
    conclude(const __grid_constant__ gw_descent descent, gw_descent_pass pass, unsigned parts) {
    const double sum =
        block_sum(pass, threadIdx.x < parts ? descent.memory->parts[threadIdx.x] : 0);
    if (threadIdx.x == 0 && !gw_descent_skips(&descent.memory->state, pass))
        gw_descent_conclude(&descent, pass, sum);
}

cudaError_t gw_launch_descent(cudaStream_t stream, const gw_descent *descent,
                              gw_descent_pass pass) {
    const unsigned parts = gw_min(gw_divide_up(descent->length, sweep_threads), GW_DESCENT_PARTS);
    const auto kernel = descent->precision == GW_SINGLE ? sweep<GW_SINGLE> : sweep<GW_DOUBLE>;
    kernel<<<parts, sweep_threads, 0, stream>>>(*descent, pass);
    if (pass != GW_PASS_TURN)
        conclude<<<1, sweep_threads, 0, stream>>>(*descent, pass, parts);
    return cudaGetLastError();
}
