/* Values and gradients with a thread for each point, straight from the grid.
 *
 * Each cell is read once. The sums go along x, then y, then z. Each keeps the sums of the axes
 * before it under its own weights, and adds one more: the value under its slopes. */
#include "gridding/gpu/kernels/points.cuh"
#include "gridding/gridding.h"

constexpr int threads = 128;

template <class Real>
struct Smoothed {
    static constexpr int degree = GW_WINDOW_DEGREE(max_width<Real>) + 1;
    Real coefficients[degree + 1][max_width<Real> / 2 + 1];

    explicit Smoothed(const gw_smoothed_window &window) {
        for (int power = 0; power <= degree; power++)
            for (int i = 0; i <= max_width<Real> / 2; i++)
                coefficients[power][i] = static_cast<Real>(window.coefficients[power][i]);
    }
};

/* The weights and slopes of one axis, in the Width + 1 cells of the smoothed window. */
template <class Real, int Width>
struct Axis {
    Weights<Real, Width + 1, GW_WINDOW_DEGREE(Width) + 1> weights;
    Real slopes[Width + 1];

    GW_DEVICE Axis(const Work<Real> &work, const Smoothed<Real> &window, Position<Real> position)
        : weights(window, position) {
        const Weights<Real, Width> plain(work, position);
        GW_UNROLL
        for (int i = 0; i <= Width; i++)
            slopes[i] = (i > 0 ? plain.at[i - 1] : 0) - (i < Width ? plain.at[i] : 0);
    }
};

/* A value, and its derivatives along the first Axes axes. */
template <class Real, int Axes>
struct Jet {
    Complex<Real> of[Axes + 1];
};

/* Sums inner(cell) along one more axis, which has `cells` cells. */
template <int Axes, int Unroll, class Real, int Width, class Inner>
GW_DEVICE Jet<Real, Axes> sum_along(const Axis<Real, Width> &axis, uint32_t cell, uint32_t cells,
                                    Inner inner) {
    Jet<Real, Axes> sum = {};
#pragma unroll Unroll
    for (int i = 0; i <= Width; i++) {
        const Jet<Real, Axes - 1> term = inner(cell);
        GW_UNROLL
        for (int k = 0; k < Axes; k++)
            add_scaled(sum.of[k], term.of[k], axis.weights.at[i]);
        add_scaled(sum.of[Axes], term.of[0], axis.slopes[i]);
        cell = cell + 1 == cells ? 0 : cell + 1;
    }
    return sum;
}

/* Unless a window Wraps along x, the cells of a row are at constant distances. */
template <int Dim, bool Wraps, class Real, int Width>
GW_DEVICE Jet<Real, Dim> sum_window(const Work<Real> &work, const Corner<Real, Dim> &at,
                                    const Complex<Real> *grid, const Axis<Real, Width> &x,
                                    const Axis<Real, Width> &y, const Axis<Real, Width> &z) {
    constexpr int all = Width + 1, rows_unrolled = Wraps || Width > 8 ? 1 : all;
    const int64_t *cells = work.binning.cells;
    const auto row = [&](const Complex<Real> *start) {
        int i = 0;
        return sum_along<1, all>(x, at.x, cells[0], [&](uint32_t cell) {
            return Jet<Real, 0>{{__ldg(Wraps ? start + cell : start + at.x + i++)}};
        });
    };
    const auto slice = [&](uint32_t number) {
        const Complex<Real> *start = moved(grid, number * work.z_bytes);
        if constexpr (Dim == 2)
            return row(start);
        else
            return sum_along<2, rows_unrolled>(y, at.y, cells[1], [&](uint32_t line) {
                return row(start + line * work.y_stride);
            });
    };
    constexpr int slices_unrolled = Dim == 2 ? rows_unrolled : 1;
    return sum_along<Dim, slices_unrolled>(z, at.z, cells[2], slice);
}

template <class Real, int Dim, int Width>
__global__
__launch_bounds__(threads) void differentiate(const __grid_constant__ Work<Real> work,
                                              const __grid_constant__ Smoothed<Real> window,
                                              const __grid_constant__ gw_derivatives results) {
    await_earlier_kernels();
    const uint32_t point = blockIdx.x * threads + threadIdx.x;
    if (point >= work.count)
        return;
    const Corner<Real, Dim> at(work, point);
    const Axis<Real, Width> x(work, window, at.along_x), y(work, window, at.along_y),
        z(work, window, at.along_z);
    const Complex<Real> *grid = moved(at.grid, blockIdx.y * work.batch_bytes);
    const Jet<Real, Dim> sum = __any_sync(__activemask(), at.x + Width >= work.binning.cells[0])
                                   ? sum_window<Dim, true>(work, at, grid, x, y, z)
                                   : sum_window<Dim, false>(work, at, grid, x, y, z);

    const Real reciprocal = power_of_two<Real>(-exponent_of(work.gauges, blockIdx.y));
    const int64_t first = int64_t{blockIdx.y} * work.count, index = work.index(point);
    if (results.values)
        store_value(results.values, first + index, work.real, scaled(sum.of[0], reciprocal));
    GW_UNROLL
    for (int axis = 0; axis < Dim; axis++)
        store_value(results.gradient, first * Dim + index * results.stride + results.offsets[axis],
                    work.real,
                    scaled(scaled(sum.of[axis + 1], Real(results.scales[axis])), reciprocal));
}

cudaError_t gw_launch_gradient(cudaStream_t stream, const gw_launch_work *work,
                               const gw_smoothed_window *window, const gw_derivatives *results) {
    const dim3 blocks(gw_divide_up(work->sorted.count, threads), work->transforms);
    return with_real(work->sorted.precision, [&](auto real) {
        using Real = decltype(real);
        return with_shape<Real>(*work, [&](auto dim, auto width) {
            constexpr int Dim = dim, Width = width;
            if constexpr (Dim == 1)
                return cudaErrorInvalidValue;
            else
                return launch_kernel(stream, differentiate<Real, Dim, Width>,
                                     {blocks, threads, 0, work->early}, Work<Real>(*work),
                                     Smoothed<Real>(*window), *results);
        });
    });
}
