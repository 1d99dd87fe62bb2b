/* Predicts the time of each method. It counts what a kernel asks of a GPU's arithmetic units, its
 * caches and its memory, and weighs the counts by the rates. A "time" here is picoseconds for each
 * point and transform, and a job called `launch` has only the transforms that one launch takes. */
#include "gridding/gpu/cost.h"

#include "device/gpu/context.h"
#include "gridding/gpu/schedule.h"

static const double SECTOR_BYTES = 32, LINE_BYTES = 128; /* what memory moves, and a warp loads */
static const double NEAR_CACHE_BYTES = 2e5;              /* of one processor */
static const double DIRECT_POINTS = 256, DIRECT_TRANSFORMS = 8; /* of a block of direct.cu */

static const double GRADIENT_OVER_VALUE = 1.3; /* the times for each cell of a window */

typedef struct model {
    const gw_gpu *device;
    const gw_gpu_rates *rates;
} model;

static model model_of(const gw_context *context) {
    return (model){gw_gpu_of(context), &context->rates->gpu};
}

static const gw_direction_rates *rates_for(model gpu, bool spreads) {
    return spreads ? &gpu.rates->spread : &gpu.rates->interpolate;
}

/* Work on different units overlaps, but never fully: this lies between the larger and the sum. */
static double overlapped(double a, double b, double c) {
    return pow(a * sqrt(a) + b * sqrt(b) + c * sqrt(c), 2.0 / 3);
}

/* For two times of which the longer all but hides the other. */
static double nearly_larger(double a, double b) {
    return cbrt(hypot(a * a * a, b * b * b));
}

/* How many of so many places are hit, if each of the tries takes one at random. */
static double distinct(double places, double tries) {
    return -expm1(-tries / places) * places;
}

/* The share of random accesses to so many bytes that go past the cache. */
static double misses(model gpu, double bytes) {
    return fmax(0, 1 - 0.4 * (double)gpu.device->cache_bytes / bytes);
}

/* The cells along one side of the points' bounding box, taken as a cube. */
static double occupied_side(const gw_job *job) {
    return pow(gw_volume(job->cells) * job->occupancy, 1.0 / job->dim);
}

/* Each row brings about a sector more than its own cells. */
static double window_bytes(const gw_job *job) {
    return pow(job->width, job->dim) * (gw_value_bytes(job) + SECTOR_BYTES / job->width);
}

/* To bring the cells that windows touch from memory, once. */
static double touch_time(model gpu, const gw_job *launch, double rate) {
    const double occupied = gw_grid_bytes(launch) * launch->occupancy * (double)launch->group;
    return distinct(gw_value_bytes(launch) / gw_density(launch), window_bytes(launch)) *
           misses(gpu, occupied) * rate / gpu.device->memory_speed;
}

/* ---- Tiles ---- */

static gw_tile_rates rates_of(const gw_direction_rates *all, gw_tile tile) {
    const bool is_2d = tile.dim == 2;
    if (tile.dim == 1)
        return tile.precision == GW_DOUBLE ? all->double_1d : all->single_1d;
    if (tile.precision == GW_DOUBLE && tile.real)
        return is_2d ? all->real_double_2d : all->real_double_3d;
    if (tile.precision == GW_DOUBLE)
        return is_2d ? all->double_2d : all->double_3d;
    if (!tile.tensor)
        return is_2d ? all->lanes_2d : all->lanes_3d;
    if (tile.teams > 1)
        return is_2d ? all->batched_2d : all->batched_3d;
    return is_2d ? all->split_2d : tile.real ? all->real_split_3d : all->split_3d;
}

/* How many more slices the last block passes than the others do, while the GPU waits for it. Its
 * pencil is what the others leave of the grid, and if that is narrow its points lie far apart. */
static double last_slices(const gw_job *launch, gw_tile tile, double chunk) {
    const int depth = gw_tile_depth(tile, launch->width);
    const double per_bin = gw_points_per_bin(launch, tile);
    double in_last = per_bin;
    for (int axis = 0; axis < launch->dim - 1 && launch->occupancy > 0.9; axis++) {
        const int across = (axis ? tile.y : tile.x) - launch->width + 1;
        in_last *= (double)((launch->cells[axis] - 1) % across + 1) / across;
    }
    const double in_pencil = in_last * (double)launch->cells[launch->dim - 1] / tile.slide;
    return fmin(chunk, in_pencil) * (distinct(1 / in_last, depth) - distinct(1 / per_bin, depth));
}

