/* The ends of a convolution with maps. A block has the same line of each grid, so it reads that
 * line of the input once, and sums the output's in a fixed order. */
#ifndef GW_FOURIER_GPU_KERNELS_MAPS_CUH
#define GW_FOURIER_GPU_KERNELS_MAPS_CUH

#include "fourier/gpu/kernels/stages.cuh"

/* Like terms round the same way, so only so many are summed before they go into doubles. */
constexpr int maps_in_a_run = 16;

/* Calls work(band, value, shared) for this thread's values of the first line. */
template <class Real, class Work>
GW_DEVICE void for_each_value(const Block<Real> &block, const gw_stage &last, Work work) {
    const Band band = {block.pass, block.lines[0]};
    for (int value = threadIdx.x; value < block.pass.length; value += blockDim.x)
        work(band, value,
             block.start(last, 0, value % last.flies.value) + value / last.flies.value);
}

template <class Real>
GW_DEVICE Complex<Real> map_at(const gw_pass &pass, int lane, int64_t index) {
    const int64_t modes = pass.axes[0].modes * pass.axes[1].modes * pass.axes[2].modes;
    return __ldg(static_cast<const Complex<Real> *>(pass.maps) + lane * modes + index);
}

template <class Real>
GW_DEVICE void apply_maps(const Block<Real> &block, const gw_stage &last) {
    using Value = Complex<Real>;
    const gw_pass &pass = block.pass;
    for_each_value(block, last, [&](const Band &band, int value, Value *shared) {
        if (!band.keeps(value)) {
            for (int lane = 0; lane < block.lanes; lane++)
                shared[lane * pass.row] = {};
            return;
        }
        const int64_t index = band.index(value);
        const Value input =
            scaled(static_cast<const Value *>(pass.input)[index], band.factor<Real>(value));
        _Pragma("unroll 4") for (int lane = 0; lane < block.lanes; lane++) shared[lane * pass.row] =
            times(input, map_at<Real>(pass, lane, index));
    });
}

/* The values are still conjugated. */
template <class Real>
GW_DEVICE void sum_over_maps(const Block<Real> &block, const gw_stage &last) {
    using Value = Complex<Real>;
    const gw_pass &pass = block.pass;
    for_each_value(block, last, [&](const Band &band, int value, const Value *shared) {
        if (!band.keeps(value))
            return;
        const int64_t index = band.index(value);
        Value *output = static_cast<Value *>(pass.output) + index;
        const Value held = pass.adds ? *output : Value{};
        const Real factor = band.factor<Real>(value);
        double2 total = {held.x, held.y};
        for (int first = 0; first < block.lanes; first += maps_in_a_run) {
            Value sum = {};
            _Pragma("unroll 4") for (int lane = first;
                                     lane < min(first + maps_in_a_run, block.lanes); lane++) sum =
                plus(sum, times(shared[lane * pass.row], map_at<Real>(pass, lane, index)));
            total = {total.x + factor * sum.x, total.y - factor * sum.y};
        }
        *output = {Real(total.x), Real(total.y)};
    });
}

#endif
