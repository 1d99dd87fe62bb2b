/* Checks a filter's taps, and finds its step size. */
#include "apps/temporal/job.h"

#include <complex.h>

enum {
    FREQUENCIES = 1024
};

static gw_status read_taps(const gw_temporal_taps *given, int least, const char *name,
                           gw_temporal_taps *taps) {
    if (given->count < least || given->count > GW_TEMPORAL_MAX_TAPS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "the %s has %d taps; it must have from %d to %d", name,
                       given->count, least, GW_TEMPORAL_MAX_TAPS);
    *taps = (gw_temporal_taps){(int)gw_max(1, given->count), {1}};
    for (int tap = 0; tap < given->count; tap++) {
        taps->values[tap] = given->values[tap];
        if (!isfinite(taps->values[tap]))
            return GW_FAIL(GW_ERROR_ARGUMENT, "the %s has a tap that is not finite", name);
    }
    return GW_OK;
}

/* The Schur-Cohn test, which takes off one degree at a time. */
static bool is_stable(gw_temporal_taps taps) {
    for (int degree = taps.count - 1; degree > 0; degree--) {
        const gw_temporal_taps higher = taps;
        const double reflection = higher.values[degree];
        if (!(fabs(reflection) < 1))
            return false;
        for (int tap = 1; tap < degree; tap++)
            taps.values[tap] = (higher.values[tap] - reflection * higher.values[degree - tap]) /
                               (1 - reflection * reflection);
    }
    return true;
}

static gw_status read_denominator(const gw_temporal_taps *given, const char *name,
                                  gw_temporal_taps *taps) {
    GW_TRY(read_taps(given, 0, name, taps));
    if (taps->values[0] != 1)
        return GW_FAIL(GW_ERROR_ARGUMENT, "the %s starts with %.15g; it must start with 1", name,
                       taps->values[0]);
    if (!is_stable(*taps))
        return GW_FAIL(GW_ERROR_ARGUMENT, "the %s gives an unstable recursion", name);
    return GW_OK;
}

static double squared_gain(const gw_temporal_taps *taps, double complex delay) {
    double complex sum = 0;
    for (int tap = taps->count - 1; tap >= 0; tap--)
        sum = sum * delay + taps->values[tap];
    return creal(sum) * creal(sum) + cimag(sum) * cimag(sum);
}

static double peak_squared_gain(const gw_temporal_filter *filter) {
    double peak = 0;
    for (int k = 0; k < FREQUENCIES; k++) {
        const double complex delay = cexp(-I * GW_PI * k / FREQUENCIES);
        peak = fmax(peak, squared_gain(&filter->numerator, delay) /
                              squared_gain(&filter->causal, delay) /
                              squared_gain(&filter->anticausal, delay));
    }
    const double last = filter->anticausal.values[filter->anticausal.count - 1];
    return last * last * peak;
}

gw_status gw_temporal_filter_read(const gw_temporal_filter *given, gw_temporal_filter *filter) {
    GW_TRY(gw_check_pointer(given, "filter"));
    GW_TRY(
        gw_require(given->condition == GW_TEMPORAL_BLOCK || given->condition == GW_TEMPORAL_SPIKE,
                   "condition", (int)given->condition, "GW_TEMPORAL_BLOCK or GW_TEMPORAL_SPIKE"));
    filter->condition = given->condition;
    GW_TRY(read_taps(&given->numerator, 1, "numerator", &filter->numerator));
    GW_TRY(read_denominator(&given->causal, "causal denominator", &filter->causal));
    GW_TRY(read_denominator(&given->anticausal, "anticausal denominator", &filter->anticausal));
    filter->max_eigenvalue =
        given->max_eigenvalue == 0 ? peak_squared_gain(filter) : given->max_eigenvalue;
    GW_TRY(gw_require(filter->max_eigenvalue > 0 && isfinite(filter->max_eigenvalue),
                      "max_eigenvalue", filter->max_eigenvalue, "positive and finite"));
    return GW_OK;
}
