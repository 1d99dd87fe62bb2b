/* Samples the inverse of a haemodynamic response: a zero or pole at s becomes the factor
 * 1 - exp(s repetition_time) delay. */
#include "apps/temporal/job.h"

#include <complex.h>

enum {
    ZEROS = 4
};

/* Of the inverse response, in 1/s. */
typedef struct roots {
    double complex zeros[ZEROS];
    double pole;
} roots;

static roots balloon_roots(void) {
    const double signal_decay = 1.54, flow_feedback = 2.46, transit = 0.98; /* seconds */
    const double stiffness = 0.33, extraction = 0.34;
    const double k1 = 7 * extraction, k2 = 2, k3 = 2 * extraction - 0.2;
    const double coupling = (1 + (1 - extraction) * log(1 - extraction) / extraction) / transit;
    const double complex oscillation =
        (-1 + I * sqrt(4 * signal_decay * signal_decay / flow_feedback - 1)) / (2 * signal_decay);
    const double outflow = ((1 - stiffness) / transit - coupling) / stiffness;
    return (roots){{-1 / transit, -1 / (stiffness * transit), oscillation, conj(oscillation)},
                   ((k1 + k2) * outflow + (k2 - k3) / transit) /
                       ((k1 + k2) * coupling * transit + k3 - k2)};
}

static roots spm_roots(void) {
    return (roots){{-0.27, -0.27, -0.4347 + 0.3497 * I, -0.4347 - 0.3497 * I}, -0.1336};
}

/* A block's edges are sparse, so its filter has one more zero, at s = 0: a difference. */
static gw_temporal_taps numerator(const roots *model, double repetition_time,
                                  gw_temporal_condition condition) {
    const int degree = ZEROS + (condition == GW_TEMPORAL_BLOCK);
    double complex product[ZEROS + 2] = {1};
    for (int factor = 0; factor < degree; factor++) {
        const double complex zero =
            factor < ZEROS ? cexp(model->zeros[factor] * repetition_time) : 1;
        for (int tap = factor + 1; tap > 0; tap--)
            product[tap] -= zero * product[tap - 1];
    }
    gw_temporal_taps taps = {.count = degree + 1};
    for (int tap = 0; tap <= degree; tap++)
        taps.values[tap] = creal(product[tap]);
    return taps;
}

gw_status gw_temporal_design(gw_temporal_filter *filter, double repetition_time,
                             gw_temporal_model model, gw_temporal_condition condition) {
    GW_TRY(gw_check_pointer(filter, "filter"));
    GW_TRY(gw_require(repetition_time >= 0.001 && repetition_time <= 100, "the repetition time",
                      repetition_time, "in seconds, from 0.001 to 100"));
    GW_TRY(gw_require(model == GW_TEMPORAL_BOLD || model == GW_TEMPORAL_SPMHRF, "model", (int)model,
                      "GW_TEMPORAL_BOLD or GW_TEMPORAL_SPMHRF"));
    const roots inverse = model == GW_TEMPORAL_BOLD ? balloon_roots() : spm_roots();
    const gw_temporal_filter designed = {
        .numerator = numerator(&inverse, repetition_time, condition),
        .causal = {2, {1, -exp(inverse.pole * repetition_time)}},
        .condition = condition,
    };
    return gw_temporal_filter_read(&designed, filter);
}
