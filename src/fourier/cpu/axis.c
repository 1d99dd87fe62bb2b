/* Chooses how the lines of one axis go through passes.
 *
 * Most lines go whole, each in a lane. A line that is too long for that, or has too few neighbours
 * to fill the lanes, is read as a matrix: cell x + X y in column x of row y, with X Y cells in all.
 * Frequency l + Y k is then the k-th of an FFT along row l, after an FFT down each column and the
 * twiddle factors exp(sign 2 pi i x l / X Y). Towards the cells, the same steps run backwards. */
#include "fourier/cpu/array_fft.h"

#include <math.h>

enum {
    SHORTEST_MATRIX = 48,
    /* Whole lines need a buffer of 128 bytes a cell. A strided line makes a slow matrix. */
    LONGEST_CONTIGUOUS_LINE = 1 << 12,
    LONGEST_STRIDED_LINE = 1 << 20
};

/* ---- Choosing ---- */

/* The share of the lanes that so many lines fill. */
static double filling(int64_t lines, int lanes) {
    return (double)lines / (double)gw_round_up(lines, lanes);
}

/* Blocks run over the fastest other axis, unless it leaves most lanes empty and another does
 * better. */
static void choose_order(int own, int lanes, gw_axis *axis) {
    const int64_t *lines = axis->job.lines;
    int first = own == 0;
    for (int other = first + 1; other <= GW_BATCH_AXIS; other++)
        if (other != own && 2 * lines[first] < lanes &&
            lines[other] >= (own == 0 ? 1 : 2) * lines[first] + 1)
            first = other;
    axis->order[0] = first;
    for (int other = 0, level = 1; other <= GW_BATCH_AXIS; other++)
        if (other != own && other != first)
            axis->order[level++] = other;
}

/* Less is better: full lanes, rows that start on whole vectors, strides that the cache can hold,
 * and sides alike. */
static double matrix_score(const gw_array_fft *fft, int64_t row, int64_t column) {
    const int64_t size = (int64_t)gw_complex_bytes(fft->precision);
    const double ratio = (double)row / (double)column;
    return 1 / filling(row, fft->lanes) + 1 / filling(column, fft->lanes) +
           (row % (fft->lanes / 2) ? 0.1 : 0) +
           0.5 * (gw_stride_crowding(column, row * size) + gw_stride_crowding(row, column * size)) +
           0.02 * (ratio + 1 / ratio);
}

/* Tries every divisor, by counting through the powers of the primes. */
static int64_t best_row_length(const gw_array_fft *fft, int64_t length) {
    int primes[64];
    gw_factorise(length, primes);
    int64_t best = length, row = 1, column = length;
    double least = INFINITY;
    for (const int *prime = primes; *prime;) {
        if (column % *prime != 0) {
            for (; row % *prime == 0; row /= *prime)
                column *= *prime;
            for (const int spent = *prime; *prime == spent;)
                prime++;
            continue;
        }
        row *= *prime;
        column /= *prime;
        prime = primes;
        const double score = matrix_score(fft, row, column);
        if (score < least) {
            least = score;
            best = row;
        }
    }
    return best;
}

void gw_axis_choose(gw_array_fft *fft, int own, const gw_axis_job *job) {
    gw_axis *axis = &fft->axes[own];
    const int lanes = fft->lanes;
    axis->job = *job;
    choose_order(own, lanes, axis);
    const bool is_long = job->length > (own == 0 ? LONGEST_CONTIGUOUS_LINE : LONGEST_STRIDED_LINE);
    const bool is_lonely = job->lines[axis->order[0]] * (own == 0 ? 2 : 4) <= lanes;
    const int64_t row = is_long || (is_lonely && job->length >= SHORTEST_MATRIX)
                            ? best_row_length(fft, job->length)
                            : job->length;
    gw_stages_choose(row, &axis->rows);
    gw_stages_choose(job->length / row, &axis->columns);
    const int shift = (64 - __builtin_clzll((uint64_t)axis->columns.length)) / 2;
    const int64_t step = (int64_t)1 << shift;
    axis->twiddles = (gw_twiddles){NULL, shift, step + gw_divide_up(axis->columns.length, step)};
}

/* ---- Tables ---- */

static size_t twiddle_bytes(gw_precision precision, int lanes, const gw_axis *axis) {
    const int64_t values = gw_round_up(axis->rows.length, lanes) * axis->twiddles.entries;
    return gw_is_matrix(axis) ? (size_t)values * gw_complex_bytes(precision) : 0;
}

