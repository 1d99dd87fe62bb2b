/* Checks a caller's coordinate arrays, and brings them to the device in the layout that it needs.
 */
#include "device/cloud.h"

#include "device/pinned.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    PACKED_POINTS = 1 << 18 /* strided coordinates gathered for one copy */
};

static gw_status check_axis(gw_context *context, const gw_points *points, const char *name,
                            int axis, bool *resident) {
    char label[32];
    snprintf(label, sizeof label, "%s.axis[%d]", name, axis);
    const size_t element = gw_real_bytes(points->precision);
    GW_TRY(gw_check_pointer(points->axis[axis], label));
    if ((uintptr_t)points->axis[axis] % element != 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s is not aligned to %zu bytes", label, element);
    if (fabs((double)points->stride[axis]) * (double)points->count > (double)GW_MAX_ELEMENTS)
        return GW_FAIL(GW_ERROR_ARGUMENT,
                       "%s.count is %lld and its stride[%d] is %lld, which no array can hold", name,
                       (long long)points->count, axis, (long long)points->stride[axis]);
    return gw_context_locate(context, points->axis[axis], element, label, resident);
}

static gw_status check(gw_context *context, int dim, const gw_points *points, const char *name,
                       bool *resident) {
    if (points->count < 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s.count is %lld; it must be 0 or more", name,
                       (long long)points->count);
    if (points->precision != GW_SINGLE && points->precision != GW_DOUBLE)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s.precision is %d; it must be GW_SINGLE or GW_DOUBLE",
                       name, (int)points->precision);
    *resident = true;
    for (int axis = 0; axis < dim && points->count > 0; axis++) {
        const bool before = *resident;
        GW_TRY(check_axis(context, points, name, axis, resident));
        if (axis > 0 && *resident != before)
            return GW_FAIL(GW_ERROR_ARGUMENT, "%s has one axis on the host and another on the GPU",
                           name);
    }
    return GW_OK;
}

/* The memory from the lowest to the highest coordinate of some axes. */
typedef struct extent {
    const char *start;
    size_t bytes;
} extent;

static extent extent_of(const gw_points *points, int axis) {
    const int64_t element = (int64_t)gw_real_bytes(points->precision);
    const int64_t last = (points->count - 1) * points->stride[axis] * element;
    return (extent){(const char *)points->axis[axis] + gw_min(last, 0),
                    (size_t)(llabs(last) + element)};
}

static size_t axis_bytes_of(const gw_points *points) {
    return (size_t)points->count * gw_real_bytes(points->precision);
}

/* Whether the axes are interleaved in one block with room for at most one more, which is then
 * *block. */
static bool find_block(int dim, const gw_points *points, extent *block) {
    *block = extent_of(points, 0);
    for (int axis = 1; axis < dim; axis++) {
        const extent next = extent_of(points, axis);
        if (!gw_overlap(block->start, block->bytes, next.start, next.bytes))
            return false;
        const char *start = next.start < block->start ? next.start : block->start;
        const int64_t bytes =
            gw_max(block->start + block->bytes - start, next.start + next.bytes - start);
        *block = (extent){start, (size_t)bytes};
    }
    return block->bytes <= (size_t)(dim + 1) * axis_bytes_of(points);
}

static gw_status upload_block(gw_context *context, gw_buffer *staging, int dim, extent block,
                              gw_points *points) {
    GW_TRY(gw_buffer_reserve(context, staging, block.bytes));
    for (int axis = 0; axis < dim; axis++)
        points->axis[axis] =
            (char *)staging->data + ((const char *)points->axis[axis] - block.start);
    return gw_copy(context, staging->data, block.start, block.bytes);
}

static gw_status upload_strided(gw_context *context, const gw_points *points, int axis, char *to) {
    const size_t element = gw_real_bytes(points->precision);
    void *packed = malloc((size_t)gw_min(points->count, PACKED_POINTS) * element);
    if (!packed)
        return GW_OUT_OF_HOST_MEMORY;
    gw_status status = GW_OK;
    for (int64_t first = 0; first < points->count && status == GW_OK; first += PACKED_POINTS) {
        const int64_t count = gw_min(PACKED_POINTS, points->count - first);
        for (int64_t j = 0; j < count; j++)
            gw_store_real(points->precision, packed, j, gw_coordinate(points, axis, first + j));
        status = gw_await(context, gw_copy(context, to + (size_t)first * element, packed,
                                           (size_t)count * element));
    }
    free(packed);
    return status;
}

