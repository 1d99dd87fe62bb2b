/* A finer grid allows a shorter cutoff, and so fewer near pairs. The planner tries ever finer grids
 * until the grid alone costs more than the best choice so far. */
#include "apps/laplace/planner.h"

#include "apps/laplace/steps.h"
#include "window/accuracy.h"
#include "window/smooth.h"

enum {
    LEAST_SLICE = 256, /* sources that a target meets */
    MOST_SLICES = 2048,
    LEAST_CELLS = 16, /* on one axis */
    MOST_CELLS = 1 << 20,
    COLUMN_BINS = 8, /* in a cutoff, along a column */
    MOST_COLUMNS = 3 /* in a cutoff, across them */
};

/* Of the memory limit, for the sums of the slices. */
static const double SLICES_SHARE = 1.0 / 16;

/* The least factor by which a level shortens the cutoff. */
static const double LEAST_REFINEMENT = 1.4;

/* A bundle looks at the sources within about two cutoffs, each for this share of a meeting. */
static const double LOOK = 1.0 / 32;

/* Derivatives divide by up to the fifth power of the cutoff, so single precision limits it. */
static const double MOST_SINGLE_CUTOFF = 1e5;

static const gw_cost IMPOSSIBLE = {INFINITY, INFINITY};

/* ---- Pairs ---- */

/* For one vector and one pair. A near sum has a polynomial for each order of derivative. */
static double pair_seconds(const gw_laplace_problem *problem, const gw_pair_rates *rates,
                           const gw_resolution *near) {
    const int order = gw_order_of(problem->features);
    const int vectors = order > 0 ? 1 : gw_laplace_vectors(problem);
    const double terms = gw_extra_terms(vectors > 1 ? GW_SEVERAL : problem->features) +
                         (near ? (order + 1) * 0.7 * near->bandwidth + 9 + 4 * order : 0);
    return (rates->pair + terms * rates->term) / vectors;
}

static double slices_for(const gw_pair_rates *rates, double targets, double sources) {
    const double wanted = (double)rates->tasks / ceil(targets / rates->bundle);
    return fmax(1, floor(fmin(fmin(wanted, sources / LEAST_SLICE), MOST_SLICES)));
}

gw_direct_choice gw_choose_direct(const gw_context *context, const gw_laplace_problem *problem,
                                  gw_precision precision, double sources) {
    const gw_pair_rates rates = gw_laplace_on(context)->rates(context, precision);
    const double targets = gw_count_of(problem, GW_TARGETS);
    const double slice_bytes = targets * gw_laplace_rows(problem, GW_TARGETS) * sizeof(double);
    const double allowed = fmax(1, floor(SLICES_SHARE * (double)context->limit / slice_bytes));
    const double slices = fmin(slices_for(&rates, targets, sources), allowed);
    const bool shared = problem->same && sources == targets;
    const double reals =
        sources * (3 + gw_laplace_rows(problem, GW_SOURCES)) + (shared ? 0 : 3 * targets);
    const double lanes = ceil(targets / rates.bundle) * rates.bundle;
    return (gw_direct_choice){(int)slices,
                              {lanes * sources * pair_seconds(problem, &rates, NULL),
                               reals * (double)gw_real_bytes(precision) + slices * slice_bytes}};
}

/* A bundle meets the sources in a ball that is larger by about its own radius. */
static double sources_met(const gw_planner *planner, double neighbours) {
    const double radius = cbrt(neighbours) + cbrt(1.5 * planner->rates.bundle);
    return fmin(radius * radius * radius, gw_count_of(planner->problem, GW_SOURCES));
}

/* What a level takes whatever its cutoff. */
static double fixed_seconds(const gw_laplace_problem *problem, const gw_pair_rates *rates,
                            double entries) {
    const double running = rates->latency + 100 * rates->byte * entries;
    const double preparing = rates->set_up + 600 * rates->byte * entries;
    return running + (problem->once ? preparing / (double)problem->batch : 0);
}

