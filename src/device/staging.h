/* Runs work on a caller's arrays wherever they are. Those in host memory are staged: copied through
 * room on the device, a group at a time. */
#ifndef GW_DEVICE_STAGING_H
#define GW_DEVICE_STAGING_H

#include "device/buffer.h"

enum {
    GW_MOST_ARRAYS = 6
};

/* One of the caller's arrays, which has a row of `length` values for each member of a batch. */
typedef struct gw_array {
    const char *name; /* for messages */
    const void *data;
    int64_t length;
    bool written;
    bool real; /* though the batch is not */

    bool optional; /* it may be null; the work then gets null, or scratch if it is `needed` */
    bool needed;
    const void *may_be; /* the one other array that may be this very one */
    bool shared;        /* it has a row for each of the batch's sets, not for each member */
    void *room;         /* null, or device memory that is free to stage a group of it */
} gw_array;

typedef struct gw_batch {
    gw_precision precision;
    bool real;                       /* the values are real, not complex */
    gw_array arrays[GW_MOST_ARRAYS]; /* up to the first with no name */
    int64_t count;                   /* of sets */
    int64_t members;                 /* of each set, or 0 for 1; a group then lies within one set */
    int64_t group;                   /* the most members that `apply` takes */
    size_t most_bytes;               /* for staging, or 0 for all that the limit leaves */
    bool takes_host_arrays;          /* `apply` does, so nothing is staged */

    /* Works on `count` members from `first` on, whose rows are on the device at `arrays`. */
    gw_status (*apply)(void *state, int64_t first, int64_t count, void *const arrays[]);
    void *state;
} gw_batch;

/* Checks the arrays and applies the work to the whole batch. Host arrays go through `staging`, and
 * then the work is complete on return. If any array is empty, those that are written become zero.
 */
gw_status gw_run_batch(gw_context *context, gw_buffer *staging, const gw_batch *batch);

/* The bytes that stage one member, for a batch that has passed the checks. */
size_t gw_least_staging(gw_context *context, const gw_batch *batch);

/* The check of one array of `rows` rows. It says whether the array is on the device. */
gw_status gw_check_array(gw_context *context, gw_precision precision, bool real, double rows,
                         const gw_array *array, bool *resident);

#endif
