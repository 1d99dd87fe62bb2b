/* The steps of a type 1 or 2 for one choice of window and grid: gridding, and then the FFT unless
 * the job only spreads. Type 3 is made of two pipelines. */
#ifndef GW_NUFFT_PIPELINE_H
#define GW_NUFFT_PIPELINE_H

#include "nufft/planner.h"

/* All zeros is empty. */
typedef struct gw_pipeline {
    gw_choice choice;
    gw_window window;
    gw_gridder *gridder;
    gw_spectrum spectrum; /* none if it only spreads */
} gw_pipeline;

/* What a pipeline is for, beside its choice. */
typedef struct gw_setting {
    gw_frame frame; /* the pipeline sets `centered` */
    gw_mode_order order;
    double scale; /* of the window over all its axes, the same in each call; 0 for none */
    const gw_points *points;
    const int64_t *starts; /* as in gw_placement */
} gw_setting;

/* Sorts the points, and keeps what it can from an earlier choice. After a failure the pipeline is
 * fit only to be released. */
gw_status gw_pipeline_prepare(gw_context *context, gw_pipeline *pipeline, const gw_choice *choice,
                              gw_setting setting);

/* Leaves the pipeline empty. */
void gw_pipeline_release(gw_context *context, gw_pipeline *pipeline);

/* Types 1 and 2, for `count` sets of strengths, or with several items for each of them. If the
 * modes are a grid that is already scaled, `gauges` says by how much; otherwise it is null. */
gw_status gw_pipeline_to_modes(gw_context *context, gw_pipeline *pipeline, int sign, int64_t count,
                               const void *strengths, void *modes);
gw_status gw_pipeline_to_points(gw_context *context, gw_pipeline *pipeline, int sign, int64_t count,
                                const void *modes, gw_gauge *gauges, void *strengths);

#endif