/* A run is the points of one round that share a bin. A round or a step costs the same however few
 * points fill it, and each chunk moves a whole tile besides the slices that slide. */
static double tile_time(model gpu, const gw_job *launch, gw_tile tile, double chunk, bool spreads) {
    const gw_direction_rates *all = rates_for(gpu, spreads);
    const gw_tile_rates rates = rates_of(all, tile);
    const int depth = gw_tile_depth(tile, launch->width);
    const double per_bin = gw_points_per_bin(launch, tile), round = fmin(chunk, 32);
    const double teams = gw_tile_transforms(tile, launch->group);
    const double slice = tile.x * tile.y * tile.slide;
    const double step = !tile.tensor                             ? tile.teams / teams
                        : spreads && tile.precision == GW_DOUBLE ? 4
                                                                 : 8;
    const double runs = distinct(1 / per_bin + 1 / round, 1);
    const double padding = fmax(1 + (step - 1) / 2 * runs, step * runs);
    const double slid = slice * gw_value_bytes(launch) *
                        (distinct(1 / per_bin, depth) * (1 - 1 / chunk) + depth / chunk);

    const double rounds = (all->round * launch->dim + rates.weights * launch->width) * 32 / round;
    double arithmetic = rounds * tile.warps / teams + rates.sums * slice * depth * padding;
    if (tile.precision == GW_DOUBLE && !gpu.device->fast_arithmetic)
        arithmetic *= gpu.rates->slow_double;
    else if (tile.tensor && !gpu.device->fast_arithmetic)
        arithmetic *= gpu.rates->slow_tensors;
    arithmetic += rates.runs * runs * tile.warps / teams;
    /* Idle teams count, and so do a processor's four schedulers while they wait for the busiest,
     * and the processors while they wait for the last blocks. */
    const double sets = ceil((double)launch->group / teams);
    const double blocks = sets * (double)launch->points / distinct(gpu.rates->tail_points, chunk);
    arithmetic *= sets * teams / (double)launch->group *
                  (tile.warps > 4 ? 4 * ceil(tile.warps / 4.0) / tile.warps : 1) *
                  (1 + gpu.rates->tail_warps * gpu.device->processors / tile.warps / blocks);
    const double stall = all->stall * last_slices(launch, tile, chunk) / (double)launch->group;
    return overlapped(arithmetic, all->traffic * slid, touch_time(gpu, launch, all->touch)) +
           stall / (double)launch->points;
}

/* Blocks that add to the same cell take turns, which last about as the square root of the window's
 * cells. Those of different transforms do not meet. */
static double collision_time(model gpu, const gw_job *launch, gw_tile tile, gw_schedule schedule) {
    const double width = launch->width;
    const double meeting = pow(width / (occupied_side(launch) + width), launch->dim);
    const double blocks = (double)launch->points / (double)launch->items / schedule.spreading_chunk;
    const double at_once = fmin(1 + gpu.rates->resident * gpu.device->processors / blocks,
                                (double)gw_max(launch->group, launch->items));
    const double per_bin = fmin(gw_points_per_bin(launch, tile), (double)launch->points);
    const double crowded = schedule.section ? per_bin / (per_bin + schedule.section) : 0;
    const double turn =
        sqrt(pow(width, launch->dim)) *
        (tile.precision == GW_SINGLE ? gpu.rates->single_turn : gpu.rates->double_turn);
    return turn * (1 + gpu.rates->crowd * crowded) * meeting / at_once / schedule.spreading_chunk;
}

/* ---- Direct interpolation ---- */

/* A warp's load takes a turn for each of the `lines` that it touches, and more if the cells of a
 * column all lie in one bank of the near cache. Large windows push each other's lines out of that
 * cache. `fetching` is more for each byte of those lines. Few points leave processors idle, and
 * each thread still waits for its cells one after another. */
