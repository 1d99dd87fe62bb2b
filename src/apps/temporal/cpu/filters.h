/* The filter A on arrays of vectors, with time running in either direction: B is A run backward.
 * Every input has margins of zeros. */
#ifndef GW_APPS_TEMPORAL_CPU_FILTERS_H
#define GW_APPS_TEMPORAL_CPU_FILTERS_H

#include "apps/temporal/cpu/temporal.h"
#include "device/cpu/simd.h"

/* The step from one sample to the next. */
enum {
    FORWARD = 1,
    BACKWARD = -1
};

/* ---- The usual filter, a sample at a time, so that its callers need only one sweep ---- */

typedef struct usual_filter {
    vector taps[GW_USUAL_TAPS];
    vector pole;
    vector latest; /* output */
} usual_filter;

SPECIALIZED usual_filter start_usual(const gw_temporal_filter *filter) {
    usual_filter started = {.pole = splat((real)-filter->causal.values[1])};
    for (int tap = 0; tap < GW_USUAL_TAPS; tap++)
        started.taps[tap] = splat((real)filter->numerator.values[tap]);
    return started;
}

SPECIALIZED vector next_usual(usual_filter *filter, const vector *input, ptrdiff_t step) {
    vector sum = *input;
    GW_UNROLL
    for (int tap = 1; tap < GW_USUAL_TAPS; tap++)
        sum += filter->taps[tap] * input[-tap * step];
    return filter->latest = sum + filter->pole * filter->latest;
}

/* ---- Any filter, in a sweep for each of its parts ---- */

/* Divides in place by a denominator, in a recursion that starts at `values`. */
static inline void recurse(const gw_temporal_taps *taps, int count, ptrdiff_t step,
                           vector *values) {
    for (int i = 1; i < count && taps->count > 1; i++) {
        vector sum = values[i * step];
        for (int tap = (int)gw_min(i, taps->count - 1); tap > 0; tap--)
            sum -= (real)taps->values[tap] * values[(i - tap) * step];
        values[i * step] = sum;
    }
}

/* The recursions run on into the output's margin, which is then cleared again. */
static inline void apply_filter(const gw_temporal_job *job, ptrdiff_t step, const vector *input,
                                vector *output) {
    const gw_temporal_filter *filter = &job->filter;
    const int samples = job->samples, advance = filter->anticausal.count - 1;
    const int extended = samples + advance;
    if (step == BACKWARD) {
        input += samples - 1;
        output += samples - 1;
    }
    for (int i = 0; i < samples; i++) {
        vector sum = {0};
        for (int tap = 0; tap < filter->numerator.count; tap++)
            sum += (real)filter->numerator.values[tap] * input[(i - tap) * step];
        output[i * step] = sum;
    }
    recurse(&filter->causal, extended, step, output);
    if (advance == 0)
        return;
    recurse(&filter->anticausal, extended, -step, output + (extended - 1) * step);
    const real gain = (real)filter->anticausal.values[advance];
    for (int i = 0; i < extended; i++)
        output[i * step] = i < samples ? gain * output[(i + advance) * step] : (vector){0};
}

#endif
