/* Entries of the table in table.c. device/device.h has their contracts. */
#ifndef GW_DEVICE_GPU_OPERATIONS_H
#define GW_DEVICE_GPU_OPERATIONS_H

#include "device/gpu/context.h"

/* transfer.c */
gw_status gw_cuda_copy(gw_context *context, void *to, const void *from, size_t bytes);
gw_status gw_cuda_copy_aside(gw_context *context, void *to, const void *from, size_t bytes);

/* capture.c */
gw_status gw_cuda_claim_for_graph(gw_context *context, struct gw_claims **claims);

/* survey.cu, arrays.cu and gauge.cu */
GW_C gw_status gw_cuda_survey(gw_context *context, int dim, const gw_points *points,
                              gw_survey *survey);
GW_C gw_status gw_cuda_make_factors(gw_context *context, gw_precision precision,
                                    const gw_factor_rule *rule, const gw_points *points,
                                    void *factors);
GW_C gw_status gw_cuda_multiply(gw_context *context, const gw_multiplication *product);
GW_C gw_status gw_cuda_map_reals(gw_context *context, const gw_real_map *map);
GW_C gw_status gw_cuda_gauge_reals(gw_context *context, const gw_real_map *map);

/* Finds the capability that the code for the current GPU was compiled for. Fails if it has none. */
GW_C cudaError_t gw_probe_kernels(int *capability);

#endif
