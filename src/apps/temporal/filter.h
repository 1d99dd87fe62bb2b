/* Checks a caller's filter. */
#ifndef GW_APPS_TEMPORAL_FILTER_H
#define GW_APPS_TEMPORAL_FILTER_H

#include "base/status.h"
#include "gridwave/temporal.h"

/* Copies the filter with its defaults filled in, and with zeros after the taps. */
gw_status gw_temporal_filter_read(const gw_temporal_filter *given, gw_temporal_filter *filter);

#endif
