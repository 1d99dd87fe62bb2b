/* A wider window meets the tolerance on a smaller grid. For each width the planner finds the least
 * oversampling that does, rounds it up to grids of several kinds, and prices each with the
 * device's cost models. Those give plain seconds; what is worth how much is decided here. */
#include "nufft/planner.h"

#include "window/smooth.h"

/* Errors this close to the least are as good as the least, and far cheaper. */
static const double NEAR_ENOUGH = 1.15;

/* A choice in use stays, with its FFT tables, unless it takes this many times the best one's time.
 */
static const double HYSTERESIS = 1.1;

/* With this gain, a difference over a step of 1e-8 is good to about 1e-5. */
static const double QUIET_GAIN = 100;
static const double SMALL_VALUES = 1e6, ROOMY_BYTES_PER_VALUE = 1024;

/* On the FFT's time. Of two choices that are about as quick, the smaller grid saves memory, and
 * leaves more of the cache to the points. */
static const double GRID_PRICE = 1.2;

/* What a plan on the CPU may spend on speed: little beyond a lean grid and its sorted points. */
static const double LEAN_OVERSAMPLING = 1.4, SPARE_BYTES = 1 << 20, SPARE_BYTES_PER_POINT = 8;

typedef struct search {
    const gw_context *context;
    const gw_request *request;
    double target; /* for the bound on the error */
    gw_choice best;
    void (*visit)(void *state, const gw_choice *choice); /* or null */
    void *visitor;
} search;

/* ---- Errors ---- */

static gw_passband band_at(const gw_request *request, double oversampling) {
    gw_passband band = {.dim = request->job.dim};
    for (int axis = 0; axis < band.dim; axis++) {
        band.modes[axis] = request->edge_share ? request->edge_share : (double)request->modes[axis];
        band.ratio[axis] = oversampling;
    }
    return band;
}

static gw_passband band_on(const gw_request *request, const int64_t cells[3]) {
    gw_passband band = band_at(request, request->oversampling);
    for (int axis = 0; axis < 3 && !request->job.spread_only; axis++)
        band.ratio[axis] = (double)cells[axis] / (double)request->modes[axis];
    return band;
}

/* Past a small problem, the limit soon rises out of the way. */
double gw_most_gain(gw_precision precision, double values, double oversampling, double bytes) {
    if (precision != GW_DOUBLE || oversampling || bytes < ROOMY_BYTES_PER_VALUE * values)
        return 0;
    return QUIET_GAIN * pow(fmax(values / SMALL_VALUES, 1), 4);
}

double gw_total_error(gw_precision precision, double aliasing, gw_gain gain, double most_gain) {
    if (most_gain && gain.mean > most_gain)
        return INFINITY;
    const double rounding = gw_rounding_bound(precision, gain, GW_SHORTEST_CHAIN);
    return sqrt(aliasing * aliasing + rounding * rounding);
}

/* The aliasing at a point goes with the grid's values within half a window of it. In type 3 they
 * fall towards the ends of the frequencies, which are then multiplied up again, error and all. On a
 * short grid, half a window is a large part of that fall. */
static double leakage(const gw_request *request, int width, const gw_passband *band) {
    if (request->later_gain.slope == 0)
        return 1;
    double cells = INFINITY;
    for (int axis = 0; axis < band->dim; axis++)
        cells = fmin(cells, (double)request->modes[axis] * band->ratio[axis]);
    const double fall = request->later_gain.slope * GW_PI * width / cells; /* of the logarithm */
    return fmin(sqrt(cosh(2 * fall)), request->later_gain.edge);
}

static double error_of(const gw_request *request, int width, const gw_passband *band,
                       gw_gain *gain) {
    const gw_precision precision = request->job.precision;
    *gain = request->later_gain;
    if (request->job.spread_only)
        return hypot(gw_plain_aliasing(width, band), gw_rounding_bound(precision, *gain, 1));
    const gw_gain own = gw_levelled_gain(width, band);
    gain->mean *= own.mean;
    gain->peak *= own.peak;
    double aliasing = gw_levelled_aliasing(width, band) * leakage(request, width, band);
    if (request->in_step)
        aliasing = gw_aliasing_in_step(aliasing);
    return gw_total_error(precision, aliasing, *gain, request->most_gain);
}

static double error_at(const void *state, int width, double oversampling) {
    const gw_request *request = state;
    const gw_passband band = band_at(request, oversampling);
    gw_gain gain;
    return error_of(request, width, &band, &gain);
}

