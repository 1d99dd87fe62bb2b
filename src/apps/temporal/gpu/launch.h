/* The kernels of the temporal step, as the C side calls them. */
#ifndef GW_APPS_TEMPORAL_GPU_LAUNCH_H
#define GW_APPS_TEMPORAL_GPU_LAUNCH_H

#include "apps/temporal/job.h"

/* ---- Any filter as a cascade of short convolutions, called sections (cascade.c) ---- */

enum {
    GW_MAX_SECTIONS = 2 + 3 * 31 /* three recursions, over less than 2^31 samples */
};

/* output[i] = sum_j taps[j] input[i + advance - j spacing], for i below `length`. The input is 0
 * outside the length of the section before. */
typedef struct gw_convolution {
    int length, advance, spacing, count;
    union {
        float in_single[GW_TEMPORAL_MAX_TAPS];
        double in_double[GW_TEMPORAL_MAX_TAPS];
    } taps;
} gw_convolution;

typedef struct gw_cascade {
    int count;
    gw_convolution sections[GW_MAX_SECTIONS];
} gw_cascade;

/* The longest output of any section. */
GW_INLINE int gw_cascade_length(const gw_temporal_job *job) {
    return job->samples + job->filter.anticausal.count - 1;
}

/* A recursion's memory of a sample counts for nothing once it has decayed to this. */
GW_INLINE double gw_negligible(gw_precision precision) {
    return precision == GW_SINGLE ? 0x1p-28 : 0x1p-57;
}

/* The job's filter A in `precision`, and then a running sum if it `accumulates`. */
void gw_cascade_of(const gw_temporal_job *job, gw_precision precision, bool accumulates,
                   gw_cascade *cascade);

/* ---- In registers, for the usual filters (team.cu) ---- */

enum {
    GW_MIN_CHUNK = 7,
    GW_MAX_CHUNK = 22,
    GW_CHUNK_STEP = 3, /* between those that are compiled */
    GW_MAX_TEAM = 256  /* threads, whose registers fill a multiprocessor */
};

/* A voxel belongs to `threads` threads, a power of two up to 32 or else whole warps, of which each
 * holds `chunk` consecutive samples. */
typedef struct gw_team_shape {
    int threads, chunk;
} gw_team_shape;

GW_C gw_status gw_cuda_team_denoise(gw_context *context, const gw_temporal_job *job,
                                    gw_team_shape shape);

/* ---- In scratch memory, for any filter and length (block.cuh) ---- */

enum {
    GW_MAX_BLOCK = 1024,
    GW_DENOISE_ARRAYS = 5,   /* of gw_cascade_length reals */
    GW_DECONVOLVE_ARRAYS = 2 /* of as many doubles */
};

/* Each block takes one voxel after another. */
typedef struct gw_block_shape {
    int blocks, threads;
    size_t bytes;  /* of scratch for each block */
    char *scratch; /* null for shared memory */
} gw_block_shape;

/* Needs scratch for the wavelet details, at 8 bytes each. */
GW_C gw_status gw_cuda_estimate_noise(gw_context *context, const gw_temporal_job *job,
                                      gw_block_shape shape);

/* Deconvolves or else denoises, with a cascade that is on the device. */
GW_C gw_status gw_cuda_run_cascade(gw_context *context, const gw_temporal_job *job,
                                   bool deconvolves, const gw_cascade *cascade,
                                   gw_block_shape shape);

#endif
