/* Launches the placing and the sort. The item is the leading part of a point's bin, so one sort
 * serves all the items of a ragged batch. */
#include "gridding/gpu/points.h"

#include "device/gpu/context.h"
#include "gridding/gpu/cost.h"

gw_status gw_store_reserve(gw_context *context, gw_point_store *store, const gw_job *job,
                           gw_method method, const int64_t *starts) {
    const gw_gpu *gpu = gw_gpu_of(context);
    store->defers_sort = gw_defers_sort(context, job, method);
    store->keeps_placed = method.interpolation == GW_UNSORTED;
    store->replayed = job->replayed;
    const gw_point_arena arena = gw_lay_out_points(gpu, job, method);
    GW_TRY(gw_buffer_reserve(context, &store->spare, arena.spare.end));
    GW_TRY(gw_buffer_reserve(context, &store->memory, arena.end));
    char *memory = store->memory.data;
    store->arena = arena;
    store->sorted = (gw_sorted){job->precision,
                                job->dim,
                                (uint32_t)job->points,
                                gw_binning_of(job, gw_tiles[method.tile]),
                                (uint32_t *)(memory + arena.bins),
                                (uint32_t *)(memory + arena.indices),
                                memory + arena.positions,
                                method.presorts ? (uint16_t *)(memory + arena.slots) : NULL,
                                (int64_t *)(memory + arena.starts),
                                job->real};
    store->shape = gw_sort_shape_of(gpu, &store->sorted);
    store->placed = store->sorted;
    store->placed.bins = (uint32_t *)(memory + arena.placed_bins);
    store->placed.indices = NULL;
    store->placed.positions = store->scratch = memory + arena.scratch;
    store->destinations = method.gathers ? (uint32_t *)(memory + arena.destinations) : NULL;

    GW_TRY(gw_clear(context, memory + arena.tallies, sizeof(gw_tallies)));
    if (!starts)
        return GW_OK;
    const size_t bytes = (size_t)job->items * sizeof *starts;
    return gw_await(context, gw_copy(context, store->sorted.starts, starts, bytes));
}

static gw_status place(gw_context *context, gw_placing *placing, const gw_sort *sort) {
    placing->early = gw_may_start_early(context);
    return gw_cuda_status(
        gw_launch_place(gw_cuda(context)->stream, gw_gpu_of(context), placing, sort),
        "placing the points");
}

static gw_sort sort_of(const gw_point_store *store) {
    const gw_point_arena *arena = &store->arena;
    char *spare = store->spare.data;
    gw_sort work = {store->shape, store->sorted, store->sorted,
                    (gw_tallies *)((char *)store->memory.data + arena->tallies),
                    (uint32_t *)(spare + arena->spare.boards)};
    work.spare.bins = (uint32_t *)(spare + arena->spare.bins);
    work.spare.indices = (uint32_t *)(spare + arena->spare.indices);
    work.spare.positions =
        arena->spare.positions < arena->spare.end ? spare + arena->spare.positions : store->scratch;
    return work;
}

static gw_status sort(gw_context *context, gw_point_store *store, gw_placing placing) {
    const gw_sort work = sort_of(store);
    gw_status status = place(context, &placing, &work);
    if (status == GW_OK)
        status = gw_cuda_status(gw_launch_sort(gw_cuda(context)->stream, &placing, &work),
                                "sorting the points");
    if (!store->replayed)
        gw_buffer_release(context, &store->spare);
    return status;
}

gw_status gw_store_load(gw_context *context, gw_point_store *store, const gw_placement *where,
                        bool surveying) {
    const gw_cuda_context *cuda = gw_cuda(context);
    store->earlier = store->progress;
    GW_TRY(gw_buffer_reserve(context, &store->spare, store->arena.spare.end));
    if (!store->keeps_placed) { /* they go where the first pass will not write */
        const gw_sort work = sort_of(store);
        store->placed = *gw_after_passes(&work, 0);
        store->placed.indices = NULL;
    }
    gw_placing placing = {where->folds, where->points, store->placed,
                          .veto = surveying ? cuda->verdict : NULL};
    if (store->replayed) {
        GW_TRY(gw_cuda_open_mailbox(context));
        placing.bad_point = &cuda->mailbox_for_kernels->bad_point;
    }
    store->progress = (gw_progress){.is_sorted = !store->defers_sort};
    return store->defers_sort ? place(context, &placing, NULL) : sort(context, store, placing);
}

gw_status gw_store_load_origins(gw_context *context, gw_point_store *store, gw_placement where) {
    GW_TRY(gw_cuda_open_mailbox(context));
    const void *zero = gw_cuda(context)->verdict;
    where.points = &(gw_points){store->sorted.count, GW_SINGLE, {zero, zero, zero}, {0, 0, 0}};
    return gw_store_load(context, store, &where, false);
}

/* The destinations follow a late sort at once: in a capture, they could not wait for it later. */
static gw_status catch_up(gw_context *context, void *state) {
    gw_point_store *store = state;
    if (!store->progress.is_sorted)
        GW_TRY(sort(context, store, (gw_placing){.placed = store->placed}));
    store->progress.is_sorted = !store->replayed;
    if (store->destinations)
        GW_CUDA_TRY(
            gw_launch_destinations(gw_cuda(context)->stream, &store->sorted, store->destinations),
            "sorting the points");
    store->progress.has_destinations = true;
    return GW_OK;
}

/* Points that a graph may have changed are sorted for each call, and in the graph if there is one.
 */
gw_status gw_store_complete(gw_context *context, gw_point_store *store, bool with_destinations) {
    const gw_progress done = store->progress;
    if (done.is_sorted && (done.has_destinations || !store->destinations || !with_destinations))
        return GW_OK;
    return store->replayed ? catch_up(context, store)
                           : context->backend->set_up(context, catch_up, store);
}
