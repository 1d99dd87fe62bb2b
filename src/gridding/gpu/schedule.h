/* What follows from a job and its method: the bins, each block's share of the points, and where the
 * gridder's arrays lie. */
#ifndef GW_GRIDDING_GPU_SCHEDULE_H
#define GW_GRIDDING_GPU_SCHEDULE_H

#include "gridding/gpu/sort.h"
#include "gridding/gridding.h"

/* Points for each cell, where there are any. */
static inline double gw_density(const gw_job *job) {
    return (double)job->points / (double)job->items /
           fmax(gw_volume(job->cells) * job->occupancy, 1);
}

static inline double gw_points_per_bin(const gw_job *job, gw_tile tile) {
    const int across = (tile.x - job->width + 1) * (job->dim == 3 ? tile.y - job->width + 1 : 1);
    return gw_density(job) * across * tile.slide;
}

/* Whether bins can be numbered in 32 bits, as gw_binning_of needs. */
bool gw_bins_fit(const gw_job *job, gw_tile tile);
gw_binning gw_binning_of(const gw_job *job, gw_tile tile);

/* How the points are cut among blocks. Spreading may need shorter chunks, and accumulators, to keep
 * its sums as short as the job's chain. */
typedef struct gw_schedule {
    uint32_t chunk, spreading_chunk;
    uint32_t section; /* as in gw_crowds */
    int together;     /* the most transforms that one launch spreads */
} gw_schedule;

gw_schedule gw_schedule_of(const gw_gpu *gpu, const gw_job *job, gw_method method);

/* Where the points' arrays lie in their buffer. `scratch` holds the points of GW_UNSORTED, or after
 * the sort it holds presorted strengths and the destinations. */
typedef struct gw_point_arena {
    size_t bins, indices, positions, slots, starts;
    size_t scratch, destinations, placed_bins;
    size_t tallies, end; /* these start as zeros */

    /* Likewise in the buffer that a sort borrows. It has no positions if the scratch can serve. */
    struct {
        size_t bins, indices, boards, positions, end;
    } spare;
} gw_point_arena;

gw_point_arena gw_lay_out_points(const gw_gpu *gpu, const gw_job *job, gw_method method);

/* The same for what spreading needs for each grid of a group, all of which starts as zeros. */
typedef struct gw_sum_arena {
    size_t gauges;                 /* if the job only spreads, or is repeatable */
    size_t arrivals, accumulators; /* of crowds */
    size_t end;
} gw_sum_arena;

gw_sum_arena gw_lay_out_sums(const gw_job *job, gw_method method, gw_schedule schedule);

#endif
