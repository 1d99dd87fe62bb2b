/* All the points of one side of a split transform, in the order of their groups. A GPU's are in
 * host memory, unless they are borrowed. */
#ifndef GW_NUFFT_SPLIT_STOCK_H
#define GW_NUFFT_SPLIT_STOCK_H

#include "device/cloud.h"
#include "device/pinned.h"

/* All zeros is empty. */
typedef struct gw_stock {
    gw_points points;
    bool resident;
    const uint32_t *picks; /* the caller's number of each, or null if they are in that order */
    int64_t groups;
    int64_t *starts;  /* of each group, and then the end */
    gw_buffer own;    /* these hold the copy: on the CPU, */
    gw_pinned pinned; /* and for a GPU */
} gw_stock;

/* How points are grouped: into equal boxes that fill their extent, or else into slabs. */
typedef struct gw_regions {
    const int64_t *counts; /* along each axis */
    int64_t thickness;     /* of a slab in cells of the fold, or 0 */
    gw_fold fold;
} gw_regions;

/* Takes surveyed points from wherever they are. With one region the groups are the cloud's items,
 * and points on the device that it `may_borrow` are not copied. */
gw_status gw_stock_fill(gw_context *context, int dim, const gw_cloud *cloud, gw_regions regions,
                        bool may_borrow, gw_stock *self);

void gw_stock_release(gw_context *context, gw_stock *self);

/* Consecutive points of a stock or a cloud. */
static inline gw_points gw_some_points(gw_points points, int dim, int64_t first, int64_t count) {
    const int64_t element = (int64_t)gw_real_bytes(points.precision);
    points.count = count;
    for (int axis = 0; axis < dim; axis++)
        points.axis[axis] = (const char *)points.axis[axis] + first * points.stride[axis] * element;
    return points;
}

#endif
