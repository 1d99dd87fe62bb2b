/* Cuts a job into bins, chunks and sections, and lays out its memory. */
#include "gridding/gpu/schedule.h"

gw_binning gw_binning_of(const gw_job *job, gw_tile tile) {
    const int boxes[3] = {tile.x - job->width + 1, tile.y - job->width + 1, tile.slide};
    gw_binning binning = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, (uint32_t)job->items};
    for (int axis = 0; axis < 3 && axis < job->dim; axis++) {
        const int role = gw_axis_role(axis, job->dim);
        binning.cells[role] = job->cells[axis];
        binning.box[role] = (uint32_t)boxes[role];
        binning.counts[role] = (uint32_t)gw_divide_up(job->cells[axis], boxes[role]);
    }
    return binning;
}

bool gw_bins_fit(const gw_job *job, gw_tile tile) {
    const gw_binning binning = gw_binning_of(job, tile);
    double bins = (double)job->items;
    for (int role = 0; role < 3; role++)
        bins *= ceil((double)binning.cells[role] / binning.box[role]);
    const double plane = job->dim == 3 ? (double)job->cells[0] * (double)job->cells[1] : 0;
    return fmax(bins, plane) <= UINT32_MAX && binning.cells[2] <= INT32_MAX;
}

/* Long enough that filling and emptying the tile cost little; short enough to occupy every
 * processor, and that the blocks in flight stay on a part of the grid that fits the cache. */
static uint32_t choose_chunk(const gw_gpu *gpu, const gw_job *job, gw_tile tile, int group) {
    const int sharing = gw_tile_transforms(tile, group);
    const double in_flight = 16.0 * gpu->processors / tile.warps * sharing * gw_value_bytes(job);
    const double cached = 0.25 * (double)gpu->cache_bytes / in_flight * gw_density(job);
    const double work = (double)job->points * ceil(group / 4.0);
    const double longest = sharing > 1 ? 128 : job->dim == 2 || tile.warps > 1 ? 512 : 256;
    const double share = work / (64.0 * gpu->processors);
    if (share < 8) /* so few points are quicker in parts of a round */
        return (uint32_t)ceil(4 * share);
    return 32 * (uint32_t)ceil(fmin(fmin(share, fmax(cached, 32)), longest) / 32);
}

static double accumulator_bytes(const gw_job *job, gw_tile tile) {
    return (double)gw_accumulator_bytes(tile, job->width);
}

/* Equal terms meet in a register along a chunk, and on the grid as the chunks of under two sections
 * (kernels/crowds.cuh). The job's chain bounds both, as far as a modest memory allows. */
gw_schedule gw_schedule_of(const gw_gpu *gpu, const gw_job *job, gw_method method) {
    const gw_tile tile = gw_tiles[method.tile];
    /* Items and presorted strengths go one at a time. */
    const int group = job->items > 1 || method.presorts ? 1 : (int)job->group;
    const uint32_t chunk = choose_chunk(gpu, job, tile, job->repeatable ? 1 : group);
    const double points = (double)job->points, chain = (double)job->chain;
    const bool shares = !job->repeatable && gw_tile_shares_weights(tile, gw_min(group, tile.teams));
    const double longest = 32 * fmax(1, floor(chain * gw_tile_breadth(tile, shares) / 32));
    gw_schedule plan = {
        .chunk = chunk, .spreading_chunk = (uint32_t)fmin(chunk, longest), .together = group};
    if (points / plan.spreading_chunk <= chain / 2 || job->repeatable) /* whose sums are exact */
        return plan;

    /* A cell in 3D also meets the chunks of many more bins. */
    const double chunks = floor(chain / (job->dim == 3 ? 6 : 3));
    const double allowance = 4 * fmax(points, job->lean ? 0 : 1e6) + gw_grid_bytes(job) * group / 8;
    const double least_section = points * accumulator_bytes(job, tile) / allowance;
    double wanted = fmin(least_section / chunks, 512);
    /* Where crowds are expected, fewer blocks have less to accumulate. */
    if (gw_points_per_bin(job, tile) > chunks * plan.spreading_chunk / 4)
        wanted = fmax(wanted, fmin(points / (16.0 * gpu->processors), 4.0 * plan.spreading_chunk));
    if (wanted > plan.spreading_chunk)
        plan.spreading_chunk = (uint32_t)fmin(32 * ceil(wanted / 32), longest);
    const double section =
        plan.spreading_chunk * fmax(chunks, ceil(least_section / plan.spreading_chunk));
    if (section <= points) {
        const int affordable = (int)fmin(
            floor(fmax(section / least_section, 1)) * gw_tile_least_transforms(tile), group);
        plan.section = (uint32_t)section;
        plan.together = affordable == group || affordable < 4 ? affordable : affordable / 4 * 4;
    }
    return plan;
}

