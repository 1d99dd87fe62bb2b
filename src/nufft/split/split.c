/* Makes a split transform, and gives its pipelines their chunks. */
#include "nufft/split/split.h"

#include "nufft/type12.h"

#include <stdlib.h>

/* Of a GPU's free memory. The rest is for its kernels, and for the pool's coarse blocks. */
static const double FREE_SHARE = 0.9, SPARED_BYTES = 256e6;

/* ---- Chunks ---- */

static gw_status fetch(gw_context *context, gw_split *self, int side, gw_portion chunk) {
    const gw_stock *stock = &self->sides[side].stock;
    gw_points *points = &self->sides[side].points;
    *points = gw_some_points(stock->points, self->problem->dim, chunk.first, chunk.count);
    const size_t bytes = (size_t)chunk.count * gw_real_bytes(points->precision);
    const int parity = self->sides[side].parity = !self->sides[side].parity;
    for (int axis = 0; axis < self->problem->dim && !stock->resident; axis++) {
        char *to = (char *)gw_split_buffer(self, GW_COORDINATES + side, parity) + axis * bytes;
        GW_TRY(gw_traffic_bring(context, &self->traffic, to, points->axis[axis], bytes));
        points->axis[axis] = to;
    }
    return GW_OK;
}

/* These two also reorder the chunk's axes to those of the pipeline. */
static gw_setting class_setting(const gw_split *self, gw_cloud *chunk) {
    const int64_t *classes = self->cut.groups[GW_AT_MODES];
    const gw_problem inner = gw_class_problem(self->problem, classes);
    gw_setting setting = gw_type12_setting(&inner, &(gw_cloud){0});
    gw_cloud_select(chunk, &self->cut.axes);
    setting.points = &chunk->points;
    for (int axis = 0; axis < self->cut.axes.dim; axis++) {
        const int source = self->cut.axes.source[axis];
        setting.frame.period[axis] = gw_twofold_quotient(gw_problem_period(self->problem, source),
                                                         (gw_twofold){(double)classes[source], 0});
    }
    return setting;
}

static gw_setting region_setting(const gw_split *self, int side, int64_t region, gw_cloud *chunk) {
    const gw_cut *cut = &self->cut;
    const gw_type3_geometry shape = gw_pair_geometry(self, side, region, 0);
    gw_cloud_select(chunk, &cut->axes);
    return (gw_setting){gw_type3_frame(&shape, cut->spacings, cut->sizes, side == GW_AT_POINTS),
                        GW_ORDER_CENTERED, .points = &chunk->points};
}

/* A GPU may want more room for the crowds of a smaller chunk. That one gets longer chains. */
static gw_choice choice_for(const gw_context *context, const gw_choice *priced, int64_t points) {
    const gw_gridding_table *gridding = gw_gridding_on(context);
    const double room = gridding->bytes(context, &priced->job, priced->method);
    gw_choice choice = *priced;
    choice.job.points = points;
    while (!gw_on_cpu(context) && choice.job.chain < points &&
           gridding->bytes(context, &choice.job, choice.method) > room)
        choice.job.chain += choice.job.chain / 4;
    return choice;
}

gw_status gw_split_load(gw_context *context, gw_split *split, int side, gw_portion chunk) {
    struct gw_split_side *own = &split->sides[side];
    if (own->loaded.count > 0 && own->loaded.first == chunk.first)
        return GW_OK;
    own->loaded.count = 0;
    GW_TRY(fetch(context, split, side, chunk));
    gw_cloud cloud = {.points = own->points};
    const gw_choice choice = choice_for(context, &split->cut.choices[side], chunk.count);
    const gw_setting setting = split->problem->type == 3
                                   ? region_setting(split, side, chunk.group, &cloud)
                                   : class_setting(split, &cloud);
    const gw_status status = gw_has_slabs(&split->cut)
                                 ? gw_slab_prepare(context, &split->cut.slicing, chunk.group,
                                                   &own->pipeline, &choice, setting)
                                 : gw_pipeline_prepare(context, &own->pipeline, &choice, setting);
    if (status < GW_OK)
        gw_pipeline_release(context, &own->pipeline);
    else
        own->loaded = chunk;
    return status;
}

/* ---- Memory ---- */

size_t gw_split_wake(gw_context *context, gw_split *split) {
    context->bytes -= split->idle;
    split->idle = 0;
    return context->bytes - split->held;
}

void gw_split_rest(gw_context *context, gw_split *split, size_t others) {
    split->held = context->bytes - others;
    split->idle = (size_t)fmin(fmax(split->cut.cost.bytes - (double)split->held, 0),
                               (double)(context->limit - context->bytes));
    context->bytes += split->idle;
}

