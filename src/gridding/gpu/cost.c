/* Predicts the time of each method, in picoseconds for each point. Work on different units of a GPU
 * overlaps, but never fully, so its times add in quadrature. */
#include "gridding/gpu/cost.h"

#include "device/gpu/context.h"
#include "gridding/gpu/schedule.h"

/* What the model knows of a GPU. */
typedef struct model {
    const gw_gpu_rates *rates;
    double cache_bytes, memory_speed;
    double byte; /* the time to bring one from memory */
    bool fast_arithmetic;
} model;

static model model_of(const gw_context *context) {
    const gw_gpu *gpu = gw_gpu_of(context);
    const gw_gpu_rates *rates = &context->rates->gpu;
    return (model){rates, (double)gpu->cache_bytes, gpu->memory_speed,
                   rates->byte / gpu->memory_speed, gpu->fast_arithmetic};
}

/* Each point's share of a time that a launch takes once. */
static double once(const gw_job *launch, double time) {
    return time / ((double)launch->points * (double)launch->group);
}

/* The time for each point of bringing the cells that windows touch from memory, once. */
static double touch_time(const model *gpu, const gw_job *job) {
    const double window = (job->width + 32 / gw_value_bytes(job)) * pow(job->width, job->dim - 1);
    const double cells = -expm1(-gw_density(job) * window) / gw_density(job);
    const double uncached =
        fmin(1, gw_grid_bytes(job) * (double)job->group / (2 * gpu->cache_bytes));
    return cells * gw_value_bytes(job) * gpu->byte * uncached;
}

static const gw_direction_rates *rates_for(const model *gpu, bool spreads) {
    return spreads ? &gpu->rates->spread : &gpu->rates->interpolate;
}

static gw_tile_rates rates_of(const gw_direction_rates *all, gw_tile tile) {
    if (tile.precision == GW_DOUBLE)
        return tile.dim == 1 ? all->double_1d : tile.dim == 2 ? all->double_2d : all->double_3d;
    if (tile.tensor)
        return tile.dim == 2 ? all->split_2d : all->split_3d;
    return tile.dim == 1 ? all->single_1d : tile.dim == 2 ? all->lanes_2d : all->lanes_3d;
}

static double tile_time(const model *gpu, const gw_job *job, gw_tile tile, bool spreads) {
    const gw_tile_rates rates = rates_of(rates_for(gpu, spreads), tile);
    const int depth = gw_tile_depth(tile, job->dim, job->width);
    const int slice = tile.x * tile.y * tile.slide;
    const double per_bin = gw_points_per_bin(job, tile);
    const bool shares = gw_tile_shares_weights(tile, job->dim, job->group);

    const double in_product = spreads && job->precision == GW_DOUBLE ? 4 : 8;
    const double at_once = tile.tensor ? in_product : shares ? 1 : tile.teams;
    const double padding = 1 + fmin(at_once - 1, (at_once - 1) / (2 * fmin(per_bin, 32)));
    double arithmetic = rates.weights * job->width / (shares ? tile.teams : 1) +
                        rates.sums * slice * depth * padding;
    if (shares) /* one load serves all the teams */
        arithmetic *= rates_for(gpu, spreads)->shared;
    if (job->precision == GW_DOUBLE && !gpu->fast_arithmetic)
        arithmetic *= gpu->rates->slow_double;
    else if (tile.tensor && !gpu->fast_arithmetic)
        arithmetic *= gpu->rates->slow_tensors;
    const double slides = -expm1(-per_bin * depth) / per_bin;
    return arithmetic + rates.slides * slides * slice * gw_value_bytes(job) +
           rates.touches * touch_time(gpu, job) +
           once(job, rates_for(gpu, spreads)->fill * slice * depth);
}

static gw_direct_rates direct_rates(const model *gpu, const gw_job *job) {
    const gw_gpu_rates *all = gpu->rates;
    const gw_direct_rates rates[3][2] = {{all->direct.single_1d, all->direct.double_1d},
                                         {all->direct.single_2d, all->direct.double_2d},
                                         {all->direct.single_3d, all->direct.double_3d}};
    return rates[job->dim - 1][job->precision == GW_DOUBLE];
}

/* A warp's load takes a turn for each line that it touches, so bins of several rows are slow. And
 * however few the points, each thread waits for its rows one after another. */
