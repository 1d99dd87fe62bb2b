/* Arrays of real numbers in either precision, each on the host and on the device under test. */
#ifndef BENCH_ARRAY_H
#define BENCH_ARRAY_H

#include "common.h"

typedef enum place {
    ON_DEVICE,
    ON_HOST
} place;

/* A complex value is two entries. When the device is the CPU, both places are the same memory. */
typedef struct array {
    gw_device device;
    gw_precision precision;
    int64_t count;
    void *at[2]; /* by place */
} array;

/* Entry `index` of an array. It is called from many threads and in no order. */
typedef double array_formula(const void *state, int64_t index);

array array_create(gw_device device, gw_precision precision, int64_t count);
void array_destroy(array *values);

/* Sets every entry, in both places. */
void array_fill(array *values, array_formula *formula, const void *state);

/* Fills with numbers uniform on [low, high), which depend on `seed` and the index alone. */
void array_fill_uniform(array *values, uint64_t seed, double low, double high);

/* Likewise with normal numbers about 0, clipped to within `limit` of it. */
void array_fill_normal(array *values, uint64_t seed, double deviation, double limit);

/* Copies entries [first, first + count) to a place from the other one. */
void array_copy_part(const array *values, place to, int64_t first, int64_t count);

static inline void array_copy(const array *values, place to) {
    array_copy_part(values, to, 0, values->count);
}

static inline double array_get(const array *values, int64_t index) {
    const void *host = values->at[ON_HOST];
    return values->precision == GW_SINGLE ? ((const float *)host)[index]
                                          : ((const double *)host)[index];
}

static inline void array_set(const array *values, int64_t index, double value) {
    if (values->precision == GW_SINGLE)
        ((float *)values->at[ON_HOST])[index] = (float)value;
    else
        ((double *)values->at[ON_HOST])[index] = value;
}

#endif