/* The free memory says nothing of a caller's pool, and must not change a repeatable plan. */
static gw_status find_room(gw_context *context, const gw_problem *problem, double *room) {
    *room = gw_usual_room(context, (double)context->bytes);
    const bool is_limited = context->limit < context->capacity;
    if (gw_on_cpu(context) || problem->options.repeatable ||
        (is_limited && context->allocator.allocate))
        return GW_OK;
    gw_device_info info;
    GW_TRY(gw_synchronize(context));
    gw_trim_gpus();
    GW_TRY(context->backend->describe(context, &info));
    *room = fmin((double)(context->limit - context->bytes),
                 FREE_SHARE * (double)info.free_bytes - SPARED_BYTES);
    return GW_OK;
}

/* ---- Making ---- */

/* Loads the first chunk, which is all there is to do for a side that has only one. */
static gw_status start_side(gw_context *context, gw_split *self, int side) {
    struct gw_split_side *own = &self->sides[side];
    if (!gw_has_points(self, side)) {
        own->groups = own->portions = gw_product(self->cut.groups[side]);
        return GW_OK;
    }
    int64_t first = 0;
    for (int64_t group = own->stock.groups - 1; group >= 0; group--) {
        const int64_t chunks = gw_portions_in(self, side, group);
        own->groups += chunks > 0;
        own->portions += chunks;
        first = chunks > 0 ? group : first;
    }
    if (own->portions > 1)
        gw_pin(context, &own->stock.pinned);
    return gw_split_load(context, self, side, gw_chunk_of(self, side, first, 0));
}

static gw_status fill(gw_context *context, const gw_cut_request *request, gw_split *self) {
    const gw_cut *cut = &self->cut;
    gw_regions regions = {.thickness = cut->slicing.thickness};
    if (gw_has_slabs(cut))
        regions.fold =
            gw_slicing_fold(&cut->slicing, cut->choices[0].job.width,
                            gw_problem_period(self->problem, gw_axis_at(self->problem, 0)));
    for (int side = 0; side < 2 && gw_has_points(self, side); side++) {
        regions.counts = cut->groups[side];
        self->sides[side].cloud.survey = request->clouds[side].survey;
        GW_TRY(gw_stock_fill(context, self->problem->dim, &request->clouds[side], regions,
                             request->borrows, &self->sides[side].stock));
    }
    for (int i = 0; i < GW_CUT_BUFFERS; i++)
        GW_TRY(gw_buffer_reserve(context, &self->buffers[i], (size_t)cut->buffers[i]));
    for (int i = 0; i <= GW_VALUES; i++)
        GW_TRY(gw_buffer_reserve(context, &self->twins[i],
                                 cut->has_twin[i] ? self->buffers[i].bytes : 0));
    GW_TRY(start_side(context, self, GW_AT_POINTS));
    GW_TRY(start_side(context, self, GW_AT_MODES));
    return gw_has_slabs(cut)
               ? gw_spectrum_create(context, &cut->slicing.lines,
                                    &self->sides[GW_AT_POINTS].pipeline.window, &self->lines)
               : GW_OK;
}

gw_status gw_split_create(gw_context *context, gw_cut_request request, double beside,
                          gw_split **split) {
    const gw_problem *problem = request.problem;
    GW_TRY(find_room(context, problem, &request.bytes));
    request.bytes -= beside;
    gw_cut cut; /* If none is needed, an allocation has failed. */
    if (gw_needs_no_cut(context, &request) || !gw_find_cut(context, &request, &cut))
        return GW_ERROR_MEMORY;

    gw_split *self = *split = calloc(1, sizeof *self);
    if (!self)
        return GW_OUT_OF_HOST_MEMORY;
    self->problem = problem;
    self->cut = cut;
    const size_t others = gw_split_wake(context, self);
    const gw_status status = fill(context, &request, self);
    gw_split_rest(context, self, others);
    return status;
}

void gw_split_destroy(gw_context *context, gw_split *split) {
    if (!split)
        return;
    gw_split_wake(context, split);
    gw_traffic_close(context, &split->traffic);
    for (int side = 0; side < 2; side++) {
        gw_pipeline_release(context, &split->sides[side].pipeline);
        gw_stock_release(context, &split->sides[side].stock);
    }
    gw_spectrum_release(context, &split->lines);
    for (int i = 0; i < GW_CUT_BUFFERS; i++)
        gw_buffer_release(context, &split->buffers[i]);
    for (int i = 0; i <= GW_VALUES; i++)
        gw_buffer_release(context, &split->twins[i]);
    free(split);
}
