/* Each voxel's noise level, from the median absolute deviation of its wavelet details. A median is
 * found by bisection on the bits of the values, which moves no data: each thread only counts among
 * the details that it computed. */
#include "apps/temporal/gpu/block.cuh"

namespace {

/* An integer that is ordered as the double that it stands for. */
using Key = unsigned long long;
constexpr Key top_bit = Key{1} << 63;

GW_DEVICE Key key_of(double value) {
    const Key bits = __double_as_longlong(value);
    return bits & top_bit ? ~bits : bits | top_bit;
}

GW_DEVICE double value_of(Key key) {
    return __longlong_as_double(key & top_bit ? key & ~top_bit : ~key);
}

GW_DEVICE double median(const Key *keys, int count) {
    /* Raises a threshold until half of the keys are below it or, if ties prevent that, until it is
     * the tied key. */
    const int half = count / 2;
    Key threshold = 0;
    int below = 0;
    for (Key bit = top_bit; bit != 0 && below < half; bit >>= 1) {
        int counted = 0;
        each_index(count, [&](int i) { counted += keys[i] < (threshold | bit); });
        counted = block_sum(counted);
        if (counted <= half) {
            threshold |= bit;
            below = counted;
        }
    }

    Key lower = 0, upper = ~Key{0};
    each_index(count, [&](int i) {
        if (keys[i] < threshold)
            lower = max(lower, keys[i]);
        else
            upper = min(upper, keys[i]);
    });
    lower = block_reduce(lower, [](Key a, Key b) { return max(a, b); });
    upper = block_reduce(upper, [](Key a, Key b) { return min(a, b); });
    return count % 2 == 1 || below < half ? value_of(upper)
                                          : value_of(lower) / 2 + value_of(upper) / 2;
}

GW_DEVICE double median_deviation(Key *keys, int count) {
    const double centre = median(keys, count);
    each_index(count, [&](int i) { keys[i] = key_of(fabs(value_of(keys[i]) - centre)); });
    return median(keys, count);
}

__global__ void __launch_bounds__(GW_MAX_BLOCK)
    estimate_noise(gw_block_shape shape, gw_temporal_job job) {
    Key *keys = scratch_of<Key>(shape);
    const int count = gw_detail_count(job.samples);
    for (int voxel = blockIdx.x; voxel < job.voxels; voxel += gridDim.x) {
        bool finite = isfinite(gw_warm_start(&job, voxel));
        each_index(count, [&](int i) {
            const double detail = gw_detail(&job, voxel, i);
            finite = finite && isfinite(detail);
            keys[i] = key_of(detail);
        });
        const double noise =
            __syncthreads_and(finite) ? job.noise_scale * median_deviation(keys, count) : NAN;
        if (threadIdx.x == 0)
            gw_store_real(job.precision, job.noise, voxel, noise);
    }
}

} // namespace

gw_status gw_cuda_estimate_noise(gw_context *context, const gw_temporal_job *job,
                                 gw_block_shape shape) {
    return enqueue(context, "estimating the noise", estimate_noise, launch_shape(shape), shape,
                   *job);
}