static double direct_time(const model *gpu, const gw_job *job, bool in_rows) {
    const gw_direct_rates rates = direct_rates(gpu, job);
    const double apart = 1 / (1 + 16 * gw_density(job)); /* neighbours share little of the cache */
    double per_byte = rates.cells + rates.apart * apart +
                      (job->dim == 2 && !in_rows ? gpu->rates->direct.tall_bins : 0);
    if (job->precision == GW_DOUBLE && !gpu->fast_arithmetic)
        per_byte *= 2;
    const double cells = pow(job->width, job->dim);
    const double waiting = gpu->rates->direct.waiting * cells / (double)job->points;
    return hypot(gw_value_bytes(job) * (rates.weights + per_byte * cells), waiting) +
           touch_time(gpu, job);
}

/* The share of random accesses to so many bytes that go past the cache. */
static double misses(const model *gpu, double bytes) {
    return fmax(0, 1 - 0.4 * gpu->cache_bytes / bytes);
}

/* Scattered points share no line, so each cell of each window takes its own turn. Points along a
 * trajectory, or in a patch of a few lines, share about every second one. */
static double unsorted_time(const model *gpu, const gw_job *job) {
    const double occupied = gw_grid_bytes(job) * job->occupancy;
    const double per_cell = direct_rates(gpu, job).turns * gw_value_bytes(job) +
                            gpu->rates->direct.missed * misses(gpu, occupied);
    const double turns = job->scattered && occupied > 4096 ? 1 : gpu->rates->direct.ordered;
    return hypot(direct_time(gpu, job, true), turns * per_cell * pow(job->width, job->dim));
}

static double strength_misses(const model *gpu, const gw_job *job) {
    return job->scattered && job->items == 1
               ? misses(gpu, (double)job->points * gw_value_bytes(job))
               : 0;
}

/* A pass through the strengths. A gather of results also keeps a line open for each bin. */
static double presort_time(const model *gpu, const gw_job *job, gw_tile tile, bool spreads) {
    const double pass =
        (2 * gw_value_bytes(job) + 2) * rates_for(gpu, spreads)->presort / gpu->memory_speed;
    const double bins = (double)job->points / fmax(gw_points_per_bin(job, tile), 1);
    const double gather =
        gpu->rates->gather.point + gpu->rates->gather.line * misses(gpu, 128 * bins);
    return pass + (spreads ? 0 : gather * strength_misses(gpu, job));
}

/* The time with strengths in the caller's order, which long sums hide. */
static double with_strengths(const model *gpu, const gw_job *job, double sums, bool spreads) {
    const double access =
        rates_for(gpu, spreads)->access * strength_misses(gpu, job) / gpu->memory_speed;
    return cbrt(sums * sums * sums + access * access * access);
}

/* The tile's time, and what the schedule adds to it: more emptying of the tile, and more launches.
 */
static double spreading_time(const model *gpu, gw_job job, gw_tile tile, gw_schedule schedule) {
    const int cells = tile.x * tile.y * tile.slide * gw_tile_depth(tile, job.dim, job.width);
    const double emptying = rates_of(&gpu->rates->spread, tile).slides * cells *
                            gw_value_bytes(&job) *
                            fmax(1.0 / schedule.spreading_chunk - 1.0 / schedule.chunk, 0);
    const double launches = 1.0 / schedule.together - 1.0 / (double)job.group;
    job.group = schedule.together;
    return tile_time(gpu, &job, tile, true) + emptying +
           gpu->rates->spread.launch * launches / (double)job.points;
}

/* ---- Methods ---- */

/* Two orders of double points would take 84 bytes a point in 3D, and 66 in 2D with what a gather
 * needs. A plan promises 64. */
static bool has_room_for_unsorted(const gw_job *job, bool gathers) {
    return !job->one_order && (job->precision == GW_SINGLE || job->dim < (gathers ? 2 : 3));
}

/* For each grid, from the time for each point. */
static double in_seconds(const model *gpu, const gw_job *job, double time, bool spreads) {
    const double clearing =
        spreads ? gpu->rates->clear / gpu->memory_speed * gw_grid_bytes(job) : 0;
    return 1e-12 * (time * (double)job->points / (double)job->items + clearing +
                    rates_for(gpu, spreads)->launch / (double)job->group);
}