bool gw_may_be_fast(const gw_context *context, const gw_laplace_problem *problem, gw_cost direct) {
    if (problem->method != GW_LAPLACE_AUTO)
        return problem->method == GW_LAPLACE_FAST;
    const gw_pair_rates rates = gw_laplace_on(context)->rates(context, problem->pair_precision);
    const double points = gw_count_of_both(problem);
    return gw_laplace_reach(problem, GW_LAPLACE_FAST) <= problem->tolerance &&
           2 * fixed_seconds(problem, &rates, points) < direct.seconds;
}

/* ---- The shape of a level ---- */

void gw_cover_include(gw_cover *cover, const gw_region *region, double sources, double targets) {
    for (int axis = 0; axis < 3; axis++) {
        cover->span[axis] = gw_greater(cover->span[axis], gw_region_span(region, axis));
        cover->extent[axis] = gw_greater(cover->extent[axis], gw_region_extent(region, axis));
    }
    cover->entries[GW_SOURCES] += sources;
    cover->entries[GW_TARGETS] += targets;
    cover->regions++;
}

/* With a blend, the period holds every difference between a source and a target, of either sign,
 * and the blend beyond them, which stays a cutoff away from the kernel's core. Without, it only has
 * to exceed those differences by the kernel's reach. */
double gw_period_for(const gw_cover *cover, int axis, double cutoff, bool *blends) {
    const double blended = 2 * (gw_greater(cover->span[axis], cutoff) + GW_LAPLACE_BLEND * cutoff);
    *blends = blended < cover->span[axis] + cover->outer;
    return *blends ? blended : cover->span[axis] + cover->outer;
}

/* The least cutoff whose longest period takes so many cells. */
static double cutoff_for(const gw_cover *cover, const gw_resolution *resolution, int64_t cells) {
    const double span = gw_longest_span(cover);
    const double period = (double)cells * resolution->spacing;
    const double cutoff =
        fmin(span / fmax(period / 2 - GW_LAPLACE_BLEND, 1), (span + cover->outer) / period);
    return fmax(fmin(cutoff, cover->outer / LEAST_REFINEMENT), GW_LEAST_CUTOFF);
}

static int64_t group_for(const gw_planner *planner, int64_t regions, double grid_bytes) {
    const double most = fmin(planner->rates.group_bytes, (double)planner->context->limit / 16);
    return gw_even_group(regions, (int64_t)fmax(1, most / grid_bytes));
}

/* A grid in double precision serves single-precision charges where their own would be too noisy.
 * Repeated sources magnify rounding as they do the level's other errors. With many at one place,
 * that goes for the near pairs too. */
static void choose_precisions(const gw_planner *planner, gw_level_choice *choice) {
    const gw_laplace_problem *problem = planner->problem;
    const bool repeats = planner->census->repeats, copies = planner->census->copies >= 1;
    const bool in_range = problem->features == GW_PLAIN ||
                          fmax(choice->cutoff, 1 / choice->cutoff) <= MOST_SINGLE_CUTOFF;
    const double noise = gw_rounding_bound(GW_SINGLE, GW_NO_GAIN, GW_SHORTEST_CHAIN);
    const double tolerance = problem->features == GW_PLAIN && !repeats && !copies
                                 ? problem->tolerance
                                 : choice->resolution.tolerance;
    const bool serves = choice->job.width <= GW_MAX_WIDTH_SINGLE && noise <= 0.5 * tolerance;
    const bool pairs_serve =
        choice->cutoff >= GW_LEAST_SINGLE_LENGTH && (!repeats || noise <= 0.5 * tolerance);
    choice->pair_precision = in_range && pairs_serve ? problem->pair_precision : GW_DOUBLE;
    choice->job.precision = in_range && serves ? problem->precision : GW_DOUBLE;
    choice->fourier.precision = choice->job.precision;
    gw_limit_rounding(&choice->job, 1, tolerance);
}

/* Dipoles and gradients have two real rows in each complex value. Where the sets are one, so is the
 * gridder, which must then suit both. */
static bool has_real_values(const gw_laplace_problem *problem, int set) {
    return problem->same ? problem->features == GW_PLAIN
                         : gw_most_rows(problem->features, set) == 1;
}

