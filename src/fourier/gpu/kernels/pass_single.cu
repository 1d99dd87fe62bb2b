/* Compiles the passes in single precision. */
#include "fourier/gpu/kernels/pass.cuh"

template void (*pass_kernel<float>(int row))(gw_pass);
