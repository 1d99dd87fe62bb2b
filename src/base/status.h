/* How internal code reports: it records a message for the calling thread and returns a status. */
#ifndef GW_BASE_STATUS_H
#define GW_BASE_STATUS_H

#include "base/amount.h"
#include "gridwave.h"

enum {
    GW_MESSAGE_BYTES = 512
};

/* Records the text that gw_message() returns. */
__attribute__((format(printf, 1, 2))) void gw_set_message(const char *format, ...);

/* Records a message and yields `status`, which may also be a warning. */
#define GW_FAIL(status, ...) (gw_set_message(__VA_ARGS__), (status))

#define GW_OUT_OF_HOST_MEMORY GW_FAIL(GW_ERROR_MEMORY, "out of host memory")

/* Returns from the calling function if `call` gives an error. */
#define GW_TRY(call)                                                                               \
    do {                                                                                           \
        const gw_status gw_tried = (call);                                                         \
        if (gw_tried < GW_OK)                                                                      \
            return gw_tried;                                                                       \
    } while (0)

#endif