/* Adds room for `count` things to an arena that reaches to *end, and returns where that starts. */
static size_t take(size_t *end, int64_t count, size_t bytes) {
    const size_t start = *end;
    *end += (size_t)gw_round_up(count * (int64_t)bytes, 256);
    return start;
}

gw_point_arena gw_lay_out_points(const gw_gpu *gpu, const gw_job *job, gw_method method) {
    const int64_t points = gw_round_up(job->points, 64);
    const size_t position = (size_t)job->dim * gw_real_bytes(job->precision);
    const size_t index = sizeof(uint32_t);
    const size_t value = method.presorts ? gw_strength_bytes(job) : 0;
    const size_t presorted = value + (method.gathers ? index : 0);
    const bool keeps_unsorted = method.interpolation == GW_UNSORTED;
    const size_t unsorted = keeps_unsorted ? position + index : 0;
    gw_point_arena arena = {.end = 0};
    arena.bins = take(&arena.end, points, index);
    arena.indices = take(&arena.end, points, index);
    arena.positions = take(&arena.end, points, position);
    arena.slots = take(&arena.end, points, method.presorts ? sizeof(uint16_t) : 0);
    arena.starts = take(&arena.end, job->items > 1 ? job->items : 0, sizeof(int64_t));
    arena.scratch = take(&arena.end, points, unsorted > presorted ? unsorted : presorted);
    arena.destinations = arena.scratch + (size_t)points * value;
    arena.placed_bins = arena.scratch + (size_t)points * position;
    arena.tallies = take(&arena.end, 1, sizeof(gw_tallies));

    const gw_sorted sorted = {job->precision, job->dim, (uint32_t)gw_min(job->points, INT32_MAX),
                              .binning = gw_binning_of(job, gw_tiles[method.tile])};
    const gw_sort_shape shape = gw_sort_shape_of(gpu, &sorted);
    const int64_t spare = keeps_unsorted && shape.passes == 1 ? 0 : points;
    size_t *end = &arena.spare.end;
    arena.spare.bins = take(end, spare, index);
    arena.spare.indices = take(end, spare, index);
    arena.spare.boards = take(end, shape.stretches, index * 2 * GW_DIGIT_VALUES);
    arena.spare.positions = take(end, presorted < position ? spare : 0, position);
    return arena;
}

gw_sum_arena gw_lay_out_sums(const gw_job *job, gw_method method, gw_schedule schedule) {
    const gw_tile tile = gw_tiles[method.tile];
    const int64_t sets = gw_divide_up(schedule.together, gw_tile_least_transforms(tile));
    const int64_t sums = schedule.section ? job->points / schedule.section * sets : 0;
    gw_sum_arena arena = {.end = 0};
    arena.gauges =
        take(&arena.end, job->spread_only || job->repeatable ? job->group : 0, sizeof(gw_gauge));
    arena.arrivals = take(&arena.end, sums, sizeof(uint32_t));
    arena.accumulators = take(&arena.end, sums, (size_t)accumulator_bytes(job, tile));
    return arena;
}
