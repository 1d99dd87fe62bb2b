/* A transform that is done in parts, because the whole does not fit. split/cut.h says what the
 * parts are. They all pass through one middle array: a class of modes, the modes of a slab's
 * planes, or the outer grid of a type 3.
 *
 *            take                          give
 *     input -------> middle, summed over --------> output, summed over
 *                    a group's chunks              the input's groups
 *
 * On a side that has points, either step is a phase at each of a chunk's points and a pipeline. On
 * the side of the modes it is a copy, which goes through the FFT of a slab's lines. */
#ifndef GW_NUFFT_SPLIT_SPLIT_H
#define GW_NUFFT_SPLIT_SPLIT_H

#include "nufft/split/cut.h"
#include "nufft/split/stock.h"
#include "nufft/split/traffic.h"
#include "nufft/transform.h"

/* A chunk of a group of points, or a class of an item's modes. */
typedef struct gw_portion {
    int64_t group;
    int64_t first, count; /* among the stock's points; for modes, the item and 0 */
} gw_portion;

typedef struct gw_split {
    const gw_problem *problem;
    gw_cut cut;
    struct gw_split_side {
        gw_cloud cloud; /* for its survey */
        gw_stock stock;
        int64_t groups, portions; /* that are not empty; for modes, of one item */
        gw_pipeline pipeline;
        gw_portion loaded; /* the chunk that it has, unless the count is 0 */
        gw_points points;  /* of that chunk, on the device */
        int parity;        /* of the buffer that holds them */
    } sides[2];
    gw_spectrum lines; /* of the slabs */
    gw_buffer buffers[GW_CUT_BUFFERS], twins[GW_VALUES + 1];
    gw_traffic traffic;
    size_t held; /* of the context's bytes, between calls */
    size_t idle; /* counted beyond those, but not allocated */
} gw_split;

/* As gw_transform_split, for a request whose bytes it finds by itself, leaving `beside`. After a
 * failure *split is fit only to be destroyed. */
gw_status gw_split_create(gw_context *context, gw_cut_request request, double beside,
                          gw_split **split);
void gw_split_destroy(gw_context *context, gw_split *split); /* null is ignored */

/* As gw_transform_run and gw_transform_gradient, for arrays wherever they are. */
gw_status gw_split_run(gw_context *context, gw_split *split, bool adjoint, int64_t count,
                       const void *input, void *output);
gw_status gw_split_gradient(gw_context *context, gw_split *split, gw_gradient_call call);

/* ---- For run.c and pass.c ---- */

/* Between calls a split counts all the bytes of its cut as held, so that its owner cannot take what
 * a later chunk needs. Waking gives the idle ones back to the context, and resting counts them
 * again. `others`, which waking returns, is what the context holds apart from the split. */
size_t gw_split_wake(gw_context *context, gw_split *split);
void gw_split_rest(gw_context *context, gw_split *split, size_t others);

/* Gives a side's pipeline the points of a chunk, unless it has them. */
gw_status gw_split_load(gw_context *context, gw_split *split, int side, gw_portion chunk);

/* One of the buffers, or for an odd `parity` its twin if it has one. */
static inline void *gw_split_buffer(const gw_split *split, int which, int parity) {
    const gw_buffer *twin = which <= GW_VALUES && parity ? &split->twins[which] : NULL;
    return twin && twin->data ? twin->data : split->buffers[which].data;
}

static inline bool gw_has_points(const gw_split *split, int side) {
    return split->cut.chunk[side] > 0;
}

/* Whether the groups of the points are regions or slabs, and not the items of a batch. */
static inline bool gw_has_regions(const gw_split *split) {
    return split->problem->type == 3 || gw_has_slabs(&split->cut);
}

/* How many portions a group has. */
static inline int64_t gw_portions_in(const gw_split *split, int side, int64_t group) {
    if (!gw_has_points(split, side))
        return 1;
    const int64_t *start = split->sides[side].stock.starts + group;
    return gw_divide_up(start[1] - start[0], split->cut.chunk[side]);
}

/* The chunks of a group are as even as can be. */
static inline gw_portion gw_chunk_of(const gw_split *split, int side, int64_t group,
                                     int64_t index) {
    const int64_t *start = split->sides[side].stock.starts + group;
    const int64_t count = start[1] - start[0], chunks = gw_portions_in(split, side, group);
    return (gw_portion){group, start[0] + count / chunks * index + gw_min(index, count % chunks),
                        count / chunks + (index < count % chunks)};
}

/* A group's place along one of the caller's axes. */
static inline int64_t gw_group_place(const gw_split *split, int side, int64_t group, int axis) {
    const int64_t *groups = split->cut.groups[side];
    for (int before = 0; before < axis; before++)
        group /= groups[before];
    return group % groups[axis];
}

/* For a type 3: that of a region of one side, and region `other` of the other side. */
static inline gw_type3_geometry gw_pair_geometry(const gw_split *split, int side, int64_t region,
                                                 int64_t other) {
    gw_type3_box boxes[2];
    for (int each = 0; each < 2; each++)
        boxes[each] = gw_region_box(&split->sides[each].cloud, split->problem->dim,
                                    split->cut.groups[each], each == side ? region : other);
    return gw_type3_geometry_of(split->problem, boxes[GW_AT_POINTS], boxes[GW_AT_MODES]);
}

#endif
