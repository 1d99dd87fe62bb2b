/* Launches the direct or the near sum. */
#include "apps/laplace/gpu/direct.cuh"
#include "apps/laplace/gpu/near.cuh"

template <class Real, int Vectors>
static cudaError_t launch(cudaStream_t stream, const gw_pairs &pairs, uint32_t begin,
                          uint32_t end) {
    const int block_targets = pair_warps * warp_size * (pairs.starts ? 1 : lane_targets);
    const dim3 blocks(gw_divide_up(pairs.targets.count, block_targets), pairs.slices);
    const dim3 threads(warp_size, pair_warps);
    if (pairs.starts)
        sum_near_pairs<Real, Vectors>
            <<<blocks, threads, 0, stream>>>(pairs, NearKernel<Real>(pairs.split));
    else
        sum_all_pairs<Real, Vectors><<<blocks, threads, 0, stream>>>(pairs, begin, end);
    return cudaGetLastError();
}

cudaError_t gw_launch_pairs(cudaStream_t stream, const gw_pairs *pairs, uint32_t begin,
                            uint32_t end) {
    return with_real(pairs->sources.precision, [&](auto real) {
        using Real = decltype(real);
        return pairs->vectors == 1 ? launch<Real, 1>(stream, *pairs, begin, end)
                                   : launch<Real, GW_PAIR_VECTORS>(stream, *pairs, begin, end);
    });
}