static double direct_time(model gpu, const gw_job *launch, double lines, double fetching) {
    const gw_direct_rates *rates = &gpu.rates->direct;
    const double bytes = gw_value_bytes(launch), cells = pow(launch->width, launch->dim);
    const double served = fmin((double)launch->group, DIRECT_TRANSFORMS);
    const double threads = (double)launch->points * (double)launch->group / served;
    const double own = window_bytes(launch) * lines / 32;
    const bool in_one_bank =
        launch->dim > 1 && fmod((double)launch->cells[0] * bytes, LINE_BYTES) == 0;
    const double turns = lines * (in_one_bank ? 1 + rates->conflict : 1);
    double time = rates->point + rates->weights * bytes * launch->width * launch->dim / served +
                  cells * hypot(rates->byte * bytes, rates->line * turns);
    if (launch->precision == GW_DOUBLE && !gpu.device->fast_arithmetic)
        time *= 2;
    time = hypot(time, own * (fetching + rates->evicted * own / (own + rates->room)));
    time *= fmax(1, DIRECT_POINTS * gpu.device->processors / threads);
    return overlapped(time, rates->waiting * cells / threads,
                      touch_time(gpu, launch, rates->touch));
}

/* The 32 points of a warp lie in the rows of as many bins as they need, so narrow bins are slow. */
static double sorted_time(model gpu, const gw_job *launch, gw_tile tile) {
    const double across = tile.x - launch->width + 1, cells = 32 / gw_density(launch);
    const double rows = (launch->dim == 3 ? tile.y - launch->width + 1 : 1) * tile.slide;
    const double lines =
        launch->dim == 1 ? 1 + cells * gw_value_bytes(launch) / LINE_BYTES : rows + cells / across;
    return direct_time(gpu, launch, distinct(lines, 32), 0);
}

/* Scattered points have a line each, unless they lie in a small patch, which has at least a line
 * for each of its rows. */
static double unsorted_time(model gpu, const gw_job *launch) {
    const gw_direct_rates *rates = &gpu.rates->direct;
    const double occupied = gw_grid_bytes(launch) * launch->occupancy;
    const double tries = launch->scattered ? 32 : 1 + rates->ordered * (launch->dim - 1);
    const double fetching =
        rates->traffic * occupied / (occupied + NEAR_CACHE_BYTES) +
        rates->missed * misses(gpu, occupied * fmin((double)launch->group, DIRECT_TRANSFORMS));
    const double rows = pow(occupied_side(launch), launch->dim - 1);
    const double lines = distinct(rows + occupied / LINE_BYTES, tries);
    return direct_time(gpu, launch, lines, launch->scattered ? fetching : 0);
}

/* ---- Methods ---- */

/* The share of the strengths whose neighbours in memory belong to other bins, and so go at another
 * time. It is small for points in order, and for points that fill only a few bins. */
static double apart(model gpu, const gw_job *launch, gw_tile tile) {
    if (!launch->scattered)
        return launch->dim > 1 ? gpu.rates->crossing : 0;
    const gw_binning binning = gw_binning_of(launch, tile);
    const double side = occupied_side(launch);
    double bins = 1;
    for (int axis = 0; axis < launch->dim; axis++)
        bins *= 1 + side / binning.box[gw_axis_role(axis, launch->dim)];
    return distinct(1, (bins - 1) * gw_value_bytes(launch) / (2 * SECTOR_BYTES));
}

/* The share of accesses to the strengths that miss the cache, which they share with the grid.
 * Results also miss when they are first written, if the group's others have pushed them out. */
static double strength_misses(model gpu, const gw_job *job, const gw_job *launch, gw_tile tile,
                              bool spreads) {
    const double strengths =
        (double)launch->points / (double)launch->items * (double)gw_strength_bytes(job);
    const double cells = fmin(gw_grid_bytes(launch) * launch->occupancy, strengths);
    const double teams = gw_tile_transforms(tile, launch->group);
    const double cold = spreads ? 0 : gpu.rates->cold * misses(gpu, strengths * (double)job->group);
    return fmax(misses(gpu, (strengths + cells) * teams), cold);
}

/* A gather keeps a line open for each bin, and a warp's 32 results share a few of those if the bins
 * are few. */
static double gather_time(model gpu, const gw_job *launch, gw_tile tile) {
    const double bins = 1 + (double)launch->points / fmax(gw_points_per_bin(launch, tile), 1);
    return gpu.rates->gather * distinct(1, bins / 32) +
           gpu.rates->gather_missed * misses(gpu, LINE_BYTES * bins);
}

/* Adds the way of the strengths to the time of the sums, which hide it if they are long. Presorting
 * is a pass of its own, after which the accesses find the cache. */