static gw_candidate price_unsorted(const model *gpu, const gw_job *job) {
    const gw_job launch = gw_launch_job(job, false);
    const double placing = gpu->rates->place.call + gpu->rates->place.point * (double)job->points;
    return (gw_candidate){.interpolate = in_seconds(gpu, job, unsorted_time(gpu, &launch), false),
                          .set_up = 1e-12 * placing};
}

/* Adds the way of the strengths to the time of the sums. */
static double whole_seconds(const model *gpu, const gw_job *job, gw_method method, double sums,
                            bool spreads) {
    const double time = method.presorts
                            ? sums + presort_time(gpu, job, gw_tiles[method.tile], spreads)
                            : with_strengths(gpu, job, sums, spreads);
    return in_seconds(gpu, job, time, spreads);
}

/* Fills in the times of a method that interpolates sorted points. */
static void price_interpolation(const model *gpu, const gw_job *job, gw_candidate *candidate) {
    const gw_method method = candidate->method;
    const gw_tile tile = gw_tiles[method.tile];
    const gw_job launch = gw_launch_job(job, method.presorts);
    const double sums = method.interpolation == GW_DIRECT
                            ? direct_time(gpu, &launch, tile.slide == 1)
                            : tile_time(gpu, &launch, tile, false);
    candidate->interpolate = whole_seconds(gpu, job, method, sums, false);
    const double per_point =
        gpu->rates->sort.point +
        (method.presorts ? gpu->rates->gather.set_up * strength_misses(gpu, job) : 0);
    candidate->set_up = 1e-12 * (gpu->rates->sort.call + per_point * (double)job->points);
}

/* Lists the ways of interpolating that go with one way of spreading. */
static int list_with(const gw_context *context, const gw_job *job, gw_method method,
                     gw_candidate unsorted, gw_candidate *candidates) {
    const model gpu = model_of(context);
    const gw_tile tile = gw_tiles[method.tile];
    const gw_job launch = gw_launch_job(job, method.presorts);
    const double sums =
        spreading_time(&gpu, launch, tile, gw_schedule_of(gw_gpu_of(context), &launch, tile));
    const double spread = whole_seconds(&gpu, job, method, sums, true);
    int count = 0;
    for (method.interpolation = job->dim > 1 ? GW_THROUGH_TILE : GW_DIRECT;
         method.interpolation <= GW_DIRECT; method.interpolation++) {
        candidates[count] = (gw_candidate){method, .spread = spread};
        price_interpolation(&gpu, job, &candidates[count++]);
    }
    method.interpolation = GW_UNSORTED;
    if (has_room_for_unsorted(job, false))
        candidates[count++] = (gw_candidate){method, spread, unsorted.interpolate, unsorted.set_up};
    return count;
}

/* Presorting can only help where the strengths miss the cache. */
int gw_cuda_list_methods(const gw_context *context, const gw_job *job, gw_candidate *candidates) {
    const model gpu = model_of(context);
    const gw_candidate unsorted = price_unsorted(&gpu, job);
    const int most_for_a_tile = 2 * (GW_UNSORTED + 1);
    int count = 0;
    for (int row = 0; row < GW_TILE_COUNT && count + most_for_a_tile <= GW_MOST_CANDIDATES; row++) {
        const gw_tile tile = gw_tiles[row];
        if (!gw_tile_serves(tile, job->precision, job->dim, job->width) ||
            !gw_bins_fit(job, tile) ||
            (tile.tensor && job->precision == GW_SINGLE && !gw_gpu_of(context)->has_tensors))
            continue;
        for (int presorts = 0; presorts <= (strength_misses(&gpu, job) > 0); presorts++)
            count += list_with(context, job, (gw_method){.tile = row, .presorts = presorts},
                               unsorted, candidates + count);
    }
    return count;
}

bool gw_keeps_unsorted(const gw_context *context, const gw_job *job, gw_method method) {
    if (method.interpolation == GW_UNSORTED)
        return true;
    if (job->spreads || job->batch > job->group || job->items > 1 ||
        !has_room_for_unsorted(job, gw_gathers(method)))
        return false;
    const model gpu = model_of(context);
    gw_candidate sorted = {.method = method};
    price_interpolation(&gpu, job, &sorted);
    const gw_candidate unsorted = price_unsorted(&gpu, job);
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
