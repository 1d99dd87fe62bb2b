/* A finer grid allows a shorter cutoff, and so fewer near pairs. The planner tries ever finer grids
 * until the grid alone costs more than the best choice so far. */
#include "apps/laplace/planner.h"

#include "window/accuracy.h"
#include "window/smooth.h"

enum {
    LEAST_SLICE = 256, /* sources that a target meets */
    MOST_SLICES = 2048,
    MOST_CELLS = 1 << 20, /* on one axis */
    COLUMN_BINS = 8,      /* in a cutoff, along a column */
    MOST_COLUMNS = 3      /* in a cutoff, across them */
};

/* Of the memory limit, for the sums of the slices. */
static const double SLICES_SHARE = 1.0 / 16;

/* Points closer together than this leave the split too little room above GW_LEAST_DISTANCE. */
static const double LEAST_DIAMETER = 1e-13;

/* The share of coincident pairs from which the sum is direct. */
static const double MOST_LEFT_OUT = 0.25;

double gw_laplace_reach(gw_precision precision, gw_laplace_method method) {
    return precision == GW_SINGLE ? 5e-7 : method == GW_LAPLACE_FAST ? 1e-13 : 2e-15;
}

static double count_of(const gw_laplace_problem *problem, int set) {
    return (double)problem->sets[set].count;
}

static gw_pair_rates rates_for(const gw_context *context, const gw_laplace_problem *problem) {
    return gw_laplace_on(context)->rates(context, problem->pair_precision);
}

/* A direct sum in which every target meets `sources`, with `extra` multiply-adds for each pair. */
static gw_laplace_choice choose_slices(const gw_context *context, const gw_laplace_problem *problem,
                                       const gw_pair_rates *rates, double sources, double extra) {
    const double bundles = ceil(count_of(problem, GW_TARGETS) / rates->bundle);
    const double vectors = gw_laplace_vectors(problem);
    const double slice_bytes = count_of(problem, GW_TARGETS) * vectors * sizeof(double);
    const double wanted = fmin((double)rates->tasks / bundles, sources / LEAST_SLICE);
    const double allowed = fmin(SLICES_SHARE * (double)context->limit / slice_bytes, MOST_SLICES);
    const double slices = fmax(1, floor(fmin(wanted, allowed)));
    const double terms = extra + (vectors > 1 ? GW_PAIR_VECTORS - 1 : 0);
    const double real = (double)gw_real_bytes(problem->pair_precision);
    return (gw_laplace_choice){
        .method = GW_LAPLACE_DIRECT,
        .slices = (int)slices,
        .cost = {bundles * rates->bundle * sources * (rates->pair + terms * rates->term) / vectors,
                 count_of(problem, GW_SOURCES) * real * (3 + vectors) +
                     count_of(problem, GW_TARGETS) * 3 * real * !problem->same +
                     slices * slice_bytes}};
}

gw_laplace_choice gw_laplace_choose_direct(const gw_context *context,
                                           const gw_laplace_problem *problem) {
    const gw_pair_rates rates = rates_for(context, problem);
    return choose_slices(context, problem, &rates, count_of(problem, GW_SOURCES), 0);
}

/* What the fast method takes whatever its cutoff. */
static double fixed_seconds(const gw_laplace_problem *problem, const gw_pair_rates *rates) {
    const double points = count_of(problem, GW_SOURCES) + count_of(problem, GW_TARGETS);
    const double running = rates->latency + 100 * rates->byte * points;
    const double preparing = rates->set_up + 600 * rates->byte * points;
    return running + (problem->once ? preparing / (double)problem->batch : 0);
}

bool gw_laplace_may_be_fast(const gw_context *context, const gw_laplace_problem *problem,
                            const gw_laplace_choice *direct) {
    if (problem->method == GW_LAPLACE_DIRECT || gw_laplace_diameter(problem) < LEAST_DIAMETER)
        return false;
    const gw_pair_rates rates = rates_for(context, problem);
    const bool reaches =
        gw_laplace_reach(problem->precision, GW_LAPLACE_FAST) <= problem->tolerance;
    return problem->method == GW_LAPLACE_FAST ||
           (reaches && 2 * fixed_seconds(problem, &rates) < direct->cost.seconds);
}

