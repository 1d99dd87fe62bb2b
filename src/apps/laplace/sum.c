/* Both methods sum over pairs and then add up each target's parts. The fast one works on points
 * sorted into bins, takes only the near pairs, and has the smooth part to add. Its grid and its
 * near kernel may hold far more or less than any potential, so it scales the charges to about 1. */
#include "apps/laplace/sum.h"

/* The share of the device that a grid may take to save time, beside some bytes for each point. */
static const double GRID_SHARE = 0.25, BYTES_PER_POINT = 256;

static bool is_fast(const gw_laplace_sum *sum) {
    return sum->choice.method == GW_LAPLACE_FAST;
}

static gw_status prepare_set(gw_context *context, gw_laplace_sum *sum,
                             const gw_laplace_problem *problem, int set, gw_points *packed) {
    const gw_points *points = &problem->sets[set];
    const size_t count = (size_t)points->count;
    gw_buffer *order = &sum->orders[set], *coordinates = &sum->coordinates[set];
    GW_TRY(gw_buffer_reserve(context, order, is_fast(sum) ? count * sizeof(uint32_t) : 0));
    GW_TRY(gw_buffer_reserve(context, coordinates,
                             3 * count * gw_real_bytes(problem->pair_precision)));
    if (is_fast(sum))
        GW_TRY(gw_laplace_on(context)->sort(context, &sum->choice.bins, points, order->data,
                                            sum->starts.data, &sum->workspace));
    *packed = (gw_points){.count = points->count, .precision = problem->pair_precision};
    return gw_pack_points(context, 3, *points, order->data, coordinates->data, packed);
}

/* Each sort overwrites `starts`, and the near sum needs the sources', so they go last. */
static gw_status prepare_sets(gw_context *context, gw_laplace_sum *sum,
                              const gw_laplace_problem *problem) {
    const size_t entries = is_fast(sum) ? (size_t)gw_bin_count(&sum->choice.bins) + 1 : 0;
    GW_TRY(gw_buffer_reserve(context, &sum->starts, entries * sizeof(uint32_t)));
    if (problem->same) {
        gw_buffer_release(context, &sum->coordinates[GW_TARGETS]);
        gw_buffer_release(context, &sum->orders[GW_TARGETS]);
    } else {
        GW_TRY(prepare_set(context, sum, problem, GW_TARGETS, &sum->pairs.targets));
    }
    GW_TRY(prepare_set(context, sum, problem, GW_SOURCES, &sum->pairs.sources));
    if (problem->same)
        sum->pairs.targets = sum->pairs.sources;
    return GW_OK;
}

static gw_status prepare_as(gw_context *context, gw_laplace_sum *sum,
                            const gw_laplace_problem *problem, const gw_laplace_choice *choice) {
    sum->precision = problem->precision;
    sum->choice = *choice;
    if (!is_fast(sum))
        gw_smooth_release(context, &sum->smooth);
    gw_pairs *pairs = &sum->pairs;
    *pairs = (gw_pairs){.vectors = gw_laplace_vectors(problem), .slices = choice->slices};
    GW_TRY(prepare_sets(context, sum, problem));

    const bool gathers = is_fast(sum) || problem->pair_precision != problem->precision;
    const size_t charges = gathers ? (size_t)(pairs->vectors * pairs->sources.count) : 0;
    const size_t sums = (size_t)(pairs->targets.count * pairs->vectors * pairs->slices);
    GW_TRY(gw_buffer_reserve(context, &sum->charges,
                             charges * gw_real_bytes(problem->pair_precision)));
    GW_TRY(gw_buffer_reserve(context, &sum->sums, sums * sizeof(double)));
    pairs->sums = sum->sums.data;
    const size_t gauge_bytes = is_fast(sum) ? (size_t)pairs->vectors * sizeof(gw_unit_gauge) : 0;
    GW_TRY(gw_buffer_reserve(context, &sum->gauges, gauge_bytes));
    if (!is_fast(sum))
        return GW_OK;
    GW_TRY(gw_clear(context, sum->gauges.data, gauge_bytes));
    pairs->starts = sum->starts.data;
    pairs->bins = choice->bins;
    pairs->split = gw_split_make(choice->bandwidth, choice->cutoff);
    return gw_smooth_prepare(context, &sum->smooth, problem, choice, pairs);
}

/* If memory runs out, this tries again with none held from earlier points, and then, as others may
 * be using the device, with ever smaller grids. */
