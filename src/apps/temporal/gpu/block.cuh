/* For kernels in which a block works on one voxel at a time, in scratch memory. */
#ifndef GW_APPS_TEMPORAL_GPU_BLOCK_CUH
#define GW_APPS_TEMPORAL_GPU_BLOCK_CUH

#include "apps/temporal/gpu/launch.h"
#include "device/gpu/common.cuh"

template <class Value>
GW_DEVICE Value *scratch_of(const gw_block_shape &shape) {
    extern __shared__ double shared_scratch[];
    void *global_scratch = shape.scratch + blockIdx.x * shape.bytes;
    return static_cast<Value *>(shape.scratch ? global_scratch : shared_scratch);
}

/* Combines a value from each thread, and gives all of them the same result. */
template <class Value, class Combine>
GW_DEVICE Value block_reduce(Value value, Combine combine) {
    __shared__ Value of_warp[GW_MAX_BLOCK / warp_size];
    GW_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2)
        value = combine(value, __shfl_xor_sync(all_lanes, value, distance));
    if (blockDim.x == warp_size)
        return value;
    if (threadIdx.x % warp_size == 0)
        of_warp[threadIdx.x / warp_size] = value;
    __syncthreads();
    value = of_warp[0];
    for (unsigned warp = 1; warp < blockDim.x / warp_size; warp++)
        value = combine(value, of_warp[warp]);
    __syncthreads();
    return value;
}

template <class Value>
GW_DEVICE Value block_sum(Value value) {
    return block_reduce(value, [](Value a, Value b) { return a + b; });
}

/* Shares the indices below `count` among the threads, in the same way each time. */
template <class Body>
GW_DEVICE void each_index(int count, Body body) {
    GW_NO_UNROLL
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        body(i);
}

template <class... Parameters, class... Arguments>
cudaError_t launch_blocks(void (*kernel)(gw_block_shape, Parameters...), cudaStream_t stream,
                          gw_block_shape shape, const Arguments &...arguments) {
    kernel<<<shape.blocks, shape.threads, shape.scratch ? 0 : shape.bytes, stream>>>(shape,
                                                                                     arguments...);
    return cudaGetLastError();
}

#endif
