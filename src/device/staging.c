/* The one loop over the groups of a batch. Where memory allows, even and odd groups have separate
 * room, so that the copies overlap the work. */
#include "device/staging.h"

#include "device/options.h"
#include "device/progress.h"

#include <string.h>

enum {
    ALIGNMENT = 256
};

/* An array, as one call uses it. */
typedef struct operand {
    const gw_array *array;
    size_t row_bytes, bytes;
    bool resident;   /* the work can take it as it is */
    char *staged[2]; /* otherwise, its room for the even and the odd groups */
} operand;

typedef struct run {
    gw_context *context;
    const gw_batch *batch;
    operand operands[GW_MOST_ARRAYS], *end;
    int64_t members, total, group; /* members of a set, of the batch, and of a group */
    bool overlaps;
    gw_share share; /* of the call */
} run;

/* A run of members. One with no count stands for none. */
typedef struct group {
    int64_t first, count;
    int parity;
} group;

/* ---- Checks ---- */

gw_status gw_check_array(gw_context *context, gw_precision precision, bool real, double rows,
                         const gw_array *array, bool *resident) {
    if (rows * fmax((double)array->length, 1) > (double)GW_MAX_ELEMENTS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "a batch of %.0f is more than %s can hold", rows,
                       array->name);
    *resident = array->data || !array->needed;
    if (array->length == 0 || (!array->data && array->optional))
        return GW_OK;
    GW_TRY(gw_check_pointer(array->data, array->name));
    const size_t alignment = gw_element_bytes(precision, real || gw_on_cpu(context));
    return gw_context_locate(context, array->data, alignment, array->name, resident);
}

static gw_status check_overlap(const operand *earlier, const operand *later) {
    const gw_array *a = earlier->array, *b = later->array;
    const bool allowed =
        !(a->written || b->written) || (a->data == b->data && b->may_be == a->data);
    if (allowed || !a->data || !b->data ||
        !gw_overlap(a->data, earlier->bytes, b->data, later->bytes))
        return GW_OK;
    return GW_FAIL(GW_ERROR_ARGUMENT, "%s and %s overlap", a->name, b->name);
}

static gw_status read_operands(run *call) {
    const gw_batch *batch = call->batch;
    call->end = call->operands;
    for (int i = 0; i < GW_MOST_ARRAYS && batch->arrays[i].name; i++) {
        const gw_array *array = &batch->arrays[i];
        const double rows = (double)batch->count * (double)(array->shared ? 1 : call->members);
        const bool real = batch->real || array->real;
        bool resident = true;
        GW_TRY(gw_check_array(call->context, batch->precision, real, rows, array, &resident));
        const size_t row_bytes = (size_t)array->length * gw_element_bytes(batch->precision, real);
        *call->end++ = (operand){array, row_bytes, (size_t)rows * row_bytes, resident, {NULL}};
    }
    call->total = batch->count * call->members;
    return GW_OK;
}

static gw_status clear_results(const run *call) {
    for (const operand *each = call->operands; each < call->end; each++) {
        void *data = (void *)each->array->data;
        if (!each->array->written || each->bytes == 0 || !data)
            continue;
        if (each->resident)
            GW_TRY(gw_clear(call->context, data, each->bytes));
        else
            memset(data, 0, each->bytes);
    }
    return GW_OK;
}

/* ---- Room on the device ---- */

static size_t staged_bytes(const operand *of, int64_t members) {
    const int64_t bytes = (of->array->shared ? 1 : members) * (int64_t)of->row_bytes;
    return of->resident || of->array->room ? 0 : (size_t)gw_round_up(bytes, ALIGNMENT);
}

static size_t slot_bytes(const run *call, int64_t members) {
    size_t bytes = 0;
    for (const operand *each = call->operands; each < call->end; each++)
        bytes += staged_bytes(each, members);
    return bytes;
}

size_t gw_least_staging(gw_context *context, const gw_batch *batch) {
    run call = {context, batch, .members = gw_max(batch->members, 1)};
    return read_operands(&call) == GW_OK ? slot_bytes(&call, 1) : 0;
}

