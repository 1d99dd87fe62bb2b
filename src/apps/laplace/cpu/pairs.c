/* Sums over pairs, compiled for each precision and instruction set. A group of targets lies across
 * the lanes of two vectors, and meets a block of sources one by one. */
#include "apps/laplace/pairs.h"
#include "apps/laplace/cpu/inverse.h"
#include "device/cpu/simd.h"

enum {
    ROWS = 2,
    GROUP = ROWS * LANES,
    TOGETHER = 8,      /* groups that share one pass over the sources */
    BLOCK = 128,       /* sources that are picked for the near sum at a time */
    DIRECT_BLOCK = 512 /* sources that the groups meet in turn */
};

/* The terms that are added plainly. A double's least tolerance is worth twice as many roundings. */
enum {
    RUN = GW_REAL_BYTES == 4 ? GW_PAIR_RUN : 2 * GW_PAIR_RUN
};

typedef struct summing {
    const gw_pairs *pairs;
    const real *sources[3], *targets[3];
    int slice;
    real square_cutoff, to_argument;
    real coefficients[GW_SPLIT_MAX_TERMS];
} summing;

typedef struct group {
    int64_t first;
    int count;
    vector at[ROWS][3]; /* idle lanes repeat the last target */
    double totals[GW_PAIR_VECTORS][GROUP], carries[GW_PAIR_VECTORS][GROUP];
} group;

static void load_group(const summing *work, int64_t first, int count, group *targets) {
    targets->first = first;
    targets->count = count;
    memset(targets->totals, 0, work->pairs->vectors * sizeof *targets->totals);
    memset(targets->carries, 0, work->pairs->vectors * sizeof *targets->carries);
    for (int axis = 0; axis < 3; axis++) {
        real at[GROUP];
        for (int i = 0; i < GROUP; i++)
            at[i] = work->targets[axis][first + gw_min(i, count - 1)];
        for (int64_t row = 0; row < ROWS; row++)
            targets->at[row][axis] = load(at + row * LANES);
    }
}

static void store_group(const summing *work, const group *targets) {
    const gw_pairs *pairs = work->pairs;
    for (int64_t v = 0; v < pairs->vectors; v++)
        memcpy(pairs->sums + (v * pairs->slices + work->slice) * pairs->targets.count +
                   targets->first,
               targets->totals[v], targets->count * sizeof(double));
}

SPECIALIZED vector square_distance(const summing *work, const vector at[3], int64_t source) {
    const vector x = at[0] - work->sources[0][source], y = at[1] - work->sources[1][source],
                 z = at[2] - work->sources[2][source];
    return x * x + y * y + z * z;
}

/* The even and the odd terms are summed apart, which halves the chain of dependent operations. */
SPECIALIZED void subtract_smooth(const summing *work, const vector squares[ROWS],
                                 vector kernels[ROWS]) {
    const real *coefficients = work->coefficients;
    const int top = (work->pairs->split.terms - 1) / 2 * 2;
    vector arguments[ROWS], powers[ROWS], even[ROWS], odd[ROWS];
    GW_UNROLL
    for (int row = 0; row < ROWS; row++) {
        arguments[row] = squares[row] * work->to_argument - 1;
        powers[row] = arguments[row] * arguments[row];
        even[row] = splat(coefficients[top]);
        odd[row] = splat(coefficients[top + 1]);
    }
    for (int k = top - 2; k >= 0; k -= 2) {
        GW_UNROLL
        for (int row = 0; row < ROWS; row++) {
            even[row] = even[row] * powers[row] + coefficients[k];
            odd[row] = odd[row] * powers[row] + coefficients[k + 1];
        }
    }
    GW_UNROLL
    for (int row = 0; row < ROWS; row++)
        kernels[row] = where_below(squares[row], splat(work->square_cutoff),
                                   kernels[row] - even[row] - odd[row] * arguments[row]);
}

