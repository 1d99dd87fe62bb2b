/* Between points and a periodic grid: spreading adds each point's strength, times a window, to the
 * cells around it, and interpolation is the transpose. */
#ifndef GW_GRIDDING_GRIDDING_H
#define GW_GRIDDING_GRIDDING_H

#include "device/buffer.h"
#include "window/window.h"

/* All that the time and the memory of gridding depend on. */
typedef struct gw_job {
    gw_precision precision;
    int dim;
    int width; /* of the window */
    int64_t cells[3];
    int64_t points;   /* of all the items */
    int64_t items;    /* sets of points, each with a grid of its own; a ragged batch has several */
    int64_t group;    /* the most grids that one call handles */
    int64_t batch;    /* that the caller means to pass at once; 0 if that is not known */
    double occupancy; /* the share of the grid that the points' bounding box covers */
    int64_t chain;    /* about the most equal terms that spreading may add up one by one */
    bool every_bit;   /* the error bound leaves no room for products that lose their last bits */
    bool scattered;   /* consecutive points lie far apart */
    bool spreads;     /* the main direction is points to grid; the other must work too */
    bool one_order;   /* the points are to be held in one order, for both directions */
    bool lean;        /* memory is short: little is to be set aside for crowds or presorting */
    bool spread_only; /* the grid is the result, so the gridder itself gauges (device/gauge.h) */
    bool repeatable; /* a result's bits depend on neither the group nor earlier calls, nor chance */
    bool replayed; /* a graph may replay a change of points, so no call may leave work to another */
    bool real;     /* the strengths are; interpolation gives the real parts */
} gw_job;

bool gw_same_job(const gw_job *a, const gw_job *b);

/* For estimates, whose jobs may be too large for an integer. */
static inline double gw_value_bytes(const gw_job *job) {
    return (double)gw_complex_bytes(job->precision);
}

static inline size_t gw_strength_bytes(const gw_job *job) {
    return gw_element_bytes(job->precision, job->real);
}

static inline double gw_grid_bytes(const gw_job *job) {
    return gw_complex_array_bytes(job->precision, job->cells);
}

/* ---- Methods ---- */

typedef enum gw_interpolation {
    GW_THROUGH_TILE,
    GW_DIRECT,  /* a thread for each sorted point reads the grid itself */
    GW_UNSORTED /* the same in the caller's order, so that only spreading needs the sort */
} gw_interpolation;

/* The kernels that do a job. The CPU has one method, which is all zeros. */
typedef struct gw_method {
    int tile; /* a row of gridding/gpu/tiles.h; spreading always goes through it */
    gw_interpolation interpolation;
    bool presorts; /* strengths are put in order first (gridding/gpu/kernels/decks.cuh) */
    bool gathers;  /* with that, results are written in sorted order and then fetched from there */
} gw_method;

bool gw_same_method(gw_method a, gw_method b);

/* A method, with its predicted seconds on the context's device. */
typedef struct gw_candidate {
    gw_method method;
    double spread, interpolate; /* for each grid of a full group */
    double set_up;              /* once for new points, until interpolation is that quick */
} gw_candidate;

enum {
    GW_MOST_CANDIDATES = 96
};

typedef struct gw_method_name {
    char text[64];
} gw_method_name;

/* ---- What a device provides ---- */

typedef struct gw_gridder gw_gridder; /* sorted points with their window */

/* The points of a job, and how each axis folds onto the grid. Item i has those from starts[i] to
 * starts[i + 1] - 1, and may have none. `starts` is a host array that lasts while the gridder is
 * used, or null for one item. */
typedef struct gw_placement {
    const gw_points *points;
    const int64_t *starts;
    gw_fold folds[3];
} gw_placement;

/* Where the results of differentiating go. In transform t, the derivative at point j along an axis
 * is value number t * points * dim + j * stride + offsets[axis] of `gradient`. */
typedef struct gw_derivatives {
    void *values; /* or null */
    void *gradient;
    int64_t stride, offsets[3];
    double scales[3]; /* cells in a unit of each coordinate */
} gw_derivatives;