size_t gw_axis_table_bytes(gw_precision precision, int lanes, const gw_axis *axis) {
    return gw_stages_bytes(precision, &axis->rows) + gw_stages_bytes(precision, &axis->columns) +
           twiddle_bytes(precision, lanes, axis);
}

static void fill_twiddles(gw_precision precision, int lanes, const gw_axis *axis, void *table) {
    const int64_t step = (int64_t)1 << axis->twiddles.shift;
    for (int64_t first = 0, at = 0; first < axis->rows.length; first += lanes)
        for (int64_t entry = 0; entry < axis->twiddles.entries; entry++, at += 2 * (int64_t)lanes) {
            const int64_t frequency = entry < step ? entry : (entry - step) * step;
            for (int lane = 0; lane < lanes; lane++) {
                double root[2] = {1, 0};
                if (frequency > 0 && first + lane < axis->rows.length)
                    gw_root_of_unity((first + lane) * frequency, axis->job.length, root);
                gw_store_real(precision, table, at + lane, root[0]);
                gw_store_real(precision, table, at + lanes + lane, root[1]);
            }
        }
}

char *gw_axis_fill(gw_precision precision, int lanes, gw_axis *axis, char *memory) {
    memory = gw_stages_fill(precision, &axis->rows, memory);
    memory = gw_stages_fill(precision, &axis->columns, memory);
    if (gw_is_matrix(axis)) {
        fill_twiddles(precision, lanes, axis, memory);
        axis->twiddles.data = memory;
    }
    return memory + twiddle_bytes(precision, lanes, axis);
}

/* ---- The passes of a matrix ---- */

/* Each line of a view as several, in which values are `along` apart and lines `across`. */
static gw_view divided(const gw_view *whole, int64_t along, int64_t across) {
    return (gw_view){whole->data,
                     along * whole->along,
                     {across * whole->along, whole->across[0], whole->across[1], whole->across[2]},
                     whole->per_worker};
}

static gw_pass down_columns(const gw_axis *axis, const gw_pass *whole, const gw_view *middle) {
    const int64_t row = axis->rows.length;
    const gw_view *views = whole->views;
    gw_pass pass = {&axis->columns,
                    whole->way,
                    whole->sign,
                    {row, whole->lines[0], whole->lines[1], whole->lines[2]},
                    .runs = {{.count = axis->columns.length}},
                    .factors = whole->factors,
                    .twiddles = axis->twiddles,
                    .prefetches = whole->prefetches};
    pass.factors.adds = false;
    pass.views[GW_INPUT] = divided(whole->way == GW_TO_MODES ? &views[GW_INPUT] : middle, row, 1);
    pass.views[GW_OUTPUT] = divided(whole->way == GW_TO_CELLS ? &views[GW_OUTPUT] : middle, row, 1);
    pass.views[GW_KERNEL] = divided(&views[GW_KERNEL], row, 1);
    return pass;
}

static gw_pass along_rows(const gw_axis *axis, const gw_pass *whole, const gw_view *middle,
                          gw_way way, int sign) {
    const int64_t column = axis->columns.length;
    const int modes = way == GW_TO_MODES ? GW_OUTPUT : GW_INPUT;
    gw_pass pass = {&axis->rows,
                    way,
                    sign,
                    {column, whole->lines[0], whole->lines[1], whole->lines[2]},
                    .runs = {whole->runs[0], whole->runs[1]},
                    .factors = whole->factors,
                    .interleaved = true,
                    .prefetches = whole->prefetches};
    pass.views[modes] = divided(&whole->views[modes], column, 1);
    pass.views[GW_MAPS] = divided(&whole->views[GW_MAPS], column, 1);
    pass.views[GW_INPUT + GW_OUTPUT - modes] = divided(middle, 1, axis->rows.length);
    return pass;
}

int gw_axis_split(const gw_axis *axis, const gw_pass *whole, const gw_view *middle,
                  gw_pass passes[3]) {
    int count = 0;
    if (whole->way != GW_TO_MODES)
        passes[count++] = along_rows(axis, whole, middle, GW_TO_CELLS, whole->sign);
    passes[count++] = down_columns(axis, whole, middle);
    if (whole->way != GW_TO_CELLS)
        passes[count++] = along_rows(axis, whole, middle, GW_TO_MODES,
                                     whole->way == GW_TO_MODES ? whole->sign : -whole->sign);
    return count;
}
