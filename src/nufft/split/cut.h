/* Chooses how to cut a transform into parts that fit: the quickest way, by the cost models.
 *
 * Each side of the transform is cut into groups. Those of the modes are classes: along an axis with
 * B of them, class r has the modes k = r + B m. Its transform is one with B times fewer modes and a
 * B times shorter period, between phases exp(i r x) at the points. That is the whole transform's
 * first stage of decimation, with the same window on the same fine grid. So the error is that of
 * the whole for any data. Boxes of modes would put k = 0 at the edge of a band, where the window is
 * worst.
 *
 * Or else the modes stay whole, and the points are grouped by slabs of the fine grid
 * (split/slab.h). Classes repeat the work on the points, and slabs a part of that on the modes.
 *
 * The groups of a type 3's points and frequencies are regions: equal boxes that fill their extent.
 * The grid between two regions is as much smaller as they are. The groups of a ragged batch's
 * points are its items. A group of points is cut again, into chunks that the device takes at one
 * time. */
#ifndef GW_NUFFT_SPLIT_CUT_H
#define GW_NUFFT_SPLIT_CUT_H

#include "device/cloud.h"
#include "device/steps.h"
#include "nufft/split/slab.h"
#include "nufft/type3_geometry.h"

/* The two sides of a transform. They index the arrays of length 2 below. */
enum {
    GW_AT_POINTS,
    GW_AT_MODES /* or at the frequencies */
};

typedef struct gw_cut_request {
    const gw_problem *problem;
    gw_cloud clouds[2]; /* surveyed; their coordinates are not read */
    double bytes;       /* the most that the parts may hold */
    bool on_host;       /* a GPU's arrays are expected to be */
    bool borrows;       /* the points are on the device and outlast the transform */
} gw_cut_request;

/* The buffers that the parts share. Each up to GW_VALUES may have a twin: a second one, which a GPU
 * copies to or from while it works on the first (split/traffic.h). */
enum {
    GW_COORDINATES,                /* of each side's present chunk */
    GW_PICKS = GW_COORDINATES + 2, /* the index of each of its values in the caller's array */
    GW_VALUES,                     /* at a chunk's points */
    GW_VALUE_SUMS, /* of those values over many groups, and then what the sums round off */
    GW_VALUE_CARRIES,
    GW_FACTORS,      /* on the values at a type 3's frequencies */
    GW_ROWS,         /* of the modes, that a slab's lines take at one time */
    GW_MIDDLE,       /* a class of modes, a slab's planes of modes, or the outer grid of a type 3 */
    GW_MIDDLE_TERMS, /* one pile's share of it */
    GW_MIDDLE_CARRIES,
    GW_CUT_BUFFERS
};

typedef struct gw_cut {
    int64_t groups[2][3]; /* regions, slabs or classes along each of the caller's axes */
    int64_t chunk[2];     /* the most points in one; 0 for modes */
    int64_t chunks[2];    /* the most of them that a group may have */

    /* For calls towards each side: the points stay while the other side's groups go by. Otherwise
     * the middle array stays while the chunks go by. */
    bool by_chunks[2];

    /* A pile is the chunks that a type 1 or 2 spreads onto its grid for one FFT, and has at most so
     * many. They share the chain (gw_job) that the tolerance allows. */
    int64_t pile;

    gw_axes axes;         /* of the pipelines */
    gw_choice choices[2]; /* for each side's pipeline; the modes have none */
    gw_slicing slicing;
    int64_t sizes[3];   /* of a class or of the outer grid, in the order of memory */
    double spacings[3]; /* of a type 3's outer grid; infinite where the axis does not matter */
    double buffers[GW_CUT_BUFFERS]; /* their bytes */
    bool has_twin[GW_VALUES + 1];
    double sorting_bytes; /* that regions or slabs add to the CPU's copy of the points */
    gw_cost cost;         /* of one transform, with all that is held on the device */
    double error;
} gw_cut;

static inline bool gw_has_slabs(const gw_cut *cut) {
    return cut->slicing.thickness > 0;
}

static inline bool gw_may_split(const gw_problem *problem) {
    return !problem->options.keeps_grid;
}

/* The bytes that parts may take beside `held`, if nothing is known of the free memory. */
double gw_usual_room(const gw_context *context, double held);

/* For at least one point and one mode. Returns false if no cut fits, or if each would take absurdly
 * long. Neither this nor the next changes the thread's message. */
bool gw_find_cut(const gw_context *context, const gw_cut_request *request, gw_cut *cut);

/* Whether the whole transform would leave most of the request's bytes free. */
bool gw_needs_no_cut(const gw_context *context, const gw_cut_request *request);

/* As gw_name_parts. It adds nothing if there is a cut, since the refusal had another cause. */
gw_status gw_refuse_cut(const gw_context *context, gw_cut_request request, double whole);

/* The most terms that may be added up without carries. */
static inline int64_t gw_longest_plain_sum(const gw_problem *problem) {
    return gw_longest_chain(problem->precision, 1, problem->reachable);
}

/* ---- cut12.c and cut3.c ---- */

/* Each sizes a cut into at least `divisions` pairs of groups, and chunks of at most `chunk` points.
 * Returns false if there is no such cut. Its cost may be over the request's bytes, and leaves out
 * the CPU's plain copy of the points. */
typedef bool gw_cut_sizer(const gw_context *context, const gw_cut_request *request, int64_t chunk,
                          int64_t divisions, gw_cut *cut);
gw_cut_sizer gw_size_classes, gw_size_slabs, gw_size_regions;

/* The problem that the pipeline of a type 1 or 2 solves, with a period that is only near the exact
 * one. */
gw_problem gw_class_problem(const gw_problem *problem, const int64_t classes[3]);

/* The middle of a region, and bounds on the distance of its points from there. Regions are numbered
 * with the first axis fastest. */
gw_type3_box gw_region_box(const gw_cloud *cloud, int dim, const int64_t regions[3],
                           int64_t region);

#endif
