/* The usual filter on a course that a team of threads holds in registers, a chunk of consecutive
 * samples each. A block is either one warp of small teams or one large team.
 *
 * The numerator needs only the end of the neighbour's chunk. For the recursion, each thread runs
 * through its chunk from zero, a scan over the team finds what should have come in, and that is
 * added, decayed by the powers of the pole. The two directions must alternate: each has its own
 * shared memory, which the other's barrier protects. */
#ifndef GW_APPS_TEMPORAL_GPU_TEAM_CUH
#define GW_APPS_TEMPORAL_GPU_TEAM_CUH

#include "apps/temporal/gpu/iteration.cuh"

constexpr int halo = GW_USUAL_TAPS - 1;
constexpr int warp_levels = 5; /* of a scan */
constexpr int most_warps = GW_MAX_TEAM / warp_size;

/* Computed on the host, so that the kernel finds it in constant memory. */
template <class Real>
struct Coefficients {
    Real taps[GW_USUAL_TAPS];
    Real powers[GW_MAX_CHUNK];    /* pole^(i + 1) */
    Real decays[warp_levels + 1]; /* pole^(chunk 2^level) */
    int levels;                   /* of the scan in a warp, after which the decay is negligible */
    bool short_memory;            /* the powers after the first `halo` are negligible */
    Real step, inverse_samples;
};

/* Shared memory for one direction. The edges of all threads follow those of both. */
template <class Real>
struct Exchange {
    Real zeros[halo]; /* the neighbour of a team's first thread */
    Real carries[most_warps];
    Real sums[most_warps];
};

template <class Real, int Chunk>
class Team {
  public:
    static size_t shared_bytes(int block) {
        return 2 * (sizeof(Exchange<Real>) + block * sizeof(Real[halo]));
    }

    GW_DEVICE Team(const Coefficients<Real> &coefficients, int threads)
        : filter(coefficients), threads(threads), rank(threadIdx.x % threads) {
        if (threadIdx.x < halo)
            exchange(forward).zeros[threadIdx.x] = exchange(backward).zeros[threadIdx.x] = 0;
        lane_decays[0] = decay_over(rank % warp_size);
        lane_decays[1] = decay_over(warp_size - 1 - rank % warp_size);
    }

    GW_DEVICE int first_sample() const {
        return rank * Chunk;
    }

    /* Applies the numerator. The output may be the input. */
    template <int Direction>
    GW_DEVICE void convolve(const Real (&input)[Chunk], Real (&output)[Chunk]) const {
        Real *edge = edges(Direction) + threadIdx.x * halo;
        GW_UNROLL
        for (int back = 0; back < halo; back++)
            edge[back] = input[at<Direction>(Chunk - 1 - back)];
        __syncthreads();
        const Real *before =
            rank_along(Direction) > 0 ? edge - Direction * halo : exchange(Direction).zeros;
        GW_UNROLL
        for (int i = Chunk - 1; i >= 0; i--) {
            Real sum = input[at<Direction>(i)];
            GW_UNROLL
            for (int tap = 1; tap <= halo; tap++)
                sum += filter.taps[tap] *
                       (tap <= i ? input[at<Direction>(i - tap)] : before[tap - i - 1]);
            output[at<Direction>(i)] = sum;
        }
    }

    /* Divides by the denominator. */
    template <int Direction>
    GW_DEVICE void recurse(Real (&values)[Chunk]) const {
        GW_UNROLL
        for (int i = 1; i < Chunk; i++)
            values[at<Direction>(i)] += filter.powers[0] * values[at<Direction>(i - 1)];
        const Real carry = carry_in<Direction>(values[at<Direction>(Chunk - 1)]);
        add_decayed<Direction, 0, halo>(values, carry);
        if (!filter.short_memory)
            add_decayed<Direction, halo, Chunk>(values, carry);
    }

    /* Every thread of the team gets the same total. A barrier must lie between two calls. */
    GW_DEVICE Real sum(Real value) const {
        GW_UNROLL
        for (int distance = 1; distance < warp_size; distance *= 2) {
            const Real other = __shfl_xor_sync(all_lanes, value, distance);
            if (distance < threads)
                value += other;
        }
        if (threads <= warp_size)
            return value;
        Real *sums = exchange(forward).sums;
        if (rank % warp_size == 0)
            sums[rank / warp_size] = value;
        __syncthreads();
        value = sums[0];
        GW_NO_UNROLL
        for (int warp = 1; warp < threads / warp_size; warp++)
            value += sums[warp];
        return value;
    }

  private:
    const Coefficients<Real> &filter;
    const int threads, rank;
    Real lane_decays[2]; /* from the start of the warp to this chunk: forward, backward */

    static GW_DEVICE Exchange<Real> *exchanges() {
        extern __shared__ double team_memory[];
        return reinterpret_cast<Exchange<Real> *>(team_memory);
    }

    static GW_DEVICE Exchange<Real> &exchange(int direction) {
        return exchanges()[direction == backward];
    }

    static GW_DEVICE Real *edges(int direction) {
        return reinterpret_cast<Real *>(exchanges() + 2) +
               (direction == backward) * blockDim.x * halo;
    }

    /* The register that holds the chunk's sample number `i` in a direction. */
    template <int Direction>
    static GW_DEVICE constexpr int at(int i) {
        return Direction == forward ? i : Chunk - 1 - i;
    }

    GW_DEVICE int rank_along(int direction) const {
        return direction == forward ? rank : threads - 1 - rank;
    }

    GW_DEVICE Real decay_over(int chunks) const {
        Real decay = 1;
        GW_UNROLL
        for (int level = 0; level < warp_levels; level++)
            decay *= chunks >> level & 1 ? filter.decays[level] : 1;
        return decay;
    }

    /* The value of the thread that is `distance` earlier in the team and the warp, or else 0. */
    template <int Direction>
    GW_DEVICE Real earlier(Real value, int distance) const {
        const Real other = Direction == forward ? __shfl_up_sync(all_lanes, value, distance)
                                                : __shfl_down_sync(all_lanes, value, distance);
        return (rank_along(Direction) & (warp_size - 1)) >= distance ? other : 0;
    }

    /* The recursion's value just before this chunk, from each chunk's own last value. */
    template <int Direction>
    GW_DEVICE Real carry_in(Real last) const {
        GW_NO_UNROLL
        for (int level = 0; level < filter.levels; level++)
            last += filter.decays[level] * earlier<Direction>(last, 1 << level);
        const Real carry = earlier<Direction>(last, 1);
        if (threads <= warp_size)
            return carry;

        Real *carries = exchange(Direction).carries;
        const unsigned place = rank_along(Direction);
        if (place % warp_size == warp_size - 1)
            carries[place / warp_size] = last;
        __syncthreads();
        Real into_warp = 0;
        GW_NO_UNROLL
        for (unsigned warp = 0; warp < place / warp_size; warp++)
            into_warp = filter.decays[warp_levels] * into_warp + carries[warp];
        return carry + lane_decays[Direction == backward] * into_warp;
    }

    template <int Direction, int First, int End>
    GW_DEVICE void add_decayed(Real (&values)[Chunk], Real carry) const {
        GW_UNROLL
        for (int i = First; i < End; i++)
            values[at<Direction>(i)] += filter.powers[i] * carry;
    }
};

#endif
