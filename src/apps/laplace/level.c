/* Each level has its own sorted copy of the points that lie in its regions. An entry is one point
 * in one region, so a source near several regions has several entries. */
#include "apps/laplace/level.h"

#include "apps/laplace/roster.h"

/* What lasts only while the levels are prepared. */
typedef struct building {
    gw_context *context;
    const gw_laplace_problem *problem;
    const gw_hierarchy *hierarchy;
    gw_buffer *rooms;
    gw_roster rosters[2];
    gw_buffer depths, offsets, workspace;
} building;

static void release_level(gw_context *context, gw_level *level) {
    GW_RELEASE_BUFFERS(context, &level->orders[0], &level->orders[1], &level->coordinates[0],
                       &level->coordinates[1], &level->regions, &level->starts, &level->homes,
                       &level->tasks);
    gw_smooth_release(context, &level->smooth);
}

static gw_status resize(gw_context *context, gw_list *levels, int64_t count) {
    while (levels->count > count)
        release_level(context, (gw_level *)levels->items + --levels->count);
    while (levels->count < count)
        GW_TRY(gw_list_append(levels, &(gw_level){0}, sizeof(gw_level)));
    return GW_OK;
}

static const uint32_t *target_order(const gw_level *level) {
    return level->orders[level->orders[GW_TARGETS].data ? GW_TARGETS : GW_SOURCES].data;
}

static bool has_outline(const building *work) {
    return work->hierarchy->outline.trees[GW_TARGETS].nodes != NULL;
}

/* The first level has every point that is not a source in a pile. */
static gw_status count_entries(building *work, const gw_level *level, const gw_level_choice *choice,
                               const gw_region *regions, int depth, int set) {
    const gw_outline *outline = &work->hierarchy->outline;
    gw_roster *roster = &work->rosters[set];
    gw_roster_release(work->context, roster);
    *roster = (gw_roster){{work->problem->sets[set], set, level->regions.data, choice->bins.lattice,
                           .depths = work->depths.data, .depth = (uint16_t)depth},
                          choice->cover.regions,
                          .count = work->problem->sets[set].count};
    if (!has_outline(work) || (depth == 0 && (set == GW_TARGETS || outline->pile_count == 0)))
        return GW_OK;
    return gw_roster_select(work->context, roster, regions, gw_clumps_of(outline, set),
                            &outline->trees[set]);
}

static gw_points packed_points(const void *data, int64_t count, gw_precision precision) {
    const char *x = data;
    const size_t bytes = (size_t)count * gw_real_bytes(precision);
    return (gw_points){count, precision, {x, x + bytes, x + 2 * bytes}, {1, 1, 1}};
}

/* The items of a ragged batch share one origin, so several regions are gridded by their offsets. */
static gw_status sort_set(building *work, gw_level *level, int set, const gw_region *regions,
                          bool are_targets) {
    gw_context *context = work->context;
    const gw_precision precision = level->smooth.choice.pair_precision;
    const int64_t count = work->rosters[set].count;
    const bool ragged = work->rosters[set].regions > 1;
    GW_TRY(gw_buffer_reserve(context, &level->orders[set], (size_t)count * sizeof(uint32_t)));
    GW_TRY(gw_buffer_reserve(context, &level->coordinates[set],
                             3 * (size_t)count * gw_real_bytes(precision)));
    GW_TRY(gw_buffer_reserve(context, &work->offsets,
                             ragged ? 3 * (size_t)count * sizeof(double) : 0));
    const gw_packing packing = {.order = level->orders[set].data,
                                .coordinates = level->coordinates[set].data,
                                .offsets = work->offsets.data,
                                .homes = are_targets ? level->homes.data : NULL};
    GW_TRY(gw_roster_sort(context, &work->rosters[set], precision, packing, &level->starts));

    gw_points *sorted = set == GW_SOURCES ? &level->pairs.sources : &level->pairs.targets;
    *sorted = packed_points(packing.coordinates, count, precision);
    const gw_points placed = ragged ? packed_points(packing.offsets, count, GW_DOUBLE) : *sorted;
    GW_TRY(gw_smooth_place(context, &level->smooth, set, &placed,
                           ragged ? (const double[3]){0} : regions->origin, level->starts.data));
    gw_buffer_release(context, &work->offsets);
    return GW_OK;
}

/* Each sort overwrites `starts`, and the near sum needs the sources', so they go last. Where both
 * sets are one, a target's entry is also a source's, so equal counts mean the same entries. */
static gw_status fill(building *work, gw_level *level, const gw_level_choice *choice,
                      const gw_region *regions, const gw_split *outer) {
    gw_context *context = work->context;
    const int64_t targets = work->rosters[GW_TARGETS].count;
    const bool shared = work->problem->same && work->hierarchy->outline.pile_count == 0 &&
                        targets == work->rosters[GW_SOURCES].count;
    const bool alone = work->hierarchy->levels.count == 1;
    GW_TRY(
        gw_buffer_reserve(context, &level->homes, alone ? 0 : (size_t)targets * sizeof(uint32_t)));
    gw_smooth_begin(context, &level->smooth, choice, shared);
    gw_pairs *pairs = &level->pairs;
    *pairs = (gw_pairs){.slices = choice->slices,
                        .bins = choice->bins,
                        .regions = level->regions.data,
                        .homes = level->homes.data,
                        .split = gw_split_make(choice->resolution.bandwidth, choice->cutoff)};
    if (shared)
        GW_RELEASE_BUFFERS(context, &level->orders[GW_TARGETS], &level->coordinates[GW_TARGETS]);
    else
        GW_TRY(sort_set(work, level, GW_TARGETS, regions, true));
    GW_TRY(sort_set(work, level, GW_SOURCES, regions, shared));
    if (shared)
        pairs->targets = pairs->sources;
    pairs->starts = level->starts.data;
    return gw_smooth_complete(context, &level->smooth, &pairs->split, outer,
                              &work->rooms[GW_MODES]);
}

