/* The operations of device/arrays.h, with a thread for each element. */
#include "device/gpu/common.cuh"
#include "device/gpu/operations.h"

template <class Real>
__global__ void make_factors(const __grid_constant__ gw_factor_rule rule,
                             const __grid_constant__ gw_points points, void *factors) {
    const int64_t point = thread_index();
    if (point >= points.count)
        return;
    double window = 1, sine, cosine;
    for (int axis = 0; axis < rule.dim; axis++)
        if (rule.squeeze[axis] != 0)
            window *= gw_prolate_at(&rule.prolate, gw_factor_argument(&rule, &points, axis, point));
    sincos(gw_factor_phase(&rule, &points, point), &sine, &cosine);
    static_cast<Complex<Real> *>(factors)[point] = {Real(cosine / window), Real(sine / window)};
}

/* A thread takes one column of several rows, so shared factors come from its cache. */
template <class Real>
__global__ void multiply(const __grid_constant__ gw_multiplication product) {
    using Value = Complex<Real>;
    const int64_t column = thread_index();
    if (column >= product.length)
        return;
    const Value *input = static_cast<const Value *>(product.input) + column;
    const Value *factors = static_cast<const Value *>(product.factors);
    Value *output = static_cast<Value *>(product.output) + column;
    for (int64_t row = blockIdx.y; row < product.count; row += gridDim.y) {
        const Real scale =
            Real(product.scale) * power_of_two<Real>(exponent_of(product.gauges, row));
        Value value = scaled(input[row * product.input_stride], scale);
        if (factors) {
            const Value factor = __ldg(factors + row * product.factors_stride + column);
            value = times(value, product.conjugate ? conjugated(factor) : factor);
        }
        output[row * product.length] = value;
    }
}

__global__ void map_reals(const __grid_constant__ gw_real_map map) {
    if (thread_index() < map.length)
        gw_real_map_at(&map, blockIdx.y, thread_index());
}

gw_status gw_cuda_make_factors(gw_context *context, gw_precision precision,
                               const gw_factor_rule *rule, const gw_points *points, void *factors) {
    return enqueue(context, "computing phases", GW_KERNEL_FOR(precision, make_factors),
                   {blocks_for(points->count)}, *rule, *points, factors);
}

gw_status gw_cuda_multiply(gw_context *context, const gw_multiplication *product) {
    if (product->gauges) {
        gw_gauging gauging = {};
        gauging.precision = product->precision;
        gauging.count = product->count;
        gauging.length = product->length;
        gauging.input = product->input;
        gauging.may_overflow = true;
        gauging.gauges = product->gauges;
        GW_CUDA_TRY(gw_launch_gauge(context, &gauging), "a product");
    }
    constexpr int rows_per_thread = 4;
    const dim3 blocks(blocks_for(product->length),
                      gw_min(gw_divide_up(product->count, rows_per_thread), most_blocks_on_y));
    return enqueue(context, "a product", GW_KERNEL_FOR(product->precision, multiply), {blocks},
                   *product);
}

gw_status gw_cuda_map_reals(gw_context *context, const gw_real_map *map) {
    const dim3 blocks(blocks_for(map->length), map->rows);
    return enqueue(context, "mapping reals", map_reals, {blocks}, *map);
}
