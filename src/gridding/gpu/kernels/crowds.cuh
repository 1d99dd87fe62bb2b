/* Spreading where very many points share a bin.
 *
 * Each of a crowded bin's blocks would add much the same sum to the same cells, and the rounding
 * errors of such additions do not cancel. So those blocks add their tiles to an accumulator of
 * about twice the precision, and only the last to finish adds the total to the grid.
 *
 * The sorted points are cut into sections of some chunks. A crowd is a run of sections that lie
 * wholly in one bin, and it uses the accumulator of its first section. That is laid out as the
 * threads' registers are, which works because all the blocks of a crowd have their tiles in the
 * same place. */
#ifndef GW_GRIDDING_GPU_KERNELS_CROWDS_CUH
#define GW_GRIDDING_GPU_KERNELS_CROWDS_CUH

#include "gridding/gpu/kernels/points.cuh"

/* One real of an accumulator. take() leaves it zero, for the next launch. */
template <class Real>
struct WideSum;

template <>
struct WideSum<float> {
    double sum;

    GW_DEVICE void add(float term) {
        send_sum(&sum, term);
    }

    GW_DEVICE float take() {
        const double total = __ldcg(&sum);
        sum = 0;
        return total;
    }
};

template <>
struct WideSum<double> {
    double sum, remainder;

    /* The sum before the addition gives its rounding error exactly, by Knuth's two-sum. */
    GW_DEVICE void add(double term) {
        const double before = atomicAdd(&sum, term), after = before + term, taken = after - before;
        send_sum(&remainder, (before - (after - taken)) + (term - taken));
    }

    GW_DEVICE double take() {
        const double total = __ldcg(&sum) + __ldcg(&remainder);
        sum = remainder = 0;
        return total;
    }
};

/* A search by a whole warp, which divides the range by 32 in each step. Returns the first of `low`
 * to `high` - 1 that passes the test, or `high`. All later ones must pass too. */
template <class Test>
GW_DEVICE uint32_t first_to_pass(uint32_t low, uint32_t high, Test test) {
    _Pragma("unroll 1") while (low < high) {
        const uint32_t step = (high - low + warp_size - 1) / warp_size;
        const uint32_t own = low + (threadIdx.x % warp_size + 1) * step - 1;
        low += step * __popc(__ballot_sync(all_lanes, own < high && !test(own)));
        high = min(high, low + step - 1);
    }
    return low;
}

/* This block's crowd, if one `exists`. It takes one slice at a time, to save registers. */
template <class Tile>
class Crowd {
    using Real = typename Tile::Real;
    using Slice = typename Tile::Slice;
    static constexpr int threads = Tile::warps * warp_size, reals = sizeof(Slice) / sizeof(Real);
    static_assert(Tile::depth * threads * reals * sizeof(WideSum<Real>) ==
                  gw_accumulator_bytes(Tile::shape, Tile::width));

    const Work<Real> &work;

  public:
    const bool exists;

    GW_DEVICE explicit Crowd(const Work<Real> &work)
        : work(work), exists(work.sections > 0 && own_section() < work.sections &&
                             first_bin(own_section()) == last_bin(own_section())) {}

    /* Adds the block's slices, which next_slice() yields, to the accumulator. Returns whether all
     * the other blocks have done so already. */
    template <class NextSlice>
    GW_DEVICE bool completes(NextSlice next_slice) {
        const uint32_t own = own_section(), bin = first_bin(own);
        const auto has_begun = [&](uint32_t section) { return first_bin(section) == bin; };
        const auto has_ended = [&](uint32_t section) { return last_bin(section) != bin; };
        /* Find the crowd's sections. Most crowds are short, so look within 32 of this one first. */
        const uint32_t before = own - min(own, warp_size);
        const uint32_t after = min(own + warp_size, work.sections - 1);
        const bool starts_near = !has_begun(before), ends_near = has_ended(after);
        const uint32_t first = first_to_pass(starts_near ? before : 0, own, has_begun);
        const uint32_t end = first_to_pass(own + 1, ends_near ? after : work.sections, has_ended);
        const size_t number = size_t{blockIdx.y} * work.sections + first;
        accumulator = static_cast<WideSum<Real> *>(work.crowds.accumulators) +
                      number * Tile::depth * reals * threads + threadIdx.x;
        _Pragma("unroll 1") for (int k = 0; k < Tile::depth; k++) {
            const Slice slice = next_slice();
            GW_UNROLL
            for (int i = 0; i < reals; i++)
                if (const Real sum = reinterpret_cast<const Real *>(&slice)[i])
                    accumulator[(k * reals + i) * threads].add(sum);
        }
        return arrives_last(work.crowds.arrivals + number, (end - first) * work.section_chunks);
    }

    /* The whole crowd's k-th slice, for the block that completes it. */
    GW_DEVICE Slice take(int k) const {
        Slice slice;
        GW_UNROLL
        for (int i = 0; i < reals; i++)
            reinterpret_cast<Real *>(&slice)[i] = accumulator[(k * reals + i) * threads].take();
        return slice;
    }

  private:
    WideSum<Real> *accumulator = nullptr;

    GW_DEVICE uint32_t own_section() const {
        return blockIdx.x / work.section_chunks;
    }

    GW_DEVICE uint32_t first_bin(uint32_t section) const {
        return __ldg(work.bins + work.first + section * work.crowds.section);
    }

    GW_DEVICE uint32_t last_bin(uint32_t section) const {
        return __ldg(work.bins + work.first + (section + 1) * work.crowds.section - 1);
    }

    /* Counts this block as finished, and says whether it is the last. That resets the count. */
    static GW_DEVICE bool arrives_last(uint32_t *arrivals, uint32_t blocks) {
        __threadfence();
        __syncthreads();
        const bool last =
            __syncthreads_or(threadIdx.x == 0 && atomicInc(arrivals, blocks - 1) == blocks - 1);
        if (last)
            __threadfence();
        return last;
    }
};

#endif