/* The error falls with the width until rounding takes over. */
double gw_least_of(gw_error_curve *error, const void *state, gw_precision precision,
                   double oversampling) {
    double least = INFINITY;
    for (int width = gw_max_width(precision); width >= GW_MIN_WIDTH; width--) {
        const double next = error(state, width, oversampling);
        if (next > 2 * least)
            break;
        least = fmin(least, next);
    }
    return NEAR_ENOUGH * least;
}

double gw_least_error(const gw_request *request) {
    const double most = request->job.spread_only ? request->oversampling
                                                 : gw_most_oversampling(request->oversampling);
    return gw_least_of(error_at, request, request->job.precision, most);
}

/* An oversampling, and the logarithm of its error over the one aimed at. */
typedef struct probe {
    double oversampling, excess;
} probe;

/* The logarithm of the error is nearly linear in the decay rate, so false position takes three or
 * four steps. Halving the far end's weight keeps it quick where rounding bends the line. */
static double solve(gw_error_curve *error, const void *state, int width, double target,
                    double least) {
    const double slack = 0.005, aim = target * exp(-slack);
    probe low = {least, log(error(state, width, least) / aim)};
    if (low.excess <= slack)
        return low.oversampling;
    probe high = {GW_MAX_OVERSAMPLING, log(error(state, width, GW_MAX_OVERSAMPLING) / aim)};
    if (high.excess > slack)
        return 0;
    const probe *moved = NULL;
    for (double gap = high.excess; gap < -slack && high.oversampling > 1.001 * low.oversampling;) {
        const double share = isinf(low.excess) ? 0.5 : low.excess / (low.excess - high.excess);
        const double rate = (1 - share) * gw_decay_rate(low.oversampling) +
                            share * gw_decay_rate(high.oversampling);
        const double oversampling = gw_oversampling_at(rate);
        const probe next = {oversampling, log(error(state, width, oversampling) / aim)};
        probe *end = next.excess <= slack ? &high : &low, *other = end == &high ? &low : &high;
        other->excess /= end == moved ? 2 : 1;
        gap = end == &high ? next.excess : gap;
        *end = next;
        moved = end;
    }
    return high.oversampling;
}

static double aliasing_at(const void *dim, int width, double oversampling) {
    const gw_passband band = {*(const int *)dim,
                              {INFINITY, INFINITY, INFINITY},
                              {oversampling, oversampling, oversampling}};
    return gw_levelled_aliasing(width, &band);
}

/* The aliasing is quick to find, and usually decides alone. */
double gw_least_oversampling(gw_error_curve *error, const void *state, int dim, int width,
                             double target) {
    const double least = solve(aliasing_at, &dim, width, target, GW_MIN_OVERSAMPLING);
    return least > 0 ? solve(error, state, width, target, least) : 0;
}

/* ---- Prices ---- */

gw_fourier_job gw_fourier_job_of(const gw_choice *choice, gw_mode_order order) {
    const gw_job *job = &choice->job;
    return (gw_fourier_job){job->precision,
                            job->dim,
                            {choice->modes[0], choice->modes[1], choice->modes[2]},
                            {job->cells[0], job->cells[1], job->cells[2]},
                            job->group,
                            order,
                            .gauged = true,
                            .repeatable = job->repeatable};
}

/* On the CPU, a grid past the spare memory must speed up the gridding by as much as it is larger.
 */
double gw_charge(const gw_context *context, const gw_choice *choice, double gridding, double fft) {
    const gw_job *job = &choice->job;
    if (gw_on_cpu(context)) {
        const double allowed = pow(LEAN_OVERSAMPLING, job->dim) *
                                   gw_complex_array_bytes(job->precision, choice->modes) +
                               SPARE_BYTES +
                               SPARE_BYTES_PER_POINT * (double)job->points / (double)job->items;
        gridding *= fmax(1, gw_grid_bytes(job) / allowed);
    }
    return gridding + GRID_PRICE * fft;
}

void gw_price(const gw_context *context, gw_choice *choice) {
    const gw_job *job = &choice->job;
    gw_candidate best[2];
    gw_choose_methods(context, job, best);
    const gw_candidate *own = &best[job->spreads];
    choice->method = own->method;
    choice->set_up = own->set_up;
    choice->round_trip = own->spread + own->interpolate;
    choice->cost = (gw_cost){job->spreads ? own->spread : own->interpolate,
                             gw_gridding_on(context)->bytes(context, job, own->method)};
    if (job->spread_only)
        return;
    const gw_fourier_job fourier = gw_fourier_job_of(choice, GW_ORDER_CENTERED);
    const gw_cost fft = gw_fourier_on(context)->cost(context, &fourier);
    /* Both directions count, so that types 1 and 2 choose alike and are exact adjoints. */
    const double gridding = (best[0].interpolate + best[1].spread) / 2;
    choice->cost.seconds = gw_charge(context, choice, gridding, fft.seconds);
    choice->cost.bytes += fft.bytes;
    choice->round_trip += 2 * fft.seconds;
}