static double with_strengths(model gpu, const gw_job *job, const gw_job *launch, gw_method method,
                             double sums, bool spreads) {
    const gw_direction_rates *rates = rates_for(gpu, spreads);
    const gw_tile tile = gw_tiles[method.tile];
    const double speed = gpu.device->memory_speed, share = apart(gpu, launch, tile);
    const double pass = (2 * (double)gw_strength_bytes(job) + 2) * rates->presort / speed;
    if (method.gathers && !spreads)
        return pass + sums + gather_time(gpu, launch, tile);
    if (method.presorts)
        return pass + hypot(sums, share * rates->slot * (double)gw_strength_bytes(job));
    const double missing = rates->missed * strength_misses(gpu, job, launch, tile, spreads);
    return nearly_larger(sums, share * (rates->access + missing / speed));
}

/* Points that stay unsorted are held three times over, which in double precision would take more
 * than 64 bytes a point. */
static bool has_room_for_unsorted(const gw_job *job) {
    return !job->one_order && (job->precision == GW_SINGLE || job->dim == 1 || job->replayed);
}

/* For each grid, from the time for each point. Presorting takes a kernel of its own. */
static double in_seconds(model gpu, const gw_job *job, const gw_job *launch, double time,
                         bool presorts) {
    const double launches = job->items > 1 ? 1 : (double)gw_divide_up(job->group, launch->group);
    return 1e-12 * (time * (double)job->points / (double)job->items +
                    gpu.rates->launch * launches * (1 + presorts) / (double)job->group);
}

/* Points that come in order mostly follow a trajectory, which leaves gaps in their bounding box. */
static gw_job launch_of(model gpu, const gw_job *job, int64_t together) {
    gw_job launch = *job;
    launch.group = job->items > 1 ? 1 : gw_min(together, job->group);
    launch.occupancy *= job->scattered || job->dim == 1 ? 1 : gpu.rates->trajectory;
    return launch;
}

/* One more kernel clears the grids. */
static double spreading_seconds(model gpu, const gw_job *job, gw_method method,
                                gw_schedule schedule) {
    const gw_tile tile = gw_tiles[method.tile];
    const gw_job launch = launch_of(gpu, job, schedule.together);
    const double sums = hypot(tile_time(gpu, &launch, tile, schedule.spreading_chunk, true),
                              collision_time(gpu, &launch, tile, schedule));
    const double group = (double)job->group, bytes = gw_grid_bytes(job);
    const double missed =
        gpu.rates->clear_missed * misses(gpu, group * bytes) / gpu.device->memory_speed;
    const double time = with_strengths(gpu, job, &launch, method, sums, true);
    return 1e-12 * (gpu.rates->launch / group + (gpu.rates->clear + missed) * bytes) +
           in_seconds(gpu, job, &launch, time, method.presorts);
}

/* Leaves out the spreading. */
static gw_candidate price_interpolation(const gw_context *context, const gw_job *job,
                                        gw_method method, double chunk) {
    const model gpu = model_of(context);
    const gw_tile tile = gw_tiles[method.tile];
    const gw_job launch = launch_of(gpu, job, gw_interpolated_together(context, job, method));
    const bool sorts = method.interpolation != GW_UNSORTED;
    double time = !sorts                              ? unsorted_time(gpu, &launch)
                  : method.interpolation == GW_DIRECT ? sorted_time(gpu, &launch, tile)
                                                      : tile_time(gpu, &launch, tile, chunk, false);
    time = sorts ? with_strengths(gpu, job, &launch, method, time, false) : time;
    const gw_set_up_rates rates = sorts ? gpu.rates->sort : gpu.rates->place;
    const double per_point = rates.byte * (job->dim * gw_value_bytes(job) / 2 + 4) +
                             (method.gathers ? gpu.rates->destination : 0);
    return (gw_candidate){method,
                          .interpolate = in_seconds(gpu, job, &launch, time, method.presorts),
                          .set_up = 1e-12 * (rates.call + per_point * (double)job->points)};
}

static const gw_method UNSORTED = {.interpolation = GW_UNSORTED};

