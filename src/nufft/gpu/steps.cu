/* The steps of the transforms on a GPU. */
#include "device/gpu/steps.cuh"

#include "nufft/steps/gradient.h"
#include "nufft/steps/real.h"
#include "nufft/steps/transpose.h"

DEFINE_STEPS(nufft, GW_NUFFT_STEPS)
