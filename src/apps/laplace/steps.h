/* The steps of the Laplace sum that treat each element of an array by itself. Memory sets their
 * pace, so the CPU and the GPU run this code, once for each (x, y, z) below the step's counts. */
#ifndef GW_APPS_LAPLACE_STEPS_H
#define GW_APPS_LAPLACE_STEPS_H

#include "apps/laplace/pairs.h"

#include <stdlib.h>

/* Adds up a target's slices and its smooth part, and returns it to the caller's order. */
typedef struct gw_finishing {
    const double *sums; /* [slice][target] */
    int slices;
    gw_precision smooth_precision, precision;
    const void *smooth; /* complex, or null */
    double smooth_scale;
    const gw_unit_gauge *gauge; /* whose scale the charges were multiplied by; or null */
    const uint32_t *order;      /* or null */
    void *potentials;
} gw_finishing;

/* The periodic kernel is a blend of two images within this many cutoffs of its seams. */
#define GW_LAPLACE_BLEND 1.25

/* Writes the smooth kernel on a periodic grid, with the cutoff as the unit of length. */
typedef struct gw_tabulating {
    gw_precision precision;
    gw_split split;
    double spacing;
    int64_t cells[3]; /* the step counts half of them, and one more */
    gw_grid grid;
} gw_tabulating;

/* The kernel's transform is real and even, so it is kept for the modes k >= 0 alone. */
typedef struct gw_filtering {
    gw_precision precision;
    int half[3]; /* k runs from -half to half, in centred order */
    void *modes;
    void *multipliers;
    const double *corrections[3]; /* by k; for GW_STEP_EXTRACT, which takes them out again */
    double scale;
} gw_filtering;

typedef enum gw_laplace_step_kind {
    GW_STEP_FINISH,
    GW_STEP_TABULATE,
    GW_STEP_EXTRACT, /* the multipliers from the modes of the tabulated kernel */
    GW_STEP_FILTER   /* multiplies the modes by them */
} gw_laplace_step_kind;

struct gw_laplace_step {
    gw_laplace_step_kind kind;
    int64_t counts[3]; /* the product of the first two fits 32 bits, and the last 16 */
    union {
        gw_finishing finish;
        gw_tabulating tabulate;
        gw_filtering filter;
    };
};

GW_INLINE void gw_finish_element(const gw_finishing *work, int64_t length, int64_t x) {
    double sum = 0, carry = 0;
    if (work->smooth)
        sum = work->smooth_scale * gw_load_real(work->smooth_precision, work->smooth, 2 * x);
    for (int slice = 0; slice < work->slices; slice++)
        gw_add_with_carry(&sum, &carry, work->sums[slice * length + x]);
    if (work->gauge)
        sum /= work->gauge->scale;
    gw_store_real(work->precision, work->potentials, work->order ? work->order[x] : x, sum);
}

/* A node's squared distances along one axis from the origin's nearest two images. Half-way between
 * them, the nearer one's weight falls to 1/2 along the split's own smooth step, r times its kernel,
 * so that the periodic kernel has no more bandwidth than the smooth one. */
typedef struct gw_images {
    double squares[2], weights[2];
    int count;
    int64_t offsets[2]; /* on the grid, of the node and its mirror image */
} gw_images;

GW_INLINE gw_images gw_images_of(const gw_tabulating *work, int axis, int64_t node) {
    const int64_t mirrored = work->cells[axis] - node, stride = work->grid.stride[axis];
    const double nearer = work->spacing * (double)node, farther = work->spacing * (double)mirrored;
    const double depth = (farther - nearer) / (2 * GW_LAPLACE_BLEND);
    const double step = depth < 1 ? depth * gw_smooth_kernel(&work->split, depth * depth) : 1;
    const gw_images images = {{nearer * nearer, farther * farther},
                              {(1 + step) / 2, (1 - step) / 2},
                              depth < 1 ? 2 : 1,
                              {node * stride, node > 0 ? mirrored * stride : 0}};
    return images;
}

/* The kernel is even, so a node of one octant serves its seven mirror images too. */
GW_INLINE void gw_tabulate_element(const gw_tabulating *work, int64_t x, int64_t y, int64_t z) {
    const gw_images a = gw_images_of(work, 0, x), b = gw_images_of(work, 1, y),
                    c = gw_images_of(work, 2, z);
    double sum = 0;
    for (int k = 0; k < c.count; k++)
        for (int j = 0; j < b.count; j++)
            for (int i = 0; i < a.count; i++)
                sum += a.weights[i] * b.weights[j] * c.weights[k] *
                       gw_smooth_kernel(&work->split, a.squares[i] + b.squares[j] + c.squares[k]);
    for (int mirror = 0; mirror < 8; mirror++) {
        const int64_t cell =
            a.offsets[mirror % 2] + b.offsets[mirror / 2 % 2] + c.offsets[mirror / 4];
        gw_store_real(work->precision, work->grid.data, 2 * cell, sum);
        gw_store_real(work->precision, work->grid.data, 2 * cell + 1, 0);
    }
}

GW_INLINE int64_t gw_centered_index(const int half[3], int64_t x, int64_t y, int64_t z) {
    return (z * (2 * half[1] + 1) + y) * (2 * half[0] + 1) + x;
}

GW_INLINE int64_t gw_multiplier_index(const int half[3], int64_t x, int64_t y, int64_t z) {
    return (z * (half[1] + 1) + y) * (half[0] + 1) + x;
}

/* The kernel's band is a ball. The corners outside it hold only noise, which the corrections would
 * magnify. */
GW_INLINE void gw_extract_element(const gw_filtering *work, int64_t x, int64_t y, int64_t z) {
    const int *half = work->half;
    const double a = (double)x / (half[0] + 1), b = (double)y / (half[1] + 1),
                 c = (double)z / (half[2] + 1);
    const int64_t mode = gw_centered_index(half, half[0] + x, half[1] + y, half[2] + z);
    const double value =
        work->scale * gw_load_real(work->precision, work->modes, 2 * mode) /
        (work->corrections[0][x] * work->corrections[1][y] * work->corrections[2][z]);
    gw_store_real(work->precision, work->multipliers, gw_multiplier_index(half, x, y, z),
                  a * a + b * b + c * c < 1 ? value : 0);
}

GW_INLINE void gw_filter_element(const gw_filtering *work, int64_t x, int64_t y, int64_t z) {
    const int *half = work->half;
    const int64_t folded =
        gw_multiplier_index(half, llabs(x - half[0]), llabs(y - half[1]), llabs(z - half[2]));
    const double multiplier = gw_load_real(work->precision, work->multipliers, folded);
    const int64_t at = 2 * gw_centered_index(half, x, y, z);
    const double re = gw_load_real(work->precision, work->modes, at);
    const double im = gw_load_real(work->precision, work->modes, at + 1);
    gw_store_real(work->precision, work->modes, at, multiplier * re);
    gw_store_real(work->precision, work->modes, at + 1, multiplier * im);
}

/* `kind` is the step's own, given apart so that it can be a constant. */
GW_INLINE void gw_laplace_step_element(gw_laplace_step_kind kind, const gw_laplace_step *step,
                                       int64_t x, int64_t y, int64_t z) {
    if (kind == GW_STEP_FINISH)
        gw_finish_element(&step->finish, step->counts[0], x);
    else if (kind == GW_STEP_TABULATE)
        gw_tabulate_element(&step->tabulate, x, y, z);
    else if (kind == GW_STEP_EXTRACT)
        gw_extract_element(&step->filter, x, y, z);
    else
        gw_filter_element(&step->filter, x, y, z);
}

#endif
