#include "fourier/gpu/cost.h"
#include "fourier/gpu/layout.h"
gw_cost gw_cuda_fourier_cost(const gw_context *context, const gw_fourier_job *job) {
    (void)context;
    return (gw_cost){1e-12 * gw_volume(job->cells), 0};
}
