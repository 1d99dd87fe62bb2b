/* Runs a step with a thread for each element. */
#include "apps/laplace/gpu/launch.h"
#include "device/gpu/common.cuh"

template <gw_step_kind Kind>
__global__ void run_step(const __grid_constant__ gw_step step) {
    const uint32_t in_plane = blockIdx.x * block_size + threadIdx.x, length = step.counts[0];
    const uint32_t y = in_plane / length;
    if (y < step.counts[1])
        gw_step_element(Kind, &step, in_plane - y * length, y, blockIdx.y);
}

cudaError_t gw_launch_step(cudaStream_t stream, const gw_step *step) {
    const dim3 blocks(blocks_for(step->counts[0] * step->counts[1]), step->counts[2]);
    return with_constant<GW_STEP_GATHER, GW_STEP_FILTER>(step->kind, [&](auto kind) {
        constexpr auto Kind = static_cast<gw_step_kind>(decltype(kind)::value);
        run_step<Kind><<<blocks, block_size, 0, stream>>>(*step);
        return cudaGetLastError();
    });
}
