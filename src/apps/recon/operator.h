/* What an operator holds. It is a transform of type 2 with weights and maps around it.
 *
 * A view is an image as one coil sees it. Views go through the transform a group at a time: those
 * of one image under several maps or, without maps, several images as they are. */
#ifndef GW_APPS_RECON_OPERATOR_H
#define GW_APPS_RECON_OPERATOR_H

#include "apps/recon/vectors.h"
#include "device/object.h"
#include "fourier/fourier.h"
#include "gridwave/recon.h"
#include "nufft/transform.h"

enum {
    GW_SOLVER_IMAGES = 4
};

struct gw_operator {
    gw_object base;
    gw_problem problem;
    gw_transform *transform;
    int64_t coils; /* 0 without maps */
    int64_t batch; /* of the views that the operator is sized for */

    gw_points points; /* in `coordinates`, for the Toeplitz kernel */
    gw_buffer coordinates;
    gw_buffer roots; /* of the weights; empty if they are ones */

    bool has_maps;
    const char *maps; /* the caller's, or `own_maps` */
    gw_buffer own_maps;

    int64_t group;
    gw_buffer views, samples; /* of one group */
    gw_buffer solver;

    gw_spectrum doubled; /* the grids of the Toeplitz form, and its kernel: a real for each cell */
    gw_buffer kernel;
    double product_seconds; /* an estimate for one view in that form */
};

static inline size_t gw_image_bytes(const gw_operator *op) {
    return (size_t)op->problem.mode_count * gw_complex_bytes(op->problem.precision);
}

static inline int64_t gw_views_per_image(const gw_operator *op) {
    return gw_max(op->coils, 1);
}

/* Fails unless the operator has its points and its maps. */
static inline gw_status gw_operator_check_ready(const gw_operator *op) {
    GW_TRY(gw_check_ready(&op->base, "operator"));
    if (op->coils > 0 && !op->has_maps)
        return GW_FAIL(GW_ERROR_STATE, "the operator has no maps; set them first");
    return GW_OK;
}

/* ---- points.c ---- */

/* Frees all that depends on the points. */
void gw_operator_drop_points(void *object);

/* ---- coils.c ---- */

/* What is applied to the samples. */
typedef enum gw_weighting {
    GW_BY_ROOTS,
    GW_BY_WEIGHTS
} gw_weighting;

/* Weighs `count` coils' samples on the device, in place or not. The operator must have weights. */
gw_status gw_weigh_samples(gw_operator *op, gw_weighting by, int64_t count, const void *input,
                           void *output);

/* Puts the views of an image under `count` maps from `first` on into the operator's `views`. */
gw_status gw_make_views(gw_operator *op, const void *image, int64_t first, int64_t count);

/* The adjoint of gw_make_views. It adds to the image unless `first` is 0. */
gw_status gw_combine_views(gw_operator *op, int64_t first, int64_t count, void *image);

/* E^H applied to weighted samples, wherever the arrays are. */
gw_status gw_back_project(gw_operator *op, gw_weighting by, int64_t batch, const void *samples,
                          void *images);

/* ---- toeplitz.c: F^H W F for the transform F, as a convolution ---- */

/* For one view of an operator that has points and modes. */
gw_cost gw_toeplitz_estimate(const gw_operator *op);

/* How many transforms of type 1 the kernel takes. */
int gw_toeplitz_blocks(const gw_operator *op);

/* Makes the grids and the kernel, overwriting the views and samples. After a failure they are fit
 * only to be released. */
gw_status gw_toeplitz_prepare(gw_operator *op);

/* For at most a group of views. With maps, they are those of one image from number `first` on, and
 * are added to the output unless `first` is 0. Without, `first` is 0 and the output may be the
 * input. */
gw_status gw_toeplitz_apply(gw_operator *op, int64_t first, int64_t count, const void *input,
                            void *output);

void gw_toeplitz_release(gw_operator *op);

/* ---- normal.c ---- */

/* Settles *form for about `uses` images, and prepares it. */
gw_status gw_normal_prepare(gw_operator *op, double uses, gw_form *form);

/* An estimate for one image. */
double gw_normal_seconds(const gw_operator *op, gw_form form);

/* A^H A in a prepared form, on the device: for one image with maps, or a group without. */
gw_status gw_normal_apply(gw_operator *op, gw_form form, int64_t count, const void *input,
                          void *output);

#endif
