/* The pencil kernels in single precision. The two precisions compile side by side. */
#include "gridding/gpu/kernels/pencil.cuh"

cudaError_t gw_launch_pencils_single(cudaStream_t stream, const gw_launch_work *work,
                                     bool spreads) {
    return launch_pencils<float>(stream, *work, spreads);
}
