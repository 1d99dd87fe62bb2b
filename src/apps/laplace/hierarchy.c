/* Evenly spread points need one or two levels that hold them all, and a census shows that. Any
 * others get an outline.
 *
 * A level then leads from one scale to a finer one: it serves the dense targets of the first, has
 * the cutoff of the second, and leaves that one's dense targets to the next level. The last level
 * may have any cutoff, and sums all that is left. So the best levels are a shortest path through
 * the scales, which is found from the finest up with a rough model. The full model then chooses
 * each level's window and grid. */
#include "apps/laplace/hierarchy.h"

#include "apps/laplace/scales.h"

enum {
    CLUMP_BUNDLES = 32,  /* the most in a clump */
    MOST_DOUBLINGS = 30, /* of the price of memory */
    EXTRA_SCALES = 3     /* past the finest, that the last level may reach */
};

/* Points closer together than this leave the split too little room above GW_LEAST_DISTANCE. */
static const double LEAST_DIAMETER = 1e-13;

/* The share of a sparse target's pairs that stay near when the cutoff is halved. It is 1/4 on a
 * surface, and 1/8 in a volume. */
static const double DECAY = 1.0 / 6;

/* In cutoffs of the level before: the sides of regions to try, and one that never needs much
 * memory. */
static const double LONGEST_SIDE = 48, SHORTEST_SIDE = 1, MODEST_SIDE = 8, SIDE_STEP = 0.7;

/* The cutoff of a coarse level before one that is whole too, over what that would have alone. */
static const double COARSENING = 3.5;

/* Memory has a price in time: that of some passes over it. The price rises as far as MOST_PASSES to
 * keep the levels within an allowance and so many bytes for each point, and further only to keep
 * them within the plan's limit. */
static const double BYTES_PER_POINT = 800, ALLOWANCE = 64e6, MOST_PASSES = 8;

/* The best way to serve the dense targets of one scale, or at the start all targets. */
typedef struct route {
    int64_t tiling;
    int64_t next; /* the route that follows this level, or 0 if it is the last */
    gw_cost cost; /* of this level and those that follow */
} route;

/* Route 0 serves all the targets, and route i + 1 the dense ones of scale i. So the first level of
 * route i has the cutoff of scale i, or a shorter one. */
typedef struct search {
    gw_planner planner;
    gw_rough_model model;
    gw_hierarchy *hierarchy;
    double neighbours; /* from which a target is dense */
    gw_scales scales;
    gw_list tilings; /* by scale; the first is the whole problem */
    gw_list routes;
} search;

static gw_cover whole_cover(const gw_laplace_problem *problem) {
    gw_cover cover = {.outer = INFINITY};
    gw_cover_include(&cover, &problem->whole, gw_count_of(problem, GW_SOURCES),
                     gw_count_of(problem, GW_TARGETS));
    return cover;
}

/* The levels share their working arrays, so only the largest of each kind counts. */
static gw_status add_level(gw_hierarchy *hierarchy, const gw_level_choice *choice) {
    const gw_level_choice *levels = hierarchy->levels.items;
    double modes = 0, entries = 0;
    for (int64_t i = 0; i < hierarchy->levels.count; i++) {
        modes = fmax(modes, levels[i].working.modes);
        entries = fmax(entries, levels[i].working.entries);
    }
    hierarchy->cost = gw_cost_sum(hierarchy->cost, choice->cost);
    hierarchy->cost.bytes -=
        fmin(modes, choice->working.modes) + fmin(entries, choice->working.entries);
    return gw_list_append(&hierarchy->levels, choice, sizeof *choice);
}

/* ---- Even points ---- */

static double pairs_in_census(const void *state, double cutoff) {
    const gw_planner *planner = state;
    return gw_census_within(planner->census, cutoff) * gw_count_of(planner->problem, GW_SOURCES) *
           gw_count_of(planner->problem, GW_TARGETS);
}

static double given_pairs(const void *state, double cutoff) {
    (void)cutoff;
    return *(const double *)state;
}

/* Whether a level takes so little time that more could not repay their setting up. */
static bool is_brief(const gw_planner *planner, const gw_level_choice *level) {
    const gw_laplace_problem *problem = planner->problem;
    const double set_ups = 0.5 + (problem->once ? 2 / (double)problem->batch : 0);
    return level->cost.seconds <= set_ups * planner->rates.set_up;
}

/* One level needs a period of twice the span. After a coarse one it needs little more than the
 * span, for the price of gridding twice. Returns the number of levels. */
