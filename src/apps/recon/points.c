/* Gives an operator its scan, and sizes its groups for that. */
#include "apps/recon/operator.h"

#include <stdlib.h>

/* A group's grids, views and samples take about this much at most. Transforms so large spend their
 * time in the FFT, which gains nothing from a group. */
static const double GROUP_BYTES = 2e9;

/* Frees what is made again when it is next needed. */
static void release_caches(gw_operator *op) {
    gw_toeplitz_release(op);
    gw_buffer_release(op->base.context, &op->solver);
    gw_release_workspace(op);
}

static void release_group(gw_operator *op) {
    gw_transform_drop_points(op->base.context, op->transform);
    gw_buffer_release(op->base.context, &op->views);
    gw_buffer_release(op->base.context, &op->samples);
    gw_buffer_release(op->base.context, &op->term);
    gw_buffer_release(op->base.context, &op->factors);
}

void gw_operator_drop_points(void *object) {
    gw_operator *op = object;
    release_group(op);
    release_caches(op);
    gw_trajectory_release(op->base.context, &op->scan);
}

static int64_t largest_group(const gw_operator *op, const gw_trajectory *scan) {
    const double pixels = (double)scan->layers * (double)op->problem.mode_count;
    const double values =
        pixels * (pow(2, op->problem.dim) + 1) + (double)scan->cloud.points.count + 1;
    const double fitting = GROUP_BYTES / (values * (double)gw_complex_bytes(op->problem.precision));
    return (int64_t)exp2(floor(log2(fmax(fitting, 1))));
}

static gw_status reserve_group(gw_operator *op, const gw_trajectory *scan, int64_t views) {
    gw_context *context = op->base.context;
    const size_t coil_bytes =
        (size_t)scan->cloud.points.count * gw_complex_bytes(op->problem.precision);
    const size_t term_bytes = gw_has_terms(scan) ? coil_bytes : 0, group = (size_t)views;
    op->group = views;
    GW_TRY(gw_buffer_reserve(context, &op->views, group * scan->layers * gw_layer_bytes(op)));
    GW_TRY(gw_buffer_reserve(context, &op->term, group * term_bytes));
    GW_TRY(gw_buffer_reserve(context, &op->factors, term_bytes));
    return gw_buffer_reserve(context, &op->samples, group * coil_bytes);
}

static gw_status plan_for_group(gw_operator *op, const gw_trajectory *scan, int64_t most) {
    gw_context *context = op->base.context;
    const gw_cloud *cloud = &scan->cloud;
    const gw_budget budget =
        gw_budget_beside(context, cloud->staging.bytes + op->own_maps.bytes, 0);
    op->problem.options.batch = gw_even_group(gw_usual_views(op, scan), most);
    GW_TRY(gw_transform_set_points(context, &op->problem, cloud, NULL, budget, &op->transform));
    return reserve_group(op, scan, gw_transform_sizes(op->transform).group);
}

/* What the operator may need later: maps that are yet to come, the solver's images, and an image
 * each way from the host. Where memory is short it gives these up in turn. */
typedef enum provision {
    FOR_MAPS,
    FOR_SOLVER,
    FOR_HOST_IMAGES,
    FOR_NOTHING
} provision;

static double bytes_for(const gw_operator *op, const gw_trajectory *scan, provision most) {
    const int64_t maps = most == FOR_MAPS && !op->has_maps ? op->coils : 0;
    const int64_t images = most <= FOR_SOLVER ? GW_SOLVER_IMAGES : most == FOR_HOST_IMAGES ? 2 : 0;
    return (double)(images * scan->layers + maps) * (double)gw_layer_bytes(op) +
           (most <= FOR_SOLVER ? sizeof(gw_descent_memory) : 0);
}

/* Staged images stay on a GPU beside the solver's. */
static double staged_bytes(const gw_operator *op, const gw_trajectory *scan) {
    return gw_on_cpu(op->base.context) ? 0 : bytes_for(op, scan, FOR_HOST_IMAGES);
}

static bool leaves_room(const gw_operator *op, const gw_trajectory *scan) {
    const bool is_split = gw_transform_sizes(op->transform).is_split;
    return (double)(op->base.context->limit - op->base.context->bytes) >=
           bytes_for(op, scan, FOR_MAPS) + (is_split ? staged_bytes(op, scan) : 0);
}

gw_status gw_keep_maps_on_host(gw_operator *op, const void *maps) {
    gw_context *context = op->base.context;
    const size_t bytes = (size_t)op->coils * gw_layer_bytes(op);
    GW_TRY(gw_pinned_reserve(context, &op->host_maps, bytes));
    if (!gw_pin(context, &op->host_maps))
        return GW_FAIL(GW_ERROR_MEMORY,
                       "the maps need %s of memory, which the GPU lacks and the "
                       "host cannot pin",
                       gw_amount_of((double)bytes).text);
    GW_TRY(gw_await(context, gw_copy(context, op->host_maps.data, maps, bytes)));
    gw_buffer_release(context, &op->own_maps);
    op->maps = op->host_maps.for_kernels;
    op->has_maps = true;
    return GW_OK;
}

/* The limits that it names have room for all that the operator may need later. */
gw_status gw_operator_refuse(const gw_operator *op, const gw_trajectory *scan) {
    const gw_context *context = op->base.context;
    const gw_trajectory none = {.cloud = gw_one_point(), .layers = 1};
    scan = scan ? scan : &none;
    const double samples = (double)scan->cloud.points.count * (gw_has_terms(scan) ? 3 : 1);
    const double view = (double)scan->layers * (double)gw_layer_bytes(op) +
                        samples * (double)gw_complex_bytes(op->problem.precision);
    const double held = (double)(gw_trajectory_bytes(scan) + op->own_maps.bytes) + view +
                        bytes_for(op, scan, FOR_MAPS) + staged_bytes(op, scan);
    const double room = (double)context->limit - held;
    gw_problem problem = op->problem;
    problem.options.batch = 1;
    return gw_name_parts(
        context, &problem, &scan->cloud, NULL,
        (gw_split_terms){held - (double)context->bytes, .borrows = true},
        gw_name_whole(context, &problem, &scan->cloud, NULL, (gw_budget){room, room}));
}