/* Says whether the grids can be indexed. */
static bool fit_grid(const gw_planner *planner, gw_level_choice *choice) {
    const gw_resolution *resolution = &choice->resolution;
    const double step = choice->cutoff * resolution->spacing;
    gw_job *job = &choice->job;
    *job = (gw_job){
        .dim = 3, .width = resolution->width, .items = choice->cover.regions, .occupancy = 1};
    choice->fourier = (gw_fourier_job){.dim = 3};
    for (int axis = 0; axis < 3; axis++) {
        const double period =
            gw_period_for(&choice->cover, axis, choice->cutoff, &choice->blends[axis]);
        if (period / step > 2 * MOST_CELLS)
            return false;
        const int64_t cells =
            gw_smooth_size(gw_max((int64_t)ceil(period / step - 1e-6), LEAST_CELLS), 5);
        job->cells[axis] = choice->fourier.cells[axis] = cells;
        choice->fourier.modes[axis] =
            2 * (int64_t)((double)cells / (2 * resolution->oversampling)) + 1;
        job->occupancy *= fmin(1, (choice->cover.extent[axis] / step + job->width) / (double)cells);
    }
    choose_precisions(planner, choice);
    for (int set = GW_SOURCES; set <= GW_TARGETS; set++)
        choice->real[set] = has_real_values(planner->problem, set);
    job->group = choice->fourier.group = group_for(planner, job->items, gw_grid_bytes(job));
    return job->cells[0] * job->cells[1] <= INT32_MAX;
}

/* Columns are about as wide as a bundle of targets is long. Returns the number of bins. */
static double choose_bins(const gw_planner *planner, double neighbours, gw_level_choice *choice) {
    const double bundle_sides = cbrt(neighbours / (4 * GW_PI / 3 * planner->rates.bundle));
    gw_bins *bins = &choice->bins;
    double count = (double)choice->cover.regions;
    for (int axis = 0; axis < 3; axis++) {
        bins->reach[axis] =
            axis ? (int)fmin(fmax(round(bundle_sides), 1), MOST_COLUMNS) : COLUMN_BINS;
        bins->lattice.scale[axis] = bins->reach[axis] / choice->cutoff;
        bins->lattice.counts[axis] =
            (int)(choice->cover.extent[axis] * bins->lattice.scale[axis]) + 1;
        count *= bins->lattice.counts[axis];
    }
    return count;
}

gw_job gw_level_job(const gw_level_choice *choice, int set, int64_t entries) {
    gw_job job = choice->job;
    job.points = entries;
    job.spreads = set == GW_SOURCES;
    job.real = choice->real[set];
    return job;
}

/* ---- The cost of a level ---- */

/* Setting up takes about one more pass over everything. */
static double passes_for(const gw_laplace_problem *problem) {
    return problem->once ? 1 + 1 / (double)problem->batch : 1;
}

static double mode_bytes_of(const gw_level_choice *choice) {
    return gw_volume(choice->fourier.modes) * gw_value_bytes(&choice->job);
}

static gw_working_bytes working_bytes(const gw_laplace_problem *problem,
                                      const gw_level_choice *choice) {
    const double arrays = (double)choice->job.group * (problem->features == GW_PLAIN ? 1 : 2);
    gw_working_bytes bytes = {.modes = arrays * mode_bytes_of(choice)};
    for (int set = GW_SOURCES; set <= GW_TARGETS; set++) {
        const gw_precision precision = set == GW_SOURCES ? choice->pair_precision : GW_DOUBLE;
        bytes.entries += choice->cover.entries[set] *
                         ((double)gw_entry_bytes(choice, problem->features, set) +
                          gw_laplace_rows(problem, set) * (double)gw_real_bytes(precision));
    }
    return bytes;
}

/* Of the FFTs and the modes. */
static gw_cost cell_cost(const gw_planner *planner, const gw_level_choice *choice) {
    const gw_pair_form form = planner->problem->features;
    const gw_cost fft = gw_fourier_on(planner->context)->cost(planner->context, &choice->fourier);
    const double transforms = gw_grids_for(form, GW_SOURCES) + gw_grids_for(form, GW_TARGETS);
    const double mode_bytes = mode_bytes_of(choice);
    const double seconds = transforms * (fft.seconds + 1.5 * mode_bytes * planner->rates.byte);
    const double multipliers = 0.08 * mode_bytes; /* a real for each mode of one octant */
    return (gw_cost){passes_for(planner->problem) * (double)choice->job.items * seconds,
                     fft.bytes + multipliers + working_bytes(planner->problem, choice).modes};
}