static int choose_whole_levels(const gw_planner *planner, double bytes, gw_level_choice levels[2]) {
    gw_cover whole = whole_cover(planner->problem);
    const gw_near_load all = {whole.entries[GW_TARGETS], pairs_in_census, planner, 0};
    levels[0] = gw_choose_level(planner, &whole, &all, INFINITY, bytes);
    const double cutoff = COARSENING * levels[0].cutoff;
    if (!isfinite(levels[0].cost.seconds) || is_brief(planner, levels) ||
        cutoff > gw_longest_span(&whole))
        return 1;

    const gw_near_load none = {0, given_pairs, &(double){0}, 0};
    const gw_level_choice coarse = gw_choose_level_at(planner, &whole, &none, cutoff);
    whole.outer = cutoff;
    levels[1] = gw_choose_level(planner, &whole, &all, levels[0].cost.seconds - coarse.cost.seconds,
                                bytes - coarse.cost.bytes);
    if (!gw_better_cost(gw_cost_sum(coarse.cost, levels[1].cost), levels[0].cost, bytes))
        return 1;
    levels[0] = coarse;
    return 2;
}

/* Whether levels that hold all the points will do: the targets have few neighbours, or no more than
 * even points would give them, or the sum is brief anyway. */
static bool are_even_enough(const search *state, const gw_level_choice *last) {
    const gw_laplace_problem *problem = state->planner.problem;
    const double share = gw_census_within(state->planner.census, last->cutoff);
    double even_share = 1;
    for (int axis = 0; axis < 3; axis++)
        even_share *= fmin(1, 2 * last->cutoff / last->cover.extent[axis]);
    return share * gw_count_of(problem, GW_SOURCES) <= state->neighbours / 3 ||
           (share <= even_share && even_share < 0.1) || is_brief(&state->planner, last);
}

/* ---- Near pairs ---- */

/* Of a route's targets, at one scale. */
typedef struct near_pairs {
    double dense, sparse;
} near_pairs;

static near_pairs pairs_after(const search *state, near_pairs before, int64_t index) {
    if (index >= state->scales.scales.count)
        return (near_pairs){before.dense, DECAY * before.sparse};
    const gw_scale *scale = gw_scale_at(&state->scales, index);
    return (near_pairs){scale->dense_pairs, DECAY * before.sparse + scale->sparse_pairs};
}

static near_pairs pairs_before(const search *state, int64_t first) {
    const gw_laplace_problem *problem = state->planner.problem;
    return (near_pairs){first > 0
                            ? gw_scale_at(&state->scales, first - 1)->dense_pairs
                            : gw_count_of(problem, GW_SOURCES) * gw_count_of(problem, GW_TARGETS),
                        0};
}

/* At a `fraction` of the way from one scale to the next. */
static double pairs_between(near_pairs before, near_pairs after, double fraction) {
    const double from = before.dense + before.sparse + 1, to = after.dense + after.sparse + 1;
    return from * pow(to / from, fraction);
}

typedef struct level_pairs {
    const search *state;
    int64_t route;
} level_pairs;

static double pairs_of_last_level(const void *state, double cutoff) {
    const level_pairs *level = state;
    const double depth = log2(gw_scale_at(&level->state->scales, 0)->cutoff / cutoff);
    near_pairs before = pairs_before(level->state, level->route);
    for (int64_t index = level->route;; index++) {
        const near_pairs after = pairs_after(level->state, before, index);
        if ((double)index >= depth)
            return pairs_between(before, after, fmax(depth + 1 - (double)index, 0));
        before = after;
    }
}

/* ---- The shortest path ---- */

static double volume_of(const gw_cover *cover) {
    double volume = (double)cover->regions;
    for (int axis = 0; axis < 3; axis++)
        volume *= cover->span[axis] / cover->outer + 1;
    return volume;
}

/* Small regions follow thin shapes closely, and large ones have less margin. */
static gw_status list_tilings(search *state) {
    const gw_tiling whole = {-1, .cover = whole_cover(state->planner.problem)};
    GW_TRY(gw_list_append(&state->tilings, &whole, sizeof whole));
    for (int64_t index = 0; index < state->scales.scales.count - 1; index++) {
        const double cutoff = gw_scale_at(&state->scales, index)->cutoff;
        double least_volume = INFINITY;
        gw_tiling tiling = {index, .side = LONGEST_SIDE * cutoff};
        while (tiling.side >= SHORTEST_SIDE * cutoff) {
            GW_TRY(gw_complete_tiling(&state->hierarchy->outline, &state->scales, &tiling, NULL));
            GW_TRY(gw_list_append(&state->tilings, &tiling, sizeof tiling));
            least_volume = fmin(least_volume, volume_of(&tiling.cover));
            if (volume_of(&tiling.cover) > 2 * least_volume && tiling.side < MODEST_SIDE * cutoff)
                break;
            tiling.side = SIDE_STEP * tiling.longest;
        }
    }
    return GW_OK;
}

