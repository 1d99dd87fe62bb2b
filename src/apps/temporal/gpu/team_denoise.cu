/* The iteration of apps/temporal/job.h with a voxel's whole state in a team's registers. Global
 * memory is touched only at the start and the end. */
#include "apps/temporal/gpu/team.cuh"

#include <algorithm>
#include <cmath>

namespace {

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

cudaError_t gw_launch_team_denoise(cudaStream_t stream, const gw_temporal_job *job,
                                   gw_team_shape shape) {
    constexpr int last_size = (GW_MAX_CHUNK - GW_MIN_CHUNK) / GW_CHUNK_STEP;
    const int block = std::max(shape.threads, warp_size);
    const auto blocks = static_cast<unsigned>(gw_divide_up(job->voxels, block / shape.threads));
    return with_real(job->precision, [&](auto real) {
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
}
