/* The inner loops of the passes. Strides and counts are in complex values. */
#ifndef GW_FOURIER_CPU_LINES_H
#define GW_FOURIER_CPU_LINES_H

#include <stdint.h>

typedef struct gw_line_kernels {
    /* to[i] = factors[i] from[i], for real factors. The two may be the same array. */
    void (*scale)(void *to, const void *from, const void *factors, int64_t count);

    /* values[i] *= a[i] b[i], or its conjugate if `sign` is negative. All three are padded to whole
     * cache lines. */
    void (*rotate)(void *values, const void *a, const void *b, int sign, int64_t count);

    /* to[column * to_stride + row] = from[row * from_stride + column]. */
    void (*transpose)(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                      int64_t rows, int64_t columns);
} gw_line_kernels;

#endif
