/* Spreading and interpolation for one item, by sweeping over the chunks of its sorted points. */
#ifndef GW_GRIDDING_CPU_SWEEP_H
#define GW_GRIDDING_CPU_SWEEP_H

#include "gridding/gridding.h"

typedef struct gw_sweep gw_sweep;

/* What a sweep holds in buffers. The job may be far too large to allocate. */
double gw_sweep_bytes(const gw_context *context, const gw_job *job);

/* These are as in gridding/gridding.h. */
gw_status gw_sweep_prepare(gw_context *context, const gw_job *job, const gw_window *window,
                           const gw_fold folds[3], const gw_points *points, gw_sweep **sweep);
void gw_sweep_destroy(gw_context *context, gw_sweep *sweep);
gw_status gw_sweep_spread(gw_context *context, gw_sweep *sweep, int64_t count,
                          const void *strengths, const gw_grid *grid);
gw_status gw_sweep_interpolate(gw_context *context, gw_sweep *sweep, int64_t count,
                               const gw_grid *grid, void *strengths);

/* So that many sweeps can share their working memory: `shed` frees a prepared sweep's and returns
 * its size. Each later call needs that much lent to it, zeroed at first and aligned to a cache
 * line, and then taken back by lending null. */
size_t gw_sweep_shed(gw_context *context, gw_sweep *sweep);
void gw_sweep_lend(gw_sweep *sweep, void *memory);

#endif
