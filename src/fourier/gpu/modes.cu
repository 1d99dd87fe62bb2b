/* Copies between the modes and the fine grid, and deconvolves on the way. The threads that share
 * threadIdx.y own one row along x, so that they divide only once to find where they are. */
#include "device/gpu/common.cuh"
#include "fourier/gpu/launch.h"
#include "fourier/modes.h"

constexpr int cells_per_thread = 4;

/* A row of an array of the given extents, with the transforms one after another. */
struct Row {
    int64_t y, z, transform;

    GW_DEVICE explicit Row(const int64_t (&extents)[3]) {
        const uint64_t row = uint64_t{blockIdx.x} * blockDim.y + threadIdx.y;
        const uint64_t plane = row / uint64_t(extents[1]);
        y = row - plane * extents[1];
        transform = plane / uint64_t(extents[2]);
        z = plane - transform * extents[2];
    }
};

/* Calls store(x, load(x)) along a row, with several loads in flight. */
template <class Load, class Store>
GW_DEVICE void copy_row(int64_t length, Load load, Store store) {
    const int span = cells_per_thread * blockDim.x;
    for (int64_t first = int64_t{blockIdx.y} * span + threadIdx.x; first < length;
         first += int64_t{gridDim.y} * span) {
        decltype(load(0)) values[cells_per_thread];
        GW_UNROLL
        for (int i = 0; i < cells_per_thread; i++)
            values[i] = load(gw_min(first + i * blockDim.x, length - 1));
        GW_UNROLL
        for (int i = 0; i < cells_per_thread; i++)
            if (first + i * blockDim.x < length)
                store(first + i * blockDim.x, values[i]);
    }
}

template <class Real>
GW_DEVICE Real correction(const gw_mode_map &map, int axis, int64_t frequency) {
    const Real *factors = static_cast<const Real *>(map.corrections[axis]);
    return axis == 0 || factors ? __ldg(factors + llabs(frequency)) : 1;
}

template <class Real>
GW_DEVICE Complex<Real> *grid_row(const gw_mode_map &map, int64_t y, int64_t z, int64_t transform) {
    return static_cast<Complex<Real> *>(map.grid.data) + y * map.grid.stride[1] +
           z * map.grid.stride[2] + transform * map.grid.batch_stride;
}

GW_DEVICE int64_t mode_row(const gw_mode_map &map, int64_t y, int64_t z, int64_t transform) {
    return ((transform * map.modes[2] + z) * map.modes[1] + y) * map.modes[0];
}

template <class Real>
__global__ void crop(const __grid_constant__ gw_mode_map map, int64_t transforms,
                     Complex<Real> *modes) {
    const auto frequency = [&](int axis, int64_t index) {
        return gw_mode_frequency(index, map.modes[axis], map.order);
    };
    const auto cell = [&](int axis, int64_t k) {
        return gw_mode_index(k, map.cells[axis], GW_ORDER_FFT);
    };
    const Row row(map.modes);
    if (row.transform >= transforms)
        return;
    const int64_t ky = frequency(1, row.y), kz = frequency(2, row.z);
    const Real factor = correction<Real>(map, 1, ky) * correction<Real>(map, 2, kz) *
                        power_of_two<Real>(-exponent_of(map.grid.gauges, row.transform));
    const Complex<Real> *from = grid_row<Real>(map, cell(1, ky), cell(2, kz), row.transform);
    Complex<Real> *to = modes + mode_row(map, row.y, row.z, row.transform);
    copy_row(
        map.modes[0],
        [&](int64_t x) {
            const int64_t kx = frequency(0, x);
            return scaled(__ldg(from + cell(0, kx)), factor * correction<Real>(map, 0, kx));
        },
        [&](int64_t x, Complex<Real> value) { to[x] = value; });
}

template <class Real>
__global__ void pad(const __grid_constant__ gw_mode_map map, int64_t transforms,
                    const Complex<Real> *modes) {
    const auto frequency = [&](int axis, int64_t cell) {
        return gw_mode_frequency(cell, map.cells[axis], GW_ORDER_FFT);
    };
    const auto in_band = [&](int axis, int64_t k) {
        return uint64_t(k + map.modes[axis] / 2) < uint64_t(map.modes[axis]);
    };
    const auto index = [&](int axis, int64_t k) {
        return gw_mode_index(k, map.modes[axis], map.order);
    };
    const Row row(map.cells);
    if (row.transform >= transforms)
        return;
    Complex<Real> *to = grid_row<Real>(map, row.y, row.z, row.transform);
    const auto store = [&](int64_t x, Complex<Real> value) { to[x] = value; };
    const int64_t ky = frequency(1, row.y), kz = frequency(2, row.z);
    if (!in_band(1, ky) || !in_band(2, kz))
        return copy_row(
            map.cells[0], [](int64_t) { return Complex<Real>{}; }, store);

    const int exponent = exponent_of(map.grid.gauges, row.transform);
    const Real factor =
        correction<Real>(map, 1, ky) * correction<Real>(map, 2, kz) * power_of_two<Real>(exponent);
    const Complex<Real> *from = modes + mode_row(map, index(1, ky), index(2, kz), row.transform);
    const auto load = [&](int64_t x) {
        const int64_t kx = frequency(0, x);
        return in_band(0, kx)
                   ? scaled(__ldg(from + index(0, kx)), factor * correction<Real>(map, 0, kx))
                   : Complex<Real>{};
    };
    copy_row(map.cells[0], load, store);
}

struct RowLaunch {
    dim3 blocks, threads;

    RowLaunch(const int64_t extents[3], int64_t transforms) {
        /* At most a warp for each row leaves few threads idle. Only long rows get whole blocks. */
        const int64_t wanted = gw_divide_up(extents[0], cells_per_thread);
        const int64_t widest = wanted >= 4 * block_size ? block_size : warp_size;
        while (threads.x < gw_min(wanted, widest))
            threads.x *= 2;
        threads.y = block_size / threads.x;
        blocks.x = gw_divide_up(extents[1] * extents[2] * transforms, threads.y);
        /* Rows are split only as far as it takes to fill a large GPU. */
        blocks.y = gw_min(gw_divide_up(wanted, threads.x), gw_divide_up(4096, blocks.x));
    }
};

cudaError_t gw_launch_crop(cudaStream_t stream, const gw_mode_map *map, int64_t transforms,
                           void *modes) {
    const RowLaunch launch(map->modes, transforms);
    return with_real(map->precision, [&](auto real) {
        using Real = decltype(real);
        crop<Real><<<launch.blocks, launch.threads, 0, stream>>>(
            *map, transforms, static_cast<Complex<Real> *>(modes));
        return cudaGetLastError();
    });
}

cudaError_t gw_launch_pad(cudaStream_t stream, const gw_mode_map *map, int64_t transforms,
                          const void *modes) {
    const RowLaunch launch(map->cells, transforms);
    return with_real(map->precision, [&](auto real) {
        using Real = decltype(real);
        pad<Real><<<launch.blocks, launch.threads, 0, stream>>>(
            *map, transforms, static_cast<const Complex<Real> *>(modes));
        return cudaGetLastError();
    });
}
