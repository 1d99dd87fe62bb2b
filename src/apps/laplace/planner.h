/* The cost model: prices the direct sum, and chooses one level's cutoff, grid and window. */
#ifndef GW_APPS_LAPLACE_PLANNER_H
#define GW_APPS_LAPLACE_PLANNER_H

#include "apps/laplace/census.h"
#include "fourier/fourier.h"
#include "gridding/gridding.h"

/* ---- resolution.c: the bandwidths and the oversampling that a tolerance takes ---- */

enum {
    GW_LAPLACE_WIDTHS = 3 /* of the window, that are worth trying */
};

typedef struct gw_resolution {
    double tolerance;    /* of the kernel's values */
    double bandwidth;    /* of the split */
    int width;           /* of the window */
    double shape;        /* the oversampling that the window is shaped for */
    double oversampling; /* of the split's band by the fine grid */
    double spacing;      /* of the fine grid, in cutoffs */
} gw_resolution;

/* `widening`, below GW_LAPLACE_WIDTHS, gives a wider window on a coarser grid. */
gw_resolution gw_resolution_for(double tolerance, int widening);

/* The least tolerance that a method reaches, with the problem's precision and features. */
double gw_laplace_reach(const gw_laplace_problem *problem, gw_laplace_method method);

/* The tolerance that the kernel's values must meet, for their derivatives to meet the problem's. */
double gw_kernel_tolerance(const gw_laplace_problem *problem);

/* The same on one level, where it is less if sources are repeated or many pairs coincide. */
double gw_level_tolerance(const gw_laplace_problem *problem, const gw_census *census,
                          double cutoff);

/* Whether so many pairs coincide that no level would meet the tolerance. */
bool gw_too_many_coincide(const gw_laplace_problem *problem, const gw_census *census);

/* ---- planner.c. Seconds are for one vector. ---- */

typedef struct gw_direct_choice {
    int slices;
    gw_cost cost;
} gw_direct_choice;

/* For so many `sources`, which every target meets. */
gw_direct_choice gw_choose_direct(const gw_context *context, const gw_laplace_problem *problem,
                                  gw_precision precision, double sources);

/* Whether the fast method is asked for, or could beat the direct sum on the kindest points. */
bool gw_may_be_fast(const gw_context *context, const gw_laplace_problem *problem, gw_cost direct);

typedef struct gw_planner {
    const gw_context *context;
    const gw_laplace_problem *problem;
    const gw_census *census;
    gw_pair_rates rates;
    double byte_price; /* the seconds that a byte of memory is worth */
} gw_planner;

/* The regions of a level, as far as its cost goes. They all get grids of one size. */
typedef struct gw_cover {
    double outer; /* the cutoff of the level before, or infinite */
    int64_t regions;
    double span[3], extent[3]; /* the greatest of any region */
    double entries[2];         /* about, in all of them, by set */
} gw_cover;

static inline double gw_longest_span(const gw_cover *cover) {
    return fmax(fmax(cover->span[0], cover->span[1]), cover->span[2]);
}

/* Adds a region that has so many entries. */
void gw_cover_include(gw_cover *cover, const gw_region *region, double sources, double targets);

/* The period that an axis needs. It either blends, or keeps the kernel's images out of reach. */
double gw_period_for(const gw_cover *cover, int axis, double cutoff, bool *blends);

/* The near pairs that a level sums. */
typedef struct gw_near_load {
    double targets;
    double (*pairs)(const void *state, double cutoff);
    const void *state;
    double least_neighbours; /* that the bins should suit */
} gw_near_load;

/* Of the arrays that a level needs only while it runs. */
typedef struct gw_working_bytes {
    double modes, entries;
} gw_working_bytes;

typedef struct gw_level_choice {
    gw_cover cover;
    double cutoff;
    gw_resolution resolution;
    bool blends[3];
    gw_job job;   /* but for what differs by set */
    bool real[2]; /* by set: whether its values on the way to or from the grids are */
    gw_fourier_job fourier;
    gw_bins bins;
    gw_precision pair_precision;
    int slices;
    gw_cost cost;             /* infinite if the level is too large to be indexed */
    gw_working_bytes working; /* a part of that cost */
} gw_level_choice;

/* The gridding of so many entries of a set. */
gw_job gw_level_job(const gw_level_choice *choice, int set, int64_t entries);

/* Of all an entry's values on the way to or from the grids. */
static inline size_t gw_entry_bytes(const gw_level_choice *choice, gw_pair_form form, int set) {
    return (size_t)gw_grids_for(form, set) *
           gw_element_bytes(choice->job.precision, choice->real[set]);
}

gw_level_choice gw_choose_level_at(const gw_planner *planner, const gw_cover *cover,
                                   const gw_near_load *load, double cutoff);

/* Chooses the cutoff too: the best that holds at most `bytes` or, if there is none, the smallest.
 * It may pass over any that take more than `seconds`, and its cost is infinite if that is all. */
gw_level_choice gw_choose_level(const gw_planner *planner, const gw_cover *cover,
                                const gw_near_load *load, double seconds, double bytes);

/* A level's cost in proportion to its sizes, which is rough but quick enough for a wide search. */
typedef struct gw_rough_model {
    gw_resolution resolution;
    gw_cost cell, entry, level;
} gw_rough_model;

gw_rough_model gw_rough_model_for(const gw_planner *planner);
gw_cost gw_rough_grid_cost(const gw_planner *planner, const gw_rough_model *model,
                           const gw_cover *cover, double cutoff);
double gw_rough_near_seconds(const gw_planner *planner, const gw_rough_model *model, double pairs,
                             double targets);

static inline double gw_price_of(const gw_planner *planner, gw_cost cost) {
    return isfinite(cost.bytes) ? cost.seconds + planner->byte_price * cost.bytes : INFINITY;
}

static inline gw_cost gw_cost_sum(gw_cost a, gw_cost b) {
    return (gw_cost){a.seconds + b.seconds, a.bytes + b.bytes};
}

#endif
