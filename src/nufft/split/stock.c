/* Copies points, and sorts them into regions by counting. */
#include "nufft/split/stock.h"

#include "base/pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_BLOCKS = 256,
    LEAST_BLOCK = 1 << 16,  /* points */
    PACKED_POINTS = 1 << 20 /* strided coordinates that a GPU gathers for one copy */
};

/* Makes room for a copy of `like`, with its axes one after another and then the picks. */
static gw_status make_room(gw_context *context, int dim, gw_points like, bool has_picks,
                           gw_stock *self) {
    const size_t axis_bytes = (size_t)like.count * gw_real_bytes(like.precision);
    const size_t bytes = dim * axis_bytes + (has_picks ? (size_t)like.count * sizeof(uint32_t) : 0);
    self->resident = gw_on_cpu(context);
    GW_TRY(self->resident ? gw_buffer_reserve(context, &self->own, bytes)
                          : gw_pinned_reserve(context, &self->pinned, bytes));
    const char *memory = self->resident ? self->own.data : self->pinned.data;
    self->points = (gw_points){like.count, like.precision, {NULL}, {1, 1, 1}};
    for (int axis = 0; axis < dim; axis++)
        self->points.axis[axis] = memory + axis * axis_bytes;
    self->picks = has_picks ? (const uint32_t *)(memory + dim * axis_bytes) : NULL;
    return GW_OK;
}

/* ---- From a GPU ---- */

static gw_status download_axis(gw_context *context, gw_points line, char *to, gw_buffer *room) {
    const size_t element = gw_real_bytes(line.precision);
    if (line.stride[0] == 1)
        return gw_copy(context, to, line.axis[0], (size_t)line.count * element);
    const int64_t fitting = (int64_t)((context->limit - context->bytes + room->bytes) / element);
    const int64_t most = gw_max(gw_min(gw_min(line.count, PACKED_POINTS), fitting), 1);
    GW_TRY(gw_buffer_reserve(context, room, (size_t)most * element));
    for (int64_t first = 0; first < line.count; first += most) {
        gw_points packed = {gw_min(most, line.count - first), line.precision, {NULL}, {1}};
        GW_TRY(gw_checkpoint(context, 0));
        GW_TRY(gw_pack_points(context, 1, gw_some_points(line, 1, first, packed.count), NULL,
                              room->data, &packed));
        GW_TRY(gw_copy(context, to + (size_t)first * element, room->data,
                       (size_t)packed.count * element));
    }
    return GW_OK;
}

static gw_status download(gw_context *context, int dim, gw_points points, gw_stock *self) {
    GW_TRY(make_room(context, dim, points, false, self));
    gw_buffer room = {0};
    gw_status status = GW_OK;
    for (int axis = 0; axis < dim && status == GW_OK; axis++) {
        const gw_points line = {
            points.count, points.precision, {points.axis[axis]}, {points.stride[axis]}};
        status = download_axis(context, line, (char *)self->points.axis[axis], &room);
    }
    gw_buffer_release(context, &room);
    return gw_await(context, status);
}

/* ---- On the host ---- */

typedef struct sorting {
    int dim;
    const gw_cloud *cloud;
    gw_regions regions;
    gw_points from;
    const gw_stock *to;
    int64_t blocks;
    int64_t *places; /* for each block and region: its count, and then its next place */
} sorting;

static int64_t place_along(const sorting *work, int axis, double coordinate) {
    const gw_regions *regions = &work->regions;
    if (regions->thickness > 0)
        return gw_fold_coordinate(&regions->fold, coordinate).cell / regions->thickness;
    const double share =
        (coordinate / 2 - work->cloud->survey.low[axis] / 2) / gw_cloud_radius(work->cloud, axis);
    return gw_min((int64_t)(share * (double)regions->counts[axis]), regions->counts[axis] - 1);
}

static int64_t region_of(const sorting *work, int64_t point) {
    int64_t region = 0;
    for (int axis = work->dim - 1; axis >= 0; axis--) {
        const int64_t count = work->regions.counts[axis];
        if (count > 1)
            region =
                region * count + place_along(work, axis, gw_coordinate(&work->from, axis, point));
    }
    return region;
}

