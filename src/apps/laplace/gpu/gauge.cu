/* Finds the scale of each vector of charges in one launch. A row of blocks takes a vector, and the
 * last of them to finish writes the scale. */
#include "apps/laplace/gpu/launch.h"
#include "base/unit_scale.h"
#include "device/gpu/common.cuh"

constexpr int thread_charges = 8, most_gauging_blocks = 512;

template <class Real>
__global__ void gauge_charges(const __grid_constant__ gw_charge_gauging work) {
    const Real *charges = static_cast<const Real *>(work.charges) + blockIdx.y * work.count;
    gw_charge_gauge *gauge = work.gauges + blockIdx.y;
    Real largest = 0;
#pragma unroll 4
    for (int64_t i = thread_index(); i < work.count; i += int64_t{gridDim.x} * block_size)
        largest = fmax(largest, fabs(__ldg(charges + i)));
    GW_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2)
        largest = fmax(largest, __shfl_xor_sync(all_lanes, largest, distance));

    __shared__ Real of_warps[block_size / warp_size];
    if (threadIdx.x % warp_size == 0)
        of_warps[threadIdx.x / warp_size] = largest;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    for (const Real of_warp : of_warps)
        largest = fmax(largest, of_warp);

    /* Doubles that are not negative compare as integers. The count wraps to 0 at the last block. */
    atomicMax(&gauge->largest, static_cast<unsigned long long>(__double_as_longlong(largest)));
    __threadfence();
    if (atomicInc(&gauge->finished, gridDim.x - 1) != gridDim.x - 1)
        return;
    __threadfence();
    gauge->scale = gw_unit_scale(__longlong_as_double(atomicExch(&gauge->largest, 0ULL)));
}

cudaError_t gw_launch_charge_gauge(cudaStream_t stream, const gw_charge_gauging *gauging) {
    const dim3 blocks(
        gw_min(blocks_for(gw_divide_up(gauging->count, thread_charges)), most_gauging_blocks),
        gauging->vectors);
    return with_real(gauging->precision, [&](auto real) {
        gauge_charges<decltype(real)><<<blocks, block_size, 0, stream>>>(*gauging);
        return cudaGetLastError();
    });
}
