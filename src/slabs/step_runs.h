/* The code of the steps in steps.h. */
#ifndef GW_SLABS_STEP_RUNS_H
#define GW_SLABS_STEP_RUNS_H

#include "nufft/steps/transpose.h"
#include "slabs/steps.h"

/* ---- Points ---- */

/* Multiples of the golden section, which fill [0, 1) evenly however the indices are spaced. */
GW_INLINE int64_t fraction_for(int64_t index) {
    return (int64_t)((uint64_t)index * 0x9e3779b97f4a7c15U >> (64 - GW_FRACTION_BITS));
}

GW_INLINE int64_t plane_of(const gw_fold *fold, const gw_points *points, int axis, int64_t point) {
    return gw_fold_coordinate(fold, gw_coordinate(points, axis, point)).cell;
}

GW_INLINE void sample_run(const gw_sampling *work, run part) {
    const int64_t count = work->points.count;
    const double spacing = (double)count / (double)part.extent.length;
    for (int64_t i = part.first; i < part.first + part.count; i++) {
        const double at = (double)i + (double)fraction_for(i) / (1 << GW_FRACTION_BITS);
        const int64_t point = gw_min((int64_t)(at * spacing), count - 1);
        work->planes[i] = plane_of(&work->fold, &work->points, work->axis, point);
    }
}

typedef struct point_range {
    int64_t first, end;
} point_range;

/* The rank's numbers for `count` points of a parcel's `block`, from that block's `first` on. */
GW_INLINE point_range points_in(const gw_dealing *parcel, int64_t block, int64_t first,
                                int64_t count) {
    first += (block * parcel->count + parcel->number) * parcel->block;
    const point_range range = {first, gw_min(first + count, parcel->points)};
    return range;
}

/* The points of one plane get fractions that have nothing to do with their coordinates, so a cut
 * within a plane divides even coincident ones. */
GW_INLINE void address_run(const gw_addressing *work, run part) {
    const point_range range = points_in(&work->parcel, part.row, part.first, part.count);
    for (int64_t point = range.first; point < range.end; point++) {
        const int64_t plane = plane_of(&work->fold, &work->points, work->axis, point);
        const int64_t position = plane << GW_FRACTION_BITS | fraction_for(point + work->rank);
        int rank = 0;
        for (int left = work->ranks; left > 1; left -= left / 2)
            rank += work->cuts[rank + left / 2] <= position ? left / 2 : 0;
        work->parcel.slots[point] = (uint32_t)rank;
    }
}

GW_INLINE void tally_run(const gw_tallying *work, run part) {
    uint32_t *slots = work->parcel.slots;
    for (int64_t block = part.first; block < part.first + part.count; block++) {
        uint32_t *counters = work->counters + block * work->ranks;
        const point_range range = points_in(&work->parcel, block, 0, work->parcel.block);
        for (int64_t point = range.first; point < range.end; point++) {
            const uint32_t slot = counters[slots[point]]++;
            if (work->assigns)
                slots[point] = slot;
        }
    }
}

GW_INLINE void pack_points_run(const gw_point_packing *work, run part) {
    const point_range range = points_in(&work->parcel, part.row, part.first, part.count);
    for (int64_t point = range.first; point < range.end; point++) {
        real *packed = (real *)work->packed + (int64_t)work->parcel.slots[point] * work->dim;
        for (int axis = 0; axis < work->dim; axis++)
            packed[axis] = (real)gw_coordinate(&work->points, axis, point);
    }
}

GW_INLINE void pack_values_run(const gw_value_packing *work, run part) {
    const point_range range = points_in(&work->parcel, part.row, part.first, part.count);
    const void *from = work->packs ? work->values : work->packed;
    void *to = work->packs ? work->packed : work->values;
    const real scale = (real)work->scale;
    for (int64_t point = range.first; point < range.end; point++) {
        const int64_t slot = work->parcel.slots[point];
        const value found = element_of(from, work->packs ? point : slot, work->is_real);
        set_element(to, work->packs ? slot : point, work->is_real, stretched(found, scale));
    }
}

/* ---- Complex arrays ---- */

GW_INLINE value *in_box(const gw_box *box, int64_t x, int64_t y, int64_t z) {
    return (value *)box->data + x + y * box->row_stride + z * box->plane_stride;
}

GW_INLINE void copy_box_run(const gw_box_copying *work, run part) {
    int64_t z = part.row;
    const int64_t y = split_off(&z, work->rows);
    const value *from = in_box(&work->from, part.first, y, z);
    value *to = in_box(&work->to, part.first, y, z);
    for (int i = 0; i < part.count && work->adds; i++)
        to[i] = plus(to[i], from[i]);
    for (int i = 0; i < part.count && !work->adds; i++)
        to[i] = from[i];
}

#endif
