/* The kernels for plain arrays, as the C side calls them. Each function enqueues its work on
 * `stream` and returns. It chooses among the compiled instances by precision and dimension. */
#ifndef GW_DEVICE_GPU_LAUNCH_H
#define GW_DEVICE_GPU_LAUNCH_H

#include "device/device.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each of `blocks` blocks surveys its share of the points. The whole ends up in shares[0]. */
cudaError_t gw_launch_survey(cudaStream_t stream, int dim, const gw_points *points, int blocks,
                             gw_survey *shares);

/* ---- Magnitudes (device/gauge.h) ------------------------------------------------------------ */

typedef struct gw_gauging {
    gw_precision precision;
    int64_t count, length; /* transforms, and the complex values of each; no count gauges nothing */
    const void *input;
    /* Null, or where each transform starts in the input. The last then ends at `end`, and `length`
     * is their mean. */
    const int64_t *starts;
    int64_t end;
    /* Otherwise huge values are left alone, and the first ordinary one ends the search. */
    bool may_overflow;
    gw_gauge *gauges;
    void *zeros; /* complex values that the same launch clears */
    int64_t zero_count;
} gw_gauging;

cudaError_t gw_launch_gauge(cudaStream_t stream, const gw_gauging *work);

/* Divides each of `count` packed arrays by its gauge's factor. */
cudaError_t gw_launch_unscale(cudaStream_t stream, gw_precision precision, const gw_gauge *gauges,
                              int64_t count, int64_t length, void *values);

/* ---- Factors --------------------------------------------------------------------------------- */

cudaError_t gw_launch_factors(cudaStream_t stream, gw_precision precision,
                              const gw_factor_rule *rule, const gw_points *points, void *factors);
cudaError_t gw_launch_multiply(cudaStream_t stream, const gw_multiplication *product);

/* Finds the capability that the code for the current GPU was compiled for. Fails if it has none. */
cudaError_t gw_probe_kernels(int *capability);

#ifdef __cplusplus
}
#endif

#endif
