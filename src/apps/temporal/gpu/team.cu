/* The iteration of apps/temporal/job.h for the usual filter. A team of threads holds a voxel's
 * whole state in registers, a chunk of consecutive samples each, and touches global memory only at
 * the start and the end. A block is either one warp of small teams or one large team.
 *
 * The numerator needs only the end of the neighbour's chunk. For the recursion, each thread runs
 * through its chunk from zero, a scan over the team finds what should have come in, and that is
 * added, decayed by the powers of the pole. The two directions must alternate: each has its own
 * shared memory, which the other's barrier protects. */
#include "apps/temporal/gpu/iteration.cuh"

#include <algorithm>
#include <cmath>

namespace {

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
        : filter(coefficients), threads(threads), member(threadIdx.x % threads) {
        if (threadIdx.x < halo)
            exchange(forward).zeros[threadIdx.x] = exchange(backward).zeros[threadIdx.x] = 0;
        lane_decays[0] = decay_over(member % warp_size);
        lane_decays[1] = decay_over(warp_size - 1 - member % warp_size);
    }

    GW_DEVICE int first_sample() const {
        return member * Chunk;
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
            member_along(Direction) > 0 ? edge - Direction * halo : exchange(Direction).zeros;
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
        if (member % warp_size == 0)
            sums[member / warp_size] = value;
        __syncthreads();
        value = sums[0];
        GW_NO_UNROLL
        for (int warp = 1; warp < threads / warp_size; warp++)
            value += sums[warp];
        return value;
    }

  private:
    const Coefficients<Real> &filter;
    const int threads, member; /* in the team, and this thread's number among them */
    Real lane_decays[2];       /* from the start of the warp to this chunk: forward, backward */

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

    GW_DEVICE int member_along(int direction) const {
        return direction == forward ? member : threads - 1 - member;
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
        return (member_along(Direction) & (warp_size - 1)) >= distance ? other : 0;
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
        const unsigned place = member_along(Direction);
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

/* In two sums, which halves the chain of dependent additions. */
template <class Real, int Chunk>
GW_DEVICE Real sum_of_squares(const Real (&values)[Chunk]) {
    Real sums[2] = {0, 0};
    GW_UNROLL
    for (int i = 0; i < Chunk; i++)
        sums[i % 2] += values[i] * values[i];
    return sums[0] + sums[1];
}

/* Samples past the end of the course keep a dual of 0, which is all that the others see of them. */
template <class Real, int Chunk>
__global__ void __launch_bounds__(GW_MAX_TEAM)
    denoise(gw_temporal_job job, const __grid_constant__ Coefficients<Real> filter, int threads) {
    const Team<Real, Chunk> team(filter, threads);
    const int64_t place = blockIdx.x * int64_t{blockDim.x / threads} + threadIdx.x / threads;
    const int64_t voxel = gw_min(place, job.voxels - 1);
    const int held = place < job.voxels ? job.samples - team.first_sample() : 0; /* or Chunk */
    const int64_t first = voxel * job.samples + team.first_sample();
    const Real *series = static_cast<const Real *>(job.series) + first;
    Weight<Real> weight(job, voxel);
    const int iterations = weight.iterations(job);

    Real pull[Chunk], dual[Chunk], descents[Chunk], correction[Chunk];
    Clip<Real> clips[Chunk];
    GW_UNROLL
    for (int i = 0; i < Chunk; i++)
        pull[i] = i < held ? filter.step * series[i] : 0;
    team.template convolve<forward>(pull, pull);
    team.template recurse<forward>(pull);
    GW_UNROLL
    for (int i = 0; i < Chunk; i++) {
        clips[i] = Clip<Real>(i < held);
        dual[i] = clips[i](weight.inverse * pull[i]);
        descents[i] = 0;
    }

    const auto root_mean = [&](Real squares) {
        return sqrt(team.sum(squares) * filter.inverse_samples);
    };
    Real squares;
    for (int iteration = 0;; iteration++) {
        const Real momentum = static_cast<const Real *>(job.momenta)[iteration];
        team.template convolve<backward>(dual, correction);
        team.template recurse<backward>(correction);
        squares = sum_of_squares(correction);
        if (iteration == iterations - 1)
            break;

        /* The team's sum comes between these two, so that its latency passes behind their work. */
        Real(&slope)[Chunk] = correction;
        team.template convolve<forward>(correction, slope);
        weight.steer(root_mean(squares));
        team.template recurse<forward>(slope);
        GW_UNROLL
        for (int i = 0; i < Chunk; i++) {
            const Real descent = dual[i] - filter.step * slope[i];
            dual[i] = clips[i](weight.next_dual(pull[i], momentum, descent, descents[i]));
            descents[i] = descent;
        }
    }

    const Real rms = root_mean(squares);
    if (held == job.samples)
        static_cast<Real *>(job.residual)[voxel] = rms / weight.inverse;
    weight.steer(rms);
    const Real last_weight = 1 / weight.inverse;
    GW_UNROLL
    for (int i = 0; i < Chunk; i++)
        if (i < held)
            static_cast<Real *>(job.denoised)[first + i] = series[i] - last_weight * correction[i];
}

template <class Real>
Coefficients<Real> coefficients_for(const gw_temporal_job &job, gw_team_shape shape) {
    const double pole = -job.filter.causal.values[1], negligible = gw_negligible(job.precision);
    Coefficients<Real> filter{};
    std::copy_n(job.filter.numerator.values, GW_USUAL_TAPS, filter.taps);
    for (int i = 0; i < shape.chunk; i++)
        filter.powers[i] = std::pow(pole, i + 1);
    for (int level = 0; level <= warp_levels; level++) {
        filter.decays[level] = std::pow(pole, shape.chunk << level);
        filter.levels += 1 << level < std::min(shape.threads, warp_size) &&
                         std::abs(filter.decays[level]) >= negligible;
    }
    filter.short_memory = std::abs(filter.powers[halo]) < negligible;
    filter.step = 1 / job.filter.max_eigenvalue;
    filter.inverse_samples = 1.0 / job.samples;
    return filter;
}

} // namespace

gw_status gw_cuda_team_denoise(gw_context *context, const gw_temporal_job *job,
                               gw_team_shape shape) {
    constexpr int last_size = (GW_MAX_CHUNK - GW_MIN_CHUNK) / GW_CHUNK_STEP;
    const int block = std::max(shape.threads, warp_size);
    const auto blocks = static_cast<unsigned>(gw_divide_up(job->voxels, block / shape.threads));
    const cudaStream_t stream = gw_cuda(context)->stream;
    const cudaError_t error = with_real(job->precision, [&](auto real) {
        using Real = decltype(real);
        return with_constant<0, last_size>(
            (shape.chunk - GW_MIN_CHUNK) / GW_CHUNK_STEP, [&](auto size) {
                constexpr int chunk = GW_MIN_CHUNK + decltype(size)::value * GW_CHUNK_STEP;
                denoise<Real, chunk>
                    <<<blocks, block, Team<Real, chunk>::shared_bytes(block), stream>>>(
                        *job, coefficients_for<Real>(*job, shape), shape.threads);
                return cudaGetLastError();
            });
    });
    return gw_cuda_status(error, "denoising");
}
