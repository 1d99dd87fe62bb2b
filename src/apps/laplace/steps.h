/* The steps of the Laplace sum (device/steps.h), and their arguments. steps/ has their code. */
#ifndef GW_APPS_LAPLACE_STEPS_H
#define GW_APPS_LAPLACE_STEPS_H

#include "apps/laplace/pairs.h"
#include "device/steps.h"

/* ---- steps/points.h: sorting the points ---- */

/* Marks a cell's number as that of a clump, which is cut no further. */
#define GW_CLUMP ((uint32_t)1 << 31)

/* What becomes of a cell: its parts are the next round's cells from `first` on, or `first` has the
 * mark of a clump. */
typedef struct gw_cut {
    double origin[3];
    gw_lattice lattice;
    uint32_t first;
} gw_cut;

/* Moves each point on to its cell of the next round. */
typedef struct gw_cutting {
    gw_points points;
    const gw_cut *cuts;
    uint32_t *cells;
} gw_cutting;

/* Makes a level's entries. A source has one in every region that holds it. A target has one in the
 * first that does, if it had one on the level before. */
typedef struct gw_listing {
    gw_points points;
    int set;
    const gw_region *regions;
    gw_lattice lattice;

    /* Null `clumps` gives every point one entry, in the first region. */
    const uint32_t *clumps;
    const uint32_t *firsts, *candidates; /* clump i may meet those regions from firsts[i] on */
    uint16_t *depths, depth;             /* each target's finest level so far, and this level */
    uint32_t *ends;                      /* of each point's entries */

    /* Each entry's bin and point. While these are null, `ends` gets the number of entries. */
    uint32_t *keys, *owners;
} gw_listing;

/* Fetches the points of the sorted entries. The outputs may be null. */
typedef struct gw_packing {
    gw_listing listing;
    uint32_t *order;   /* holds the entries' numbers, and gets their points' */
    void *coordinates; /* [axis][entry] */
    double *offsets;   /* the same, from the origin of the entry's region */
    uint32_t *homes;   /* the entries' regions */
} gw_packing;

/* Picks out the start of each region from those of the bins. */
typedef struct gw_delimiting {
    const uint32_t *starts;
    int64_t bins; /* in a region */
    int64_t *region_starts;
} gw_delimiting;

/* Marks the entries of the targets that go deeper as GW_REFINED. */
typedef struct gw_marking {
    const uint32_t *order;
    const uint16_t *depths; /* null if they all do */
    uint16_t depth;
    uint32_t *homes;
} gw_marking;

/* ---- steps/values.h: from the caller's arrays and back ---- */

/* The caller's arrays at one set of points. A null row is zeros, or is not wanted. */
typedef struct gw_rows {
    gw_precision precision;
    void *data[GW_PAIR_ROWS];
    int64_t strides[GW_PAIR_ROWS];
} gw_rows;

/* The powers of two by which the strengths are multiplied, and the results divided. */
typedef struct gw_scaling {
    const gw_unit_gauge *gauges; /* or null */
    bool shared;                 /* the rows are parts of one vector, and take the first gauge */
} gw_scaling;

typedef struct gw_gathering {
    gw_rows rows;
    gw_scaling scaling;
    const uint32_t *order; /* or null */
    void *strengths;
} gw_gathering;

/* Adds up each segment of a row of doubles into `parts` sums. */
typedef struct gw_merging {
    const double *terms;
    int64_t row_length, parts;
    const uint32_t *starts; /* of the segments, or null if they are equally long */
    double *sums;
} gw_merging;

/* Makes the strengths for a grid: of the charges or, if there are dipoles, complex ones of rows 0
 * and 1 and of rows 2 and 3. */
typedef struct gw_widening {
    gw_precision precision; /* of the strengths */
    const void *strengths;
    double dipole_scale; /* 0 if there are none */
    void *values;
    bool real_values;
} gw_widening;

/* Adds up the parts of each entry's sums. They go to the caller if they are the target's last, and
 * otherwise to its totals. */
typedef struct gw_finishing {
    int first_row;
    const double *sums; /* [row][slice][entry] */
    int slices;
    const void *smooth;      /* from the first row on; or null */
    int smooth_stride;       /* 1 for a real row, or 2 if complex values have two rows in each */
    double smooth_scales[2]; /* of the potential and of the gradient */
    const uint32_t *order;   /* or null */
    const uint32_t *homes;   /* as in gw_pairs */
    bool adds;               /* the totals hold earlier parts */
    bool continues;          /* every target has later parts */
    double *totals;          /* [row][target] */
    int64_t targets;
    gw_scaling scaling;
    gw_rows results;
} gw_finishing;

/* ---- steps/kernel.h: the smooth kernel on a grid, with the cutoff as the unit of length ---- */

/* On an axis that blends, the periodic kernel is a blend of two images within this many cutoffs of
 * its seams. On the others it is their sum. */
#define GW_LAPLACE_BLEND 1.25

/* Writes the split's smooth kernel, less that of the level before, for one octant of the cells. */
typedef struct gw_tabulating {
    gw_split split, outer; /* on the first level, the outer cutoff is infinite */
    double spacing;
    int64_t cells[3];
    bool blends[3];
    gw_grid grid;
} gw_tabulating;

/* Takes the multipliers from the modes of that table. They are real and even, so they are kept for
 * the modes k >= 0 alone. */
typedef struct gw_extracting {
    int half[3]; /* k runs from -half to half, in centred order */
    const void *modes;
    const double *corrections[3]; /* by k, to be taken out again */
    double scale;
    void *multipliers;
} gw_extracting;

/* Turns the modes of a gw_widening's values into those of a gw_finishing's, in place. It takes k
 * and -k together, so its rows are the lines of each grid up to the middle one. */
typedef struct gw_filtering {
    gw_pair_form form;
    int half[3];
    double wavenumbers[3]; /* of k = 1 */
    const void *multipliers;
    void *modes[2]; /* of the first rows and, with dipoles or gradients, of the second */
} gw_filtering;

#define GW_LAPLACE_STEPS(STEP)                                                                     \
    STEP(cut, gw_cutting)                                                                          \
    STEP(list, gw_listing)                                                                         \
    STEP(pack, gw_packing)                                                                         \
    STEP(delimit, gw_delimiting)                                                                   \
    STEP(mark, gw_marking)                                                                         \
    STEP(gather, gw_gathering)                                                                     \
    STEP(merge, gw_merging)                                                                        \
    STEP(widen, gw_widening)                                                                       \
    STEP(finish, gw_finishing)                                                                     \
    STEP(tabulate, gw_tabulating)                                                                  \
    STEP(extract, gw_extracting)                                                                   \
    STEP(filter, gw_filtering)

GW_DECLARE_STEPS(laplace, GW_LAPLACE_STEPS)

/* Runs a step whose reals have `precision`, on `rows` rows of `length` elements. */
#define GW_LAPLACE_STEP(context, name, precision, length, rows, work)                              \
    GW_RUN_STEP(laplace, context, name, ((gw_extent){precision, length, rows, 4}), work)

#endif
