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

/* The points of a pipeline, and the conventions of its grid. */
typedef struct gw_setting {
    gw_frame frame; /* the pipeline sets `centered` */
    gw_mode_order order;
    double scale; /* of the window over all its axes, the same in each call; 0 for none */
    const gw_points *points; /* null only makes room, for a device that can move them */
    const int64_t *starts;   /* as in gw_placement */
} gw_setting;

void gw_make_window(const gw_choice *choice, gw_window *window);

/* Sorts the points, and keeps what it can from an earlier choice. After a failure the pipeline is
 * fit only to be released. */
gw_status gw_pipeline_prepare(gw_context *context, gw_pipeline *pipeline, const gw_choice *choice,
                              gw_setting setting);

/* The gridding table's `move`, for the pipeline's job. */
gw_status gw_pipeline_move(gw_context *context, gw_pipeline *pipeline, gw_setting setting,
                           bool surveying);

/* Enlarges a GPU's group. After a failure the pipeline works as before. */
gw_status gw_pipeline_regroup(gw_context *context, gw_pipeline *pipeline, int64_t group);

/* Leaves the pipeline empty. */
void gw_pipeline_release(gw_context *context, gw_pipeline *pipeline);

typedef struct gw_pipeline_call {
    bool to_modes; /* from strengths, as type 1; otherwise back, as type 2 */
    int sign;
    int64_t count; /* of transforms; with several items, there is one for each */
    const void *input;
    void *output;
    gw_gauge *gauges; /* null, unless the input is a grid that these have already scaled */
} gw_pipeline_call;

gw_status gw_pipeline_run(gw_context *context, gw_pipeline *pipeline, gw_pipeline_call call);

#endif
