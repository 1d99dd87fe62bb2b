/* Any filter as a cascade of sections: short convolutions, whose outputs are all independent.
 *
 * A recursion of any order becomes a scan by recursive doubling: 1 / a(q) = a(-q) / b(q^2), where
 * b(q^2) = a(q) a(-q) has the squares of a's roots. Repeating this on b gives convolutions whose
 * taps lie 1, 2, 4, ... samples apart, until they pass the course's end or b is 1 to rounding. */
#include "apps/temporal/gpu/launch.h"

#include <stdlib.h>

/* Leaves out the taps that lie a whole length away, which keeps indices within 32 bits. */
static void append(gw_cascade *cascade, gw_precision precision, const gw_temporal_taps *taps,
                   gw_convolution section) {
    section.count = (int)gw_min(taps->count, gw_divide_up(section.length, abs(section.spacing)));
    for (int tap = 0; tap < section.count; tap++)
        gw_store_real(precision, &section.taps, tap, taps->values[tap]);
    cascade->sections[cascade->count++] = section;
}

static bool is_one(gw_precision precision, const gw_temporal_taps *taps) {
    double rest = 0;
    for (int tap = 1; tap < taps->count; tap++)
        rest += fabs(taps->values[tap]);
    return rest < gw_negligible(precision);
}

/* a(-q), for a(q). */
static gw_temporal_taps alternated(gw_temporal_taps taps) {
    for (int tap = 1; tap < taps.count; tap += 2)
        taps.values[tap] = -taps.values[tap];
    return taps;
}

/* The even terms of a product of two polynomials of one degree. */
static gw_temporal_taps even_product(const gw_temporal_taps *a, const gw_temporal_taps *b) {
    gw_temporal_taps product = {.count = a->count};
    for (int i = 0; i < a->count; i++)
        for (int j = i % 2; j < b->count; j += 2)
            product.values[(i + j) / 2] += a->values[i] * b->values[j];
    return product;
}

static void append_recursion(gw_cascade *cascade, gw_precision precision,
                             gw_temporal_taps denominator, int length, int direction) {
    for (int64_t spacing = 1; spacing < length && !is_one(precision, &denominator); spacing *= 2) {
        const gw_temporal_taps taps = alternated(denominator);
        append(cascade, precision, &taps,
               (gw_convolution){.length = length, .spacing = direction * (int)spacing});
        denominator = even_product(&denominator, &taps);
    }
}

void gw_cascade_of(const gw_temporal_job *job, gw_precision precision, bool accumulates,
                   gw_cascade *cascade) {
    const gw_temporal_filter *filter = &job->filter;
    const int samples = job->samples, extended = gw_cascade_length(job);
    const int advance = extended - samples;
    *cascade = (gw_cascade){0};
    append(cascade, precision, &filter->numerator,
           (gw_convolution){.length = samples, .spacing = 1});
    append_recursion(cascade, precision, filter->causal, extended, 1);
    append_recursion(cascade, precision, filter->anticausal, extended, -1);
    if (advance > 0)
        append(cascade, precision, &(gw_temporal_taps){1, {filter->anticausal.values[advance]}},
               (gw_convolution){.length = samples, .advance = advance, .spacing = 1});
    if (accumulates)
        append_recursion(cascade, precision, (gw_temporal_taps){2, {1, -1}}, samples, 1);
}