/* Gives the transform what one view and the provision leave. */
static gw_status plan_tightly(gw_operator *op, const gw_trajectory *scan, provision most,
                              bool may_split) {
    gw_context *context = op->base.context;
    const gw_split_terms terms = {bytes_for(op, scan, most) +
                                      (most <= FOR_SOLVER ? staged_bytes(op, scan) : 0),
                                  .borrows = true};
    release_group(op);
    GW_TRY(reserve_group(op, scan, 1));
    const gw_budget budget = gw_budget_beside(context, context->bytes + (size_t)terms.beside, 0);
    const gw_status status =
        gw_transform_set_points(context, &op->problem, &scan->cloud, NULL, budget, &op->transform);
    if (status != GW_ERROR_MEMORY || !may_split)
        return status;
    gw_transform_drop_points(context, op->transform);
    return gw_transform_split(context, &op->problem, &scan->cloud, NULL, terms, &op->transform);
}

/* Maps that are yet to come may be borrowed, so they alone are no reason to split. A GPU's own maps
 * go to the host before the solver loses its room. */
static gw_status plan_for_one_view(gw_operator *op, const gw_trajectory *scan) {
    gw_status status = GW_ERROR_MEMORY;
    for (provision most = FOR_MAPS; most <= FOR_NOTHING && status == GW_ERROR_MEMORY; most++) {
        status = plan_tightly(op, scan, most, most > FOR_MAPS);
        if (status == GW_ERROR_MEMORY && most == FOR_SOLVER && op->own_maps.data &&
            !gw_on_cpu(op->base.context)) {
            GW_TRY(gw_keep_maps_on_host(op, op->own_maps.data));
            status = plan_tightly(op, scan, most, true);
        }
    }
    return status;
}

/* The group shrinks until the operator's arrays for it fit beside the transform's. */
static gw_status plan_points(gw_operator *op, const gw_trajectory *scan) {
    for (int64_t most = largest_group(op, scan);; most = op->problem.options.batch / 2) {
        const gw_status status = plan_for_group(op, scan, most);
        const bool crowded = status < GW_OK ? status == GW_ERROR_MEMORY : !leaves_room(op, scan);
        if (!crowded)
            return status;
        if (op->problem.options.batch == 1)
            return plan_for_one_view(op, scan);
        release_group(op);
    }
}

static gw_status plan_beside_maps(gw_operator *op) {
    release_caches(op);
    op->problem.options.batch = 1;
    const gw_status status = plan_tightly(op, &op->scan, FOR_MAPS, true);
    return gw_await(op->base.context,
                    status == GW_ERROR_MEMORY ? plan_points(op, &op->scan) : status);
}

gw_status gw_make_room_for_maps(gw_operator *op) {
    if (!op->base.ready || leaves_room(op, &op->scan))
        return GW_OK;
    const gw_status status = plan_beside_maps(op);
    op->base.ready = status >= GW_OK;
    if (!op->base.ready)
        gw_operator_drop_points(op);
    return status;
}

typedef struct given_scan {
    const gw_points *points;
    const gw_scan *scan;
} given_scan;

/* The new scan changes places with the operator's once it has proved sound. */
static gw_status read_and_set(gw_operator *op, const given_scan *given, gw_trajectory *fresh) {
    release_caches(op);
    GW_TRY(gw_trajectory_read(op->base.context, &op->problem, given->points, given->scan, fresh));
    GW_TRY(gw_trajectory_read_terms(op->base.context, &op->problem, given->scan, fresh));
    GW_TRY(plan_points(op, fresh));
    const gw_trajectory old = op->scan;
    op->scan = *fresh;
    *fresh = old;
    return GW_OK;
}

static gw_status take_scan(void *object, const void *given) {
    gw_operator *op = object;
    gw_trajectory spare = {0};
    const gw_status status = gw_await(op->base.context, read_and_set(op, given, &spare));
    gw_trajectory_release(op->base.context, &spare);
    return status;
}

static gw_status refuse_scan(gw_operator *op, const gw_points *points, const gw_scan *scan) {
    char message[GW_MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", gw_message());
    gw_trajectory outline = {0};
    const gw_status status =
        gw_trajectory_outline(op->base.context, &op->problem, points, scan, &outline);
    gw_set_message("%s", message);
    if (status == GW_OK)
        gw_operator_refuse(op, &outline);
    free(outline.frames.starts);
    return GW_ERROR_MEMORY;
}

gw_status gw_operator_take_scan(gw_operator *op, const gw_points *points, const gw_scan *scan) {
    const gw_context *context = op->base.context;
    const gw_status status = gw_object_set_points(op, take_scan, &(given_scan){points, scan});
    GW_TRY(status == GW_ERROR_MEMORY && context->limit < context->capacity
               ? refuse_scan(op, points, scan)
               : status);
    return gw_transform_verdict(&op->problem, op->transform, op->problem.reachable);
}

gw_status gw_operator_set_scan(gw_operator *op, const gw_points *points, const gw_scan *scan) {
    GW_RETURN_IN_TURN(op, gw_operator_take_scan(op, points, scan));
}

gw_status gw_operator_set_points(gw_operator *op, const gw_points *points, const void *weights) {
    return gw_operator_set_scan(op, points, &(gw_scan){sizeof(gw_scan), .weights = weights});
}
