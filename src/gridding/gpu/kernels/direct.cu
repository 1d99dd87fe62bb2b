/* Interpolation with a thread for each point, straight from the grid. Sorted neighbours read the
 * same cells, so the cache does what a tile would: well enough for narrow windows, and better for
 * sparse points, whose tiles would be mostly unused. A thread's weights serve several transforms.
 * Unlike a tile, it takes the points in any order. */
#include "gridding/gpu/kernels/points.cuh"

constexpr int transforms_per_thread = 8;

/* The weighted sum along one row of the window. Only a row that wraps computes each index. */
template <class Real, int Width>
GW_DEVICE Complex<Real> sum_row(const Complex<Real> *row, int64_t first, int64_t cells,
                                const Weights<Real, Width> &weights) {
    const auto weight = [&](int i) { return weights.at[i]; };
    if (first + Width <= cells)
        return dot<Width>(weight, [&](int i) { return __ldg(row + first + i); });
    int64_t x = first - 1;
    return dot<Width>(weight, [&](int) { return __ldg(row + (x = x + 1 == cells ? 0 : x + 1)); });
}

/* The weighted sum of inner(line) along a slower axis. */
template <bool Unrolled, class Real, int Width, class Inner>
GW_DEVICE Complex<Real> sum_lines(const Complex<Real> *start, uint32_t cell, uint32_t cells,
                                  int64_t bytes, const Weights<Real, Width> &weights, Inner inner) {
    constexpr int unroll = Unrolled ? Width : 1;
    Complex<Real> sum = {};
#pragma unroll unroll
    for (int i = 0; i < Width; i++) {
        add_scaled(sum, inner(moved(start, cell * bytes)), weights.at[i]);
        cell = cell + 1 == cells ? 0 : cell + 1;
    }
    return sum;
}

template <class Real, int Dim, int Width>
__global__
__launch_bounds__(block_size) void interpolate_points(const __grid_constant__ Work<Real> work) {
    using Value = Complex<Real>;
    constexpr bool narrow = Width <= 8;
    await_earlier_kernels();
    const uint32_t point = work.first + blockIdx.x * block_size + threadIdx.x;
    if (point >= work.end)
        return;

    const gw_binning &binning = work.binning;
    const Corner<Real, Dim> at(work, point);
    const uint32_t index = work.index(point);
    const Weights<Real, Width> x_weights(work, at.along_x), y_weights(work, at.along_y),
        z_weights(work, at.along_z);

    const auto row = [&](const Value *start) {
        return sum_row(start, at.x, binning.cells[0], x_weights);
    };
    const auto plane = [&](const Value *start) {
        return sum_lines<narrow>(start, at.y, binning.cells[1], work.y_stride * sizeof(Value),
                                 y_weights, row);
    };
    const uint32_t item = binning.items > 1 ? work.item_of(at.bin) : 0;
    const int first = blockIdx.y * transforms_per_thread;
    const int end = min(first + transforms_per_thread, work.transforms);
    _Pragma("unroll 1") for (int transform = first; transform < end; transform++) {
        const Value *grid = moved(at.grid, transform * work.batch_bytes);
        const int exponent = exponent_of(work.gauges, item + transform);
        Value result;
        if constexpr (Dim == 1)
            result = row(grid);
        else if constexpr (Dim == 2)
            result = sum_lines<narrow>(grid, at.z, binning.cells[2], work.z_bytes, z_weights, row);
        else
            result =
                sum_lines<Width <= 4>(grid, at.z, binning.cells[2], work.z_bytes, z_weights, plane);
        work.set_strength(transform, index, scaled(result, power_of_two<Real>(-exponent)));
    }
}

cudaError_t gw_launch_direct(cudaStream_t stream, const gw_launch_work *work) {
    const dim3 blocks(blocks_for(work->end - work->first),
                      gw_divide_up(work->transforms, transforms_per_thread));
    return with_real(work->sorted.precision, [&](auto real) {
        using Real = decltype(real);
        return with_shape<Real>(*work, [&](auto dim, auto width) {
            constexpr int Dim = dim, Width = width;
            return launch_kernel(stream, interpolate_points<Real, Dim, Width>,
                                 {blocks, block_size, 0, work->early}, Work<Real>(*work));
        });
    });
}
