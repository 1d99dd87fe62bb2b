/* Brings a caller's coordinates to a context's device, where they are not there. */
#ifndef GW_DEVICE_POINTS_H
#define GW_DEVICE_POINTS_H

#include "device/buffer.h"

/* Checks the caller's points, called `name`, and describes them on the device with nonzero strides.
 * Host arrays are copied to `staging`. */
gw_status gw_stage_points(gw_context *context, gw_buffer *staging, int dim, const gw_points *points,
                          const char *name, gw_points *staged);

#endif
