/* A scan: its trajectory, and the options that say what else is known of it. */
#ifndef GATEWAY_SCAN_H
#define GATEWAY_SCAN_H

#include "gridwave/recon.h"
#include "trajectory.h"

/* For a list of own_option. */
/* clang-format off */
#define SCAN_OPTIONS \
    {"Weights", NULL}, {"Counts", NULL}, {"Basis", NULL}, {"FieldMap", NULL}, {"Times", NULL}
/* clang-format on */

/* All that decides the shapes of images and samples. It outlasts the command. */
typedef struct scan_outline {
    layout layout;
    int64_t frames, rank; /* 0 without counts, and without a basis */
    bool on_gpu;          /* one of its arrays is a gpuArray */
} scan_outline;

typedef struct scan {
    gw_points points;
    gw_scan facts;
    scan_outline outline;
} scan;

/* Reads those of SCAN_OPTIONS that are in `given`, where 'Mask' may stand for 'Weights'. The arrays
 * get the precision of `wanted`. */
scan scan_read(const settings *wanted, const point_argument *points, const own_option *given);

/* The modes, and then the rank or the frames if there are any. */
shape scan_image_shape(const settings *wanted, const scan_outline *outline);

/* An option that is an array. Its source is null if it was left out or is []. */
array scan_open_option(const own_option *given, const char *name);

/* The coils of the option 'Maps', and 0 without it. */
int64_t scan_count_coils(const settings *wanted, const array *maps);

#define MAPS_WARNING "gridwave:maps"

#endif
