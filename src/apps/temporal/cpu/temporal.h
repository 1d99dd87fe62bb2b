/* The temporal step on the CPU. A bundle is as many voxels as a vector has lanes, and its courses
 * are held as arrays of vectors, so that the recursions in time are plain loops. */
#ifndef GW_APPS_TEMPORAL_CPU_TEMPORAL_H
#define GW_APPS_TEMPORAL_CPU_TEMPORAL_H

#include "apps/temporal/job.h"

enum {
    GW_BUNDLE_ARRAYS = 5,
    GW_BUNDLE_MARGIN = GW_TEMPORAL_MAX_TAPS /* vectors before and after each array */
};

/* Works on the bundle that starts at voxel `first`, in aligned scratch for its arrays. */
typedef void gw_bundle_kernel(const gw_temporal_job *job, int64_t first, void *scratch);

/* Those of one precision and instruction set, from bundle.c. */
typedef struct gw_bundle_kernels {
    int lanes;
    gw_bundle_kernel *denoise, *deconvolve;
} gw_bundle_kernels;

/* Writes one voxel's noise level, with scratch for its wavelet details. */
gw_bundle_kernel gw_cpu_estimate_noise;

#endif
