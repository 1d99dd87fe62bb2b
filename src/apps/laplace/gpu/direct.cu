/* The direct sum. A warp holds a few targets a lane in registers, and takes one slice of the
 * sources through its own tile of shared memory, 32 at a time. Each lane fetches a source of the
 * next tile while the warp works on this one. */
#include "apps/laplace/gpu/pair.cuh"

constexpr int lane_targets = 2;

template <class Real, int Vectors>
__global__ void __launch_bounds__(pair_warps *warp_size)
    sum_all_pairs(const __grid_constant__ gw_pairs pairs, uint32_t begin, uint32_t end) {
    __shared__ Source<Real, Vectors> tiles[pair_warps][warp_size];
    const uint32_t lane = threadIdx.x, count = pairs.targets.count;
    const uint32_t first_target =
        (blockIdx.x * pair_warps + threadIdx.y) * warp_size * lane_targets;
    if (first_target >= count)
        return;
    Point<Real> targets[lane_targets];
    Sums<Real, Vectors> sums[lane_targets];
    GW_UNROLL
    for (int i = 0; i < lane_targets; i++)
        targets[i] =
            Point<Real>::load(pairs.targets, min(first_target + i * warp_size + lane, count - 1));

    Source<Real, Vectors> *tile = tiles[threadIdx.y];
    const uint32_t start = begin + blockIdx.y * warp_size, step = pairs.slices * warp_size;
    auto next = Source<Real, Vectors>::load(pairs, start + lane, end);
    for (uint32_t first = start; first < end; first += step) {
        tile[lane] = next;
        __syncwarp();
        next = Source<Real, Vectors>::load(pairs, first + step + lane, end);
#pragma unroll GW_PAIR_RUN
        for (int j = 0; j < warp_size; j++) {
            const Source<Real, Vectors> source = tile[j];
            GW_UNROLL
            for (int i = 0; i < lane_targets; i++) {
                sums[i].add(source, scaled_inverse(square_distance(targets[i], source.point)));
                if (j % GW_PAIR_RUN == GW_PAIR_RUN - 1)
                    sums[i].end_run();
            }
        }
        GW_UNROLL
        for (int i = 0; i < lane_targets; i++)
            sums[i].settle();
        __syncwarp();
    }
    GW_UNROLL
    for (int i = 0; i < lane_targets; i++)
        if (first_target + i * warp_size + lane < count)
            sums[i].store(pairs, first_target + i * warp_size + lane, begin > 0);
}

gw_status gw_cuda_sum_all_pairs(gw_context *context, const gw_pairs *pairs, uint32_t begin,
                                uint32_t end) {
    return with_real(pairs->sources.precision, [&](auto real) {
        using Real = decltype(real);
        return enqueue(context, "summing pairs",
                       pairs->vectors == 1 ? sum_all_pairs<Real, 1>
                                           : sum_all_pairs<Real, GW_PAIR_VECTORS>,
                       pair_shape(*pairs, lane_targets), *pairs, begin, end);
    });
}
