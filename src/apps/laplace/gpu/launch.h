/* The Laplace sum's kernels, as the C side calls them. apps/laplace/pairs.h has their contracts. */
#ifndef GW_APPS_LAPLACE_GPU_LAUNCH_H
#define GW_APPS_LAPLACE_GPU_LAUNCH_H

#include "apps/laplace/steps.h"

GW_C gw_status gw_cuda_sort_into_bins(gw_context *context, const gw_bins *bins,
                                      const gw_points *points, uint32_t *order, uint32_t *starts,
                                      gw_buffer *workspace);
GW_C gw_status gw_cuda_run_step(gw_context *context, const gw_laplace_step *step);
GW_C gw_status gw_cuda_sum_near_pairs(gw_context *context, const gw_pairs *pairs);

/* Takes the sources from `begin` to `end` - 1, and adds to the sums unless `begin` is 0. */
GW_C gw_status gw_cuda_sum_all_pairs(gw_context *context, const gw_pairs *pairs, uint32_t begin,
                                     uint32_t end);

#endif
