/* 1 / sqrt(x) on vectors, good to an ulp or two, without the slow divider where that pays. */
#ifndef GW_APPS_LAPLACE_CPU_INVERSE_H
#define GW_APPS_LAPLACE_CPU_INVERSE_H

#include "device/cpu/simd.h"

#include <tgmath.h>

/* `kept` where a < b, and zero elsewhere, even where it is not finite. */
SPECIALIZED vector where_below(vector a, vector b, vector kept) {
    return (vector)((mask)kept & (a < b));
}

/* With e = 1 - x y^2 for a guess y, the root is y (1 - e)^(-1/2). `order` terms of that series
 * multiply the correct bits by order + 1. */
SPECIALIZED vector refine(vector x, vector guess, int order) {
    static const real series[] = {0.5F, 0.375F, 0.3125F, 0.2734375F};
    const vector residual = 1 - x * guess * guess;
    vector sum = splat(series[order - 1]);
    GW_UNROLL
    for (int k = order - 2; k >= 0; k--)
        sum = sum * residual + series[k];
    return guess + guess * residual * sum;
}

SPECIALIZED vector inverse_root(vector x) {
#if VECTOR_BYTES == 64 && GW_REAL_BYTES == 4
    return refine(x, _mm512_rsqrt14_ps(x), 1);
#elif VECTOR_BYTES == 64
    return refine(x, _mm512_rsqrt14_pd(x), 3);
#elif VECTOR_BYTES == 32 && GW_REAL_BYTES == 4
    return refine(x, _mm256_rsqrt_ps(x), 2);
#elif VECTOR_BYTES == 32
    /* Halving and negating the exponent gives a guess within 3.5%, over the whole range. */
    const vector guess = (vector)(0x5fe6eb50c7b537a9 - (mask)_mm256_srli_epi64((__m256i)x, 1));
    return refine(x, refine(x, guess, 2), 4);
#else
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = 1 / sqrt(x[lane]);
    return x;
#endif
}

#endif
