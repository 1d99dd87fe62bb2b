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

inline LaunchShape launch_shape(const gw_block_shape &shape) {
    return {shape.blocks, shape.threads, shape.scratch ? 0 : shape.bytes};
}

#endif
