/* The pencil kernels in double precision. The two precisions compile side by side. */
#include "gridding/gpu/kernels/pencil.cuh"

cudaError_t gw_launch_pencils_double(cudaStream_t stream, const gw_launch_work *work,
                                     bool spreads) {
    return launch_pencils<double>(stream, *work, spreads);
}
