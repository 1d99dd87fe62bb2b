/* How a block takes its chunk of the sorted points: in rounds of 32, where lane i owns point i.
 *
 * The warps of a block divide a round's chores: chore a < dim evaluates the weights of axis a, and
 * chore dim moves the strengths. Each round's bins and positions are loaded a round ahead. */
#ifndef GW_GRIDDING_GPU_KERNELS_ROUND_CUH
#define GW_GRIDDING_GPU_KERNELS_ROUND_CUH

#include "gridding/gpu/kernels/exchange.cuh"
#include "gridding/gpu/kernels/slider.cuh"

template <class Tile>
class Rounds {
    using Real = typename Tile::Real;
    static constexpr int dim = Tile::dim;

  public:
    GW_DEVICE Rounds(const Work<Real> &work, RoundWeights<Tile> &weights)
        : work(work), weights(weights), first(work.first + blockIdx.x * work.chunk),
          end(min(first + work.chunk, work.end)) {
        request(0);
        for_own_axes([](auto &table, int) { table.clear(lane()); });
    }

    GW_DEVICE bool remain() const {
        return first < end;
    }

    GW_DEVICE void advance() {
        first += round_size;
    }

    static GW_DEVICE int lane() {
        return threadIdx.x % warp_size;
    }

    static GW_DEVICE bool moves_strengths() {
        return has_chore(dim);
    }

    GW_DEVICE int size() const {
        return min(end - first, round_size);
    }

    /* This lane's point, `ahead` rounds from now. Lanes past the end repeat the last. */
    GW_DEVICE uint32_t point(int ahead) const {
        return min(first + ahead * round_size + lane(), end - 1);
    }

    /* The bin of this lane's point. Valid after write_weights. */
    GW_DEVICE uint32_t own_bin() const {
        return bin;
    }

    GW_DEVICE uint32_t first_bin() const {
        return __shfl_sync(all_lanes, next_bin, 0);
    }

    /* Evaluates this round's weights into shared memory, and starts loading the next round. */
    GW_DEVICE void write_weights() {
        for_own_axes([&](auto &table, int axis) {
            const Position<Real> position = next.axis[axis];
            const int turn =
                axis == dim - 1 ? turn_of<Tile>(work.template place_of<dim>(next_bin).slide) : 0;
            table.put(lane(), position.cell() + turn * Tile::shape.slide,
                      Weights<Real, Tile::width>(work, position).at);
        });
        bin = next_bin;
        request(1);
    }

    /* Calls body(bin, begin, end) for each run of this round's points that share a bin. */
    template <class Body>
    GW_DEVICE void for_runs(Body body) const {
        const int count = size();
        for (int begin = 0; begin < count;) {
            const uint32_t run_bin = __shfl_sync(all_lanes, bin, begin);
            const int run_end =
                min(warp_size - __clz(__ballot_sync(all_lanes, bin == run_bin)), count);
            body(run_bin, begin, run_end);
            begin = run_end;
        }
    }

    static GW_DEVICE void barrier() {
        if constexpr (Tile::warps == 1)
            __syncwarp();
        else
            __syncthreads();
    }

  private:
    const Work<Real> &work;
    RoundWeights<Tile> &weights;
    uint32_t first;
    const uint32_t end;
    uint32_t bin, next_bin;
    Positions<Real, dim> next;

    static GW_DEVICE bool has_chore(int chore) {
        return Tile::warps == 1 || chore % Tile::warps == threadIdx.x / warp_size;
    }

    /* Calls body(table, axis) for each axis whose weights are this warp's chore. */
    template <class Body>
    GW_DEVICE void for_own_axes(Body body) {
        if (has_chore(0))
            body(weights.x, 0);
        if constexpr (dim == 3)
            if (has_chore(1))
                body(weights.y, 1);
        if constexpr (dim >= 2)
            if (has_chore(dim - 1))
                body(weights.z, dim - 1);
    }

    GW_DEVICE void request(int ahead) {
        next_bin = __ldg(work.bins + point(ahead));
        const Positions<Real, dim> &stored = work.template position<dim>(point(ahead));
        GW_UNROLL
        for (int axis = 0; axis < dim; axis++)
            if (has_chore(axis))
                next.axis[axis].bits = __ldg(&stored.axis[axis].bits);
    }
};

#endif
