/* The operations that a device provides for the Laplace sum. A set has fewer than 2^31 points. */
#ifndef GW_APPS_LAPLACE_PAIRS_H
#define GW_APPS_LAPLACE_PAIRS_H

#include "device/buffer.h"

/* Pairs no farther apart are left out. */
#define GW_LEAST_DISTANCE 1e-15

enum {
    GW_SPLIT_MAX_TERMS = 32,
    GW_PAIR_VECTORS = 4, /* vectors of charges that can share the distances */

    /* The most terms to add plainly in single precision. Equal terms round the same way, so n of
     * them lose up to n / 4 roundings, and the least tolerance is worth eight. */
    GW_PAIR_RUN = 16
};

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

/* A box cut into bins, numbered with axis 0 fastest. A line of bins along that axis is a column,
 * and any stretch of a column is one run of sorted points. */
typedef struct gw_bins {
    double low[3], scale[3]; /* in bins for each unit of length */
    int counts[3];
    int reach[3]; /* the bins in one cutoff */
} gw_bins;

GW_INLINE int gw_bin_on(const gw_bins *bins, int axis, double coordinate) {
    const int bin = (int)((coordinate - bins->low[axis]) * bins->scale[axis]);
    return bin < bins->counts[axis] ? bin : bins->counts[axis] - 1;
}

GW_INLINE int gw_bin_number(const gw_bins *bins, int x, int y, int z) {
    return (z * bins->counts[1] + y) * bins->counts[0] + x;
}

GW_INLINE int gw_bin_of(const gw_bins *bins, const gw_points *points, int64_t point) {
    return gw_bin_number(bins, gw_bin_on(bins, 0, gw_coordinate(points, 0, point)),
                         gw_bin_on(bins, 1, gw_coordinate(points, 1, point)),
                         gw_bin_on(bins, 2, gw_coordinate(points, 2, point)));
}

GW_INLINE int gw_bin_count(const gw_bins *bins) {
    return bins->counts[0] * bins->counts[1] * bins->counts[2];
}

/* Bins from `first` up to `end` on one axis. */
typedef struct gw_span {
    int first, end;
} gw_span;

/* The bins within a cutoff of the coordinates from `low` to `high`. */
GW_INLINE gw_span gw_bins_near(const gw_bins *bins, int axis, double low, double high) {
    const int first = gw_bin_on(bins, axis, low) - bins->reach[axis];
    const int end = gw_bin_on(bins, axis, high) + bins->reach[axis] + 1;
    const gw_span span = {first > 0 ? first : 0,
                          end < bins->counts[axis] ? end : bins->counts[axis]};
    return span;
}

/* Sums over pairs: all of them with the kernel 1 / r or, if there are `starts`, those within the
 * cutoff with the near kernel. The smooth kernel takes in the pairs that are to be left out, so for
 * them the near kernel is its negative. */
typedef struct gw_pairs {
    gw_points sources, targets; /* both of one precision, with unit strides */
    int vectors;                /* at most GW_PAIR_VECTORS */
    const void *charges;        /* [vector][source], in the points' precision */
    int slices;                 /* parts of the sources, summed apart to make more tasks */
    double *sums;               /* [vector][slice][target], overwritten */

    const uint32_t *starts; /* of each bin's sources, and their end; both sets are sorted by bin */
    gw_bins bins;
    gw_split split;
} gw_pairs;

/* What the planner knows of a device, for pairs in one precision. */
typedef struct gw_pair_rates {
    int bundle;    /* the consecutive targets in a bundle, which meet the same sources */
    int64_t tasks; /* bundles times slices that keep the device busy */

    /* In seconds of the whole device: */
    double pair;    /* for a pair of the direct sum */
    double term;    /* for one more multiply-add on a pair */
    double byte;    /* for a byte to or from memory */
    double latency; /* for the fast method, however small the problem */
    double set_up;  /* and for preparing it */
} gw_pair_rates;

typedef struct gw_laplace_step gw_laplace_step; /* apps/laplace/steps.h */

typedef struct gw_laplace_table {
    gw_pair_rates (*rates)(const gw_context *context, gw_precision precision);

    /* Writes the points' indices to `order` by bin, and to `starts` where each bin's begin and the
     * last one's end. */
    gw_status (*sort)(gw_context *context, const gw_bins *bins, const gw_points *points,
                      uint32_t *order, uint32_t *starts, gw_buffer *workspace);

    gw_status (*sum_pairs)(gw_context *context, const gw_pairs *pairs);
    gw_status (*run_step)(gw_context *context, const gw_laplace_step *step);
} gw_laplace_table;

/* The CPU's kernel: one slice of the sums of targets `first` to `end` - 1. */
typedef void (*gw_pair_kernel)(const gw_pairs *pairs, int64_t first, int64_t end, int slice);

/* The GPU's kernels. */
GW_C gw_status gw_cuda_sort_into_bins(gw_context *context, const gw_bins *bins,
                                      const gw_points *points, uint32_t *order, uint32_t *starts,
                                      gw_buffer *workspace);
GW_C gw_status gw_cuda_run_step(gw_context *context, const gw_laplace_step *step);
GW_C gw_status gw_cuda_sum_near_pairs(gw_context *context, const gw_pairs *pairs);

/* Takes the sources from `begin` to `end` - 1, and adds to the sums unless `begin` is 0. */
GW_C gw_status gw_cuda_sum_all_pairs(gw_context *context, const gw_pairs *pairs, uint32_t begin,
                                     uint32_t end);

extern const gw_laplace_table gw_cpu_laplace;
GW_API extern const gw_laplace_table gw_cuda_laplace;

static inline const gw_laplace_table *gw_laplace_on(const gw_context *context) {
    return (const gw_laplace_table *)GW_TABLE_ON(context, laplace);
}

#endif
