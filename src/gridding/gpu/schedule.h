/* What follows from a job and its method: the bins, each block's share of the points, and where the
 * gridder's arrays lie. */
#ifndef GW_GRIDDING_GPU_SCHEDULE_H
#define GW_GRIDDING_GPU_SCHEDULE_H

#include "device/gpu/driver.h"
#include "gridding/gpu/launch.h"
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

/* Whether results are gathered from sorted order, by where each point went. */
static inline bool gw_gathers(gw_method method) {
    return method.presorts && method.interpolation != GW_UNSORTED;
}

/* Where a gridder's arrays lie in its one buffer. `scratch` holds the positions during the sort,
 * and after it presorted strengths. The sort's workspace comes last: its size is a guess. */
typedef struct gw_arena {
    size_t bins, indices, positions, scratch, slots, destinations;
    size_t placed_bins, placed_positions; /* if the points are also kept unsorted */
    size_t starts;
    size_t gauges, arrivals, accumulators; /* start as zeros; only spread-only jobs have gauges */
    size_t workspace, end;
} gw_arena;

gw_arena gw_lay_out_arena(const gw_job *job, gw_method method, gw_schedule schedule,
                          bool keeps_unsorted);

#endif
