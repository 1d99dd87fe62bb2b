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
 * must be dropped. The problem must outlast the transform, and only its batch and its period may
 * change. The cloud's starts must last until the next points. For a cloud that is not surveyed it
 * only makes room, and gw_transform_move must follow. */
gw_status gw_transform_set_points(gw_context *context, const gw_problem *problem,
                                  const gw_cloud *points, const gw_cloud *frequencies,
                                  gw_budget budget, gw_transform **transform);

/* What the owner of a transform in parts allows. */
typedef struct gw_split_terms {
    double beside; /* bytes that it needs beyond what the context holds now */
    bool on_host;  /* a GPU's points are, and so its data is expected to be */
    bool borrows;  /* the points are on the device, and last as long as the transform uses them */
} gw_split_terms;

/* Follows a gw_transform_set_points that gave GW_ERROR_MEMORY, and the dropping of its points. Cuts
 * the transform into parts that fit (nufft/split/split.h), or else gives that error again. The
 * clouds are surveyed, and may be in host memory. */
gw_status gw_transform_split(gw_context *context, const gw_problem *problem, const gw_cloud *points,
                             const gw_cloud *frequencies, gw_split_terms terms,
                             gw_transform **transform);

/* These two are for an owner that gives up after GW_ERROR_MEMORY, whose message then names only
 * what was lacking so far. The clouds' coordinates are not read.
 *
 * If the budget is too small, the first makes the message name a limit that would do for the whole
 * transform, and returns it. Otherwise it returns 0. The second takes that, adds a lower limit for
 * parts if it finds one, and gives the error. */
double gw_name_whole(const gw_context *context, const gw_problem *problem, const gw_cloud *points,
                     const gw_cloud *frequencies, gw_budget budget);
gw_status gw_name_parts(const gw_context *context, const gw_problem *problem,
                        const gw_cloud *points, const gw_cloud *frequencies, gw_split_terms terms,
                        double whole);

/* On a GPU, types 1 and 2 can take as many points again without choosing anew, and so without a
 * wait. The items must be the same. `surveying` is as for the gridding table's `move`. After a
 * survey, either gw_transform_set_points checks the choice, or gw_transform_move_back undoes the
 * move. */
bool gw_transform_may_move(const gw_context *context, const gw_transform *transform, int64_t count,
                           bool surveying);
gw_status gw_transform_move(gw_context *context, gw_transform *transform, gw_cloud points,
                            bool surveying);
void gw_transform_move_back(gw_context *context, gw_transform *transform);
bool gw_transform_has_moved(const gw_transform *transform); /* and the choice has stood */

/* Adapts a small transform to the problem's batch, which has grown. Returns whether it is one. It
 * works as before if there is no memory for that. */
bool gw_transform_adapt(gw_context *context, gw_transform **transform);

void gw_transform_drop_points(gw_context *context, gw_transform *transform);
void gw_transform_destroy(gw_context *context, gw_transform *transform);

/* The sizes of a transform that has points. */
typedef struct gw_sizes {
    int64_t items;
    int64_t points, modes; /* of all the items; for type 3 the modes are the frequencies */
    int64_t group;         /* the most that gw_transform_run takes */
    double round_trip;     /* seconds for a transform of type 1 or 2 and its adjoint */
    bool is_split;         /* it takes host arrays too, and a graph cannot capture it */
} gw_sizes;

gw_sizes gw_transform_sizes(const gw_transform *transform);

/* `count` transforms or their adjoints, with at least one point and one mode. All the items of a
 * ragged batch count as one transform. */
gw_status gw_transform_run(gw_context *context, gw_transform *transform, bool adjoint,
                           int64_t count, const void *input, void *output);

/* As gw_plan_gradient for types 1 and 2, or as its adjoint, under the terms of gw_transform_run. */
typedef struct gw_gradient_call {
    bool adjoint;
    int64_t count;
    void *modes, *values, *gradient; /* the values may be null */
} gw_gradient_call;

gw_status gw_transform_gradient(gw_context *context, gw_transform *transform,
                                gw_gradient_call call);

/* Follows a GW_ERROR_MEMORY from that, and gives it again. If the limit is too low, the message
 * then names one that would do for an owner that holds `beside` bytes. */
gw_status gw_transform_refuse_gradient(const gw_context *context, const gw_transform *transform,
                                       size_t beside);

/* The halves of nufft/kept_grid.h, for a problem that `keeps_grid`. */
gw_status gw_transform_to_grid(gw_context *context, gw_transform *transform, const void *input);
gw_status gw_transform_from_grid(gw_context *context, gw_transform *transform, void *output);
bool gw_transform_holds_grid(const gw_transform *transform); /* these two take null too */
void gw_transform_forget_grid(gw_transform *transform);

/* These two take a null transform as one with no points. The verdict is a warning if the tolerance
 * is out of reach, and the error in reach is more than the `known` one that the caller was told. */
gw_plan_info gw_transform_describe(const gw_context *context, const gw_problem *problem,
                                   const gw_transform *transform);
gw_status gw_transform_verdict(const gw_problem *problem, const gw_transform *transform,
                               double known);

#endif
