/* Making an operator, and giving it maps. */
#include "apps/recon/operator.h"

#include "base/versioned.h"
#include "device/staging.h"

static gw_status start(void *object) {
    gw_operator *op = object;
    const gw_status status = gw_problem_check(op->base.context, &op->problem);
    return status == GW_ERROR_MEMORY ? gw_operator_refuse(op, NULL) : status;
}

static void release(void *object) {
    gw_operator *op = object;
    gw_transform_destroy(op->base.context, op->transform);
    gw_buffer_release(op->base.context, &op->own_maps);
    gw_pinned_release(op->base.context, &op->host_maps);
}

static const gw_kind kind = {sizeof(gw_operator), start, gw_operator_drop_points, release};

gw_status gw_operator_create(gw_operator **op, gw_precision precision, int dim,
                             const int64_t *modes, int64_t coils, const gw_options *options) {
    GW_TRY(gw_check_pointer(op, "op"));
    *op = NULL;
    gw_operator draft = {.base.kind = &kind, .coils = coils};
    GW_TRY(gw_problem_read(2, precision, dim, modes, options, &draft.problem));
    if (draft.problem.options.spread_only)
        return GW_FAIL(GW_ERROR_ARGUMENT, "spread_only is set; an operator needs whole transforms");
    GW_TRY(gw_check_complex(&draft.problem.options));
    if (coils < 0 || coils > GW_MAX_ELEMENTS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "coils is %lld; it must be from 0 to 2^52",
                       (long long)coils);
    draft.problem.both_ways = true;
    draft.base.options = draft.problem.options;
    GW_TRY(gw_object_create(&draft, op));
    return gw_transform_verdict(&(*op)->problem, NULL, 0);
}

void gw_operator_destroy(gw_operator *op) {
    gw_object_destroy(op);
}

gw_status gw_operator_describe(gw_operator *op, gw_plan_info *info) {
    GW_TRY(gw_object_lock(op, "op"));
    const gw_plan_info found = gw_transform_describe(op->base.context, &op->problem, op->transform);
    return gw_object_unlock(op, gw_versioned_write(info, &found, sizeof found, "info"));
}

/* ---- Maps ---- */

static gw_status set_maps(gw_operator *op, const void *maps, gw_ownership ownership) {
    if (op->coils == 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "the operator was made with 0 coils, so takes no maps");
    GW_TRY(gw_require(ownership == GW_COPY || ownership == GW_BORROW, "ownership", (int)ownership,
                      "GW_COPY or GW_BORROW"));
    gw_context *context = op->base.context;
    bool resident;
    GW_TRY(gw_check_array(context, op->problem.precision, false, (double)op->coils,
                          &(gw_array){"maps", maps, .length = op->problem.mode_count}, &resident));
    const size_t bytes =
        ownership == GW_COPY || !resident ? (size_t)op->coils * gw_layer_bytes(op) : 0;
    op->has_maps = false;
    gw_pinned_release(context, &op->host_maps);
    if (bytes > op->own_maps.bytes)
        GW_TRY(gw_make_room_for_maps(op));
    const gw_status status = gw_buffer_reserve(context, &op->own_maps, bytes);
    if (status == GW_ERROR_MEMORY && !gw_on_cpu(context))
        return gw_keep_maps_on_host(op, maps);
    if (status == GW_ERROR_MEMORY)
        return gw_operator_refuse(op, op->base.ready ? &op->scan : NULL);
    GW_TRY(status);
    op->maps = bytes > 0 ? op->own_maps.data : maps;
    if (bytes > 0)
        GW_TRY(gw_await(context, gw_copy(context, op->own_maps.data, maps, bytes)));
    op->has_maps = true;
    return GW_OK;
}

gw_status gw_operator_set_maps(gw_operator *op, const void *maps, gw_ownership ownership) {
    GW_RETURN_IN_TURN(op, set_maps(op, maps, ownership));
}