/* The grid takes in the pairs that are left out, and the near sum takes them out again. Their
 * errors can outweigh the remaining pairs, sooner where tolerance_on has no room to tighten the
 * grid. They are all near pairs, so the fast method would save little time anyway. */
bool gw_laplace_too_many_coincide(const gw_laplace_problem *problem, const gw_census *census) {
    const bool has_room = problem->tolerance >= 10 * gw_laplace_reach(GW_DOUBLE, GW_LAPLACE_FAST);
    return census->left_out >= (has_room ? MOST_LEFT_OUT : MOST_LEFT_OUT / 4);
}

typedef struct search {
    const gw_context *context;
    const gw_laplace_problem *problem;
    const gw_census *census;
    gw_pair_rates rates;
} search;

/* A pair that is left out still brings the error of the smooth kernel's peak, which is about a
 * quarter of `cells` times that of a typical pair. It matters where many points coincide. The
 * tolerance moves in octaves, so that new points of the same kind keep their window. */
static double tolerance_on(const search *state, int64_t cells) {
    const gw_laplace_problem *problem = state->problem;
    const double peak = (double)cells / 4;
    const double octaves = floor(log2(1 + state->census->left_out * peak * peak) / 2);
    return fmax(problem->tolerance / exp2(octaves), gw_laplace_reach(GW_DOUBLE, GW_LAPLACE_FAST));
}

/* The period holds every difference between a source and a target, of either sign, and the blend
 * beyond them. The blend stays a cutoff away from the kernel's core. */
static gw_laplace_choice fit_grid(const gw_laplace_problem *problem,
                                  const gw_resolution *resolution, int64_t most_cells) {
    gw_laplace_choice choice = {
        .method = GW_LAPLACE_FAST,
        .bandwidth = resolution->bandwidth,
        .spacing = GW_PI / (resolution->bandwidth * resolution->oversampling),
        .job = {.dim = 3, .width = resolution->width, .items = 1, .group = 1, .occupancy = 1},
        .fourier = {.dim = 3, .group = 1},
        .oversampling = resolution->shape};
    const double longest = fmax(fmax(problem->span[0], problem->span[1]), problem->span[2]);
    choice.cutoff = longest / fmax((double)most_cells * choice.spacing / 2 - GW_LAPLACE_BLEND, 1);

    gw_job *job = &choice.job;
    for (int axis = 0; axis < 3; axis++) {
        const double period = 2 * (fmax(problem->span[axis] / choice.cutoff, 1) + GW_LAPLACE_BLEND);
        const int64_t cells = gw_smooth_size((int64_t)ceil(period / choice.spacing - 1e-6), 5);
        job->cells[axis] = choice.fourier.cells[axis] = cells;
        choice.fourier.modes[axis] =
            2 * (int64_t)((double)cells / (2 * resolution->oversampling)) + 1;
        const double covered =
            problem->extent[axis] / (choice.cutoff * choice.spacing) + job->width;
        job->occupancy *= fmin(1, covered / (double)cells);
    }
    return choice;
}

/* A grid in double precision serves single-precision charges where their own would be too noisy. */
static gw_precision grid_precision(const gw_laplace_problem *problem, int width) {
    const double noise = gw_rounding_bound(GW_SINGLE, GW_NO_GAIN, GW_SHORTEST_CHAIN);
    const bool serves = width <= GW_MAX_WIDTH_SINGLE && noise <= 0.5 * problem->tolerance;
    return serves ? problem->precision : GW_DOUBLE;
}

/* Columns are about as wide as a bundle of targets is long. */
static bool choose_bins(const search *state, double neighbours, gw_laplace_choice *choice) {
    const double bundle_sides = cbrt(neighbours / (4 * GW_PI / 3 * state->rates.bundle));
    gw_bins *bins = &choice->bins;
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        bins->reach[axis] =
            axis ? (int)fmin(fmax(round(bundle_sides), 1), MOST_COLUMNS) : COLUMN_BINS;
        bins->low[axis] = state->problem->low[axis];
        bins->scale[axis] = bins->reach[axis] / choice->cutoff;
        bins->counts[axis] = (int)(state->problem->extent[axis] * bins->scale[axis]) + 1;
        count *= bins->counts[axis];
    }
    return count < INT32_MAX;
}

