/* The time and memory of the FFT on a GPU. */
#ifndef GW_FOURIER_GPU_COST_H
#define GW_FOURIER_GPU_COST_H

#include "fourier/fourier.h"

/* Whether the FFT skips the planes that hold no modes. */

gw_cost gw_cuda_fourier_cost(const gw_context *context, const gw_fourier_job *job);

#endif
