/* One pass of the FFT: what the host tells its kernel.
 *
 * The grids are packed, and are transformed in place. The length of an axis is a product of digits,
 * of which a short axis has one. A pass transforms the lines along one digit, and stores frequency
 * k of a line where its cell k was. From the grid to the modes, the passes go from the slowest
 * digit of the slowest axis to the fastest of axis 0. So on an axis with the digits (A, B),
 * frequency a + A b ends at place a B + b. The last pass of an axis deconvolves, and stores only
 * the frequencies that are modes. Later passes skip the lines of the others, and the last of all
 * stores into the caller's array. From the modes to the grid, the same steps are transposed.
 *
 * All passes have the sign -1. The other sign conjugates at both ends. */
#ifndef GW_FOURIER_GPU_PASS_H
#define GW_FOURIER_GPU_PASS_H

#include "device/gpu/context.h"

enum {
    GW_MOST_DIGITS = 6,
    GW_MOST_STAGES = 3
};

typedef struct gw_fft_axis {
    int64_t modes, cells, stride;
    int count; /* of the digits */
    int digits[GW_MOST_DIGITS];
} gw_fft_axis;

/* Divides numbers under 2^15 by one multiplication. */
typedef struct gw_divisor {
    int value;
    unsigned inverse;
} gw_divisor;

static inline gw_divisor gw_divisor_of(int value) {
    const gw_divisor divisor = {value, 0x7fffffffU / (unsigned)value + 1};
    return divisor;
}

/* A block transforms a few lines in two or three stages (kernels/stages.cuh). In each, a thread
 * takes `radix` values of one line through a butterfly in its registers. */
typedef struct gw_stage {
    int radix;
    gw_divisor flies;          /* the butterflies of a line */
    bool along;         /* neighbouring threads take one line; otherwise, neighbouring lines */
    /* In shared memory, butterfly r + runs * p has the values r * run + p * spacing + i * gap. */
    gw_divisor runs;
    int spacing, gap;
    void *roots; /* of unity, at gw_root_index; the last stage has none */
} gw_stage;

/* Neighbouring threads find neighbouring roots, and a thread finds its own at fixed distances. */
enum {
    GW_ROOT_RUN = 16
};

GW_INLINE int gw_root_index(int radix, unsigned place, int value) {
    return (int)(place / GW_ROOT_RUN * radix + value) * GW_ROOT_RUN + (int)(place % GW_ROOT_RUN);
}

typedef struct gw_pass_kernel {
    gw_precision precision;
    int least_radix, most_radix;
    int most_threads; /* which bounds the registers of each */
} gw_pass_kernel;

static GW_CONSTANT gw_pass_kernel gw_pass_kernels[] = {
    {GW_SINGLE, 1, 16, 1024}, {GW_SINGLE, 6, 21, 768}, {GW_SINGLE, 10, 32, 512},
    {GW_DOUBLE, 1, 8, 1024}, {GW_DOUBLE, 1, 16, 512}, {GW_DOUBLE, 10, 25, 384}, {GW_SINGLE, 10, 25, 640}, {GW_DOUBLE, 4, 12, 768}, {GW_DOUBLE, 6, 16, 640}};

static GW_CONSTANT int gw_radices[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 12, 14,
                                       15, 16, 18, 20, 21, 24, 25, 27, 28, 30, 32};

enum {
    GW_PASS_KERNELS = sizeof gw_pass_kernels / sizeof *gw_pass_kernels,
    GW_RADICES = sizeof gw_radices / sizeof *gw_radices
};

/* How the blocks of a pass are made up. */
typedef struct gw_block_shape {
    int kernel; /* a row of gw_pass_kernels */
    int stages, radices[GW_MOST_STAGES];
    int lanes; /* the lines of a block */
} gw_block_shape;

/* What a block keeps of each of its lines (kernels/lines.cuh). */
typedef struct gw_line {
    int64_t grid, cell; /* where its grid starts among the grids, and where it does itself */
    int64_t mode;      /* where it starts among the modes */
    int64_t frequency; /* of its first value; if more digits follow, their part of its cells */
    int positive_end, negative_begin; /* the values between these are no modes */
    double scale; /* in the last pass: the corrections of the other axes, and the gauge */
} gw_line;

typedef struct gw_pass {
    /* ---- Set when it is planned ---- */
    gw_fft_axis axes[3];
    gw_precision precision;
    gw_mode_order order;
    int axis, digit;
    int length;     /* of a line */
    int64_t step;   /* between its values in the grid */
    int64_t before; /* the product of the axis's earlier digits */
    int64_t after;  /* and of its later ones */
    int64_t lines;  /* of one grid */

    gw_block_shape shape;
    gw_stage stages[GW_MOST_STAGES];
    gw_divisor lanes;
    int threads;
    int run, row;    /* in shared memory, the distance between two runs, and between two lines */
    int shared_bytes;

    void *grids;
    const void *corrections[3]; /* by |k| */

    /* ---- Set for each launch. It goes to the grid, or to the modes, or there and back. ---- */
    int64_t count; /* of the grids */
    bool to_grid, to_modes;
    bool reverses; /* its blocks start at the end, which the pass before has left in the cache */
    const void *kernel;  /* the factors in between, or null */
    bool conjugates;     /* the cells */
    bool conjugates_modes;
    const void *input;   /* the modes, in the last pass */
    void *output;
    const gw_gauge *gauges;    /* or null */
    const void *maps;    /* or null; with them, `count` is at most the lanes */
    bool adds;
} gw_pass;

/* Whether the lines on the pass's far side from the grid are in the caller's array. */
GW_INLINE bool gw_is_last(const gw_pass *pass) {
    return pass->step == 1;
}

/* Writes a pass's roots, and lets its kernel have the shared memory. */
GW_C gw_status gw_prepare_pass(gw_context *context, const gw_pass *pass);

GW_C gw_status gw_launch_pass(gw_context *context, const gw_pass *pass);

#endif
