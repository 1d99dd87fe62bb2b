/* What the parts of a slab plan share: how the fine grid and the modes are divided among the ranks.
 *
 * The modes are divided along the caller's slowest axis, so that a rank's slab is a contiguous part
 * of the whole array. The fine grid is divided along the axis before it, and is laid out with that
 * axis slowest. Its planes, which in 2D are lines, then each hold all of the other axes:
 *
 *              fastest           slowest
 *     modes    inner    along    across        divided by `mode_starts`; 2D has no inner axis
 *     grid     inner    across   along         divided by `cuts`
 *
 * So one exchange stands between the FFT of the planes and the FFT along the lines through them. */
#ifndef GW_SLABS_SLABS_H
#define GW_SLABS_SLABS_H

#include "device/options.h"
#include "gridding/gridding.h"
#include "slabs/lent.h"
#include "slabs/steps.h"

typedef struct gw_slabs {
    gw_context *context;
    gw_peers peers;
    gw_precision precision;
    int dim;
    gw_axes axes;         /* of the grid */
    int64_t modes[3];     /* of the caller's array, in the order of the grid's axes */
    int64_t *mode_starts; /* of each rank, and then the end */

    /* These follow from the points. */
    gw_job job; /* of the whole grid and all the points */
    gw_window window;
    /* Rank r takes the points whose windows start at positions (slabs/steps.h) from cuts[r] up to
     * cuts[r + 1]. */
    int64_t *cuts;

    int64_t *counts[2]; /* for the two sides of one exchange */
    gw_buffer scratch;  /* for any part, within one of its calls */
} gw_slabs;

/* ---- Sizes ---- */

static inline int64_t gw_inner_modes(const gw_slabs *slabs) {
    return slabs->dim == 3 ? slabs->modes[0] : 1;
}

static inline int64_t gw_across_modes(const gw_slabs *slabs) {
    return slabs->modes[slabs->dim - 2];
}

static inline int64_t gw_along_modes(const gw_slabs *slabs) {
    return slabs->modes[slabs->dim - 1];
}

/* The lines along the divided axis of the grid that hold a rank's modes. */
static inline int64_t gw_lines_of(const gw_slabs *slabs, int rank) {
    return (slabs->mode_starts[rank + 1] - slabs->mode_starts[rank]) * gw_inner_modes(slabs);
}

static inline int64_t gw_all_planes(const gw_slabs *slabs) {
    return slabs->job.cells[slabs->dim - 1];
}

static inline int64_t gw_plane_cells(const gw_slabs *slabs) {
    return gw_product(slabs->job.cells) / gw_all_planes(slabs);
}

static inline size_t gw_bytes_of(const gw_slabs *slabs, int64_t values) {
    return (size_t)values * gw_complex_bytes(slabs->precision);
}

/* A sorted point has an index, a cell and an offset on each axis. */
static inline double gw_sorted_point_bytes(const gw_slabs *slabs) {
    return 8 + slabs->dim * (double)gw_real_bytes(slabs->precision);
}

/* An array with nothing in it may be null. */
static inline void *gw_after(const void *array, size_t bytes) {
    return array ? (char *)array + bytes : NULL;
}

static inline void *gw_value_at(const gw_slabs *slabs, const void *values, int64_t index) {
    return gw_after(values, gw_bytes_of(slabs, index));
}

/* ---- slabs.c ---- */

/* In how many exchanges to move so many bytes of a rank. Several need less memory than one. */
int64_t gw_rounds_for(const gw_slabs *slabs, double bytes);

/* What each of those exchanges moves, or more if so few bytes are not worth an exchange. */
double gw_round_bytes(const gw_slabs *slabs, double bytes);

/* Makes the scratch at least so large, without keeping its contents. */
gw_status gw_need_scratch(gw_slabs *slabs, size_t bytes);

/* The peers' `exchange`, after the device's work. */
gw_status gw_slab_exchange(const gw_slabs *slabs, size_t unit_bytes, gw_parcels out, gw_parcels in);

/* Reserves a buffer and fills it from host memory, which is free on return. */
gw_status gw_upload(gw_context *context, gw_buffer *buffer, const void *host, size_t bytes);

/* It takes an array with nothing in it too. */
gw_status gw_copy_box(const gw_slabs *slabs, const int64_t counts[3], gw_box from, gw_box to,
                      bool adds);

#endif