static void consider(const search *state, route *best, route candidate) {
    if (gw_price_of(&state->planner, candidate.cost) < gw_price_of(&state->planner, best->cost))
        *best = candidate;
}

static gw_cost rough_cost(const search *state, const gw_cover *cover, double cutoff, double pairs,
                          double targets) {
    gw_cost cost = gw_rough_grid_cost(&state->planner, &state->model, cover, cutoff);
    cost.seconds += gw_rough_near_seconds(&state->planner, &state->model, pairs, targets);
    return cost;
}

/* Tries every level that has this tiling. The finer routes are known. */
static void try_tiling(const search *state, int64_t number) {
    const gw_tiling *tiling = (const gw_tiling *)state->tilings.items + number;
    const gw_cover *cover = &tiling->cover;
    const int64_t first = tiling->scale + 1, scales = state->scales.scales.count;
    const double targets = cover->entries[GW_TARGETS];
    route *routes = state->routes.items, *best = &routes[first];
    near_pairs before = pairs_before(state, first);
    double cutoff = gw_scale_at(&state->scales, first)->cutoff;
    for (int64_t index = first; index < scales + EXTRA_SCALES && cutoff >= GW_LEAST_CUTOFF;
         index++) {
        const near_pairs pairs = pairs_after(state, before, index);
        for (int halves = 1; halves <= 2; halves++)
            consider(state, best,
                     (route){number, 0,
                             rough_cost(state, cover, halves == 1 ? sqrt(2) * cutoff : cutoff,
                                        pairs_between(before, pairs, halves / 2.0), targets)});
        const double passed_on =
            index < scales ? gw_scale_at(&state->scales, index)->dense_targets : 0;
        const gw_cost cost = rough_cost(state, cover, cutoff, pairs.sparse, targets - passed_on);
        if (index + 1 < scales)
            consider(state, best,
                     (route){number, index + 1, gw_cost_sum(cost, routes[index + 1].cost)});
        if (!isfinite(cost.bytes))
            break;
        before = pairs;
        cutoff /= 2;
    }
}

static gw_cost find_routes(const search *state) {
    route *routes = state->routes.items;
    for (int64_t i = 0; i < state->routes.count; i++)
        routes[i] = (route){.cost = {INFINITY, INFINITY}};
    for (int64_t number = state->tilings.count - 1; number >= 0; number--)
        try_tiling(state, number);
    return routes[0].cost;
}

/* Chooses the level that starts a route. If it is the last, it holds at most `bytes` if it can. */
static gw_status follow(search *state, int64_t number, double bytes) {
    gw_hierarchy *hierarchy = state->hierarchy;
    const route *taken = (const route *)state->routes.items + number;
    gw_tiling tiling = ((const gw_tiling *)state->tilings.items)[taken->tiling];
    GW_TRY(number > 0 ? gw_complete_tiling(&hierarchy->outline, &state->scales, &tiling,
                                           &hierarchy->regions)
                      : gw_list_append(&hierarchy->regions, &state->planner.problem->whole,
                                       sizeof(gw_region)));
    const level_pairs pairs = {state, number};
    gw_near_load load = {tiling.cover.entries[GW_TARGETS], pairs_of_last_level, &pairs, 0};
    if (taken->next == 0) {
        const gw_level_choice choice =
            gw_choose_level(&state->planner, &tiling.cover, &load, INFINITY, bytes);
        return add_level(hierarchy, &choice);
    }

    near_pairs near = pairs_before(state, number);
    for (int64_t index = number; index < taken->next; index++)
        near = pairs_after(state, near, index);
    const gw_scale *scale = gw_scale_at(&state->scales, taken->next - 1);
    load = (gw_near_load){load.targets - scale->dense_targets, given_pairs, &near.sparse,
                          state->neighbours / 3};
    const gw_level_choice choice =
        gw_choose_level_at(&state->planner, &tiling.cover, &load, scale->cutoff);
    return add_level(hierarchy, &choice);
}

