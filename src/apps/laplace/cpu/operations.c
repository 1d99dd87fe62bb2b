/* The CPU's table for the Laplace sum: how its work is cut into tasks. */
#include "apps/laplace/steps.h"
#include "device/cpu/context.h"

enum {
    MOST_TASK_BUNDLES = 16,
    TASKS_PER_THREAD = 16,
    TASK_ELEMENTS = 8192
};

static const double seconds_per_element = 3e-9;

/* One thread's time for a pair of the direct sum. */
static double pair_seconds(const gw_context *context, gw_precision precision) {
    static const double nanoseconds[GW_ISA_COUNT][2] = {{1.2, 2.4}, {0.5, 1.6}, {0.25, 0.6}};
    return 1e-9 * nanoseconds[gw_cpu_isa(context)][precision == GW_DOUBLE];
}

static gw_pair_rates rates(const gw_context *context, gw_precision precision) {
    const int lanes = gw_cpu_vector_bytes(context) / (int)gw_real_bytes(precision);
    return (gw_pair_rates){.bundle = 2 * lanes,
                           .tasks = TASKS_PER_THREAD * (int64_t)context->threads,
                           .pair = pair_seconds(context, precision) / context->threads,
                           .term = 3e-10 / lanes / context->threads,
                           .byte = 1e-10 / context->threads,
                           .latency = 1e-4,
                           .set_up = 1e-3};
}

/* A counting sort. Taking the points from the last makes it stable. */
static gw_status sort(gw_context *context, const gw_bins *bins, const gw_points *points,
                      uint32_t *order, uint32_t *starts, gw_buffer *workspace) {
    (void)workspace;
    const int count = gw_bin_count(bins);
    GW_TRY(gw_clear(context, starts, ((size_t)count + 1) * sizeof *starts));
    for (int64_t point = 0; point < points->count; point++) {
        if (point % TASK_ELEMENTS == 0)
            GW_TRY(gw_checkpoint(context, 0));
        starts[gw_bin_of(bins, points, point)]++;
    }
    for (int bin = 0; bin < count; bin++)
        starts[bin + 1] += starts[bin];
    for (int64_t point = points->count - 1; point >= 0; point--) {
        if (point % TASK_ELEMENTS == 0)
            GW_TRY(gw_checkpoint(context, 0));
        order[--starts[gw_bin_of(bins, points, point)]] = (uint32_t)point;
    }
    return GW_OK;
}

GW_VARIANTS(gw_pair_kernel, sum_pairs);

typedef struct pairing {
    gw_pair_kernel kernel;
    const gw_pairs *pairs;
    int64_t task_targets;
} pairing;

static void sum_some_pairs(void *state, int64_t task, int worker) {
    (void)worker;
    const pairing *work = state;
    const gw_pairs *pairs = work->pairs;
    const int64_t first = task / pairs->slices * work->task_targets;
    work->kernel(pairs, first, gw_min(first + work->task_targets, pairs->targets.count),
                 (int)(task % pairs->slices));
}

static gw_status sum_pairs(gw_context *context, const gw_pairs *pairs) {
    const gw_precision precision = pairs->sources.precision;
    const gw_pair_rates device = rates(context, precision);
    const int64_t targets = pairs->targets.count, bundles = gw_divide_up(targets, device.bundle);
    const double bundle_seconds =
        pair_seconds(context, precision) * device.bundle * (double)pairs->sources.count;
    /* A task of the direct sum meets every source, and must end soon after an interrupt. */
    const double brief = pairs->starts ? INFINITY : ceil(GW_WATCH_SECONDS / bundle_seconds);
    const int64_t most_bundles = (int64_t)fmin(MOST_TASK_BUNDLES, brief);
    const int64_t task_bundles = gw_min(gw_divide_up(bundles, device.tasks), most_bundles);
    pairing work = {*GW_VARIANT_FOR(sum_pairs, context, precision), pairs,
                    task_bundles * device.bundle};
    return gw_cpu_run(context, bundle_seconds * (double)bundles,
                      gw_divide_up(bundles, task_bundles) * pairs->slices, sum_some_pairs, &work);
}

/* Compiled for each kind by being called with a literal one. The step is a copy, which the stores
 * cannot alias. */
SPECIALIZED void run_elements(gw_laplace_step_kind kind, gw_laplace_step step, int64_t first) {
    const int64_t end = gw_min(first + TASK_ELEMENTS, gw_product(step.counts));
    const int64_t length = step.counts[0];
    for (int64_t line = first / length; line * length < end; line++) {
        const int64_t y = line % step.counts[1], z = line / step.counts[1];
        const int64_t stop = gw_min(length, end - line * length);
        for (int64_t x = gw_max(0, first - line * length); x < stop; x++)
            gw_laplace_step_element(kind, &step, x, y, z);
    }
}

__attribute__((flatten)) static void run_some_elements(void *state, int64_t task, int worker) {
    (void)worker;
    const gw_laplace_step *step = state;
    const int64_t first = task * TASK_ELEMENTS;
    if (step->kind == GW_STEP_TABULATE)
        run_elements(GW_STEP_TABULATE, *step, first);
    else if (step->kind == GW_STEP_FILTER)
        run_elements(GW_STEP_FILTER, *step, first);
    else
        run_elements(step->kind, *step, first);
}

static gw_status run_step(gw_context *context, const gw_laplace_step *step) {
    const int64_t elements = gw_product(step->counts);
    return gw_cpu_run(context, seconds_per_element * (double)elements,
                      gw_divide_up(elements, TASK_ELEMENTS), run_some_elements, step);
}

const gw_laplace_table gw_cpu_laplace = {rates, sort, sum_pairs, run_step};
