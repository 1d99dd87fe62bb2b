/* Sizes and prices a cut of a type 3. Regions are all as large, so one pair of pipelines serves
 * every pair of them. */
#include "nufft/split/sizing.h"

static const double CPU_SECONDS_PER_FACTOR = 3e-8;

/* The radius has a margin, since rounding moves the centres and the borders. */
gw_type3_box gw_region_box(const gw_cloud *cloud, int dim, const int64_t regions[3],
                           int64_t region) {
    gw_type3_box box = {0};
    for (int axis = 0; axis < dim; axis++) {
        const int64_t count = regions[axis], place = region % count;
        const double center = gw_cloud_center(cloud, axis), radius = gw_cloud_radius(cloud, axis);
        box.center[axis] = center + radius / (double)count * (double)(2 * place + 1 - count);
        box.radius[axis] =
            count == 1 ? fmax(cloud->survey.high[axis] - center, center - cloud->survey.low[axis])
                       : radius / (double)count + 4 * DBL_EPSILON * (fabs(center) + radius);
        region /= count;
    }
    return box;
}

/* The geometry of the first pair of regions. The others differ only in their centres. */
static gw_type3_geometry geometry_of(const gw_cut_request *request, const gw_cut *cut) {
    const int dim = request->problem->dim;
    return gw_type3_geometry_of(request->problem,
                                gw_region_box(&request->clouds[0], dim, cut->groups[0], 0),
                                gw_region_box(&request->clouds[1], dim, cut->groups[1], 0));
}

/* Each region of one side repeats the work on the other, so the side with fuller regions is cut,
 * along the longest axis of the grid. */
static bool deal_regions(const gw_cut_request *request, int64_t wanted, gw_cut *cut) {
    for (int64_t pairs = 1; pairs < wanted;) {
        int side = gw_mean_count(request, cut, 1) > gw_mean_count(request, cut, 0), longest = 0;
        if (request->clouds[side].points.count > UINT32_MAX) /* which picks could not reach */
            side = !side;
        const gw_type3_geometry shape = geometry_of(request, cut);
        for (int axis = 1; axis < request->problem->dim; axis++)
            if (shape.reach[axis] > shape.reach[longest])
                longest = axis;
        if (shape.reach[longest] < 1 || request->clouds[side].points.count > UINT32_MAX)
            return false;
        cut->groups[side][longest] += 1 + cut->groups[side][longest] / 16;
        pairs = gw_product(cut->groups[0]) * gw_product(cut->groups[1]);
    }
    return true;
}

/* A border may run through the middle of a cluster, or of the results' peak. So a side that has
 * regions is planned as if it lay at their ends. */
static gw_type3_request request_for(const gw_cut_request *request, const gw_type3_geometry *whole,
                                    const gw_cut *cut) {
    const gw_type3_geometry shape = geometry_of(request, cut);
    gw_type3_request parts =
        gw_type3_request_for(request->problem, whole, &request->clouds[0], &request->clouds[1]);
    parts.points = cut->chunk[0];
    parts.frequencies = cut->chunk[1];
    for (int axis = 0; axis < shape.axes.dim; axis++)
        parts.reach[axis] = shape.reach[shape.axes.source[axis]];
    parts.points_at_ends |= gw_product(cut->groups[0]) > 1;
    parts.frequencies_at_ends |= gw_product(cut->groups[1]) > 1;
    return parts;
}

static void keep_choice(const gw_cut_request *request, const gw_type3_choice *choice, gw_cut *cut) {
    cut->choices[0] = choice->outer;
    cut->choices[1] = choice->inner;
    cut->error = choice->error;
    for (int axis = 0; axis < 3; axis++)
        cut->sizes[axis] = choice->outer.job.cells[axis];
    const gw_type3_geometry shape = geometry_of(request, cut);
    gw_type3_spacings(&shape, choice, cut->spacings);
    const int64_t chunks = gw_max(cut->chunks[0], cut->chunks[1]);
    gw_lay_out_middle(gw_grid_bytes(&choice->outer.job), chunks, choice->outer.job.chain, cut);
}

static double side_seconds(const gw_context *context, const gw_cut_request *request,
                           const gw_cut *cut, int side, double chunks) {
    const double count = (double)request->clouds[side].points.count;
    const double value = (double)gw_complex_bytes(request->problem->precision);
    const gw_choice *choice = &cut->choices[side];
    /* The chunks of a region share an FFT in one of the two directions. */
    const double spared = (chunks - gw_volume(cut->groups[side])) / 2;
    double work = chunks * (choice->round_trip / 2 + gw_chunk_seconds(context)) -
                  spared * gw_fft_seconds(context, choice) +
                  (chunks > 1 ? chunks * choice->set_up : 0) +
                  gw_packing_seconds(context, 2 * count * value + spared * cut->buffers[GW_MIDDLE]);
    if (side == GW_AT_MODES && gw_on_cpu(context))
        work += CPU_SECONDS_PER_FACTOR * count / context->threads;
    return gw_volume(cut->groups[!side]) *
           gw_pass_seconds(request, cut, side, chunks, chunks > 1, work);
}

bool gw_size_regions(const gw_context *context, const gw_cut_request *request, int64_t chunk,
                     int64_t divisions, gw_cut *cut) {
    const gw_type3_geometry whole = geometry_of(request, cut); /* which has no regions yet */
    if (gw_type3_overlong_axis(&whole) >= 0 || !deal_regions(request, divisions, cut))
        return false;
    cut->axes = whole.axes;
    double chunks[2];
    for (int side = 0; side < 2; side++) {
        chunks[side] = gw_deal_chunks(request, side, chunk, cut);
        gw_lay_out_chunks(context, request, side, cut);
    }
    cut->buffers[GW_FACTORS] =
        (double)cut->chunk[1] * (double)gw_complex_bytes(request->problem->precision);
    const double beside = gw_own_bytes(cut);

    /* The planner counts one outer grid. What is left for it shrinks if the others do not fit. */
    gw_type3_request parts = request_for(request, &whole, cut);
    gw_type3_choice choice = {0};
    parts.bytes = request->bytes - beside;
    for (int attempt = 0; attempt < 2; attempt++) {
        const bool fits = gw_type3_choose(context, &parts, NULL, &choice);
        if (choice.outer.job.width > 0)
            keep_choice(request, &choice, cut);
        const double bytes = choice.cost.bytes + gw_crowd_bytes(context, &choice.inner) +
                             cut->buffers[GW_MIDDLE_TERMS] + cut->buffers[GW_MIDDLE_CARRIES];
        cut->cost = (gw_cost){INFINITY, beside + bytes};
        if (!fits || cut->cost.bytes <= request->bytes)
            break;
        parts.bytes = 0.9 * choice.cost.bytes * (request->bytes - beside) / bytes;
    }
    if (choice.outer.job.width > 0)
        cut->cost.seconds = side_seconds(context, request, cut, 0, chunks[0]) +
                            side_seconds(context, request, cut, 1, chunks[1]);
    return true;
}
