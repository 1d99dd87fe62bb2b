/* Spreading and interpolation through a tile in registers. docs/architecture.md has a picture, and
 * the contract of a Tile class.
 *
 * A block takes one chunk of the sorted points. Its tile (gridding/gpu/tiles.h) covers every window
 * that starts in the current bin, and is `depth` slices long. When the points move on to the
 * pencil's next bin, the tile slides: spreading adds only its first slice to the grid, and
 * interpolation loads only one new slice. So a cell meets memory once for each pencil that covers
 * it, however many points touch it. Chunks have equal numbers of points and ignore the borders of
 * pencils, which balances any distribution.
 *
 * Lanes have two roles. In a round (kernels/round.cuh) each owns one of 32 points, and evaluates
 * its weights. In the sums each owns the cells that the Tile gives it, so they need no atomics. */
#ifndef GW_GRIDDING_GPU_KERNELS_PENCIL_CUH
#define GW_GRIDDING_GPU_KERNELS_PENCIL_CUH

#include "gridding/gpu/kernels/crowds.cuh"
#include "gridding/gpu/kernels/double_tile.cuh"
#include "gridding/gpu/kernels/exact.cuh"
#include "gridding/gpu/kernels/lane_tile.cuh"
#include "gridding/gpu/kernels/round.cuh"
#include "gridding/gpu/kernels/slider.cuh"
#include "gridding/gpu/kernels/split_tile.cuh"

/* Calls body(step) on the points from `first` to `end` - 1, Tile::step_size at a time. */
template <class Tile, class Body>
GW_DEVICE void for_steps(int first, int end, Body body) {
#pragma unroll Tile::unroll
    for (; first < end; first += Tile::step_size)
        body(Step<Tile::step_size>{first, end});
}

/* The number of the block's i-th transform. An i past the last transform gives the last. */
template <class Tile>
GW_DEVICE int own_transform(const Work<typename Tile::Real> &work, int i) {
    return min(blockIdx.y * Tile::transforms + i, work.transforms - 1);
}

/* The factors that scale the block's transforms (device/gauge.h), or their reciprocals if Sign is
 * -1. They are kept in shared memory to save registers. */
template <class Tile, int Sign>
struct GaugeFactors {
    using Real = typename Tile::Real;
    Real of[Tile::transforms];

    GW_DEVICE void fetch(const Work<Real> &work) {
        const int i = Rounds<Tile>::lane();
        if (Rounds<Tile>::moves_strengths() && i < Tile::transforms)
            of[i] =
                power_of_two<Real>(Sign * exponent_of(work.gauges, own_transform<Tile>(work, i)));
        __syncwarp();
    }

    /* In a ragged batch each item has its own factor, and a chunk may span several items. */
    GW_DEVICE Real at(const Work<Real> &work, uint32_t bin, int i) const {
        if (work.binning.items == 1)
            return of[i];
        return power_of_two<Real>(Sign * exponent_of(work.gauges, work.item_of(bin)));
    }
};

template <class Tile>
__global__ __launch_bounds__(Tile::warps *warp_size, Tile::least_blocks) void spread_pencils(
    const __grid_constant__ Work<typename Tile::Real> work) {
    using Real = typename Tile::Real;
    __shared__ RoundWeights<Tile> weights;
    __shared__ Strengths<Tile> strengths;
    __shared__ GaugeFactors<Tile, 1> factors;
    await_earlier_kernels();
    Rounds<Tile> rounds(work, weights);
    Slider<Tile, typename Tile::Slice> slider(work);

    /* Strengths are loaded a round ahead of their use, and their indices two rounds ahead. */
    Complex<Real> next[Tile::transforms];
    uint32_t index = __ldg(work.indices + rounds.point(0));
    Crowd<Tile> crowd(work);
    const auto request_strengths = [&](int ahead) {
        GW_UNROLL
        for (int i = 0; i < Tile::transforms; i++)
            next[i] = work.strength(own_transform<Tile>(work, i), index);
        index = __ldg(work.indices + rounds.point(ahead + 1));
    };
    const auto slide = [&] {
        if (__builtin_expect(work.exact.plane_bytes != 0, false))
            slider.tile.flush(slider.slices[0], ExactAdder<Real>(work.exact));
        else
            slider.tile.flush(slider.slices[0], Adder{});
        slider.shift_in({});
    };
    const auto add = [&](Step<Tile::step_size> step) {
        slider.tile.spread(weights, strengths, step, slider.slices);
    };
    /* Moves the tile to a run's bin, and adds the run's points. The last slide and the first step
     * stand outside their loops, so that the step writes its sums straight to the registers that
     * they slide to. */
    const auto take_run = [&](uint32_t bin, int first, int end) {
        if (const uint32_t distance = slider.distance(bin)) {
            _Pragma("unroll 1") for (uint32_t i = 1; i < distance; i++) slide();
            slide();
            if (distance == Tile::depth)
                slider.jump(bin);
            add({first, end});
            first += Tile::step_size;
        }
        for_steps<Tile>(first, end, add);
    };

    if (rounds.moves_strengths())
        request_strengths(0);
    factors.fetch(work);
    for (slider.jump(rounds.first_bin()); rounds.remain(); rounds.advance()) {
        rounds.write_weights();
        if (rounds.moves_strengths()) {
            GW_UNROLL
            for (int i = 0; i < Tile::transforms; i++)
                strengths.values[rounds.lane()][i] =
                    scaled(next[i], factors.at(work, rounds.own_bin(), i));
            request_strengths(1);
        }
        rounds.barrier();
        rounds.for_runs(take_run);
        rounds.barrier();
    }

    /* Empty the tile into the grid. In a crowd, the last block to finish does that for all. */
    const auto next_slice = [&] {
        const auto slice = slider.slices[0];
        slider.shift_in({});
        return slice;
    };
    if (crowd.exists && !crowd.completes(next_slice))
        return;
    _Pragma("unroll 1") for (int k = 0; k < Tile::depth; k++) {
        if (crowd.exists)
            slider.slices[0] = crowd.take(k);
        slide();
    }
}

