/* What every kernel uses: complex values, and the step from run-time choices to templates. */
#ifndef GW_DEVICE_GPU_COMMON_CUH
#define GW_DEVICE_GPU_COMMON_CUH

#include "device/gpu/launch.h"

#include <type_traits>

#define GW_DEVICE __device__ __forceinline__
#define GW_UNROLL _Pragma("unroll")

/* Returns from the calling function if `call` gives an error. */
#define GW_LAUNCHED(call)                                                                          \
    do {                                                                                           \
        const cudaError_t gw_error = (call);                                                       \
        if (gw_error != cudaSuccess)                                                               \
            return gw_error;                                                                       \
    } while (0)

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffffU;

/* For kernels with a thread for each element. */
constexpr int block_size = 256;

inline unsigned blocks_for(int64_t threads) {
    return static_cast<unsigned>(gw_divide_up(threads, block_size));
}

constexpr int most_blocks_on_y = 65535;

GW_DEVICE int64_t thread_index() {
    return int64_t{blockIdx.x} * block_size + threadIdx.x;
}

template <class Real>
using Complex = std::conditional_t<sizeof(Real) == 4, float2, double2>;

template <class Real>
constexpr gw_precision precision_of = sizeof(Real) == 4 ? GW_SINGLE : GW_DOUBLE;

template <class Real>
GW_DEVICE Complex<Real> scaled(Complex<Real> value, Real factor) {
    return {value.x * factor, value.y * factor};
}

template <class Value>
GW_DEVICE Value conjugated(Value value) {
    return {value.x, -value.y};
}

template <class Value>
GW_DEVICE Value times(Value a, Value b) {
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

template <class Real>
GW_DEVICE void add_scaled(Complex<Real> &sum, Complex<Real> value, Real factor) {
    sum.x += value.x * factor;
    sum.y += value.y * factor;
}

template <class Real>
GW_DEVICE Real power_of_two(int exponent) {
    if constexpr (sizeof(Real) == 4)
        return __int_as_float((127 + exponent) << 23);
    else
        return __hiloint2double((1023 + exponent) << 20, 0);
}

/* A transform's grid is scaled by 2 to this power. `gauges` may be null. */
GW_DEVICE int exponent_of(const gw_gauge *gauges, int64_t transform) {
    return gauges ? __ldg(&gauges[transform].exponent) : 0;
}

/* The sum of weight(i) * value(i) over i below Count. */
template <int Count, class Weight, class Value>
GW_DEVICE auto dot(Weight weight, Value value) {
    auto sum = scaled(value(0), weight(0));
    GW_UNROLL
    for (int i = 1; i < Count; i++)
        add_scaled(sum, value(i), weight(i));
    return sum;
}

/* Calls `launch` with a value of the precision's real type. */
template <class Launch>
cudaError_t with_real(gw_precision precision, Launch launch) {
    return precision == GW_SINGLE ? launch(float{}) : launch(double{});
}

/* Calls `launch` with `value`, which lies from First to Last, as a compile-time constant. */
template <int First, int Last, class Launch>
cudaError_t with_constant(int value, Launch launch) {
    if (value == First)
        return launch(std::integral_constant<int, First>{});
    if constexpr (First < Last)
        return with_constant<First + 1, Last>(value, launch);
    else
        return cudaErrorInvalidValue;
}

/* Calls `launch` with a value of the precision's real type, and the dimension as a constant. */
template <class Launch>
cudaError_t with_kind(gw_precision precision, int dim, Launch launch) {
    return with_real(precision, [&](auto real) {
        return with_constant<1, 3>(dim, [&](auto axes) { return launch(real, axes); });
    });
}

#endif
