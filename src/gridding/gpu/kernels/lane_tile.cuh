/* A Tile that one warp holds, and sums with ordinary multiply-adds.
 *
 * The warp is 1, 2 or 4 teams, each with a whole copy of the tile. In a team, eight lanes lie along
 * x and each owns every eighth cell; the team's sets of eight divide y among them. A lane owns its
 * cells through all of z, so that sliding moves nothing between lanes.
 *
 * Teams take different points or, if Batched, the same point of different transforms. Either way
 * one load from shared memory serves them all, and those loads are what limits narrow windows. */
#ifndef GW_GRIDDING_GPU_KERNELS_LANE_TILE_CUH
#define GW_GRIDDING_GPU_KERNELS_LANE_TILE_CUH

#include "gridding/gpu/kernels/exchange.cuh"

template <class RealType, int Dim, int Width, int Row, bool Spreads, bool Batched>
class LaneTile {
  public:
    static constexpr gw_tile shape = gw_tiles[Row];

  private:
    static constexpr int teams = shape.teams, team_size = warp_size / teams;
    static constexpr int own_x = shape.x / 8, own_y = Dim == 3 ? shape.y * 8 / team_size : 1;

  public:
    using Real = RealType;
    using Value = Complex<Real>;
    using XWeights = WeightsByCell<Real, shape.x, shape.x - Width + 1>;
    using YWeights =
        std::conditional_t<Dim == 3, WeightsByPoint<Real, shape.y, shape.y - Width + 1>, NoWeights>;
    static constexpr bool is_ring = !Spreads;
    using ZWeights =
        std::conditional_t<Dim >= 2, WeightsByPoint<Real, Width, is_ring ? Width : 1>, NoWeights>;
    static constexpr int dim = Dim, width = Width, warps = 1, least_blocks = 0;
    static constexpr int depth = gw_tile_depth(shape, Width);
    static constexpr int transforms = Batched ? teams : 1, terms = team_size;
    static constexpr bool terms_by_point = true;
    static constexpr int step_size = Batched ? 1 : teams;
    static constexpr int unroll = own_x * own_y * depth <= 28 && step_size == 1 ? 2 : 1;

    /* This lane's cells of one slice. */
    struct Slice {
        Value cells[own_y][own_x];
    };
    using Operand = Slice;

    Cursor<1> next;

    GW_DEVICE explicit LaneTile(const Work<Real> &work) : work(work) {}

    GW_DEVICE void enter(uint32_t number) {
        const auto pencil =
            work.template pencil<Dim>(number, min(transform(), work.transforms - 1));
        grid = pencil.grid;
        const int64_t first_x = pencil.x + lane_x();
        GW_UNROLL
        for (int i = 0; i < own_x; i++)
            columns[i] = static_cast<Offset>(wrap(first_x + 8 * i, work.binning.cells[0]));
        if constexpr (Dim == 3) {
            const Offset first_y = pencil.y + lane_y();
            GW_UNROLL
            for (int j = 0; j < own_y; j++)
                rows[j] = wrap<Offset>(first_y + j, work.binning.cells[1]) * Offset(work.y_stride);
        }
    }

    GW_DEVICE void seek(uint32_t slide) {
        if constexpr (Dim > 1)
            next.start(work.binning, slide);
    }

    GW_DEVICE Slice load() {
        const Value *plane = next_plane();
        Slice slice;
        for_cells([&](int j, int i) { slice.cells[j][i] = __ldg(plane + offset(j, i)); });
        return slice;
    }

    /* Teams that took different points add up their copies, and share out the writing. */
    template <class Add>
    GW_DEVICE void flush(const Slice &slice, Add add_to_grid) {
        Value *plane = next_plane();
        for_cells([&](int j, int i) {
            Value sum = slice.cells[j][i];
            GW_UNROLL
            for (int distance = warp_size / step_size; distance < warp_size; distance *= 2) {
                sum.x += __shfl_xor_sync(all_lanes, sum.x, distance);
                sum.y += __shfl_xor_sync(all_lanes, sum.y, distance);
            }
            const bool writes =
                Batched ? transform() < work.transforms : (j * own_x + i) % teams == team();
            if (writes)
                add_to_grid(plane + offset(j, i), sum);
        });
    }

    GW_DEVICE void spread(RoundWeights<LaneTile> &weights, const Strengths<LaneTile> &strengths,
                          Step<step_size> step, Slice *slices) const {
        with_point(step, [&](int point) {
            const Value strength = strengths.values[point][Batched ? team() : 0];
            for_cells([&](int j, int i) {
                const Value value = scaled(scaled(strength, x_weight(weights, point, i)),
                                           y_weight(weights, point, j));
                GW_UNROLL
                for (int k = 0; k < depth; k++)
                    add_scaled(slices[k].cells[j][i], value, z_weight(weights, point, k));
            });
        });
    }

    GW_DEVICE void interpolate(RoundWeights<LaneTile> &weights, Terms<LaneTile> &results,
                               Step<step_size> step, const Slice *slices) const {
        with_point(step, [&](int point) {
            const Value term = dot<own_x>(
                [&](int i) { return x_weight(weights, point, i); },
                [&](int i) {
                    return dot<own_y>([&](int j) { return y_weight(weights, point, j); },
                                      [&](int j) {
                                          return dot<depth>(
                                              [&](int k) { return z_weight(weights, point, k); },
                                              [&](int k) { return slices[k].cells[j][i]; });
                                      });
                });
            results.at(point, threadIdx.x % (transforms * terms)) = term;
        });
    }

  private:
    /* The gridder refuses a 3D grid whose planes overflow this. */
    using Offset = std::conditional_t<Dim == 3, uint32_t, int64_t>;

    const Work<Real> &work;
    Value *grid;
    Offset columns[own_x], rows[own_y];

    static GW_DEVICE int team() {
        return teams == 1 ? 0 : threadIdx.x / team_size;
    }

    static GW_DEVICE int lane_x() {
        return threadIdx.x % 8;
    }

    static GW_DEVICE int lane_y() {
        return threadIdx.x % team_size / 8 * own_y;
    }

    static GW_DEVICE int transform() {
        return blockIdx.y * transforms + (Batched ? team() : 0);
    }

    GW_DEVICE Offset offset(int j, int i) const {
        return Dim == 3 ? rows[j] + columns[i] : columns[i];
    }

    GW_DEVICE Value *next_plane() {
        return Dim == 1 ? grid : moved(grid, next.take(work));
    }

    static GW_DEVICE Real x_weight(RoundWeights<LaneTile> &weights, int point, int i) {
        return weights.x.at(point, lane_x() + 8 * i);
    }

    static GW_DEVICE Real y_weight(RoundWeights<LaneTile> &weights, int point, int j) {
        if constexpr (Dim == 3)
            return weights.y.at(point, lane_y() + j);
        else
            return 1;
    }

    static GW_DEVICE Real z_weight(RoundWeights<LaneTile> &weights, int point, int k) {
        if constexpr (Dim >= 2)
            return weights.z.at(point, k);
        else
            return 1;
    }

    template <class Body>
    static GW_DEVICE void for_cells(Body body) {
        GW_UNROLL
        for (int j = 0; j < own_y; j++) {
            GW_UNROLL
            for (int i = 0; i < own_x; i++)
                body(j, i);
        }
    }

    template <class Body>
    static GW_DEVICE void with_point(Step<step_size> step, Body body) {
        const int point = step.first + (Batched ? 0 : team());
        if (step_size == 1 || point < step.end)
            body(point);
    }
};

#endif
