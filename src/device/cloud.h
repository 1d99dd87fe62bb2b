/* A set of points on the device, checked and surveyed. */
#ifndef GW_DEVICE_CLOUD_H
#define GW_DEVICE_CLOUD_H

#include "device/buffer.h"
#include "device/options.h"

/* How a ragged batch divides its points. */
typedef struct gw_division {
    int64_t items;   /* 1 unless the caller gave counts */
    int64_t *starts; /* of each item, and then the end; null unless there are several */
    int64_t fewest;  /* points in an item that has any */
} gw_division;

/* All zeros is an empty cloud. */
typedef struct gw_cloud {
    gw_points points;
    gw_survey survey;
    bool surveyed; /* or else only their number is known, and the coordinates are not to be read */
    gw_buffer staging;    /* holds them if the caller's are in host memory */
    gw_division division; /* whose starts it borrows */
} gw_cloud;

/* What is planned for where there are no points. */
static inline gw_cloud gw_one_point(void) {
    const gw_cloud one = {.points = {.count = 1, .precision = GW_SINGLE}, .division = {1, NULL, 1}};
    return one;
}

/* Reads the caller's points, called `name`. Fails unless every coordinate is finite. */
gw_status gw_cloud_read(gw_context *context, int dim, const gw_points *points, const char *name,
                        gw_cloud *cloud);

/* The same with no copy. A GPU's points in host memory are surveyed by the host, and the staging
 * then has no data, but the bytes that a copy would take. Nothing is to be released. */
gw_status gw_cloud_read_in_place(gw_context *context, int dim, const gw_points *points,
                                 const char *name, gw_cloud *cloud);

/* gw_cloud_read in steps. Between the last two, other work may be queued. */
gw_status gw_cloud_fetch(gw_context *context, int dim, const gw_points *points, const char *name,
                         gw_cloud *cloud);
gw_status gw_cloud_begin_survey(gw_context *context, int dim, const gw_cloud *cloud);
gw_status gw_cloud_end_survey(gw_context *context, int dim, const char *name, gw_cloud *cloud);

/* Copies points on the device to `to`, one axis after another, with the count and the precision of
 * *packed, which then describes them. Null `picks` takes them in order. */
gw_status gw_pack_points(gw_context *context, int dim, gw_points points, const uint32_t *picks,
                         void *to, gw_points *packed);

/* Checks the caller's counts of `points` points in `items` items, and says whether they are the
 * `same` as in an earlier division. */
gw_status gw_check_counts(gw_context *context, int64_t items, const int64_t *counts, int64_t points,
                          const gw_division *earlier, bool *same);

/* Remakes a division, which is all zeros at first, from counts that passed. Its owner frees
 * `starts`. */
gw_status gw_divide(int64_t items, const int64_t *counts, int64_t points, gw_division *division);

/* Whether the points seem to lie whole spacings apart on an axis, as far as a sample shows. */
bool gw_cloud_on_lattice(const gw_cloud *cloud, int axis, double spacing);

/* About how many distinct places the points lie at, if a sample shows them to be few; else
 * infinite. `spacings` is the finest detail that the transform resolves on each axis. */
double gw_cloud_places(const gw_cloud *cloud, int dim, const double spacings[3]);

/* Whether most of a sample lies near the two ends of the points' range on an axis. */
bool gw_cloud_at_ends(const gw_cloud *cloud, int axis);

/* Follows gw_cloud_read, whatever its result. */
void gw_cloud_release(gw_context *context, gw_cloud *cloud);

/* Reorders and drops axes. */
void gw_cloud_select(gw_cloud *cloud, const gw_axes *axes);

/* Half the extent along an axis, and its middle. Neither can overflow. */
static inline double gw_cloud_radius(const gw_cloud *cloud, int axis) {
    return cloud->survey.high[axis] / 2 - cloud->survey.low[axis] / 2;
}

static inline double gw_cloud_center(const gw_cloud *cloud, int axis) {
    return cloud->survey.low[axis] + gw_cloud_radius(cloud, axis);
}

/* Whether consecutive points lie far apart on an axis with this period. */
bool gw_cloud_scattered(const gw_cloud *cloud, int axis, double period);

#endif
