/* The steps (device/steps.h) of a slab plan, whose code is in step_runs.h. They sort points by the
 * rank that they go to, and rearrange arrays around the exchanges. */
#ifndef GW_SLABS_STEPS_H
#define GW_SLABS_STEPS_H

#include "nufft/steps.h"

/* ---- Points ---- */

/* A position along the divided axis is a plane's number, followed by so many bits of fraction. */
enum {
    GW_FRACTION_BITS = 20
};

/* Element i is the plane of one point out of each `length`th of them. */
typedef struct gw_sampling {
    gw_points points;
    int axis;
    gw_fold fold;
    int64_t *planes;
} gw_sampling;

/* The points that one exchange takes. A rank's points are cut into blocks, which are dealt to the
 * parcels in turn, so that each parcel is like the whole. A step has a row for each block. */
typedef struct gw_dealing {
    int64_t points, block;
    int64_t number, count; /* of this parcel, and of all */
    uint32_t *slots;       /* of each of the rank's points: its place in its parcel */
} gw_dealing;

/* Writes in each point's slot the rank that it goes to. */
typedef struct gw_addressing {
    gw_dealing parcel;
    gw_points points;
    int axis;
    gw_fold fold;
    const int64_t *cuts;
    int ranks, rank;
} gw_addressing;

/* An element is a block, with a counter for each rank. Each of its points adds 1 to the counter of
 * the rank in its slot. If it `assigns`, the counter's old value then takes that rank's place. */
typedef struct gw_tallying {
    gw_dealing parcel;
    uint32_t *counters;
    int ranks;
    bool assigns;
} gw_tallying;

/* Puts each point's `dim` coordinates, side by side, in its slot of `packed`. */
typedef struct gw_point_packing {
    gw_dealing parcel;
    gw_points points;
    int dim;
    void *packed;
} gw_point_packing;

/* Takes the value of each point, times `scale`, to its slot of `packed` or back. */
typedef struct gw_value_packing {
    gw_dealing parcel;
    void *values, *packed;
    double scale;
    bool packs, is_real;
} gw_value_packing;

/* ---- Complex arrays ---- */

/* Its rows are contiguous. */
typedef struct gw_box {
    void *data;
    int64_t row_stride, plane_stride;
} gw_box;

/* Between boxes whose first two sides are the step's length and `rows`. */
typedef struct gw_box_copying {
    gw_box from, to;
    int64_t rows;
    bool adds;
} gw_box_copying;

#define GW_SLAB_STEPS(STEP)                                                                        \
    STEP(sample, gw_sampling)                                                                      \
    STEP(address, gw_addressing)                                                                   \
    STEP(tally, gw_tallying)                                                                       \
    STEP(pack_points, gw_point_packing)                                                            \
    STEP(pack_values, gw_value_packing)                                                            \
    STEP(copy_box, gw_box_copying)

GW_DECLARE_STEPS(slab, GW_SLAB_STEPS)

#endif