/* Kahan's step: adds a run to the total, and starts the next run from what that lost. */
SPECIALIZED void settle(vector *total, vector *run) {
    const vector sum = *total + *run;
    *run -= sum - *total;
    *total = sum;
}

/* Adds `count` sources to the group's sums: those from `first` on, or the near ones in `picks`. */
SPECIALIZED void meet_with(const summing *work, group *targets, int64_t first,
                           const uint32_t *picks, int count, bool near, int vectors) {
    const gw_pairs *pairs = work->pairs;
    const real *charges[GW_PAIR_VECTORS];
    for (int v = 0; v < vectors; v++)
        charges[v] =
            (const real *)pairs->charges + gw_min(v, pairs->vectors - 1) * pairs->sources.count;

    vector sums[GW_PAIR_VECTORS][ROWS] = {{{0}}}, totals[GW_PAIR_VECTORS][ROWS] = {{{0}}};
    for (int j = 0; j < count; j++) {
        const int64_t source = near ? picks[j] : first + j;
        vector squares[ROWS], kernels[ROWS];
        GW_UNROLL
        for (int row = 0; row < ROWS; row++) {
            squares[row] = square_distance(work, targets->at[row], source);
            kernels[row] = where_below(splat((real)GW_LEAST_DISTANCE * (real)GW_LEAST_DISTANCE),
                                       squares[row], inverse_root(squares[row]));
        }
        if (near)
            subtract_smooth(work, squares, kernels);
        GW_UNROLL
        for (int i = 0; i < vectors * ROWS; i++)
            sums[i / ROWS][i % ROWS] += kernels[i % ROWS] * charges[i / ROWS][source];
        if (__builtin_expect((j + 1) % RUN != 0, 1))
            continue;
        GW_UNROLL
        for (int i = 0; i < vectors * ROWS; i++)
            settle(&totals[i / ROWS][i % ROWS], &sums[i / ROWS][i % ROWS]);
    }

    real results[GW_PAIR_VECTORS][GROUP];
    GW_UNROLL
    for (int64_t i = 0; i < (int64_t)vectors * ROWS; i++)
        store(&results[i / ROWS][i % ROWS * LANES],
              totals[i / ROWS][i % ROWS] + sums[i / ROWS][i % ROWS]);
    for (int64_t v = 0; v < vectors && v < pairs->vectors; v++)
        for (int i = 0; i < GROUP; i++)
            gw_add_with_carry(&targets->totals[v][i], &targets->carries[v][i], results[v][i]);
}

static void meet_all(const summing *work, group *targets, int64_t first, int count) {
    if (work->pairs->vectors == 1)
        meet_with(work, targets, first, NULL, count, false, 1);
    else
        meet_with(work, targets, first, NULL, count, false, GW_PAIR_VECTORS);
}

static void meet_near(const summing *work, group *targets, const uint32_t *picks, int count) {
    if (work->pairs->vectors == 1)
        meet_with(work, targets, 0, picks, count, true, 1);
    else
        meet_with(work, targets, 0, picks, count, true, GW_PAIR_VECTORS);
}

/* For the first TOGETHER groups. A block of sources stays in the cache for all of them. */
static void sum_all(const summing *work, int64_t first, int64_t end) {
    group groups[TOGETHER];
    int count = 0;
    for (; count < TOGETHER && first < end; first += GROUP)
        load_group(work, first, (int)gw_min(GROUP, end - first), &groups[count++]);

    const int64_t sources = work->pairs->sources.count, slices = work->pairs->slices;
    const int64_t stop = sources * (work->slice + 1) / slices;
    for (int64_t block = sources * work->slice / slices; block < stop; block += DIRECT_BLOCK)
        for (int i = 0; i < count; i++)
            meet_all(work, &groups[i], block, (int)gw_min(DIRECT_BLOCK, stop - block));
    for (int i = 0; i < count; i++)
        store_group(work, &groups[i]);
}

typedef struct box {
    real low[3], high[3];
} box;