static gw_status upload(gw_context *context, gw_buffer *staging, int dim, gw_points *points) {
    const size_t axis_bytes = axis_bytes_of(points);
    extent block;
    if (find_block(dim, points, &block))
        return upload_block(context, staging, dim, block, points);

    GW_TRY(gw_buffer_reserve(context, staging, (size_t)dim * axis_bytes));
    for (int axis = 0; axis < dim; axis++) {
        char *to = (char *)staging->data + (size_t)axis * axis_bytes;
        GW_TRY(points->stride[axis] == 1 ? gw_copy(context, to, points->axis[axis], axis_bytes)
                                         : upload_strided(context, points, axis, to));
        points->axis[axis] = to;
        points->stride[axis] = 1;
    }
    return GW_OK;
}

gw_status gw_cloud_fetch(gw_context *context, int dim, const gw_points *points, const char *name,
                         gw_cloud *cloud) {
    GW_TRY(gw_check_pointer(points, name));
    cloud->points = (gw_points){points->count, points->precision, {NULL}, {1, 1, 1}};
    cloud->division = (gw_division){1, NULL, points->count};
    for (int axis = 0; axis < dim; axis++) {
        cloud->points.axis[axis] = points->axis[axis];
        cloud->points.stride[axis] = points->stride[axis] ? points->stride[axis] : 1;
    }
    bool resident;
    GW_TRY(check(context, dim, &cloud->points, name, &resident));
    cloud->surveyed = false;
    if (!resident && gw_is_capturing(context))
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s is in host memory, which a graph cannot capture",
                       name);
    return resident ? GW_OK : upload(context, &cloud->staging, dim, &cloud->points);
}

gw_status gw_cloud_begin_survey(gw_context *context, int dim, const gw_cloud *cloud) {
    if (gw_is_capturing(context))
        return GW_FAIL(GW_ERROR_ARGUMENT, "only an asynchronous plan of type 1 or 2 can take "
                                          "points while its stream is being captured");
    if (cloud->points.count == 0 || !context->backend->begin_survey)
        return GW_OK;
    return context->backend->begin_survey(context, dim, &cloud->points);
}

gw_status gw_cloud_end_survey(gw_context *context, int dim, const char *name, gw_cloud *cloud) {
    cloud->surveyed = true;
    if (cloud->points.count == 0)
        return GW_OK;
    GW_TRY(context->backend->end_survey(context, dim, &cloud->points, &cloud->survey));
    if (cloud->survey.first_bad >= 0)
        return GW_FAIL(GW_ERROR_POINTS, "%s has a coordinate that is not finite at index %lld",
                       name, (long long)cloud->survey.first_bad);
    return GW_OK;
}

gw_status gw_cloud_read(gw_context *context, int dim, const gw_points *points, const char *name,
                        gw_cloud *cloud) {
    GW_TRY(gw_cloud_fetch(context, dim, points, name, cloud));
    GW_TRY(gw_cloud_begin_survey(context, dim, cloud));
    return gw_cloud_end_survey(context, dim, name, cloud);
}

gw_status gw_cloud_read_in_place(gw_context *context, int dim, const gw_points *points,
                                 const char *name, gw_cloud *cloud) {
    bool resident = true;
    if (points && points->count > 0 && points->axis[0])
        GW_TRY(gw_context_locate(context, points->axis[0], 1, name, &resident));
    if (resident)
        return gw_cloud_read(context, dim, points, name, cloud);
    gw_context *host;
    GW_TRY(gw_synchronize(context)); /* the caller's work may be writing them */
    GW_TRY(gw_open_host(context, &host));
    const gw_status status = gw_cloud_read(host, dim, points, name, cloud);
    host->backend->close(host);
    extent block;
    if (status == GW_OK)
        cloud->staging.bytes = find_block(dim, &cloud->points, &block)
                                   ? block.bytes
                                   : (size_t)dim * axis_bytes_of(&cloud->points);
    return status;
}

gw_status gw_pack_points(gw_context *context, int dim, gw_points points, const uint32_t *picks,
                         void *to, gw_points *packed) {
    const size_t axis_bytes = (size_t)packed->count * gw_real_bytes(packed->precision);
    for (int axis = 0; axis < dim; axis++) {
        gw_real_map copy = gw_real_copy(packed->precision, packed->count, points.axis[axis],
                                        (char *)to + axis * axis_bytes);
        copy.input_precision = points.precision;
        copy.input_stride = points.stride[axis];
        copy.picks = picks;
        GW_TRY(context->backend->map_reals(context, &copy));
        packed->axis[axis] = copy.output;
        packed->stride[axis] = 1;
    }
    return GW_OK;
}