/* The planner knew the points only by their clumps. If a level turns out to have no sources or no
 * targets, the one before it becomes the last. */
static gw_status fill_all(building *work, gw_list *levels) {
    const gw_region *regions = work->hierarchy->regions.items;
    for (int depth = 0; depth < levels->count; depth++) {
        const gw_level_choice *choice =
            (const gw_level_choice *)work->hierarchy->levels.items + depth;
        gw_level *level = (gw_level *)levels->items + depth;
        GW_TRY(gw_checkpoint(work->context, 0));
        GW_TRY(gw_send(work->context, &level->regions, regions,
                       (size_t)choice->cover.regions * sizeof *regions));
        for (int set = GW_SOURCES; set <= GW_TARGETS; set++) {
            GW_TRY(count_entries(work, level, choice, regions, depth, set));
            if (work->rosters[set].count == 0)
                return resize(work->context, levels, depth);
        }
        GW_TRY(fill(work, level, choice, regions, depth > 0 ? &level[-1].pairs.split : NULL));
        regions += choice->cover.regions;
    }
    return GW_OK;
}

static void claim_rooms(const gw_laplace_problem *problem, const gw_level *level,
                        size_t claims[GW_ROOMS]) {
    const int64_t sources = level->pairs.sources.count, targets = level->pairs.targets.count;
    const size_t real = gw_real_bytes(level->pairs.sources.precision);
    const gw_level_choice *choice = &level->smooth.choice;
    gw_claim_room(claims, GW_MODES, problem->features == GW_PLAIN ? 1 : 2,
                  gw_smooth_mode_bytes(&level->smooth));
    gw_claim_room(claims, GW_STRENGTHS, sources * gw_laplace_rows(problem, GW_SOURCES), real);
    gw_claim_room(claims, GW_SUMS, targets * gw_laplace_rows(problem, GW_TARGETS), sizeof(double));
    gw_claim_room(claims, GW_SOURCE_VALUES, sources,
                  gw_entry_bytes(choice, problem->features, GW_SOURCES));
    gw_claim_room(claims, GW_TARGET_VALUES, targets,
                  gw_entry_bytes(choice, problem->features, GW_TARGETS));
}

static gw_status build(building *work, gw_list *levels, size_t claims[GW_ROOMS]) {
    gw_context *context = work->context;
    GW_TRY(resize(context, levels, work->hierarchy->levels.count));
    if (levels->count > 1 && has_outline(work)) {
        const size_t bytes = (size_t)work->problem->sets[GW_TARGETS].count * sizeof(uint16_t);
        GW_TRY(gw_buffer_reserve(context, &work->depths, bytes));
        GW_TRY(gw_clear(context, work->depths.data, bytes));
    }
    GW_TRY(fill_all(work, levels));

    const gw_laplace_table *table = gw_laplace_on(context);
    for (int depth = 0; depth < levels->count; depth++) {
        gw_level *level = (gw_level *)levels->items + depth;
        const gw_marking marking = {target_order(level), work->depths.data, (uint16_t)depth,
                                    level->homes.data};
        if (depth + 1 < levels->count)
            GW_TRY(
                GW_LAPLACE_STEP(context, mark, GW_DOUBLE, level->pairs.targets.count, 1, &marking));
        if (table->schedule)
            GW_TRY(table->schedule(context, &level->pairs, &level->tasks, &work->workspace));
        claim_rooms(work->problem, level, claims);
    }
    return GW_OK;
}

gw_status gw_levels_prepare(gw_context *context, gw_list *levels, const gw_laplace_problem *problem,
                            const gw_hierarchy *hierarchy, gw_buffer *rooms,
                            size_t claims[GW_ROOMS]) {
    building work = {context, problem, hierarchy, .rooms = rooms};
    const gw_status status = build(&work, levels, claims);
    gw_roster_release(context, &work.rosters[GW_SOURCES]);
    gw_roster_release(context, &work.rosters[GW_TARGETS]);
    GW_RELEASE_BUFFERS(context, &work.depths, &work.offsets, &work.workspace);
    return status;
}

gw_status gw_level_run(gw_context *context, gw_level *level, const gw_laplace_call *call) {
    const gw_pairs pairs = gw_pairs_for(call, &level->pairs);
    GW_TRY(gw_gather_strengths(context, call, pairs.sources.precision, pairs.sources.count,
                               level->orders[GW_SOURCES].data));
    GW_TRY(gw_laplace_on(context)->sum_pairs(context, &pairs));

    gw_finishing finishing = gw_finishing_for(call, &pairs);
    finishing.order = target_order(level);
    finishing.smooth = call->rooms[GW_TARGET_VALUES].data;
    finishing.smooth_stride = level->smooth.choice.real[GW_TARGETS] ? 1 : 2;
    finishing.smooth_scales[0] = 1 / pairs.split.cutoff;
    finishing.smooth_scales[1] = finishing.smooth_scales[0] / pairs.split.cutoff;
    for (int vector = 0; vector < call->vectors; vector++) {
        GW_TRY(gw_smooth_sum(context, &level->smooth, &pairs, vector, call->rooms));
        finishing.first_row = vector;
        GW_TRY(GW_LAPLACE_STEP(context, finish, level->smooth.choice.job.precision,
                               pairs.targets.count, pairs.rows[GW_TARGETS] / call->vectors,
                               &finishing));
    }
    return GW_OK;
}

void gw_levels_release(gw_context *context, gw_list *levels) {
    resize(context, levels, 0);
    gw_list_release(levels);
}