static int64_t best_group(const gw_context *context, const gw_job *job, int64_t batch) {
    const double spare = SPARE_BYTES + SPARE_BYTES_PER_POINT * (double)job->points;
    return context->backend->best_group(context, gw_grid_bytes(job), spare, batch);
}

void gw_set_group(const gw_context *context, gw_choice *choice, int64_t group) {
    choice->job.group = group;
    choice->cost.bytes = gw_gridding_on(context)->bytes(context, &choice->job, choice->method);
    const gw_fourier_job fourier = gw_fourier_job_of(choice, GW_ORDER_CENTERED);
    if (!choice->job.spread_only)
        choice->cost.bytes += gw_fourier_on(context)->cost(context, &fourier).bytes;
}

double gw_crowd_bytes(const gw_context *context, const gw_choice *choice) {
    if (!gw_on_cpu(context) || !choice->job.lean)
        return 0;
    const gw_gridding_table *gridding = gw_gridding_on(context);
    gw_job roomy = choice->job;
    roomy.lean = false;
    return gridding->bytes(context, &roomy, choice->method) -
           gridding->bytes(context, &choice->job, choice->method);
}

int64_t gw_larger_group(const gw_context *context, const gw_choice *choice, int64_t batch,
                        double beside, double bytes) {
    gw_choice larger = *choice;
    for (int64_t most = best_group(context, &choice->job, batch); most > choice->job.group;
         most = larger.job.group * 3 / 4) {
        gw_set_group(context, &larger, gw_even_group(batch, most));
        if (larger.cost.bytes + beside * (double)(larger.job.group - choice->job.group) <= bytes)
            return gw_max(larger.job.group, choice->job.group);
    }
    return choice->job.group;
}

/* Where memory is short, gives up the unsorted copy of the points, then shrinks the group, and then
 * drops the room for crowds and presorting. */
static void choose_group(const gw_context *context, const gw_request *request, gw_choice *choice) {
    gw_job *job = &choice->job;
    job->batch = request->batch;
    int64_t most = best_group(context, job, request->batch);
    for (;;) {
        job->group = gw_even_group(request->batch, most);
        gw_price(context, choice);
        if (choice->cost.bytes <= request->bytes || job->lean)
            return;
        job->lean = job->one_order && job->group == 1;
        if (job->one_order && !job->lean)
            most = job->group * 3 / 4;
        job->one_order = true;
    }
}

/* ---- Searching ---- */

static gw_choice evaluate(const search *state, int width, const int64_t cells[3]) {
    const gw_request *request = state->request;
    gw_choice choice = {.job = request->job};
    choice.job.width = width;
    for (int axis = 0; axis < 3; axis++) {
        choice.job.cells[axis] = cells[axis];
        choice.modes[axis] = request->modes[axis];
    }
    const gw_passband band = band_on(request, cells);
    choice.oversampling = gw_passband_oversampling(&band);
    choice.levelled = !request->job.spread_only;
    gw_gain gain;
    choice.error = error_of(request, width, &band, &gain);
    gw_limit_rounding(&choice.job, gain.mean, fmax(state->target, choice.error));
    choose_group(state->context, request, &choice);
    return choice;
}

static void consider(search *state, int width, const int64_t cells[3]) {
    const gw_choice choice = evaluate(state, width, cells);
    if (state->visit)
        state->visit(state->visitor, &choice);
    if (gw_better_cost(choice.cost, state->best.cost, state->request->bytes))
        state->best = choice;
}

/* The least size of one kind: with no prime factor above `kind`, or else 2^k or 5 * 2^k. */
enum {
    TWOS_AND_A_FIVE = 0
};

static int64_t round_up_size(int64_t least, int kind) {
    return kind == TWOS_AND_A_FIVE
               ? gw_min(gw_smooth_size(least, 2), 5 * gw_smooth_size(gw_divide_up(least, 5), 2))
               : gw_smooth_size(least, kind);
}

