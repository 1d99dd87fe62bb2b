/* One pass over the caller's coordinates: are they finite, how far do they reach, and how far apart
 * are consecutive points? */
#include "device/gpu/common.cuh"
#include "device/gpu/operations.h"

#include <cub/block/block_reduce.cuh>

/* The part of a gw_survey that threads merge. */
struct Findings {
    int64_t first_bad;
    double low[3], high[3], mean_step[3];
};

/* What one block finds. It is laid out as a gw_survey. */
struct Share {
    Findings found;
    double samples[3][GW_SURVEY_SAMPLES];
};
static_assert(sizeof(Share) == sizeof(gw_survey) &&
              sizeof(Findings) == offsetof(gw_survey, samples));

struct Merge {
    GW_DEVICE Findings operator()(Findings a, const Findings &b) const {
        a.first_bad = min(uint64_t(a.first_bad), uint64_t(b.first_bad)); /* -1 is the largest */
        GW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            a.low[axis] = fmin(a.low[axis], b.low[axis]);
            a.high[axis] = fmax(a.high[axis], b.high[axis]);
            a.mean_step[axis] += b.mean_step[axis];
        }
        return a;
    }
};

GW_DEVICE void merge_block(const Findings &own, Share *result) {
    using Reduce = cub::BlockReduce<Findings, block_size>;
    __shared__ Reduce::TempStorage storage;
    const Findings merged = Reduce(storage).Reduce(own, Merge{});
    if (threadIdx.x == 0)
        result->found = merged;
}

constexpr int points_per_thread = 4; /* at a time, so that several loads are in flight */

/* A thread's findings on one axis, in the points' own precision, as floats are quicker. */
template <class Real>
struct AxisSurvey {
    Real low = INFINITY, high = -INFINITY;
    double steps = 0;

    /* Takes the points from `first` on, a block apart. Those past the end repeat the last. */
    GW_DEVICE void take(const gw_points &points, int axis, int64_t first, uint64_t &first_bad) {
        const auto at = [&](int64_t point) {
            return __ldg(static_cast<const Real *>(points.axis[axis]) +
                         gw_min(point, points.count - 1) * points.stride[axis]);
        };
        Real step = 0;
        GW_UNROLL
        for (int i = 0; i < points_per_thread; i++) {
            const int64_t point = first + i * block_size;
            const Real here = at(point);
            first_bad = isfinite(here) ? first_bad : min(first_bad, uint64_t(point));
            low = fmin(low, here);
            high = fmax(high, here);
            step += fabs(here - at(gw_max(point - 1, 0)));
        }
        steps += step;
    }
};

template <class Real, int Dim>
__global__ void survey_points(const __grid_constant__ gw_points points, Share *shares) {
    constexpr int64_t span = points_per_thread * block_size;
    if (const int axis = threadIdx.x / GW_SURVEY_SAMPLES; blockIdx.x == 0 && axis < 3) {
        const int sample = threadIdx.x % GW_SURVEY_SAMPLES;
        shares->samples[axis][sample] =
            axis < Dim ? gw_coordinate(&points, axis, gw_sample_index(sample, points.count)) : 0;
    }
    AxisSurvey<Real> axes[Dim];
    uint64_t first_bad = UINT64_MAX;
    for (int64_t first = blockIdx.x * span + threadIdx.x; first < points.count;
         first += gridDim.x * span) {
        GW_UNROLL
        for (int axis = 0; axis < Dim; axis++)
            axes[axis].take(points, axis, first, first_bad);
    }
    Findings own = {int64_t(first_bad), {}, {}, {}};
    GW_UNROLL
    for (int axis = 0; axis < Dim; axis++) {
        own.low[axis] = axes[axis].low;
        own.high[axis] = axes[axis].high;
        own.mean_step[axis] = axes[axis].steps / gw_max(points.count - 1, 1);
    }
    merge_block(own, shares + blockIdx.x);
}

__global__ void merge_shares(int count, Share *shares) {
    Findings own = {-1, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, {}};
    for (int share = threadIdx.x; share < count; share += block_size)
        own = Merge{}(own, shares[share].found);
    merge_block(own, shares);
}

/* Each block surveys its share of the points, and the whole ends up in the first share. */
gw_status gw_cuda_survey(gw_context *context, int dim, const gw_points *points, gw_survey *survey) {
    constexpr int least_points = 2048, blocks_per_processor = 8;
    gw_cuda_context *cuda = gw_cuda(context);
    const int most_blocks = blocks_per_processor * cuda->gpu.processors;
    const int blocks = gw_min(gw_divide_up(points->count, least_points), most_blocks);
    if (!cuda->surveys)
        GW_TRY(context->backend->allocate(context, most_blocks * sizeof(Share), &cuda->surveys));
    Share *shares = static_cast<Share *>(cuda->surveys);
    const cudaError_t error = with_kind(points->precision, dim, [&](auto real, auto axes) {
        survey_points<decltype(real), decltype(axes)::value>
            <<<blocks, block_size, 0, cuda->stream>>>(*points, shares);
        return cudaGetLastError();
    });
    GW_CUDA_TRY(error, "reading the points");
    if (blocks > 1)
        GW_TRY(enqueue(context, "reading the points", merge_shares, {1}, blocks, shares));
    return gw_await(context, gw_copy(context, survey, shares, sizeof *survey));
}

cudaError_t gw_probe_kernels(int *capability) {
    cudaFuncAttributes attributes;
    GW_LAUNCHED(cudaFuncGetAttributes(&attributes, merge_shares));
    *capability = attributes.ptxVersion;
    return cudaSuccess;
}
