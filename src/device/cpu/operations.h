/* The CPU's operations on arrays, for the table of device/device.h. */
#ifndef GW_DEVICE_CPU_OPERATIONS_H
#define GW_DEVICE_CPU_OPERATIONS_H

#include "device/cpu/context.h"

gw_status gw_cpu_survey(gw_context *context, int dim, const gw_points *points, gw_survey *survey);
gw_status gw_cpu_make_factors(gw_context *context, gw_precision precision,
                              const gw_factor_rule *rule, const gw_points *points, void *factors);
gw_status gw_cpu_multiply(gw_context *context, const gw_multiplication *product);
gw_status gw_cpu_map_reals(gw_context *context, const gw_real_map *map);
gw_status gw_cpu_gauge_reals(gw_context *context, const gw_real_map *map);

typedef struct gw_range {
    double low, high;
    bool finite;
} gw_range;

/* The range of coordinates `first` to `end` - 1, which are in the variant's precision. */
typedef gw_range (*gw_range_kernel)(const gw_points *points, int axis, int64_t first, int64_t end);

#endif