static int64_t block_start(const sorting *work, int64_t block) {
    return work->from.count * block / work->blocks;
}

/* Blocks keep their places a cache line apart. */
static int64_t *places_of(const sorting *work, int64_t block) {
    return work->places + block * (gw_product(work->regions.counts) + 8);
}

static void count_block(void *state, int64_t block, int worker) {
    (void)worker;
    const sorting *work = state;
    int64_t *counts = places_of(work, block);
    for (int64_t j = block_start(work, block), end = block_start(work, block + 1); j < end; j++)
        counts[region_of(work, j)]++;
}

static void place_block(void *state, int64_t block, int worker) {
    (void)worker;
    const sorting *work = state;
    const gw_points from = work->from, to = work->to->points;
    uint32_t *picks = (uint32_t *)work->to->picks;
    for (int64_t j = block_start(work, block), end = block_start(work, block + 1); j < end; j++) {
        const int64_t place = picks ? places_of(work, block)[region_of(work, j)]++ : j;
        for (int axis = 0; axis < work->dim; axis++)
            gw_store_real(to.precision, (void *)to.axis[axis], place,
                          gw_coordinate(&from, axis, j));
        if (picks)
            picks[place] = (uint32_t)j;
    }
}

static gw_status count_and_place(gw_context *context, sorting *work) {
    if (work->places)
        GW_TRY(gw_parallel_watched(&context->watch, context->threads, work->blocks, count_block,
                                   work));
    for (int64_t region = 0, next = 0; work->places && region < work->to->groups; region++) {
        for (int64_t block = 0; block < work->blocks; block++) {
            int64_t *place = places_of(work, block) + region;
            next += *place;
            *place = next - *place;
        }
        work->to->starts[region + 1] = next;
    }
    return gw_parallel_watched(&context->watch, context->threads, work->blocks, place_block, work);
}

static gw_status sort(gw_context *context, sorting work, gw_stock *self) {
    const int64_t regions = gw_product(work.regions.counts);
    GW_TRY(make_room(context, work.dim, work.from, regions > 1, self));
    work.to = self;
    work.blocks =
        gw_min(gw_divide_up(work.from.count, gw_max(LEAST_BLOCK, 64 * regions)), MOST_BLOCKS);
    if (regions > 1 &&
        !(work.places = calloc((size_t)(work.blocks * (regions + 8)), sizeof(int64_t))))
        return GW_OUT_OF_HOST_MEMORY;
    const gw_status status = count_and_place(context, &work);
    free(work.places);
    return status;
}

gw_status gw_stock_fill(gw_context *context, int dim, const gw_cloud *cloud, gw_regions regions,
                        bool may_borrow, gw_stock *self) {
    const gw_points points = cloud->points;
    const bool has_regions = gw_product(regions.counts) > 1;
    self->groups = has_regions ? gw_product(regions.counts) : cloud->division.items;
    if (!(self->starts = calloc((size_t)self->groups + 1, sizeof(int64_t))))
        return GW_OUT_OF_HOST_MEMORY;
    if (cloud->division.starts)
        memcpy(self->starts, cloud->division.starts, (size_t)self->groups * sizeof(int64_t));
    self->starts[self->groups] = points.count;
    GW_TRY(gw_context_locate(context, points.axis[0], 1, "points", &self->resident));
    self->points = points;
    if (self->resident && may_borrow && !has_regions)
        return GW_OK;
    sorting work = {dim, cloud, regions, .from = points};
    if (!self->resident || gw_on_cpu(context))
        return sort(context, work, self);
    if (!has_regions)
        return download(context, dim, points, self);

    gw_stock unsorted = {0};
    gw_status status = download(context, dim, points, &unsorted);
    work.from = unsorted.points;
    status = status < GW_OK ? status : sort(context, work, self);
    gw_stock_release(context, &unsorted);
    return status;
}

void gw_stock_release(gw_context *context, gw_stock *self) {
    gw_buffer_release(context, &self->own);
    gw_pinned_release(context, &self->pinned);
    free(self->starts);
    *self = (gw_stock){0};
}
