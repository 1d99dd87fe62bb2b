/* One pass of the FFT: what the host tells its kernel.
 *
 * The grids are packed, and are transformed in place. The length of an axis is a product of digits,
 * of which a short axis has one. A pass transforms the lines along one digit, and stores frequency
 * k of a line where its cell k was. From the grid to the modes, the passes go from the slowest
 * digit of the slowest axis to the fastest of axis 0. So on an axis with the digits (A, B),
 * frequency a + A b ends at place a B + b. The last pass of an axis stores only the frequencies
 * that are modes, and later passes skip the lines of the others. The last pass of all deconvolves,
 * and stores into the caller's array. From the modes to the grid, the same steps are transposed.
 *
 * All passes have the sign -1. The other sign conjugates at both ends. */
#ifndef GW_FOURIER_GPU_PASS_H
#define GW_FOURIER_GPU_PASS_H

#include "device/gpu/context.h"

enum {
    GW_MOST_DIGITS = 6,
    GW_MOST_STAGES = 3,
    GW_ROOTS_TOGETHER = 16
};

typedef struct gw_fft_axis {
    int64_t modes, cells, stride;
    int count; /* of the digits; 0 if the axis is not used */
    int digits[GW_MOST_DIGITS];
} gw_fft_axis;

/* ---- Kernels ---- */

static GW_CONSTANT int gw_radices[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 12, 14,
                                       15, 16, 18, 20, 21, 24, 25, 27, 28, 30, 32};

/* A kernel has the radices of a range. The largest decides how many registers a thread takes, and
 * so how many threads a processor holds. */
typedef struct gw_pass_kernel {
    gw_precision precision;
    int least_radix, most_radix;
    int most_threads;
} gw_pass_kernel;

static GW_CONSTANT gw_pass_kernel gw_pass_kernels[] = {
    {GW_SINGLE, 1, 16, 1024}, {GW_SINGLE, 9, 21, 768}, {GW_SINGLE, 10, 32, 512},
    {GW_DOUBLE, 1, 12, 768},  {GW_DOUBLE, 5, 16, 512}, {GW_DOUBLE, 9, 25, 384}};

enum {
    GW_PASS_KERNELS = sizeof gw_pass_kernels / sizeof *gw_pass_kernels,
    GW_RADICES = sizeof gw_radices / sizeof *gw_radices
};

/* ---- Blocks ---- */

/* A block transforms a few lines in two or three stages (kernels/stages.cuh). In each, a thread
 * takes as many values of one line as the stage's radix through a butterfly in its registers. */
typedef struct gw_block_shape {
    int kernel; /* a row of gw_pass_kernels */
    int stages, radices[GW_MOST_STAGES];
} gw_block_shape;

/* Divides numbers under 2^15 by one multiplication. */
typedef struct gw_divisor {
    int value;
    unsigned inverse;
} gw_divisor;

typedef struct gw_stage {
    int radix;
    gw_divisor flies; /* how many butterflies a line has; `fly` numbers one of them */
    bool along;       /* neighbouring threads take one line; otherwise, neighbouring lines */
    /* In shared memory a line is cut into as many runs as the first radix. Butterfly r + runs * p
     * has its value i at r * run + p * spacing + i * gap.
     */
    gw_divisor runs;
    int spacing, gap;
    int first_root; /* among the pass's; the last stage has none */
} gw_stage;

/* Where a stage keeps the root for value i of the butterflies with that p. Neighbouring threads
 * find neighbouring roots, and a thread finds its own at fixed distances. */
GW_INLINE int gw_root_index(int radix, unsigned p, int i) {
    return (int)(p / GW_ROOTS_TOGETHER * radix + i) * GW_ROOTS_TOGETHER +
           (int)(p % GW_ROOTS_TOGETHER);
}

/* What a block keeps of each of its lines (kernels/lines.cuh). */
typedef struct gw_line {
    int64_t grid;       /* which of the group it is in */
    int64_t cell, mode; /* where it starts in the grids, and among the modes */
    /* By axis, the frequency of its first value. If the pass's axis has later digits, that entry is
     * instead the line's index within them. */
    int64_t frequencies[3];
    int positive_end, negative_begin; /* the values between these are no modes */
    int digit_roots_at; /* the byte of shared memory where its roots for the next digit start */
} gw_line;

/* ---- Passes ---- */

typedef struct gw_pass {
    /* Which lines it takes. */
    gw_precision precision;
    gw_mode_order order;
    gw_fft_axis axes[3];
    int64_t modes, cells; /* of one transform */
    int axis, digit;
    int length;            /* of a line */
    int64_t stride;        /* between its values in the grid */
    int64_t before, after; /* the products of the axis's earlier digits, and of its later ones */
    int64_t grid_lines;    /* of one grid */

    /* How a block takes them. */
    gw_block_shape shape;
    gw_stage stages[GW_MOST_STAGES];
    gw_divisor lines;
    int threads;
    /* Shared memory has the lines' records, and then these from so many bytes on. */
    int roots_at, values_at, digit_roots_at, shared_bytes;
    int run, row;     /* in shared memory, the distance between two runs, and between two lines */
    int digit_roots;  /* likewise, between two lines' roots for the next digit */
    int root_count;   /* of all the stages */
    int copied_roots; /* into shared memory: all or none */

    /* What the plan holds. */
    void *grids, *roots;
    const void *corrections[3]; /* by |k|, in the last pass */

    /* One launch. It goes to the grid, or to the modes, or there and back. */
    int64_t count; /* of the grids */
    bool to_grid, to_modes;
    bool reverses; /* it takes the last lines first, which the pass before has left in the cache */
    bool conjugates_cells, conjugates_modes;
    const void *factors; /* in that case the convolution's kernel, and otherwise null */
    /* In the last pass, as in gw_convolution. */
    const void *input, *maps;
    void *output;
    bool adds;
    const gw_gauge *gauges; /* or null */
} gw_pass;

/* Whether it touches the modes: it is the last pass towards them, and the first towards the grid.
 */
GW_INLINE bool gw_is_last(const gw_pass *pass) {
    return pass->stride == 1;
}

/* Whether it ends a convolution with maps. A block then has the same line of every grid. */
GW_INLINE bool gw_sums(const gw_pass *pass) {
    return pass->maps && pass->to_modes;
}

/* Writes a pass's roots, and lets its kernel have the shared memory. */
GW_C gw_status gw_prepare_pass(gw_context *context, const gw_pass *pass);

/* Enqueues transform_lines (kernels/pass.cuh). Both functions are in kernels/launch.cu. */
GW_C gw_status gw_launch_pass(gw_context *context, const gw_pass *pass);

#endif
