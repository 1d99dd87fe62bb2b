/* A sample of the points shows how many bytes each plane stands for. The cuts are those that keep
 * every rank under the lowest bound. */
#include "slabs/cuts.h"

#include <stdlib.h>

enum {
    SAMPLES_PER_RANK = 1 << 15, /* which give its share to about half a percent */
    BISECTIONS = 40
};

/* A gridder rounds in its own way, so it may put a point that lies on the edge of two planes in
 * either. Such a point counts under the lower one, and each rank holds one plane more for it. */
static const double EDGE_CELLS = 1.0 / 1024;

gw_fold gw_cutting_fold(const gw_slabs *slabs, const gw_placement *where) {
    gw_fold fold = where->folds[slabs->dim - 1];
    fold.shift -= EDGE_CELLS;
    return fold;
}

int64_t gw_held_planes(const gw_slabs *slabs, int rank) {
    const int64_t end = slabs->cuts[rank + 1];
    if (end == slabs->cuts[rank])
        return 0;
    const int64_t counted = ((end - 1) >> GW_FRACTION_BITS) - gw_first_plane(slabs, rank) + 1;
    return gw_min(counted + 1, gw_all_planes(slabs)) + slabs->job.width - 1;
}

/* ---- Counting the points of each plane ---- */

static gw_status find_planes(gw_slabs *slabs, const gw_placement *where, int64_t samples,
                             int64_t *planes) {
    gw_context *context = slabs->context;
    const size_t bytes = (size_t)samples * sizeof *planes;
    const gw_extent extent = {slabs->precision, samples, 1, 1};
    GW_TRY(gw_need_scratch(slabs, bytes));
    const gw_sampling work = {*where->points, slabs->dim - 1, gw_cutting_fold(slabs, where),
                              slabs->scratch.data};
    GW_TRY(GW_RUN_STEP(slab, context, sample, extent, &work));
    return gw_await(context, gw_copy(context, planes, work.planes, bytes));
}

static gw_status count_samples(gw_slabs *slabs, const gw_placement *where, int64_t samples,
                               double *counts) {
    if (samples == 0)
        return GW_OK;
    int64_t *planes = malloc((size_t)samples * sizeof *planes);
    if (!planes)
        return GW_OUT_OF_HOST_MEMORY;
    const gw_status status = find_planes(slabs, where, samples, planes);
    for (int64_t i = 0; i < samples && status == GW_OK; i++)
        counts[planes[i]]++;
    free(planes);
    return status;
}

/* The sums are of whole numbers, so all ranks get the same bits. */
static gw_status count_points(gw_slabs *slabs, const gw_placement *where, double *counts) {
    const gw_peers *peers = &slabs->peers;
    const double rate = fmin(1, (double)SAMPLES_PER_RANK * peers->size / (double)slabs->job.points);
    GW_TRY(count_samples(slabs, where, (int64_t)ceil(rate * (double)where->points->count), counts));
    GW_TRY(peers->sum(peers->state, gw_all_planes(slabs), counts));
    for (int64_t plane = 0; plane < gw_all_planes(slabs); plane++)
        counts[plane] /= rate;
    return GW_OK;
}

/* ---- Cutting ---- */

/* In bytes. A rank's lines (slabs/spectrum.h) take the place of its planes, so it needs room for
 * its points and for the larger of the two. */
typedef struct weights {
    const double *counts;
    double point, plane, lines;
} weights;

/* Gives each rank in turn all that `bound` allows. Returns whether that places the whole grid. */
static bool cut_under(gw_slabs *slabs, const weights *of, double bound, gw_loads *loads) {
    int64_t plane = 0;
    double taken = 0; /* of that plane */
    loads->most_points = 0;
    for (int rank = 0; rank < slabs->peers.size; rank++) {
        double points = 0, planes = 0;
        for (; plane < gw_all_planes(slabs); plane++) {
            const double room = bound - of->point * points, load = of->point * of->counts[plane];
            double share = (room - of->plane * planes) / (load + of->plane);
            if (load > 0)
                share = fmin(share, (room - of->lines) / load);
            const bool is_full = share < 1 - taken;
            share = is_full ? fmax(share, 0) : 1 - taken;
            points += share * of->counts[plane];
            planes += share;
            taken += share;
            if (is_full)
                break;
            taken = 0;
        }
        slabs->cuts[rank + 1] =
            (plane << GW_FRACTION_BITS) + (int64_t)rint(ldexp(taken, GW_FRACTION_BITS));
        loads->most_points = fmax(loads->most_points, points);
    }
    return plane == gw_all_planes(slabs);
}

static void cut_evenly(gw_slabs *slabs, const double *counts, gw_loads *loads) {
    const double ranks = slabs->peers.size, planes = (double)gw_all_planes(slabs);
    const int64_t plane_modes = gw_inner_modes(slabs) * gw_across_modes(slabs);
    const weights of = {counts, gw_sorted_point_bytes(slabs),
                        (double)gw_bytes_of(slabs, gw_plane_cells(slabs)),
                        (double)gw_bytes_of(slabs, plane_modes) * planes / ranks};
    double all = of.plane * planes;
    for (int64_t plane = 0; plane < gw_all_planes(slabs); plane++)
        all += of.point * counts[plane];
    double low = all / ranks, high = 2 * (low + of.lines);
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(cut_under(slabs, &of, middle, loads) ? &high : &low) = middle;
    }
    cut_under(slabs, &of, high, loads);
    loads->most_bytes = high;
    loads->mean_bytes = all / ranks;
}

gw_status gw_cut_grid(gw_slabs *slabs, const gw_placement *where, gw_loads *loads) {
    double *counts = calloc((size_t)gw_all_planes(slabs), sizeof *counts);
    if (!counts)
        return GW_OUT_OF_HOST_MEMORY;
    const gw_status status = count_points(slabs, where, counts);
    if (status == GW_OK)
        cut_evenly(slabs, counts, loads);
    free(counts);
    return status;
}
