/* A non-uniform FFT of any type, on device arrays. It has no lock and no context of its own: its
 * owner, a public plan or an application, provides them. */
#ifndef GW_NUFFT_TRANSFORM_H
#define GW_NUFFT_TRANSFORM_H

#include "device/cloud.h"
#include "nufft/problem.h"

/* Checks the arguments of gw_plan_create. It needs no device. */
gw_status gw_problem_read(int type, gw_precision precision, int dim, const int64_t *modes,
                          const gw_options *options, gw_problem *problem);

/* Refuses what no points could make possible, and sets `reachable`. */
gw_status gw_problem_check(const gw_context *context, gw_problem *problem);

/* All that is made of one set of points. Null is a transform that has never had any. */
typedef struct gw_transform gw_transform;

/* Chooses a window, a grid and a method within the budget, and sorts the points. `frequencies` is
 * for type 3. After GW_ERROR_ARGUMENT the transform is as it was; after any other error its points
 * must be dropped. The problem must outlast the transform, and only its batch may change. */
gw_status gw_transform_set_points(gw_context *context, const gw_problem *problem,
                                  const gw_cloud *points, const gw_cloud *frequencies,
                                  gw_budget budget, gw_transform **transform);
void gw_transform_drop_points(gw_context *context, gw_transform *transform);
void gw_transform_destroy(gw_context *context, gw_transform *transform);

/* The sizes of a transform that has points. */
typedef struct gw_sizes {
    int64_t items;
    int64_t points, modes; /* of all the items; for type 3 the modes are the frequencies */
    int64_t group;         /* the most that gw_transform_run takes */
    double round_trip;     /* seconds for a transform of type 1 or 2 and its adjoint */
} gw_sizes;

gw_sizes gw_transform_sizes(const gw_transform *transform);

/* `count` transforms or their adjoints, with at least one point and one mode. All the items of a
 * ragged batch count as one transform. */
gw_status gw_transform_run(gw_context *context, gw_transform *transform, bool adjoint,
                           int64_t count, const void *input, void *output);

/* These two take a null transform as one with no points. The verdict is a warning if the tolerance
 * is out of reach, and the error in reach is more than the `known` one that the caller was told. */
gw_plan_info gw_transform_describe(const gw_context *context, const gw_problem *problem,
                                   const gw_transform *transform);
gw_status gw_transform_verdict(const gw_problem *problem, const gw_transform *transform,
                               double known);

#endif