static box box_around(const summing *work, const group *targets) {
    box around;
    for (int axis = 0; axis < 3; axis++) {
        const real *at = work->targets[axis] + targets->first;
        around.low[axis] = around.high[axis] = at[0];
        for (int i = 1; i < targets->count; i++) {
            around.low[axis] = at[i] < around.low[axis] ? at[i] : around.low[axis];
            around.high[axis] = at[i] > around.high[axis] ? at[i] : around.high[axis];
        }
    }
    return around;
}

/* Writes to `picks` those of `count` sources that lie within a cutoff of the box, and counts them.
 */
static int pick_near(const summing *work, const box *around, int64_t first, int count,
                     uint32_t *picks) {
    real squares[BLOCK];
    for (int j = 0; j < count; j++) {
        real square = 0;
        GW_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const real at = work->sources[axis][first + j];
            const real above = at > around->low[axis] ? at : around->low[axis];
            const real gap = at - (above < around->high[axis] ? above : around->high[axis]);
            square += gap * gap;
        }
        squares[j] = square;
    }
    int picked = 0;
    for (int j = 0; j < count; j++) {
        picks[picked] = (uint32_t)(first + j);
        picked += squares[j] < work->square_cutoff;
    }
    return picked;
}

static void sum_around(const summing *work, group *targets) {
    const gw_pairs *pairs = work->pairs;
    const box around = box_around(work, targets);
    gw_span spans[3];
    for (int axis = 0; axis < 3; axis++)
        spans[axis] = gw_bins_near(&pairs->bins, axis, around.low[axis], around.high[axis]);

    uint32_t picks[2 * BLOCK];
    int picked = 0;
    for (int z = spans[2].first; z < spans[2].end; z++)
        for (int y = spans[1].first; y < spans[1].end; y++) {
            const uint32_t *column = pairs->starts + gw_bin_number(&pairs->bins, 0, y, z);
            const int64_t end = column[spans[0].end];
            for (int64_t first = column[spans[0].first] + (int64_t)work->slice * BLOCK; first < end;
                 first += (int64_t)pairs->slices * BLOCK) {
                picked += pick_near(work, &around, first, (int)gw_min(BLOCK, end - first),
                                    picks + picked);
                if (picked >= BLOCK) {
                    meet_near(work, targets, picks, picked);
                    picked = 0;
                }
            }
        }
    meet_near(work, targets, picks, picked);
}

static int column_of(const summing *work, int64_t target) {
    const gw_bins *bins = &work->pairs->bins;
    return gw_bin_number(bins, 0, gw_bin_on(bins, 1, work->targets[1][target]),
                         gw_bin_on(bins, 2, work->targets[2][target]));
}

/* A group ends with its column, since the next target may lie far away. */
static void sum_near(summing *work, int64_t first, int64_t end) {
    const gw_split *split = &work->pairs->split;
    work->square_cutoff = (real)(split->cutoff * split->cutoff);
    work->to_argument = 2 / work->square_cutoff;
    for (int k = 0; k < GW_SPLIT_MAX_TERMS; k++)
        work->coefficients[k] = (real)(split->coefficients[k] / split->cutoff);

    while (first < end) {
        int count = (int)gw_min(GROUP, end - first);
        while (column_of(work, first + count - 1) != column_of(work, first))
            count--;
        group targets;
        load_group(work, first, count, &targets);
        sum_around(work, &targets);
        store_group(work, &targets);
        first += count;
    }
}

static void sum_slice(const gw_pairs *pairs, int64_t first, int64_t end, int slice) {
    summing work = {.pairs = pairs, .slice = slice};
    for (int axis = 0; axis < 3; axis++) {
        work.sources[axis] = pairs->sources.axis[axis];
        work.targets[axis] = pairs->targets.axis[axis];
    }
    if (pairs->starts)
        sum_near(&work, first, end);
    else
        for (; first < end; first += (int64_t)TOGETHER * GROUP)
            sum_all(&work, first, end);
}

const gw_pair_kernel KERNEL(sum_pairs) = sum_slice;
