/* Products of floats on the tensor cores: (16 by 8) x (8 by 8).
 *
 * They take 11 bits of each factor. So a factor is split into a high and a low part, and three
 * products (high by low, low by high, high by high) restore the precision of a float. They also
 * round sums toward zero, so each triple starts from zero and ordinary additions keep the total. */
#ifndef GW_GRIDDING_GPU_KERNELS_SPLIT_PRODUCT_CUH
#define GW_GRIDDING_GPU_KERNELS_SPLIT_PRODUCT_CUH

#include "device/gpu/common.cuh"

/* A lane's share of a factor of a product. */
template <int Count>
struct Split {
    uint32_t high[Count], low[Count];

    Split() = default;

    /* Truncating is cheaper than rounding, but biases a product unless one factor `rounds`. */
    GW_DEVICE Split(const float (&values)[Count], bool rounds) {
        constexpr uint32_t kept = 0xffffe000, half = 0x1000;
        GW_UNROLL
        for (int i = 0; i < Count; i++) {
            high[i] = __float_as_uint(values[i]) + (rounds ? half : 0);
            low[i] = __float_as_uint(values[i] - __uint_as_float(high[i] & kept));
        }
    }
};

/* Two columns of a 16 by 8 matrix, each in a row of its upper half (x) and of its lower (y). */
struct Pair {
    float2 at[2];
};

GW_DEVICE Split<4> split(const Pair &pair, bool rounds) {
    return {{pair.at[0].x, pair.at[0].y, pair.at[1].x, pair.at[1].y}, rounds};
}

GW_DEVICE void multiply_add(Pair &sum, const uint32_t (&a)[4], const uint32_t (&b)[2]) {
#if __CUDA_ARCH__ >= 800 /* the cost model picks this tile for no older code */
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"
        "{%0,%1,%2,%3};"
        : "+f"(sum.at[0].x), "+f"(sum.at[1].x), "+f"(sum.at[0].y), "+f"(sum.at[1].y)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#endif
}

GW_DEVICE Pair multiply(const Split<4> &a, const Split<2> &b) {
    Pair product = {};
    multiply_add(product, a.high, b.low);
    multiply_add(product, a.low, b.high);
    multiply_add(product, a.high, b.high);
    return product;
}

#endif