template <class Tile>
__global__ __launch_bounds__(Tile::warps *warp_size, Tile::least_blocks) void interpolate_pencils(
    const __grid_constant__ Work<typename Tile::Real> work) {
    using Real = typename Tile::Real;
    __shared__ RoundWeights<Tile> weights;
    __shared__ Terms<Tile> terms;
    __shared__ GaugeFactors<Tile, -1> reciprocals;
    await_earlier_kernels();
    Rounds<Tile> rounds(work, weights);
    Slider<Tile, typename Tile::Operand> slider(work);

    /* Where the registers allow, the slice after the tile is loaded before it is needed. */
    constexpr bool looks_ahead = Tile::depth < 10;
    typename Tile::Slice ahead;
    const auto slide = [&] {
        slider.shift_in(looks_ahead ? ahead : slider.tile.load());
        if constexpr (looks_ahead)
            ahead = slider.tile.load();
    };
    const auto refill = [&](uint32_t bin) {
        slider.jump(bin);
        slider.fill();
        if constexpr (looks_ahead)
            ahead = slider.tile.load();
    };
    const auto take_run = [&](uint32_t bin, int first, int end) {
        const uint32_t distance = slider.distance(bin);
        if (distance == Tile::depth) {
            refill(bin);
        } else {
            _Pragma("unroll 1") for (uint32_t i = 0; i < distance; i++) slide();
        }
        for_steps<Tile>(first, end, [&](Step<Tile::step_size> step) {
            slider.tile.interpolate(weights, terms, step, slider.slices);
        });
    };
    /* Adds up the terms that the owners of the cells have left for this lane's point. */
    const auto store_sums = [&](uint32_t index) {
        GW_UNROLL
        for (int i = 0; i < Tile::transforms; i++) {
            const int transform = blockIdx.y * Tile::transforms + i;
            if (transform >= work.transforms)
                break;
            const Complex<Real> sum = dot<Tile::terms>(
                [](int) { return Real{1}; },
                [&](int term) { return terms.at(rounds.lane(), i * Tile::terms + term); });
            work.set_strength(transform, index,
                              scaled(sum, reciprocals.at(work, rounds.own_bin(), i)));
        }
    };

    reciprocals.fetch(work);
    for (refill(rounds.first_bin()); rounds.remain(); rounds.advance()) {
        const uint32_t index = work.index(rounds.point(0));
        rounds.write_weights();
        rounds.barrier();
        rounds.for_runs(take_run);
        rounds.barrier();
        if (rounds.moves_strengths() && rounds.lane() < rounds.size())
            store_sums(index);
    }
}

template <class Tile, bool Spreads>
cudaError_t launch_tile(cudaStream_t stream, const gw_launch_work &work) {
    const dim3 blocks(gw_divide_up(work.end - work.first, work.chunk),
                      gw_divide_up(work.transforms, Tile::transforms));
    const LaunchShape shape = {blocks, Tile::warps * warp_size, 0, work.early};
    const Work<typename Tile::Real> argument(work);
    if constexpr (Spreads)
        return launch_kernel(stream, spread_pencils<Tile>, shape, argument);
    else
        return launch_kernel(stream, interpolate_pencils<Tile>, shape, argument);
}

/* Picks the Tile class for a row of gw_tiles. */
template <class Real, int Dim, int Width, int Row, bool Spreads>
cudaError_t launch_row(cudaStream_t stream, const gw_launch_work &work) {
    constexpr gw_tile shape = gw_tiles[Row];
    if constexpr (!gw_tile_serves(shape, precision_of<Real>, Dim, Width) ||
                  (Dim == 1 && !Spreads)) {
        return cudaErrorInvalidValue;
    } else if constexpr (shape.tensor && std::is_same_v<Real, float>) {
        return launch_tile<SplitTile<Dim, Width, Row, Spreads>, Spreads>(stream, work);
    } else if constexpr (shape.tensor) {
        return launch_tile<DoubleTile<Dim, Width, Row, Spreads>, Spreads>(stream, work);
    } else {
        using Alone = LaneTile<Real, Dim, Width, Row, Spreads, false>;
        using Batched = LaneTile<Real, Dim, Width, Row, Spreads, true>;
        /* Sharing changes the order of spreading's sums, and exact ones must not depend on it. */
        if constexpr (shape.teams > 1 && Dim > 1)
            if (gw_tile_shares_weights(shape, work.transforms) && !work.exact.plane_bytes)
                return launch_tile<Batched, Spreads>(stream, work);
        return launch_tile<Alone, Spreads>(stream, work);
    }
}

template <class Real>
cudaError_t launch_pencils(cudaStream_t stream, const gw_launch_work &work, bool spreads) {
    return with_shape<Real>(work, [&](auto dim, auto width) {
        constexpr int Dim = dim, Width = width;
        return with_constant<0, GW_TILE_COUNT - 1>(work.tile, [&](auto row) {
            constexpr int Row = row;
            return spreads ? launch_row<Real, Dim, Width, Row, true>(stream, work)
                           : launch_row<Real, Dim, Width, Row, false>(stream, work);
        });
    });
}

#endif