gw_status gw_laplace_sum_prepare(gw_context *context, gw_laplace_sum *sum,
                                 const gw_laplace_problem *problem, double bytes) {
    const gw_laplace_choice direct = gw_laplace_choose_direct(context, problem);
    bool may_be_fast = gw_laplace_may_be_fast(context, problem, &direct);
    bool holds_memory = sum->sums.data != NULL;
    gw_census census;
    if (may_be_fast) {
        GW_TRY(gw_census_take(context, problem, &sum->sample, &census));
        may_be_fast = !gw_laplace_too_many_coincide(problem, &census);
    }

    const double points =
        (double)(problem->sets[GW_SOURCES].count + problem->sets[GW_TARGETS].count);
    bytes = fmin(bytes, GRID_SHARE * (double)context->capacity + BYTES_PER_POINT * points);
    for (;; holds_memory = false) {
        gw_laplace_choice choice =
            may_be_fast ? gw_laplace_choose_fast(context, problem, &census, bytes) : direct;
        if (problem->method == GW_LAPLACE_AUTO && !gw_better_cost(choice.cost, direct.cost, bytes))
            choice = direct;
        const gw_status status = prepare_as(context, sum, problem, &choice);
        const bool smallest = choice.method == GW_LAPLACE_DIRECT || choice.cost.bytes > bytes;
        if (status != GW_ERROR_MEMORY || (smallest && !holds_memory))
            return status;
        gw_laplace_sum_release(context, sum);
        if (!holds_memory)
            bytes = 0.7 * choice.cost.bytes;
    }
}

/* Brings the charges to the order, the precision and the scale that the pairs need. */
static gw_status gather_charges(gw_context *context, const gw_laplace_sum *sum, gw_pairs *pairs) {
    gw_real_map gather =
        gw_real_copy(sum->precision, pairs->sources.count, pairs->charges, sum->charges.data);
    gather.output_precision = pairs->sources.precision;
    gather.rows = pairs->vectors;
    gather.picks = sum->orders[GW_SOURCES].data;
    gather.gauges = sum->gauges.data;
    if (gather.gauges)
        GW_TRY(context->backend->gauge_reals(context, &gather));
    pairs->charges = sum->charges.data;
    return context->backend->map_reals(context, &gather);
}

gw_status gw_laplace_sum_run(gw_context *context, gw_laplace_sum *sum, int vectors,
                             const void *charges, void *potentials) {
    gw_pairs pairs = sum->pairs;
    pairs.vectors = vectors;
    pairs.charges = charges;
    if (sum->charges.data)
        GW_TRY(gather_charges(context, sum, &pairs));
    GW_TRY(gw_laplace_on(context)->sum_pairs(context, &pairs));

    const int64_t targets = pairs.targets.count;
    const int target_set = sum->coordinates[GW_TARGETS].data ? GW_TARGETS : GW_SOURCES;
    for (int vector = 0; vector < vectors; vector++) {
        const size_t first = (size_t)(vector * targets);
        gw_laplace_step step = {
            GW_STEP_FINISH,
            {targets, 1, 1},
            .finish = {.sums = pairs.sums + first * pairs.slices,
                       .slices = pairs.slices,
                       .precision = sum->precision,
                       .order = sum->orders[target_set].data,
                       .potentials = (char *)potentials + first * gw_real_bytes(sum->precision)}};
        if (is_fast(sum)) {
            step.finish.gauge = (const gw_unit_gauge *)sum->gauges.data + vector;
            GW_TRY(gw_smooth_sum(context, &sum->smooth, &pairs, vector, &step.finish));
        }
        GW_TRY(gw_laplace_on(context)->run_step(context, &step));
    }
    return GW_OK;
}

void gw_laplace_sum_release(gw_context *context, gw_laplace_sum *sum) {
    gw_buffer *const buffers[] = {
        &sum->coordinates[0], &sum->coordinates[1], &sum->orders[0], &sum->orders[1],
        &sum->starts,         &sum->gauges,         &sum->charges,   &sum->sums,
        &sum->sample,         &sum->workspace,
    };
    for (size_t i = 0; i < sizeof buffers / sizeof(gw_buffer *); i++)
        gw_buffer_release(context, buffers[i]);
    gw_smooth_release(context, &sum->smooth);
    sum->choice = (gw_laplace_choice){0};
}
