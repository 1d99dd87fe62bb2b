/* The sum over near pairs. A warp takes 32 sorted targets, one a lane. It scans the bins around
 * them with a source a lane, queues in shared memory those within a cutoff of the targets' bounding
 * box, and meets them 32 at a time. Targets of different columns may lie far apart, so they take
 * turns. */
#include "apps/laplace/gpu/pair.cuh"

/* Sources whose polynomials run side by side. */
constexpr int abreast = 8;
static_assert(abreast <= GW_PAIR_RUN, "they are summed as one run");

/* A gw_split in the pairs' precision, and in the units of scaled_inverse. */
template <class Real>
struct NearKernel {
    Real square_cutoff, to_argument;
    int terms;
    Real coefficients[GW_SPLIT_MAX_TERMS];

    explicit NearKernel(const gw_split &split)
        : square_cutoff(split.cutoff * split.cutoff), to_argument(2 / square_cutoff),
          terms(split.terms) {
        for (int k = 0; k < GW_SPLIT_MAX_TERMS; k++)
            coefficients[k] = split.coefficients[k] / (split.cutoff * inverse_unit<Real>);
    }

    template <int Vectors>
    GW_DEVICE void add(const Point<Real> &target, const Source<Real, Vectors> *sources,
                       Sums<Real, Vectors> &sums) const {
        Real squares[abreast], arguments[abreast], smooth[abreast];
        GW_UNROLL
        for (int j = 0; j < abreast; j++) {
            squares[j] = square_distance(target, sources[j].point);
            arguments[j] = squares[j] * to_argument - 1;
            smooth[j] = coefficients[terms - 1] * arguments[j] + coefficients[terms - 2];
        }
#pragma unroll 2
        for (int k = terms - 3; k >= 0; k--) {
            GW_UNROLL
            for (int j = 0; j < abreast; j++)
                smooth[j] = smooth[j] * arguments[j] + coefficients[k];
        }
        GW_UNROLL
        for (int j = 0; j < abreast; j++) {
            const Real near = scaled_inverse(squares[j]) - smooth[j];
            sums.add(sources[j], below(squares[j], square_cutoff) ? near : 0);
        }
    }
};

template <class Real>
struct Box {
    Point<Real> low, high;

    /* Around the points of the lanes that are `active`. */
    GW_DEVICE Box(const Point<Real> &point, bool active) {
        GW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            Real least = active ? point.at[axis] : Real(INFINITY);
            Real most = active ? point.at[axis] : Real(-INFINITY);
            GW_UNROLL
            for (int distance = 1; distance < warp_size; distance *= 2) {
                least = fmin(least, __shfl_xor_sync(all_lanes, least, distance));
                most = fmax(most, __shfl_xor_sync(all_lanes, most, distance));
            }
            low.at[axis] = least;
            high.at[axis] = most;
        }
    }

    GW_DEVICE Point<Real> nearest_to(Point<Real> point) const {
        GW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const Real at = point.at[axis];
            point.at[axis] = at < low.at[axis]    ? low.at[axis]
                             : at > high.at[axis] ? high.at[axis]
                                                  : at;
        }
        return point;
    }

    GW_DEVICE gw_span bins_near(const gw_bins &bins, int axis) const {
        return gw_bins_near(&bins, axis, low.at[axis], high.at[axis]);
    }
};

/* A ring of two tiles: one fills while the other waits to be met. */
template <class Real, int Vectors>
struct Queue {
    Source<Real, Vectors> *ring;
    int head = 0, length = 0;

    GW_DEVICE void push(const Source<Real, Vectors> &source, bool wanted) {
        const unsigned pushing = __ballot_sync(all_lanes, wanted);
        const int ahead = __popc(pushing & ((1U << threadIdx.x) - 1));
        if (wanted)
            ring[(head + length + ahead) & (2 * warp_size - 1)] = source;
        length += __popc(pushing);
    }

    /* Adds a tile, or all that is left, to the sums. */
    GW_DEVICE void pop(const NearKernel<Real> &kernel, const Point<Real> &target,
                       Sums<Real, Vectors> &sums) {
        const int count = min(length, warp_size);
        if (static_cast<int>(threadIdx.x) >= count)
            ring[head + threadIdx.x] = {};
        __syncwarp();
#pragma unroll 1
        for (int j = 0; j < count; j += abreast) {
            kernel.add(target, ring + head + j, sums);
            sums.end_run();
        }
        sums.settle();
        __syncwarp();
        head ^= warp_size;
        length -= count;
    }
};

/* The sums of every lane's target over this block's slice of the sources near `box`. */
template <class Real, int Vectors>
GW_DEVICE Sums<Real, Vectors> sum_around(const gw_pairs &pairs, const NearKernel<Real> &kernel,
                                         const Box<Real> &box, const Point<Real> &target,
                                         Queue<Real, Vectors> queue) {
    const gw_bins &bins = pairs.bins;
    const gw_span xs = box.bins_near(bins, 0), ys = box.bins_near(bins, 1),
                  zs = box.bins_near(bins, 2);
    Sums<Real, Vectors> sums;
    for (int z = zs.first; z < zs.end; z++)
        for (int y = ys.first; y < ys.end; y++) {
            const uint32_t *column = pairs.starts + gw_bin_number(&bins, 0, y, z);
            const uint32_t end = __ldg(column + xs.end);
            for (uint32_t first = __ldg(column + xs.first) + blockIdx.y * warp_size; first < end;
                 first += pairs.slices * warp_size) {
                const auto source = Source<Real, Vectors>::load(pairs, first + threadIdx.x, end);
                const Real square = square_distance(source.point, box.nearest_to(source.point));
                queue.push(source,
                           first + threadIdx.x < end && below(square, kernel.square_cutoff));
                if (queue.length >= warp_size)
                    queue.pop(kernel, target, sums);
            }
        }
    queue.pop(kernel, target, sums);
    return sums;
}

template <class Real, int Vectors>
__global__ void __launch_bounds__(pair_warps *warp_size)
    sum_near_pairs(const __grid_constant__ gw_pairs pairs,
                   const __grid_constant__ NearKernel<Real> kernel) {
    __shared__ Source<Real, Vectors> rings[pair_warps][2 * warp_size];
    const uint32_t count = pairs.targets.count;
    const uint32_t index = (blockIdx.x * pair_warps + threadIdx.y) * warp_size + threadIdx.x;
    const auto target = Point<Real>::load(pairs.targets, min(index, count - 1));
    const int column = gw_bin_number(&pairs.bins, 0, gw_bin_on(&pairs.bins, 1, target.at[1]),
                                     gw_bin_on(&pairs.bins, 2, target.at[2]));

    for (unsigned waiting = __ballot_sync(all_lanes, index < count); waiting;) {
        const int turn = __shfl_sync(all_lanes, column, __ffs(waiting) - 1);
        const bool active = index < count && column == turn;
        const auto sums = sum_around(pairs, kernel, Box<Real>(target, active), target,
                                     Queue<Real, Vectors>{rings[threadIdx.y]});
        if (active)
            sums.store(pairs, index);
        waiting &= ~__ballot_sync(all_lanes, active);
    }
}

gw_status gw_cuda_sum_near_pairs(gw_context *context, const gw_pairs *pairs) {
    return with_real(pairs->sources.precision, [&](auto real) {
        using Real = decltype(real);
        return enqueue(context, "summing pairs",
                       pairs->vectors == 1 ? sum_near_pairs<Real, 1>
                                           : sum_near_pairs<Real, GW_PAIR_VECTORS>,
                       pair_shape(*pairs, 1), *pairs, NearKernel<Real>(pairs->split));
    });
}
