/* The operations that a device provides for the Laplace sum. A set has fewer than 2^31 points. */
#ifndef GW_APPS_LAPLACE_PAIRS_H
#define GW_APPS_LAPLACE_PAIRS_H

#include "apps/laplace/geometry.h"
#include "device/buffer.h"

/* Pairs no farther apart are left out. */
#define GW_LEAST_DISTANCE 1e-15

/* A shorter cutoff leaves the split too little room above GW_LEAST_DISTANCE. */
#define GW_LEAST_CUTOFF 1e-14

/* The sum jumps where a distance passes GW_LEAST_DISTANCE, and single precision may put a pair on
 * the wrong side. Within a diameter or a cutoff under this, enough pairs are close to it for that
 * to happen, so they take double precision. */
#define GW_LEAST_SINGLE_LENGTH 1e-11

/* A bundle of targets that meet the same near sources is at most this many cutoffs long. */
#define GW_BUNDLE_LENGTH 2

/* In place of a target's region: its near pairs are left to finer levels. */
#define GW_REFINED UINT32_MAX

enum {
    GW_SPLIT_MAX_TERMS = 32,
    GW_PAIR_ROWS = 4, /* the most values at a point */

    /* The most terms to add plainly in single precision. Equal terms round the same way, so n of
     * them lose up to n / 4 roundings, and the least tolerance is worth eight. */
    GW_PAIR_RUN = 16
};

/* What the rows of values are. Sources have a charge, and then a dipole's three components. Targets
 * have a potential, and then its gradient's. The bits are those of gw_laplace_feature. */
typedef enum gw_pair_form {
    GW_PLAIN = 0,
    GW_DIPOLES = 1,
    GW_GRADIENTS = 2,
    GW_DIPOLES_AND_GRADIENTS = 3,
    GW_SEVERAL = 4 /* vectors of charges and of potentials, which share the distances */
} gw_pair_form;

/* How often the kernel is differentiated. */
GW_CONSTEXPR int gw_order_of(gw_pair_form form) {
    return (form & GW_DIPOLES ? 1 : 0) + (form & GW_GRADIENTS ? 1 : 0);
}

GW_CONSTEXPR int gw_most_rows(gw_pair_form form, int set) {
    return form & (GW_SEVERAL | (set == GW_SOURCES ? GW_DIPOLES : GW_GRADIENTS)) ? GW_PAIR_ROWS : 1;
}

/* 1 / r as the sum of a smooth kernel and a near one. From the cutoff on, the smooth kernel is all
 * of it. Within, it is sum_k coefficients[k] u^k / cutoff, where u = 2 (r / cutoff)^2 - 1. Entries
 * past `terms` are zero. */
typedef struct gw_split {
    double cutoff;
    int terms;
    double coefficients[GW_SPLIT_MAX_TERMS];
} gw_split;

/* The smooth kernel has no frequency above bandwidth / cutoff, to within about exp(-bandwidth). */
gw_split gw_split_make(double bandwidth, double cutoff);

/* The smooth kernel at r^2 = `square`, for a cutoff of 1. */
GW_INLINE double gw_smooth_kernel(const gw_split *split, double square) {
    if (square >= 1)
        return 1 / sqrt(square);
    double sum = 0;
    for (int k = split->terms - 1; k >= 0; k--)
        sum = sum * (2 * square - 1) + split->coefficients[k];
    return sum;
}

/* Kahan's step: adds `term` and the carry to the total, and leaves in the carry what was lost. */
GW_INLINE void gw_add_with_carry(double *total, double *carry, double term) {
    const double addend = term + *carry, sum = *total + addend;
    *carry = addend - (sum - *total);
    *total = sum;
}

/* Sums over pairs: all of them with the kernel 1 / r or, if there are `starts`, those within the
 * cutoff with the near kernel. The smooth kernel takes in the pairs that are to be left out, so for
 * them the near kernel is its negative. */
typedef struct gw_pairs {
    gw_points sources, targets; /* both of one precision, with unit strides */
    gw_pair_form form;
    int rows[2];           /* of each set; for GW_SEVERAL, they may be fewer than the most */
    const void *strengths; /* [row][source], in the points' precision */
    int slices;            /* parts of the sources, summed apart to make more tasks */
    double *sums;          /* [row][slice][target], overwritten; a near sum adds up its slices */

    /* For a near sum, whose sets are both sorted by bin: */
    const uint32_t *starts; /* of each bin's sources, and their end */
    gw_bins bins;
    const gw_region *regions;
    const uint32_t *homes; /* each target's region, or GW_REFINED; null if all are in the first */
    gw_split split;

    /* From the table's `schedule`: the slices of all the bundles up to each one, and of all. */
    const uint32_t *task_ends;
    uint32_t tasks;
} gw_pairs;

