/* Runs a step with a thread for each element. */
#include "apps/laplace/steps.h"
#include "device/gpu/common.cuh"

template <gw_laplace_step_kind Kind>
__global__ void run_step(const __grid_constant__ gw_laplace_step step) {
    const uint32_t in_plane = blockIdx.x * block_size + threadIdx.x, length = step.counts[0];
    const uint32_t y = in_plane / length;
    if (y < step.counts[1])
        gw_laplace_step_element(Kind, &step, in_plane - y * length, y, blockIdx.y);
}

gw_status gw_cuda_run_step(gw_context *context, const gw_laplace_step *step) {
    void (*const by_kind[])(gw_laplace_step) = {
        run_step<GW_STEP_FINISH>, run_step<GW_STEP_TABULATE>, run_step<GW_STEP_EXTRACT>,
        run_step<GW_STEP_FILTER>};
    const dim3 blocks(blocks_for(step->counts[0] * step->counts[1]), step->counts[2]);
    return enqueue(context, "the Laplace sum", by_kind[step->kind], {blocks}, *step);
}