/* Of the gridding, and of the arrays that have a place for each entry. */
static gw_cost entry_cost(const gw_planner *planner, const gw_level_choice *choice) {
    const gw_laplace_problem *problem = planner->problem;
    const double real = (double)gw_real_bytes(choice->pair_precision);
    gw_cost cost = {.bytes = working_bytes(problem, choice).entries};
    for (int set = GW_SOURCES; set <= GW_TARGETS; set++) {
        const double entries = choice->cover.entries[set];
        const double grids = gw_grids_for(problem->features, set);
        const gw_job job = gw_level_job(choice, set, (int64_t)entries);
        gw_candidate best[2];
        gw_choose_methods(planner->context, &job, best);
        cost.seconds += passes_for(problem) * grids * (double)job.items *
                        (job.spreads ? best[1].spread : best[0].interpolate);
        cost.bytes += entries * sizeof(uint32_t);
        if (job.spreads || !problem->same || isfinite(choice->cover.outer))
            cost.bytes += entries * (3 * real + sizeof(uint32_t)) +
                          gw_gridding_on(planner->context)
                              ->bytes(planner->context, &job, best[job.spreads].method);
    }
    return cost;
}

/* Completes a choice that has its cover, cutoff and resolution, unless its near pairs alone take
 * more than `seconds`. Returns a part of its time that a finer grid could only add to. */
static double evaluate(const gw_planner *planner, const gw_near_load *load, double seconds,
                       gw_level_choice *choice) {
    const double targets = fmax(load->targets, 1);
    const double neighbours = load->pairs(load->state, choice->cutoff) / targets;
    const double met = fmax(sources_met(planner, neighbours),
                            LOOK * load->pairs(load->state, 2 * choice->cutoff) / targets);
    const double lanes = ceil(targets / planner->rates.bundle) * planner->rates.bundle;
    const double near =
        lanes * met * pair_seconds(planner->problem, &planner->rates, &choice->resolution);
    choice->cost = IMPOSSIBLE;
    if (near > seconds)
        return 0;

    const double *entries = choice->cover.entries;
    if (!fit_grid(planner, choice) || entries[GW_SOURCES] > INT32_MAX)
        return INFINITY;
    const double bins = choose_bins(planner, fmax(neighbours, load->least_neighbours), choice);
    if (bins >= INT32_MAX)
        return INFINITY;
    choice->slices = (int)slices_for(&planner->rates, targets, met);
    const gw_cost grids = gw_cost_sum(cell_cost(planner, choice), entry_cost(planner, choice));
    const double fixed = fixed_seconds(planner->problem, &planner->rates, entries[0] + entries[1]);
    choice->cost = gw_cost_sum(grids, (gw_cost){near + fixed, bins * sizeof(uint32_t)});
    choice->working = working_bytes(planner->problem, choice);
    return grids.seconds;
}

static gw_resolution resolution_at(const gw_planner *planner, double cutoff, int widening) {
    return gw_resolution_for(gw_level_tolerance(planner->problem, planner->census, cutoff),
                             widening);
}

static bool is_better(const gw_planner *planner, gw_cost cost, gw_cost other, double bytes) {
    return gw_better_cost((gw_cost){gw_price_of(planner, cost), cost.bytes},
                          (gw_cost){gw_price_of(planner, other), other.bytes}, bytes);
}

gw_level_choice gw_choose_level_at(const gw_planner *planner, const gw_cover *cover,
                                   const gw_near_load *load, double cutoff) {
    gw_level_choice best = {.cost = IMPOSSIBLE};
    for (int widening = 0; widening < GW_LAPLACE_WIDTHS; widening++) {
        gw_level_choice choice = {*cover, cutoff,
                                  .resolution = resolution_at(planner, cutoff, widening)};
        evaluate(planner, load, INFINITY, &choice);
        if (is_better(planner, choice.cost, best.cost, INFINITY))
            best = choice;
    }
    return best;
}

