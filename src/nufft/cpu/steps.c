/* The steps of the transforms on the CPU. */
#include "device/cpu/steps.h"

#include "nufft/steps/gradient.h"
#include "nufft/steps/real.h"
#include "nufft/steps/transpose.h"

DEFINE_STEPS(nufft, GW_NUFFT_STEPS)