GW_INLINE uint32_t gw_home_of(const gw_pairs *pairs, int64_t target) {
    return pairs->homes ? pairs->homes[target] : 0;
}

/* The column of a region's point. */
GW_INLINE int gw_column_of(const gw_pairs *pairs, uint32_t region, double y, double z) {
    const gw_lattice *lattice = &pairs->bins.lattice;
    const double *origin = pairs->regions[region].origin;
    return gw_column(&pairs->bins, region, gw_part_on(lattice, origin, 1, y),
                     gw_part_on(lattice, origin, 2, z));
}

/* What the planner knows of a device, for pairs in one precision. */
typedef struct gw_pair_rates {
    int bundle;         /* the consecutive targets in a bundle, which meet the same sources */
    int64_t tasks;      /* bundles times slices that keep the device busy */
    double neighbours;  /* of a target, from which a finer level pays at a tolerance of 1e-6 */
    double group_bytes; /* of the grids that are worth working on together */

    /* In seconds of the whole device: */
    double pair;    /* for a pair of the direct sum */
    double term;    /* for one more multiply-add on a pair */
    double byte;    /* for a byte to or from memory */
    double latency; /* for a level, however small */
    double set_up;  /* and for preparing it */
} gw_pair_rates;

typedef struct gw_laplace_table {
    gw_pair_rates (*rates)(const gw_context *context, gw_precision precision);

    /* Adds each point to the tally of its cell, unless that number is `cell_count` or more. */
    gw_status (*tally)(gw_context *context, const gw_points *points, const uint32_t *cells,
                       uint32_t cell_count, gw_tally *tallies);

    /* Replaces each value with the sum of all up to it. */
    gw_status (*scan)(gw_context *context, uint32_t *values, int64_t count, gw_buffer *workspace);

    /* Writes the indices of `keys` to `order` by key, and to `starts` where those of each key below
     * `bins` begin, and where the last end. */
    gw_status (*sort)(gw_context *context, const uint32_t *keys, int64_t count, int64_t bins,
                      uint32_t *order, uint32_t *starts, gw_buffer *workspace);

    /* Cuts a near sum into tasks, which it keeps in `memory`, and waits. Null for the CPU. */
    gw_status (*schedule)(gw_context *context, gw_pairs *pairs, gw_buffer *memory,
                          gw_buffer *workspace);

    gw_status (*sum_pairs)(gw_context *context, const gw_pairs *pairs);
} gw_laplace_table;

/* The CPU's kernel: one slice of the sums of targets `first` to `end` - 1. */
typedef void (*gw_pair_kernel)(const gw_pairs *pairs, int64_t first, int64_t end, int slice);

/* The GPU's kernels. */
GW_C gw_status gw_cuda_tally(gw_context *context, const gw_points *points, const uint32_t *cells,
                             uint32_t cell_count, gw_tally *tallies);
GW_C gw_status gw_cuda_scan(gw_context *context, uint32_t *values, int64_t count,
                            gw_buffer *workspace);
GW_C gw_status gw_cuda_sort_keys(gw_context *context, const uint32_t *keys, int64_t count,
                                 int64_t bins, uint32_t *order, uint32_t *starts,
                                 gw_buffer *workspace);
GW_C gw_status gw_cuda_schedule_near_pairs(gw_context *context, gw_pairs *pairs, gw_buffer *memory,
                                           gw_buffer *workspace);
GW_C gw_status gw_cuda_sum_near_pairs(gw_context *context, const gw_pairs *pairs);

/* Takes the sources from `begin` to `end` - 1, and adds to the sums unless `begin` is 0. */
GW_C gw_status gw_cuda_sum_all_pairs(gw_context *context, const gw_pairs *pairs, uint32_t begin,
                                     uint32_t end);

extern const gw_laplace_table gw_cpu_laplace;
GW_API extern const gw_laplace_table gw_cuda_laplace;

static inline const gw_laplace_table *gw_laplace_on(const gw_context *context) {
    return (const gw_laplace_table *)GW_TABLE_ON(context, laplace);
}

/* The multiply-adds that a form takes for each pair, beyond those of the plain direct sum. */
static inline double gw_extra_terms(gw_pair_form form) {
    static const double terms[] = {0, 6, 9, 18, GW_PAIR_ROWS - 1};
    return terms[form];
}

#endif