typedef struct gw_gridding_table {
    /* Lists every method that can do the job, and returns their number. This and `bytes` are called
     * for some hundred jobs a plan, which may be far too large to allocate. */
    int (*list)(const gw_context *context, const gw_job *job, gw_candidate *candidates);
    double (*bytes)(const gw_context *context, const gw_job *job, gw_method method);
    gw_method_name (*describe)(const gw_context *context, gw_method method);

    /* Sorts the points for any method that is listed. *gridder is null or an earlier one, whose
     * memory is reused; after a failure it is fit only to be destroyed. A device that can `move`
     * takes null points too, and then only makes room for them. */
    gw_status (*prepare)(gw_context *context, const gw_job *job, gw_method method,
                         const gw_window *window, const gw_placement *where, gw_gridder **gridder);
    void (*destroy)(gw_context *context, gw_gridder *gridder); /* null is ignored */

    /* These three are null for the CPU. `move` gives the same job new points, and only enqueues. If
     * the device is `surveying` them and finds one that is not finite, the old points stay, and
     * `move_back` must follow. With no survey the job must be `replayed`: such a coordinate then
     * counts as 0, and is noted for the device's take_bad_point. */
    gw_status (*move)(gw_context *context, gw_gridder *gridder, const gw_placement *where,
                      bool surveying);
    void (*move_back)(gw_gridder *gridder);
    /* Enlarges the group of a job with one item. It does not wait, and a failure changes nothing.
     */
    gw_status (*regroup)(gw_context *context, gw_gridder *gridder, int64_t group);

    /* For `count` <= group grids, which belong to the sets of strengths from `first` on, a multiple
     * of the group. With one item the sets follow one another; otherwise set i is item i's. Both
     * overwrite their output, unless it is a grid that `accumulates`. */
    gw_status (*spread)(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                        const void *strengths, const gw_grid *grid);
    gw_status (*interpolate)(gw_context *context, gw_gridder *gridder, int64_t first, int64_t count,
                             const gw_grid *grid, void *strengths);

    /* Interpolates with the smoothed window (window/window.h) and with its slopes, for one item in
     * two or three dimensions. The second predicts that for one grid. */
    gw_status (*differentiate)(gw_context *context, gw_gridder *gridder, int64_t count,
                               const gw_smoothed_window *window, const gw_grid *grid,
                               const gw_derivatives *results);
    double (*differentiating_seconds)(const gw_context *context, const gw_job *job,
                                      gw_method method);
} gw_gridding_table;

/* In cpu/gridder.c and gpu/gridder.c. */
extern const gw_gridding_table gw_cpu_gridding;
GW_API extern const gw_gridding_table gw_cuda_gridding;

static inline const gw_gridding_table *gw_gridding_on(const gw_context *context) {
    return (const gw_gridding_table *)GW_TABLE_ON(context, gridding);
}

/* ---- gridding.c ---- */

/* Work on new points is taken to serve this many calls, unless they are replayed. Too many is the
 * smaller risk: a needless sort is paid for once, and a missing one at every call. */
#define GW_CALLS_FOR_POINTS 12.0

/* The best candidates for plans that mainly interpolate, [0], and that mainly spread, [1]. If there
 * is none, their times are infinite. */
void gw_choose_methods(const gw_context *context, const gw_job *job, gw_candidate best[2]);

/* Sets the job's `chain` and `every_bit`, for an error `bound` after a deconvolution of `gain`. */
void gw_limit_rounding(gw_job *job, double gain, double bound);

/* The time of one call that the choice goes by. An interpolation bears a share of the set-up. */
double gw_call_seconds(const gw_job *job, const gw_candidate *candidate, bool spreads);

/* Where the grid lies among the coordinates. */
typedef struct gw_frame {
    double origin[3];
    gw_twofold period[3]; /* an infinite one puts every point at the origin */
    bool centered;        /* the origin is at the middle of the grid, and not at its first cell */
} gw_frame;

gw_placement gw_place_in(const gw_job *job, const gw_frame *frame, const gw_points *points,
                         const int64_t *starts);

/* The table's `prepare`, for points in a frame. */
gw_status gw_gridder_prepare(gw_context *context, const gw_job *job, gw_method method,
                             const gw_window *window, const gw_frame *frame,
                             const gw_points *points, const int64_t *starts, gw_gridder **gridder);

/* Leaves *gridder null. */
void gw_gridder_release(gw_context *context, gw_gridder **gridder);

#endif
