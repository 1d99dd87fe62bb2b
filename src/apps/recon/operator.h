/* What an operator holds. It is a transform of type 2 with weights and maps around it.
 *
 * A view is an image as one coil sees it. Views go through the transform a group at a time: those
 * of one image under several maps or, where there is nothing to multiply by, several images as they
 * are. Frames without a basis are the items of a ragged transform. A basis and off-resonance make
 * the samples a sum of terms, each a transform with one factor on the image and one on the samples.
 */
#ifndef GW_APPS_RECON_OPERATOR_H
#define GW_APPS_RECON_OPERATOR_H

#include "apps/recon/trajectory.h"
#include "device/object.h"
#include "device/pinned.h"
#include "fourier/fourier.h"

enum {
    GW_SOLVER_IMAGES = 4
};

struct gw_operator {
    gw_object base;
    gw_problem problem;
    gw_transform *transform;
    int64_t coils; /* 0 without maps */
    gw_trajectory scan;

    bool has_maps;
    const char *maps; /* the caller's, `own_maps` or `host_maps` */
    gw_buffer own_maps;
    gw_pinned host_maps; /* where a GPU has no room for them; its kernels read them from there */

    int64_t group;
    gw_buffer views, samples; /* of one group */
    gw_buffer term, factors;  /* with terms: a group's samples of one, and its factor on each */
    gw_buffer solver;

    /* The penalised solver's, during a call. They are here since a callback may never return. */
    gw_buffer duals, scratch, sums;

    gw_spectrum doubled; /* the grids of the Toeplitz form, and its kernels: a real for each cell */
    gw_buffer kernels;
    double product_seconds; /* an estimate for one grid in that form */
};

static inline size_t gw_layer_bytes(const gw_operator *op) {
    return (size_t)op->problem.mode_count * gw_complex_bytes(op->problem.precision);
}

static inline int64_t gw_image_length(const gw_operator *op) {
    return op->scan.layers * op->problem.mode_count;
}

static inline size_t gw_image_bytes(const gw_operator *op) {
    return (size_t)op->scan.layers * gw_layer_bytes(op);
}

static inline int64_t gw_point_count(const gw_operator *op) {
    return op->scan.cloud.points.count;
}

static inline int64_t gw_views_per_image(const gw_operator *op) {
    return gw_max(op->coils, 1);
}

/* Whether images go through the transform as they are. */
static inline bool gw_is_bare(const gw_operator *op, const gw_trajectory *scan) {
    return op->coils == 0 && scan->layers == 1 && !gw_has_terms(scan);
}

/* The views that the operator is sized for. */
static inline int64_t gw_usual_views(const gw_operator *op, const gw_trajectory *scan) {
    return gw_is_bare(op, scan) ? op->base.options.batch : gw_views_per_image(op);
}

/* The maps from number `first` on, or null if there are none. */
static inline const void *gw_maps_from(const gw_operator *op, int64_t first) {
    return op->coils > 0 ? op->maps + (size_t)first * gw_layer_bytes(op) : NULL;
}

static inline void gw_release_workspace(gw_operator *op) {
    gw_buffer_release(op->base.context, &op->duals);
    gw_buffer_release(op->base.context, &op->scratch);
    gw_buffer_release(op->base.context, &op->sums);
}

/* Fails unless the operator has its points and its maps. */
static inline gw_status gw_operator_check_ready(const gw_operator *op) {
    GW_TRY(gw_check_ready(&op->base, "operator"));
    if (op->coils > 0 && !op->has_maps)
        return GW_FAIL(GW_ERROR_STATE, "the operator has no maps; set them first");
    return GW_OK;
}

/* ---- points.c ---- */

/* Replaces a GPU's maps with a copy in host memory. */
gw_status gw_keep_maps_on_host(gw_operator *op, const void *maps);

/* Follows a GW_ERROR_MEMORY, and gives it again. If the limit is too low for a scan, the message
 * then names one that would do. The scan is null if there is none yet. */
gw_status gw_operator_refuse(const gw_operator *op, const gw_trajectory *scan);

/* gw_operator_set_scan, in the operator's turn. */
gw_status gw_operator_take_scan(gw_operator *op, const gw_points *points, const gw_scan *scan);

/* Plans again if a copy of the maps, which it does not have, would crowd the operator. After a
 * failure it has no points. */
gw_status gw_make_room_for_maps(gw_operator *op);

/* Frees all that depends on the points. */
void gw_operator_drop_points(void *object);

/* ---- apply.c ---- */

/* At most a group of views: of one image, from coil `first` on, or of as many bare images. */
typedef struct gw_views {
    int64_t first, count;
} gw_views;

/* A part of the work on an image: some of its views, of `layers` layers from `layer` on, in one
 * segment of the off-resonance. */
typedef struct gw_part {
    gw_views views;
    int segment, segments;
    int64_t layer, layers;
} gw_part;

/* Fill the operator's `views`, and the adjoint of that. It adds to the image, except for the first
 * view of the first segment. */
gw_status gw_make_views(gw_operator *op, gw_part part, const void *image);
gw_status gw_combine_views(gw_operator *op, gw_part part, void *image);

/* A^H A in the direct form, on the device. It adds to the output unless the first view is 0. */
gw_status gw_direct_apply(gw_operator *op, gw_views views, const void *input, void *output);

/* E^H applied to weighted samples, wherever the arrays are. */
gw_status gw_back_project(gw_operator *op, gw_weighting by, int64_t batch, const void *samples,
                          void *images);

/* ---- toeplitz.c: E^H W E for one view, by convolutions ---- */

/* These three are for an operator that has points and modes. The first is for one view. */
gw_cost gw_toeplitz_estimate(const gw_operator *op);
double gw_toeplitz_set_up_seconds(const gw_operator *op);

/* Makes the grids and the kernels, overwriting the views and samples. After a failure they are fit
 * only to be released. */
gw_status gw_toeplitz_prepare(gw_operator *op);

/* The most views that gw_toeplitz_apply takes, which is as gw_direct_apply. */
int64_t gw_toeplitz_group(const gw_operator *op);
gw_status gw_toeplitz_apply(gw_operator *op, gw_views views, const void *input, void *output);

void gw_toeplitz_release(gw_operator *op);

/* ---- normal.c ---- */

/* Settles *form for about `uses` images, and prepares it. */
gw_status gw_normal_prepare(gw_operator *op, double uses, gw_form *form);

/* An estimate for one image. */
double gw_normal_seconds(const gw_operator *op, gw_form form);

/* A^H A in a prepared form, on the device: for one image, or a group of bare ones. */
gw_status gw_normal_apply(gw_operator *op, gw_form form, int64_t count, const void *input,
                          void *output);

#endif