static void round_up_grid(const gw_request *request, double oversampling, int kind,
                          int64_t cells[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const int64_t least = (int64_t)ceil(oversampling * (double)request->modes[axis]);
        cells[axis] = axis < request->job.dim ? round_up_size(least, kind) : 1;
    }
}

/* Smaller factors make a faster FFT, which may pay for a larger grid. */
static void consider_grids(search *state, int width, double oversampling) {
    static const int kinds[] = {7, 5, 3, TWOS_AND_A_FIVE, 2};
    double previous_volume = 0;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        int64_t cells[3];
        round_up_grid(state->request, oversampling, kinds[i], cells);
        if (gw_volume(cells) != previous_volume)
            consider(state, width, cells);
        previous_volume = gw_volume(cells);
    }
}

static void search_all(search *state) {
    const gw_request *request = state->request;
    for (int width = GW_MIN_WIDTH; width <= gw_max_width(request->job.precision); width++) {
        const double oversampling =
            gw_least_oversampling(error_at, request, request->job.dim, width, state->target);
        if (oversampling > 0)
            consider_grids(state, width, oversampling);
        if (oversampling == GW_MIN_OVERSAMPLING)
            return;
    }
}

/* With the grid given, the narrowest window that meets the target is the cheapest. A grid that is
 * `optional` must fit. */
static void search_widths(search *state, const int64_t cells[3], bool optional) {
    const gw_request *request = state->request;
    for (int width = GW_MIN_WIDTH; width <= gw_max_width(request->job.precision); width++) {
        const gw_choice choice = evaluate(state, width, cells);
        if (choice.error < state->best.error && !(optional && choice.cost.bytes > request->bytes))
            state->best = choice;
        if (choice.error <= state->target)
            return;
    }
}

static void search_fixed(search *state) {
    const gw_request *request = state->request;
    const double fixed = request->oversampling;
    if (request->job.spread_only) {
        search_widths(state, request->modes, false);
        return;
    }
    for (int step = 0; step <= GW_GROWTH_STEPS && state->best.error > state->target; step++) {
        int64_t cells[3];
        round_up_grid(request, gw_grown_oversampling(fixed, step), 7, cells);
        search_widths(state, cells, step > 0);
    }
}

static bool serves(const search *state, const gw_choice *choice) {
    return choice->error <= state->target && choice->cost.bytes <= state->request->bytes;
}

/* Whether a choice serves, under conditions like those of its last search. */
static bool needs_no_search(const search *state, const gw_choice *choice) {
    if (state->request->afresh && (choice->cost.seconds != choice->searched.seconds ||
                                   state->request->target != choice->searched.asked))
        return false;
    return serves(state, choice) && gw_alike(choice->cost.seconds, choice->searched.seconds) &&
           gw_alike(fmax(state->target, choice->searched.target), choice->searched.target);
}

bool gw_refit(const gw_context *context, const gw_request *request, gw_choice *choice) {
    const search state = {context, request, .target = choice->searched.target};
    const gw_choice rough = *choice;
    *choice = evaluate(&state, rough.job.width, rough.job.cells);
    choice->searched = rough.searched;
    return choice->cost.bytes <= request->bytes;
}

void gw_list_choices(const gw_context *context, const gw_request *request,
                     void (*visit)(void *state, const gw_choice *choice), void *state) {
    search_all(&(search){context, request, fmax(request->target, gw_least_error(request)),
                         .visit = visit, .visitor = state});
}

bool gw_choose(const gw_context *context, const gw_request *request, const gw_choice *previous,
               gw_choice *choice) {
    search state = {
        .context = context,
        .request = request,
        .target = request->target,
        .best = {.error = INFINITY, .cost = {INFINITY, INFINITY}},
    };
    bool may_stay = previous && !request->oversampling;
    if (may_stay) {
        *choice = evaluate(&state, previous->job.width, previous->job.cells);
        may_stay = !request->afresh || choice->error == previous->error;
        choice->searched = previous->searched;
        if (may_stay && needs_no_search(&state, choice)) /* before the slower least error */
            return true;
    }
    state.target = fmax(state.target, gw_least_error(request));
    may_stay = may_stay && serves(&state, choice);
    if (may_stay && needs_no_search(&state, choice))
        return true;

    if (request->oversampling)
        search_fixed(&state);
    else
        search_all(&state);
    if (!may_stay || request->afresh || choice->cost.seconds > HYSTERESIS * state.best.cost.seconds)
        *choice = state.best;
    choice->searched.seconds = choice->cost.seconds;
    choice->searched.target = state.target;
    choice->searched.asked = request->target;
    return choice->cost.bytes <= request->bytes;
}