/* Makes room for two groups, or for as much of one as fits. */
static gw_status reserve(run *call, gw_buffer *staging) {
    const gw_context *context = call->context;
    int64_t room = (int64_t)(context->limit - context->bytes + staging->bytes), member_bytes = 0;
    if (call->batch->most_bytes)
        room = gw_min(room, (int64_t)call->batch->most_bytes);
    int64_t padding = 0;
    call->overlaps = context->backend->copy_aside != NULL;
    for (const operand *each = call->operands; each < call->end; each++) {
        call->overlaps &= each->resident || !(each->array->room || each->array->shared);
        if (staged_bytes(each, 1) > 0) {
            member_bytes += each->array->shared ? 0 : (int64_t)each->row_bytes;
            padding += each->array->shared ? (int64_t)staged_bytes(each, 1) : ALIGNMENT;
        }
    }
    if (member_bytes > 0)
        call->group = gw_max(1, gw_min(call->group, (room - padding) / member_bytes));

    const size_t slot = slot_bytes(call, call->group);
    call->overlaps &= call->total > call->group && (int64_t)slot <= room / 2;
    const size_t odd = call->overlaps ? slot : 0;
    if (odd + slot > staging->bytes)
        GW_TRY(gw_buffer_reserve(call->context, staging, odd + slot));
    size_t offset = 0;
    for (operand *each = call->operands; each < call->end; each++) {
        const size_t bytes = staged_bytes(each, call->group);
        each->staged[0] = bytes > 0 ? (char *)staging->data + offset : each->array->room;
        each->staged[1] = bytes > 0 ? each->staged[0] + odd : each->array->room;
        offset += bytes;
    }
    return GW_OK;
}

/* ---- Groups ---- */

static group group_after(const run *call, group before) {
    const int64_t first = before.first + before.count;
    const int64_t left = call->batch->members ? call->members - first % call->members : call->group;
    return (group){first, gw_min(gw_min(call->group, left), call->total - first), !before.parity};
}

static char *callers_rows(const run *call, const operand *of, group part) {
    const int64_t row = of->array->shared ? part.first / call->members : part.first;
    return of->array->data ? (char *)of->array->data + (size_t)row * of->row_bytes : NULL;
}

/* Copies a group's results to the host, or else its inputs to the device. A shared row comes with
 * the first group of its set, and goes with the last. */
static gw_status transfer(const run *call, group part, bool results) {
    const gw_backend *backend = call->context->backend;
    const bool at_edge = (part.first + (results ? part.count : 0)) % call->members == 0;
    for (const operand *each = call->operands; each < call->end && part.count > 0; each++) {
        const gw_array *array = each->array;
        if (each->resident || !array->data || array->written != results ||
            (array->shared && !at_edge))
            continue;
        char *host = callers_rows(call, each, part), *device = each->staged[part.parity];
        GW_TRY((call->overlaps ? backend->copy_aside : backend->copy)(
            call->context, results ? host : device, results ? device : host,
            (size_t)(array->shared ? 1 : part.count) * each->row_bytes));
    }
    return GW_OK;
}

static gw_status apply(const run *call, group part) {
    void *arrays[GW_MOST_ARRAYS];
    for (const operand *each = call->operands; each < call->end; each++)
        arrays[each - call->operands] =
            each->resident ? callers_rows(call, each, part) : each->staged[part.parity];
    gw_enter_rounds(call->context, call->share, part.first, part.count, call->total);
    GW_TRY(gw_checkpoint(call->context, 0));
    return call->batch->apply(call->batch->state, part.first, part.count, arrays);
}

/* With overlap, the host takes the group before and brings the one after while the device works.
 * The first wait is then for the caller's own work, which may be writing the input. */
static gw_status run_groups(const run *call) {
    group before = {0}, part = group_after(call, before);
    if (call->overlaps)
        GW_TRY(gw_synchronize(call->context));
    GW_TRY(transfer(call, part, false));
    while (part.count > 0) {
        const group next = group_after(call, part);
        GW_TRY(apply(call, part));
        GW_TRY(transfer(call, call->overlaps ? before : part, true));
        GW_TRY(transfer(call, next, false));
        if (call->overlaps)
            GW_TRY(gw_synchronize(call->context));
        before = part;
        part = next;
    }
    return call->overlaps ? transfer(call, before, true) : GW_OK;
}

gw_status gw_run_batch(gw_context *context, gw_buffer *staging, const gw_batch *batch) {
    if (batch->count < 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "batch is %lld; it must be 0 or more",
                       (long long)batch->count);
    if (batch->count == 0)
        return GW_OK;
    run call = {context, batch, .members = gw_max(batch->members, 1),
                .share = gw_share_of(context)};
    GW_TRY(read_operands(&call));
    bool empty = false, resident = true;
    for (const operand *each = call.operands; each < call.end; each++) {
        empty |= each->bytes == 0;
        resident &= each->resident;
    }
    if (empty)
        return clear_results(&call);
    for (const operand *later = call.operands; later < call.end; later++)
        for (const operand *earlier = call.operands; earlier < later; earlier++)
            GW_TRY(check_overlap(earlier, later));

    call.group = gw_min(batch->group, batch->members ? batch->members : call.total);
    for (operand *each = call.operands; each < call.end; each++)
        each->resident |= batch->takes_host_arrays;
    if (resident || batch->takes_host_arrays)
        return run_groups(&call);
    GW_TRY(reserve(&call, staging));
    return gw_await(context, run_groups(&call));
}
