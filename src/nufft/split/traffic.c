/* Slots are used and emptied in turn, so results reach the caller's array in the order of the work.
 */
#include "nufft/split/traffic.h"

enum {
    SLOT_BYTES = 8 << 20,
    LEAST_SLOT_BYTES = 1 << 20,
    LEAST_PIECES = 2 /* of the longest selection, so that the host and the link work side by side */
};

typedef struct gw_traffic_slot slot;

/* ---- Lanes ---- */

/* What is queued in `later` from now on follows all that is in `earlier`. */
static gw_status hand_over(gw_context *context, gw_traffic *self, gw_lane earlier, gw_lane later) {
    if (self->lanes[earlier] == self->lanes[later])
        return GW_OK;
    GW_TRY(gw_lanes()->mark(context, self->lanes[earlier], &self->handover));
    return gw_lanes()->follow(context, self->lanes[later], self->handover);
}

gw_status gw_traffic_next_round(gw_context *context, gw_traffic *self) {
    if (!self->lanes[GW_LANE_IN])
        return GW_OK;
    const gw_lane_table *gpu = gw_lanes();
    for (gw_lane lane = 0; lane < GW_LANES; lane++)
        GW_TRY(gpu->mark(context, self->lanes[lane], &self->round_ends[self->parity][lane]));
    self->parity = !self->parity;
    /* The work follows its own copies in, and the copies out follow the work. */
    void **ends = self->round_ends[self->parity];
    GW_TRY(gpu->follow(context, self->lanes[GW_LANE_IN], ends[GW_IN_ORDER]));
    GW_TRY(gpu->follow(context, self->lanes[GW_LANE_IN], ends[GW_LANE_OUT]));
    return gpu->follow(context, NULL, ends[GW_LANE_OUT]);
}

gw_status gw_traffic_bring(gw_context *context, gw_traffic *self, void *to, const void *from,
                           size_t bytes) {
    if (!self->lanes[GW_LANE_IN])
        return gw_copy(context, to, from, bytes);
    GW_TRY(gw_lanes()->copy(context, self->lanes[GW_LANE_IN], to, from, bytes));
    return hand_over(context, self, GW_LANE_IN, GW_IN_ORDER);
}

/* ---- Host arrays ---- */

/* The first wait is for the caller's own work, which may be writing the input. */
gw_status gw_traffic_begin(gw_context *context, gw_traffic *self, gw_precision precision,
                           int64_t length) {
    for (gw_lane lane = GW_LANE_OUT; lane > GW_IN_ORDER; lane--)
        if (!self->lanes[lane])
            GW_TRY(gw_lanes()->open_lane(&self->lanes[lane]));
    if (length == 0)
        return GW_OK;
    if (!self->host)
        GW_TRY(gw_open_host(context, &self->host));
    if (!self->memory.data) {
        const int64_t value = (int64_t)gw_complex_bytes(precision);
        const int64_t piece = gw_max(gw_divide_up(length, LEAST_PIECES), LEAST_SLOT_BYTES / value);
        self->precision = precision;
        self->slot_length = gw_min(gw_min(piece, length), SLOT_BYTES / value);
        GW_TRY(gw_pinned_reserve(context, &self->memory,
                                 (size_t)(GW_TRAFFIC_SLOTS * self->slot_length * value)));
        gw_pin(context, &self->memory);
    }
    return gw_synchronize(context);
}

static gw_status empty(const gw_traffic *self, slot *own) {
    const gw_extent extent = gw_selection_extent(self->precision, &own->selection, own->results);
    if (own->is_busy)
        GW_TRY(gw_lanes()->await(own->mark));
    own->is_busy = false;
    own->results = 0;
    return extent.length > 0 ? GW_RUN_STEP(split, self->host, scatter, extent, &own->selection)
                             : GW_OK;
}

static gw_status move_piece(gw_context *context, gw_traffic *self, gw_selection piece,
                            int64_t length, bool inward, void *lane) {
    const size_t value = gw_complex_bytes(self->precision);
    slot *own = &self->slots[self->next];
    void *device = (char *)piece.packed + (size_t)piece.first * value;
    piece.packed = (char *)self->memory.data + (size_t)(self->next * self->slot_length) * value;
    self->next = (self->next + 1) % GW_TRAFFIC_SLOTS;
    GW_TRY(empty(self, own));
    const gw_extent extent = gw_selection_extent(self->precision, &piece, length);
    if (inward)
        GW_TRY(GW_RUN_STEP(split, self->host, gather, extent, &piece));
    GW_TRY(gw_lanes()->copy(context, lane, inward ? device : piece.packed,
                            inward ? piece.packed : device, (size_t)length * value));
    GW_TRY(gw_lanes()->mark(context, lane, &own->mark));
    *own = (slot){own->mark, true, inward ? 0 : length, piece};
    return GW_OK;
}

gw_status gw_traffic_move(gw_context *context, gw_traffic *self, gw_selection selection,
                          bool inward, bool beside) {
    const gw_lane lane = !beside ? GW_IN_ORDER : inward ? GW_LANE_IN : GW_LANE_OUT;
    const int64_t length = gw_product(selection.counts);
    const int64_t piece = gw_even_group(length, self->slot_length);
    if (!inward)
        GW_TRY(hand_over(context, self, GW_IN_ORDER, lane));
    for (selection.first = 0; selection.first < length; selection.first += piece) {
        GW_TRY(gw_checkpoint(context, 0));
        GW_TRY(move_piece(context, self, selection, gw_min(piece, length - selection.first), inward,
                          self->lanes[lane]));
    }
    return inward ? hand_over(context, self, lane, GW_IN_ORDER) : GW_OK;
}

gw_status gw_traffic_end(gw_context *context, gw_traffic *self, bool waits, gw_status status) {
    for (int i = 0; i < GW_TRAFFIC_SLOTS; i++) {
        slot *own = &self->slots[(self->next + i) % GW_TRAFFIC_SLOTS];
        status = status < GW_OK ? status : empty(self, own);
        *own = (slot){.mark = own->mark};
    }
    for (gw_lane lane = GW_LANE_IN; lane < GW_LANES && status < GW_OK; lane++)
        hand_over(context, self, lane, GW_IN_ORDER); /* whose copies are still running */
    return waits ? gw_await(context, status) : status;
}

void gw_traffic_close(gw_context *context, gw_traffic *self) {
    if (gw_on_cpu(context))
        return;
    const gw_lane_table *gpu = gw_lanes();
    gw_pinned_release(context, &self->memory);
    for (int i = 0; i < GW_TRAFFIC_SLOTS; i++)
        gpu->forget(context, self->slots[i].mark);
    for (gw_lane lane = 0; lane < GW_LANES; lane++) {
        gpu->forget(context, self->round_ends[0][lane]);
        gpu->forget(context, self->round_ends[1][lane]);
        gpu->close_lane(context, self->lanes[lane]);
    }
    gpu->forget(context, self->handover);
    if (self->host)
        self->host->backend->close(self->host);
    *self = (gw_traffic){0};
}
