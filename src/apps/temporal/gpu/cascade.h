/* Any filter as a cascade of short convolutions, in each of which all samples are independent.
 *
 * A recursion of any order becomes a scan by recursive doubling: 1 / a(q) = a(-q) / b(q^2), where
 * b(q^2) = a(q) a(-q) has the squares of a's roots. Repeating this on b gives convolutions whose
 * taps lie 1, 2, 4, ... samples apart, until they pass the course's end or b is 1 to rounding. */
#ifndef GW_APPS_TEMPORAL_GPU_CASCADE_H
#define GW_APPS_TEMPORAL_GPU_CASCADE_H

#include "apps/temporal/job.h"

enum {
    GW_MAX_STAGES = 2 + 3 * 31 /* three recursions, over less than 2^31 samples */
};

/* output[i] = sum_j taps[j] input[i + advance - j spacing], for i below `length`. The input is 0
 * outside the length of the stage before. */
typedef struct gw_convolution {
    int length, advance, spacing, count;
    union {
        float in_single[GW_TEMPORAL_MAX_TAPS];
        double in_double[GW_TEMPORAL_MAX_TAPS];
    } taps;
} gw_convolution;

typedef struct gw_cascade {
    int count;
    gw_convolution stages[GW_MAX_STAGES];
} gw_cascade;

/* The longest output of any stage. */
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

#endif
