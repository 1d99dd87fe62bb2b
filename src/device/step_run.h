/* What one call of a step works on: up to RUN consecutive elements of a row. RUN is 1 for a thread
 * of a GPU, and long enough on the CPU for its loops to use vectors. */
#ifndef GW_DEVICE_STEP_RUN_H
#define GW_DEVICE_STEP_RUN_H

#include "device/steps.h"
#include "device/values.h"

typedef struct run {
    gw_extent extent;
    int64_t row, first;
    int count;
} run;

/* The place of the run's first element in a packed array of the step's rows. */
GW_INLINE int64_t start_of(run part) {
    return part.row * part.extent.length + part.first;
}

/* A division is several times quicker in 32 bits. nvcc can move it out of a thread's loop over the
 * elements of a row only as a call, and not as branches. */
#ifdef __CUDACC__
static __host__ __device__ __noinline__ __attribute__((const)) int64_t
#else
static inline int64_t
#endif
quotient_of(int64_t whole, int64_t count) {
    return (whole | count) >> 32 ? whole / count : (uint32_t)whole / (uint32_t)count;
}

/* Divides *index by `count`, and returns the remainder. */
GW_INLINE int64_t split_off(int64_t *index, int64_t count) {
    const int64_t whole = *index;
    *index = quotient_of(whole, count);
    return whole - *index * count;
}

/* Where a line of an image lies. */
typedef struct line {
    int64_t at[4], strides[4]; /* at[0] is 0 */
} line;

GW_INLINE line line_of(const int64_t counts[3], int64_t row) {
    const int64_t y = split_off(&row, counts[1]), z = split_off(&row, counts[2]);
    const line found = {{0, y, z, row}, {1, counts[0], counts[0] * counts[1], gw_product(counts)}};
    return found;
}

#endif
