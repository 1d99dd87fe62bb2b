/* Denoising and deconvolution for any filter and any length: a block takes a voxel through the
 * sections of a cascade, with a barrier after each. */
#include "apps/temporal/gpu/block.cuh"
#include "apps/temporal/gpu/iteration.cuh"

namespace {

/* Takes the first `Taps` taps, zeros included. Running backward mirrors the input and the output.
 * An index before the start wraps round to one past the end. */
template <int Taps, class Real>
GW_DEVICE void run_section(const gw_convolution &section, int direction, const Real *input,
                           unsigned input_length, Real *output) {
    Real taps[Taps];
    GW_UNROLL
    for (int tap = 0; tap < Taps; tap++)
        taps[tap] = reinterpret_cast<const Real *>(&section.taps)[tap];
    const unsigned spacing = direction * section.spacing;
    const unsigned advance =
        direction == forward ? section.advance : input_length - section.length - section.advance;
    each_index(section.length, [&](int i) {
        Real sum = 0;
        GW_UNROLL
        for (int tap = 0; tap < Taps; tap++) {
            const unsigned at = i + advance - tap * spacing;
            sum += taps[tap] * (at < input_length ? input[at] : 0);
        }
        output[i] = sum;
    });
}

/* Two arrays, between which the sections go back and forth. */
template <class Real>
struct Filter {
    const gw_cascade &cascade;
    int samples;
    Real *latest, *spare;

    /* The input may be the latest result, which is then lost. */
    GW_DEVICE const Real *apply(int direction, const Real *input) {
        __syncthreads();
        for (int index = 0, length = samples; index < cascade.count; index++) {
            const gw_convolution &section = cascade.sections[index];
            Real *output = spare;
            if (section.count <= 2)
                run_section<2>(section, direction, input, length, output);
            else
                run_section<GW_TEMPORAL_MAX_TAPS>(section, direction, input, length, output);
            __syncthreads();
            length = section.length;
            spare = latest;
            input = latest = output;
        }
        return latest;
    }
};

template <class Real>
GW_DEVICE void denoise_voxel(const gw_temporal_job &job, const gw_cascade &cascade, int64_t voxel,
                             Real *scratch) {
    const int samples = job.samples;
    const size_t stride = gw_cascade_length(&job);
    Filter<Real> filter{cascade, samples, scratch, scratch + stride};
    Real *pull = scratch + 2 * stride, *dual = pull + stride, *descents = dual + stride;
    const Real *series = static_cast<const Real *>(job.series) + voxel * samples;
    const Real step = static_cast<Real>(1 / job.filter.max_eigenvalue);
    const Clip<Real> clip;
    Weight<Real> weight(job, voxel);
    const int iterations = weight.iterations(job);

    const Real *filtered = filter.apply(forward, series);
    each_index(samples, [&](int i) {
        pull[i] = step * filtered[i];
        dual[i] = clip(weight.inverse * pull[i]);
        descents[i] = 0;
    });

    const Real *correction;
    Real residual;
    for (int iteration = 0;; iteration++) {
        correction = filter.apply(backward, dual);
        Real squares = 0;
        each_index(samples, [&](int i) { squares += correction[i] * correction[i]; });
        const Real rms = sqrt(block_sum(squares) / samples);
        residual = rms / weight.inverse;
        weight.steer(rms);
        if (iteration == iterations - 1)
            break;

        const Real momentum = static_cast<const Real *>(job.momenta)[iteration];
        const Real *slope = filter.apply(forward, correction);
        each_index(samples, [&](int i) {
            const Real descent = dual[i] - step * slope[i];
            dual[i] = clip(weight.next_dual(pull[i], momentum, descent, descents[i]));
            descents[i] = descent;
        });
    }

    Real *denoised = static_cast<Real *>(job.denoised) + voxel * samples;
    each_index(samples, [&](int i) { denoised[i] = series[i] - correction[i] / weight.inverse; });
    if (threadIdx.x == 0)
        static_cast<Real *>(job.residual)[voxel] = residual;
}

template <class Real>
__global__ void __launch_bounds__(GW_MAX_BLOCK)
    denoise(gw_block_shape shape, gw_temporal_job job, const gw_cascade *__restrict__ cascade) {
    for (int voxel = blockIdx.x; voxel < job.voxels; voxel += gridDim.x)
        denoise_voxel(job, *cascade, voxel, scratch_of<Real>(shape));
}

__global__ void __launch_bounds__(GW_MAX_BLOCK)
    deconvolve(gw_block_shape shape, gw_temporal_job job, const gw_cascade *__restrict__ cascade) {
    double *scratch = scratch_of<double>(shape);
    Filter<double> filter{*cascade, job.samples, scratch, scratch + gw_cascade_length(&job)};
    for (int64_t voxel = blockIdx.x; voxel < job.voxels; voxel += gridDim.x) {
        const int64_t first = voxel * job.samples;
        each_index(job.samples, [&](int i) {
            filter.latest[i] = gw_load_real(job.precision, job.denoised, first + i);
        });
        const double *activity = filter.apply(forward, filter.latest);
        each_index(job.samples, [&](int i) {
            gw_store_real(job.precision, job.deconvolved, first + i, activity[i]);
        });
    }
}

} // namespace

gw_status gw_cuda_run_cascade(gw_context *context, const gw_temporal_job *job, bool deconvolves,
                              const gw_cascade *cascade, gw_block_shape shape) {
    const auto kernel = deconvolves ? deconvolve : GW_KERNEL_FOR(job->precision, denoise);
    return enqueue(context, deconvolves ? "deconvolving" : "denoising", kernel, launch_shape(shape),
                   shape, *job, cascade);
}
