/* Fits the rates to a sweep. */
#ifndef TUNING_FIT_H
#define TUNING_FIT_H

#include "sweep.h"

/* Whether a rate is one of those for the context's device. */
bool is_own_rate(const gw_context *context, const gw_rate_name *rate);

/* Starts from *rates, at which it points the context. A rate that the sweep says nothing about
 * stays as it is. */
gw_status fit_rates(gw_context *context, const sweep *results, gw_rates *rates);

#endif
