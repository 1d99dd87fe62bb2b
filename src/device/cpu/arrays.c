/* The operations of device/arrays.h, a block of values to a task. Memory sets the pace of most, so
 * one instruction set serves. */
#include "device/cpu/operations.h"

enum {
    FACTOR_BLOCK = 256,
    BLOCK = 8192
};

static const double seconds_per_factor = 3e-8;
static const double seconds_per_product = 1e-9, seconds_per_real = 3e-9;

typedef struct factoring {
    gw_precision precision;
    const gw_factor_rule *rule;
    const gw_points *points;
    void *factors;
} factoring;

static void divide_by_window(const factoring *work, int axis, int64_t first, int count,
                             double *magnitudes) {
    double values[FACTOR_BLOCK];
    for (int i = 0; i < count; i++)
        values[i] = gw_factor_argument(work->rule, work->points, axis, first + i);
    gw_prolate_evaluate(&work->rule->prolate, count, values);
    for (int i = 0; i < count; i++)
        magnitudes[i] /= values[i];
}

static void make_block(void *state, int64_t block, int worker) {
    (void)worker;
    const factoring *work = state;
    const int64_t first = block * FACTOR_BLOCK;
    const int count = (int)gw_min(FACTOR_BLOCK, work->points->count - first);
    double magnitudes[FACTOR_BLOCK];
    for (int i = 0; i < count; i++)
        magnitudes[i] = 1;
    for (int axis = 0; axis < work->rule->dim; axis++)
        if (work->rule->squeeze[axis] != 0)
            divide_by_window(work, axis, first, count, magnitudes);
    for (int i = 0; i < count; i++) {
        const int64_t point = first + i;
        const double phase = gw_factor_phase(work->rule, work->points, point);
        const double re = magnitudes[i] * cos(phase), im = magnitudes[i] * sin(phase);
        gw_store_real(work->precision, work->factors, 2 * point, re);
        gw_store_real(work->precision, work->factors, 2 * point + 1, im);
    }
}

gw_status gw_cpu_make_factors(gw_context *context, gw_precision precision,
                              const gw_factor_rule *rule, const gw_points *points, void *factors) {
    factoring work = {precision, rule, points, factors};
    return gw_cpu_run(context, seconds_per_factor * (double)points->count,
                      gw_divide_up(points->count, FACTOR_BLOCK), make_block, &work);
}

SPECIALIZED void multiply_row(gw_precision precision, const gw_multiplication *product, int64_t row,
                              int64_t first, int64_t end) {
    const void *input = product->input, *factors = product->factors;
    void *output = product->output;
    const int64_t from = 2 * row * product->input_stride, to = 2 * row * product->length;
    const int64_t by = 2 * row * product->factors_stride;
    const double scale = product->scale, scale_im = product->conjugate ? -scale : scale;
    if (!factors) {
        for (int64_t j = 2 * first; j < 2 * end; j++)
            gw_store_real(precision, output, to + j,
                          scale * gw_load_real(precision, input, from + j));
        return;
    }
    for (int64_t j = 2 * first; j < 2 * end; j += 2) {
        const double re = gw_load_real(precision, input, from + j);
        const double im = gw_load_real(precision, input, from + j + 1);
        const double factor_re = scale * gw_load_real(precision, factors, by + j);
        const double factor_im = scale_im * gw_load_real(precision, factors, by + j + 1);
        gw_store_real(precision, output, to + j, re * factor_re - im * factor_im);
        gw_store_real(precision, output, to + j + 1, re * factor_im + im * factor_re);
    }
}

/* Consecutive tasks take the same block of each row, so shared factors stay in the cache. */
static void multiply_block(void *state, int64_t task, int worker) {
    (void)worker;
    const gw_multiplication *product = state;
    const int64_t row = task % product->count, first = task / product->count * BLOCK;
    const int64_t end = gw_min(first + BLOCK, product->length);
    GW_IN_PRECISION(product->precision, multiply_row, product, row, first, end);
}

gw_status gw_cpu_multiply(gw_context *context, const gw_multiplication *product) {
    return gw_cpu_run(context, seconds_per_product * (double)(product->count * product->length),
                      product->count * gw_divide_up(product->length, BLOCK), multiply_block,
                      product);
}

/* The map is copied, so that the stores cannot alias it. */
static void map_block(void *state, int64_t task, int worker) {
    (void)worker;
    const gw_real_map map = *(const gw_real_map *)state;
    const int64_t row = task % map.rows, first = task / map.rows * BLOCK;
    for (int64_t index = first; index < gw_min(first + BLOCK, map.length); index++)
        gw_real_map_at(&map, row, index);
}

gw_status gw_cpu_map_reals(gw_context *context, const gw_real_map *map) {
    return gw_cpu_run(context, seconds_per_real * (double)(map->rows * map->length),
                      map->rows * gw_divide_up(map->length, BLOCK), map_block, map);
}

/* A survey finds a row's range, as if it held coordinates. */
gw_status gw_cpu_gauge_reals(gw_context *context, const gw_real_map *map) {
    const size_t row_bytes = (size_t)map->length * gw_real_bytes(map->input_precision);
    for (int64_t row = 0; row < map->rows; row++) {
        const gw_points reals = {
            map->length, map->input_precision, {(const char *)map->input + row * row_bytes}, {1}};
        gw_survey survey;
        GW_TRY(gw_cpu_survey(context, 1, &reals, &survey));
        map->gauges[row].scale = gw_unit_scale(fmax(-survey.low[0], survey.high[0]));
    }
    return GW_OK;
}
