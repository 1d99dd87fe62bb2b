/* Allocation, threaded filling and copying of the benchmark's arrays. */
#include "array.h"

#include "base/pool.h"

#include <math.h>

enum {
    FILL_CHUNK = 1 << 16
};

static size_t entry_bytes(const array *values) {
    return values->precision == GW_SINGLE ? sizeof(float) : sizeof(double);
}

array array_create(gw_device device, gw_precision precision, int64_t count) {
    array values = {.device = device, .precision = precision, .count = count};
    const size_t bytes = (size_t)count * entry_bytes(&values);
    require(gw_device_allocate(GW_DEVICE_CPU, bytes, &values.at[ON_HOST]));
    values.at[ON_DEVICE] = values.at[ON_HOST];
    if (device != GW_DEVICE_CPU)
        require(gw_device_allocate(device, bytes, &values.at[ON_DEVICE]));
    return values;
}

void array_destroy(array *values) {
    if (values->at[ON_DEVICE] != values->at[ON_HOST])
        gw_device_free(values->device, values->at[ON_DEVICE]);
    gw_device_free(GW_DEVICE_CPU, values->at[ON_HOST]);
}

void array_copy_part(const array *values, place to, int64_t first, int64_t count) {
    if (values->at[ON_DEVICE] == values->at[ON_HOST])
        return;
    const place from = to == ON_HOST ? ON_DEVICE : ON_HOST;
    const size_t offset = (size_t)first * entry_bytes(values);
    require(gw_device_copy(values->device, (char *)values->at[to] + offset,
                           (const char *)values->at[from] + offset,
                           (size_t)count * entry_bytes(values)));
}

typedef struct fill_job {
    array *values;
    array_formula *formula;
    const void *state;
} fill_job;

static void fill_chunk(void *state, int64_t chunk, int worker) {
    (void)worker;
    const fill_job *job = state;
    const int64_t end = lesser((chunk + 1) * FILL_CHUNK, job->values->count);
    for (int64_t index = chunk * FILL_CHUNK; index < end; index++)
        array_set(job->values, index, job->formula(job->state, index));
}

void array_fill(array *values, array_formula *formula, const void *state) {
    fill_job job = {values, formula, state};
    gw_parallel(gw_available_threads(), (values->count + FILL_CHUNK - 1) / FILL_CHUNK, fill_chunk,
                &job);
    array_copy(values, ON_DEVICE);
}

typedef struct uniform {
    uint64_t seed;
    double low, high;
} uniform;

/* SplitMix64, which reaches any position of its stream at once. Seeds start 2^48 apart in it. */
static double draw_uniform(const void *state, int64_t index) {
    const uniform *range = state;
    uint64_t bits = ((range->seed << 48) + (uint64_t)index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    bits ^= bits >> 31;
    return range->low + (range->high - range->low) * 0x1p-53 * (double)(bits >> 11);
}

void array_fill_uniform(array *values, uint64_t seed, double low, double high) {
    array_fill(values, draw_uniform, &(uniform){seed, low, high});
}

typedef struct normal {
    uniform unit;
    double deviation, limit;
} normal;

/* The method of Box and Muller. */
static double draw_normal(const void *state, int64_t index) {
    const normal *shape = state;
    const double radius = sqrt(-2 * log1p(-draw_uniform(&shape->unit, 2 * index)));
    const double angle = 2 * PI * draw_uniform(&shape->unit, 2 * index + 1);
    return fmax(-shape->limit, fmin(shape->deviation * radius * cos(angle), shape->limit));
}

void array_fill_normal(array *values, uint64_t seed, double deviation, double limit) {
    array_fill(values, draw_normal, &(normal){{seed, 0, 1}, deviation, limit});
}