/* The cutoff and the resolution depend on each other, but only slightly. */
gw_level_choice gw_choose_level(const gw_planner *planner, const gw_cover *cover,
                                const gw_near_load *load, double seconds, double bytes) {
    gw_level_choice best = {.cost = IMPOSSIBLE};
    for (int widening = 0; widening < GW_LAPLACE_WIDTHS; widening++) {
        gw_level_choice choice = {*cover, .resolution = gw_resolution_for(
                                              gw_kernel_tolerance(planner->problem), widening)};
        for (int64_t cells = LEAST_CELLS; cells <= MOST_CELLS;
             cells = gw_smooth_size(cells + 1, 5)) {
            const double guess = cutoff_for(cover, &choice.resolution, cells);
            choice.resolution = resolution_at(planner, guess, widening);
            choice.cutoff = cutoff_for(cover, &choice.resolution, cells);
            const double grid_seconds = evaluate(planner, load, seconds, &choice);
            if (is_better(planner, choice.cost, best.cost, bytes))
                best = choice;
            if (best.cost.bytes <= bytes)
                seconds = fmin(seconds, gw_price_of(planner, best.cost));
            /* Points that crowd a coarse grid may be slower to spread than on the next. */
            if (grid_seconds >= 1.5 * seconds ||
                (grid_seconds > 0 && choice.cost.bytes > 2 * bytes))
                break;
        }
    }
    return best;
}

/* ---- The rough model ---- */

/* Prices a middling level: a cube of 16 cutoffs, with some hundred neighbours for each point. */
gw_rough_model gw_rough_model_for(const gw_planner *planner) {
    const gw_laplace_problem *problem = planner->problem;
    const double entries = 4e5;
    const double tolerance = gw_kernel_tolerance(problem);
    gw_level_choice sample = {{INFINITY, 1, {16, 16, 16}, {16, 16, 16}, {entries, entries}},
                              .cutoff = 1,
                              .resolution = gw_resolution_for(tolerance, 1)};
    fit_grid(planner, &sample);
    const gw_cost cells = cell_cost(planner, &sample), points = entry_cost(planner, &sample);
    const double volume = gw_volume(sample.job.cells);
    const double level = fixed_seconds(problem, &planner->rates, 0);
    const double sorting = fixed_seconds(problem, &planner->rates, 1) - level;
    const double clearing = gw_value_bytes(&sample.job) * planner->rates.byte;
    return (gw_rough_model){
        sample.resolution,
        {cells.seconds / volume + clearing, cells.bytes / volume},
        {points.seconds / (2 * entries) + sorting, points.bytes / (2 * entries)},
        {level, 0}};
}

gw_cost gw_rough_grid_cost(const gw_planner *planner, const gw_rough_model *model,
                           const gw_cover *cover, double cutoff) {
    const double entries = cover->entries[GW_SOURCES] + cover->entries[GW_TARGETS];
    const double regions = (double)cover->regions;
    double cells = 1, bins = regions * COLUMN_BINS * 4;
    for (int axis = 0; axis < 3; axis++) {
        bool blends;
        const double period = gw_period_for(cover, axis, cutoff, &blends) / cutoff;
        const double length = 1.03 * period / model->resolution.spacing; /* for rounding up */
        if (length > MOST_CELLS)
            return IMPOSSIBLE;
        cells *= gw_greater(length, LEAST_CELLS);
        bins *= cover->extent[axis] / cutoff + 0.25;
    }
    if (bins > INT32_MAX / 4 || cover->entries[GW_SOURCES] > INT32_MAX)
        return IMPOSSIBLE;
    const double group = (double)group_for(planner, cover->regions, cells * model->cell.bytes / 2);
    return (gw_cost){regions * cells * model->cell.seconds + entries * model->entry.seconds +
                         model->level.seconds + (regions / group - 1) * planner->rates.latency,
                     group * cells * model->cell.bytes + entries * model->entry.bytes +
                         bins * sizeof(uint32_t)};
}

double gw_rough_near_seconds(const gw_planner *planner, const gw_rough_model *model, double pairs,
                             double targets) {
    return targets < 1 ? 0
                       : targets * sources_met(planner, pairs / targets) *
                             pair_seconds(planner->problem, &planner->rates, &model->resolution);
}
