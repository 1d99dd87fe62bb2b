/* A scan's points on the device, with all else that is known of them: our own copy, checked. */
#ifndef GW_APPS_RECON_TRAJECTORY_H
#define GW_APPS_RECON_TRAJECTORY_H

#include "apps/recon/vectors.h"
#include "gridwave/recon.h"
#include "nufft/transform.h"

/* Reals on the device, which lie within `radius` of `middle`. */
typedef struct gw_ranged {
    gw_buffer reals;
    double middle, radius;
} gw_ranged;

/* All zeros is an empty one. */
typedef struct gw_trajectory {
    gw_precision precision;
    gw_cloud cloud;  /* whose staging holds the coordinates, and whose items are the layers' own */
    gw_buffer roots; /* of the weights; empty if they are ones */
    gw_division frames;
    int64_t layers; /* of an image */

    int rank; /* 0 without a basis */
    bool has_complex_basis;
    gw_buffer basis, starts; /* the latter are the frames' */

    gw_ranged field, times;
    int segments;          /* the times at which the direct form takes the field's phase, or 0 */
    int toeplitz_segments; /* likewise */
} gw_trajectory;

/* Reads the points, and the scan's weights and frames. Whatever the result, a wait and
 * gw_trajectory_release must follow. */
gw_status gw_trajectory_read(gw_context *context, const gw_problem *problem,
                             const gw_points *points, const gw_scan *scan, gw_trajectory *self);

/* Follows that, and reads the basis, the field map and the times. */
gw_status gw_trajectory_read_terms(gw_context *context, const gw_problem *problem,
                                   const gw_scan *scan, gw_trajectory *self);

/* For a scan that there may be no room for: what those two would make of it, but with buffers that
 * have only their sizes, and at most one segment. Whatever the result, the caller frees the frames'
 * starts and releases nothing. */
gw_status gw_trajectory_outline(gw_context *context, const gw_problem *problem,
                                const gw_points *points, const gw_scan *scan, gw_trajectory *self);

static inline size_t gw_trajectory_bytes(const gw_trajectory *self) {
    return self->cloud.staging.bytes + self->roots.bytes + self->basis.bytes + self->starts.bytes +
           self->field.reals.bytes + self->times.reals.bytes;
}

/* Sets coordinates of the points of weight 0 to 0, `all` of them or those that are not finite, and
 * surveys the points again. The trajectory must have weights. */
gw_status gw_zero_padding(gw_context *context, int dim, bool all, gw_trajectory *self);

void gw_trajectory_release(gw_context *context, gw_trajectory *self);

/* Weighs `count` coils' samples. The step's `roots` are filled in here. */
gw_status gw_weigh(gw_context *context, const gw_trajectory *self, int64_t count, gw_weighing work);

/* The two sides of one of `segments` terms of the off-resonance, where that is not 0. The first
 * still lacks its arrays, its basis and its carrier, and the second its arrays and coils. */
gw_factoring gw_segment_factoring(const gw_trajectory *self, int segment, int segments);
gw_viewing gw_segment_viewing(const gw_trajectory *self, int sign, int segment, int segments);

static inline const void *gw_basis_function(const gw_trajectory *self, int index) {
    return (const char *)self->basis.data +
           (size_t)(index * self->frames.items) * gw_complex_bytes(self->precision);
}

/* Whether samples are a sum of several transforms, or have factors beside their weights. */
static inline bool gw_has_terms(const gw_trajectory *self) {
    return self->rank > 0 || self->segments > 0;
}

#endif
