/* Compiles the passes in double precision. */
#include "fourier/gpu/kernels/pass.cuh"

template void (*pass_kernel<double>(int row))(gw_pass);
