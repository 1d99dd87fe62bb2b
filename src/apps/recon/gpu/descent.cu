/* A pass of apps/recon/descent.h. Each block leaves a partial sum, and a second kernel adds them
 * in a fixed order and updates the scalars. */
#include "apps/recon/vectors.h"
#include "device/gpu/common.cuh"

constexpr int sweep_threads = 512;
static_assert(GW_DESCENT_PARTS <= sweep_threads, "one block adds the parts, a thread for each");

GW_DEVICE double warp_sum(double value) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(all_lanes, value, distance);
    return value;
}

/* Thread 0 gets the sum. */
GW_DEVICE double block_sum(double value) {
    constexpr unsigned warps = sweep_threads / warp_size;
    __shared__ double sums[warps];
    value = warp_sum(value);
    if (threadIdx.x % warp_size == 0)
        sums[threadIdx.x / warp_size] = value;
    __syncthreads();
    return warp_sum(threadIdx.x < warps ? sums[threadIdx.x] : 0);
}

template <class Real>
__global__ void __launch_bounds__(sweep_threads)
    sweep(const __grid_constant__ gw_descent descent, gw_descent_pass pass) {
    const gw_descent_state *state = &descent.memory->state;
    if (gw_descent_skips(state, pass))
        return;
    const gw_descent_factors factors = gw_descent_factors_of(state);
    double sum = 0;
    for (int64_t index = int64_t{blockIdx.x} * sweep_threads + threadIdx.x; index < descent.length;
         index += int64_t{gridDim.x} * sweep_threads)
        sum += gw_descent_at(&descent, precision_of<Real>, pass, factors, index);
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        descent.memory->parts[blockIdx.x] = sum;
}

__global__ void __launch_bounds__(sweep_threads)
    conclude(const __grid_constant__ gw_descent descent, gw_descent_pass pass, unsigned parts) {
    const double sum = block_sum(threadIdx.x < parts ? descent.memory->parts[threadIdx.x] : 0);
    if (threadIdx.x == 0 && !gw_descent_skips(&descent.memory->state, pass))
        gw_descent_conclude(&descent, pass, sum);
}

gw_status gw_cuda_descend(gw_context *context, const gw_descent *descent, gw_descent_pass pass) {
    const char *action = "a step of the solver";
    const unsigned parts = gw_min(gw_divide_up(descent->length, sweep_threads), GW_DESCENT_PARTS);
    GW_TRY(enqueue(context, action, GW_KERNEL_FOR(descent->precision, sweep),
                   {parts, sweep_threads}, *descent, pass));
    if (pass == GW_PASS_TURN)
        return GW_OK;
    return enqueue(context, action, conclude, {1, sweep_threads}, *descent, pass, parts);
}
