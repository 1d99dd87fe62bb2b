/* The kernel of the survey. */
#include "device/cpu/operations.h"
#include "device/cpu/simd.h"

static gw_range find_range(const gw_points *points, int axis, int64_t first, int64_t end) {
    const real *coordinates = points->axis[axis];
    const int64_t stride = points->stride[axis];
    vector low = splat(INFINITY), high = -low, zeros = {0};
    for (int64_t point = first; point < end; point += LANES) {
        vector x = {0};
        if (stride == 1 && point + LANES <= end) {
            x = load(coordinates + point);
        } else {
            GW_UNROLL
            for (int lane = 0; lane < LANES; lane++)
                x[lane] = coordinates[gw_min(point + lane, end - 1) * stride];
        }
        low = choose(x < low, x, low);
        high = choose(x > high, x, high);
        zeros = (vector)((mask)zeros | (mask)(x * 0)); /* NaN where any was not finite */
    }
    gw_range range = {INFINITY, -INFINITY, true};
    for (int lane = 0; lane < LANES; lane++) {
        range.low = low[lane] < range.low ? low[lane] : range.low;
        range.high = high[lane] > range.high ? high[lane] : range.high;
        range.finite &= zeros[lane] == 0;
    }
    return range;
}

const gw_range_kernel KERNEL(range) = find_range;
