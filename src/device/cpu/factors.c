/* Makes factors and multiplies by them, a block of values to a task. Memory sets the pace of a
 * product, so one instruction set serves. */
#include "device/cpu/vectors.h"

#include "base/pool.h"

enum {
    FACTOR_BLOCK = 256,
    PRODUCT_BLOCK = 8192
};

static const double seconds_per_factor = 3e-8;
static const double seconds_per_product = 1e-9;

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
    return gw_parallel_watched(
        &context->watch, gw_cpu_threads_for(context, seconds_per_factor * (double)points->count),
        gw_divide_up(points->count, FACTOR_BLOCK), make_block, &work);
}

/* Compiled for each precision by being called with a literal one. */
static inline __attribute__((always_inline)) void multiply_row(gw_precision precision,
                                                               const gw_multiplication *product,
                                                               int64_t row, int64_t first,
                                                               int64_t end) {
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
    const int64_t row = task % product->count, first = task / product->count * PRODUCT_BLOCK;
    const int64_t end = gw_min(first + PRODUCT_BLOCK, product->length);
    if (product->precision == GW_SINGLE)
        multiply_row(GW_SINGLE, product, row, first, end);
    else
        multiply_row(GW_DOUBLE, product, row, first, end);
}

gw_status gw_cpu_multiply(gw_context *context, const gw_multiplication *product) {
    gw_multiplication work = *product;
    return gw_parallel_watched(
        &context->watch,
        gw_cpu_threads_for(context, seconds_per_product * (double)(work.count * work.length)),
        work.count * gw_divide_up(work.length, PRODUCT_BLOCK), multiply_block, &work);
}