gw_job gw_laplace_job(const gw_laplace_problem *problem, const gw_laplace_choice *choice, int set) {
    gw_job job = choice->job;
    job.points = problem->sets[set].count;
    job.spreads = set == GW_SOURCES;
    return job;
}

static gw_cost smooth_cost(const search *state, const gw_laplace_choice *choice) {
    const gw_laplace_problem *problem = state->problem;
    const gw_context *context = state->context;
    gw_cost cost = gw_fourier_on(context)->cost(context, &choice->fourier);
    cost.seconds *= 2;
    for (int set = GW_SOURCES; set <= GW_TARGETS; set++) {
        const gw_job job = gw_laplace_job(problem, choice, set);
        gw_candidate best[2];
        gw_choose_methods(context, &job, best);
        cost.seconds += job.spreads ? best[1].spread : best[0].interpolate;
        if (job.spreads || !problem->same)
            cost.bytes += gw_gridding_on(context)->bytes(context, &job, best[job.spreads].method);
    }

    const double value = gw_value_bytes(&choice->job);
    const double mode_bytes = gw_volume(choice->fourier.modes) * value;
    const double points = count_of(problem, GW_SOURCES) + count_of(problem, GW_TARGETS);
    const double passes = problem->once ? 1 + 1 / (double)problem->batch : 1;
    return (gw_cost){passes * (cost.seconds + 3 * mode_bytes * state->rates.byte),
                     cost.bytes + 1.08 * mode_bytes + points * (value + sizeof(uint32_t))};
}

/* Sets the choice's cost, and returns the part of it that a finer grid could only add to. */
static double evaluate(const search *state, gw_laplace_choice *choice) {
    const gw_laplace_problem *problem = state->problem;
    gw_job *job = &choice->job;
    const double sources = count_of(problem, GW_SOURCES);
    const double share = gw_census_within(state->census, choice->cutoff);
    job->precision = choice->fourier.precision = grid_precision(problem, job->width);
    gw_limit_rounding(job, 1, problem->tolerance);
    if (!choose_bins(state, share * sources, choice) || job->cells[0] * job->cells[1] > INT32_MAX ||
        job->cells[2] > UINT16_MAX) {
        choice->cost = (gw_cost){INFINITY, INFINITY};
        return INFINITY;
    }

    /* A bundle meets the sources in a ball that is larger by about its own radius. */
    const double met =
        fmin(pow(cbrt(share * sources) + cbrt(1.5 * state->rates.bundle), 3), sources);
    const double extra = 0.7 * choice->bandwidth + 9;
    const gw_laplace_choice near =
        choose_slices(state->context, problem, &state->rates, met, extra);
    const gw_cost smooth = smooth_cost(state, choice);
    choice->slices = near.slices;
    choice->cost = (gw_cost){
        near.cost.seconds + smooth.seconds + fixed_seconds(problem, &state->rates),
        near.cost.bytes + smooth.bytes + (double)gw_bin_count(&choice->bins) * sizeof(uint32_t)};
    return smooth.seconds;
}

gw_laplace_choice gw_laplace_choose_fast(const gw_context *context,
                                         const gw_laplace_problem *problem, const gw_census *census,
                                         double bytes) {
    const search state = {context, problem, census, rates_for(context, problem)};
    gw_laplace_choice best = {.cost = {INFINITY, INFINITY}};
    for (int widening = 0; widening < GW_LAPLACE_WIDTHS; widening++)
        for (int64_t cells = 16; cells <= MOST_CELLS; cells = gw_smooth_size(cells + 1, 5)) {
            const gw_resolution resolution =
                gw_resolution_for(tolerance_on(&state, cells), widening);
            gw_laplace_choice choice = fit_grid(problem, &resolution, cells);
            const double grid_seconds = evaluate(&state, &choice);
            if (gw_better_cost(choice.cost, best.cost, bytes))
                best = choice;
            /* Points that crowd a coarse grid may be slower to spread than on the next. */
            if (grid_seconds > 2 * best.cost.seconds || choice.cost.bytes > 2 * bytes)
                break;
        }
    return best;
}
