/* The time and the memory of the passes. */
#ifndef GW_FOURIER_GPU_COST_H
#define GW_FOURIER_GPU_COST_H

#include "fourier/fourier.h"

/* The `cost` of fourier/fourier.h. */
gw_cost gw_cuda_fourier_cost(const gw_context *context, const gw_fourier_job *job);

#endif
