/* Small services for the parts of a slab plan. */
#include "slabs/slabs.h"

enum {
    USUAL_ROUNDS = 16
};

/* The bytes that a rank sends in one exchange. The upper bound grows with the ranks, so that each
 * message stays long enough to hide a network's latency. */
static const double LEAST_BYTES = 64 << 10;
static const double MOST_BYTES = 32 << 20, MOST_BYTES_PER_RANK = 1 << 20, MOST_EVER = 1 << 30;

int64_t gw_rounds_for(const gw_slabs *slabs, double bytes) {
    const double most = fmin(fmax(MOST_BYTES, MOST_BYTES_PER_RANK * slabs->peers.size), MOST_EVER);
    return (int64_t)fmax(1, fmax(fmin(USUAL_ROUNDS, bytes / LEAST_BYTES), ceil(bytes / most)));
}

double gw_round_bytes(const gw_slabs *slabs, double bytes) {
    return fmax(bytes / (double)gw_rounds_for(slabs, bytes), LEAST_BYTES);
}

gw_status gw_need_scratch(gw_slabs *slabs, size_t bytes) {
    return bytes > slabs->scratch.bytes ? gw_buffer_reserve(slabs->context, &slabs->scratch, bytes)
                                        : GW_OK;
}

gw_status gw_slab_exchange(const gw_slabs *slabs, size_t unit_bytes, gw_parcels out,
                           gw_parcels in) {
    GW_TRY(gw_synchronize(slabs->context));
    GW_TRY(gw_checkpoint(slabs->context, 0));
    return slabs->peers.exchange(slabs->peers.state, unit_bytes, out, in);
}

gw_status gw_upload(gw_context *context, gw_buffer *buffer, const void *host, size_t bytes) {
    GW_TRY(gw_buffer_reserve(context, buffer, bytes));
    return gw_await(context, gw_copy(context, buffer->data, host, bytes));
}

gw_status gw_copy_box(const gw_slabs *slabs, const int64_t counts[3], gw_box from, gw_box to,
                      bool adds) {
    const gw_extent extent = {slabs->precision, counts[0], counts[1] * counts[2], 1};
    if (gw_product(counts) == 0)
        return GW_OK;
    return GW_RUN_STEP(slab, slabs->context, copy_box, extent,
                       &(gw_box_copying){from, to, counts[1], adds});
}