/* Lists the ways of interpolating that go with one way of spreading. */
static int list_with(const gw_context *context, const gw_job *job, gw_method method,
                     gw_candidate unsorted, gw_candidate *candidates) {
    const gw_schedule schedule = gw_schedule_of(gw_gpu_of(context), job, method);
    const double spread = spreading_seconds(model_of(context), job, method, schedule);
    int count = 0;
    for (method.interpolation = job->dim > 1 ? GW_THROUGH_TILE : GW_DIRECT;
         method.interpolation <= GW_DIRECT; method.interpolation++) {
        candidates[count] = price_interpolation(context, job, method, schedule.chunk);
        candidates[count++].spread = spread;
    }
    method.interpolation = GW_UNSORTED;
    if (has_room_for_unsorted(job) && !method.presorts)
        candidates[count++] = (gw_candidate){method, spread, unsorted.interpolate, unsorted.set_up};
    return count;
}

static bool may_use(const gw_gpu *gpu, const gw_job *job, gw_tile tile) {
    if (!gw_tile_serves(tile, job->precision, job->dim, job->width) || !gw_bins_fit(job, tile) ||
        (tile.real && !job->real))
        return false;
    if (!tile.tensor || tile.precision == GW_DOUBLE)
        return true;
    const bool has_batch =
        job->items == 1 && !job->repeatable && gw_tile_shares_weights(tile, job->group);
    return gpu->has_tensors && !job->every_bit && (tile.teams == 1 || has_batch);
}

/* Presorting can only help where the strengths miss the cache, and takes one transform at a time. A
 * gather needs destinations, which a replayed sort does not find. */
static bool may_reach(model gpu, const gw_job *job, gw_method method) {
    if (!method.presorts)
        return true;
    return job->scattered && job->items == 1 && !job->lean && !(method.gathers && job->replayed) &&
           gw_tile_least_transforms(gw_tiles[method.tile]) == 1 &&
           misses(gpu, (double)job->points * gw_value_bytes(job)) > 0;
}

int gw_cuda_list_methods(const gw_context *context, const gw_job *job, gw_candidate *candidates) {
    const gw_candidate unsorted = price_interpolation(context, job, UNSORTED, 0);
    int count = 0;
    for (int row = 0; row < GW_TILE_COUNT; row++) {
        if (!may_use(gw_gpu_of(context), job, gw_tiles[row]))
            continue;
        const gw_method ways[] = {{row, .presorts = false},
                                  {row, .presorts = true},
                                  {row, .presorts = true, .gathers = true}};
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
            if (may_reach(model_of(context), job, ways[i]) &&
                count + GW_UNSORTED < GW_MOST_CANDIDATES)
                count += list_with(context, job, ways[i], unsorted, candidates + count);
    }
    return count;
}

/* It reads a window of one more cell as direct interpolation does, and has more to add and write.
 */
double gw_cuda_differentiating_seconds(const gw_context *context, const gw_job *job,
                                       gw_method method) {
    if (method.interpolation == GW_THROUGH_TILE)
        method.interpolation = GW_DIRECT;
    method.gathers = false;
    const double chunk = gw_schedule_of(gw_gpu_of(context), job, method).chunk;
    return GRADIENT_OVER_VALUE * pow(1 + 1.0 / job->width, job->dim) *
           price_interpolation(context, job, method, chunk).interpolate;
}

bool gw_defers_sort(const gw_context *context, const gw_job *job, gw_method method) {
    if (method.interpolation == GW_UNSORTED)
        return true;
    if (job->spreads || job->batch > job->group || job->items > 1 || job->one_order ||
        (job->precision == GW_DOUBLE && job->dim == 3) || job->repeatable || job->replayed)
        return false;
    const double chunk = gw_schedule_of(gw_gpu_of(context), job, method).chunk;
    const gw_candidate sorted = price_interpolation(context, job, method, chunk);
    const gw_candidate unsorted = price_interpolation(context, job, UNSORTED, 0);
    return (unsorted.interpolate - sorted.interpolate) * (double)job->group <
           sorted.set_up - unsorted.set_up;
}

/* Results that are written at random should meet in the cache. */
int gw_interpolated_together(const gw_context *context, const gw_job *job, gw_method method) {
    const double cached =
        0.4 * (double)gw_gpu_of(context)->cache_bytes / ((double)job->points * gw_value_bytes(job));
    if (method.interpolation == GW_UNSORTED)
        return (int)job->group;
    return method.presorts                ? 1
           : job->scattered && cached < 8 ? (int)fmax(cached, 1)
                                          : (int)job->group;
}