/* Doubles the price of memory until the levels fit or, if none do, until little else counts. */
static gw_status choose_levels(gw_context *context, search *state, double bytes) {
    gw_planner *planner = &state->planner;
    gw_hierarchy *hierarchy = state->hierarchy;
    const gw_cover whole = whole_cover(planner->problem);
    GW_TRY(gw_scales_find(context, &hierarchy->outline, gw_longest_span(&whole), state->neighbours,
                          &state->scales));
    GW_TRY(list_tilings(state));
    GW_TRY(gw_list_resize(&state->routes, state->scales.scales.count, sizeof(route)));
    state->model = gw_rough_model_for(planner);

    const gw_cost piles = hierarchy->cost;
    const double room = bytes - piles.bytes;
    const double wanted =
        fmin(room, ALLOWANCE + BYTES_PER_POINT * gw_count_of_both(planner->problem));
    for (int doublings = 0; doublings < MOST_DOUBLINGS; doublings++) {
        const double passes = ldexp(1, doublings);
        planner->byte_price = passes * planner->rates.byte;
        if (find_routes(state).bytes > wanted && passes < MOST_PASSES)
            continue;
        hierarchy->levels.count = hierarchy->regions.count = 0;
        hierarchy->cost = piles;
        int64_t number = 0;
        do {
            GW_TRY(follow(state, number, room));
            number = ((const route *)state->routes.items)[number].next;
        } while (number > 0);
        if (hierarchy->cost.bytes <= bytes)
            break;
    }
    return GW_OK;
}

static bool may_split(const gw_laplace_problem *problem, const gw_census *census) {
    return gw_laplace_diameter(problem) >= LEAST_DIAMETER && !gw_too_many_coincide(problem, census);
}

/* If the m charges at a blurred place have one sign, their errors add up as those of m^2 random
 * ones do. Separate targets may all be there. */
static void allow_for_repeats(const gw_laplace_problem *problem, const gw_repeats *repeats,
                              gw_census *census) {
    const double most = repeats->most_blurred * gw_count_of(problem, GW_SOURCES);
    census->left_out = fmax(census->left_out, repeats->others);
    census->blurred = most * (problem->same ? repeats->blurred : repeats->most_blurred);
    census->copies = repeats->copies;
    census->repeats = repeats->others > 0 || repeats->blurred > 0;
}

static gw_status choose(gw_context *context, search *state, gw_census *census, double bytes) {
    const gw_laplace_problem *problem = state->planner.problem;
    gw_hierarchy *hierarchy = state->hierarchy;
    bool needs_outline = !may_split(problem, census);
    if (!needs_outline)
        GW_TRY(gw_repeats_dominate(context, &problem->sets[GW_SOURCES], &needs_outline,
                                   &census->copies));
    if (!needs_outline) {
        gw_level_choice levels[2];
        const int count = choose_whole_levels(&state->planner, bytes, levels);
        if (are_even_enough(state, &levels[count - 1])) {
            for (int i = 0; i < count; i++) {
                GW_TRY(gw_list_append(&hierarchy->regions, &problem->whole, sizeof(gw_region)));
                GW_TRY(add_level(hierarchy, &levels[i]));
            }
            return GW_OK;
        }
    }

    gw_outline *outline = &hierarchy->outline;
    GW_TRY(gw_outline_take(context, problem, CLUMP_BUNDLES * state->planner.rates.bundle, outline));
    if (outline->pile_count > 0) {
        hierarchy->cost =
            gw_choose_direct(context, problem, GW_DOUBLE, (double)outline->pile_count).cost;
        gw_census_exclude(census, &outline->piles);
    }
    allow_for_repeats(problem, &outline->repeats, census);
    if (!outline->trees[GW_SOURCES].nodes)
        return GW_OK;
    if (may_split(problem, census))
        return choose_levels(context, state, bytes);
    hierarchy->cost = (gw_cost){INFINITY, INFINITY};
    return GW_OK;
}

gw_status gw_hierarchy_choose(gw_context *context, const gw_laplace_problem *problem, double bytes,
                              gw_hierarchy *hierarchy) {
    gw_census census;
    GW_TRY(gw_census_take(context, problem, &census));

    search state = {{context, problem, &census,
                     gw_laplace_on(context)->rates(context, problem->pair_precision), 0},
                    .hierarchy = hierarchy};
    /* A tighter tolerance makes grids dearer than it does pairs. */
    state.neighbours =
        state.planner.rates.neighbours * log(fmin(problem->tolerance, 1e-3)) / log(1e-6);
    const gw_status status = choose(context, &state, &census, bytes);
    gw_scales_release(&state.scales);
    gw_list_release(&state.tilings);
    gw_list_release(&state.routes);
    return status;
}

void gw_hierarchy_release(gw_context *context, gw_hierarchy *hierarchy) {
    gw_outline_release(context, &hierarchy->outline);
    gw_list_release(&hierarchy->levels);
    gw_list_release(&hierarchy->regions);
    hierarchy->cost = (gw_cost){0};
}
