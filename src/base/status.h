/* How internal code reports: it records a message for the calling thread and returns a status. */
#ifndef GW_BASE_STATUS_H
#define GW_BASE_STATUS_H

#include "base/amount.h"
#include "gridwave.h"

#include <stdarg.h>
#include <stdbool.h>

/* Marks a function that C and CUDA C++ share. */
#ifdef __cplusplus
#define GW_C extern "C"
#else
#define GW_C
#endif

enum {
    GW_MESSAGE_BYTES = 512
};

/* The calling thread's GW_MESSAGE_BYTES bytes for its message. The core, the CUDA module and the
 * MPI library each define this. */
GW_C char *gw_message_buffer(void);

__attribute__((format(printf, 1, 2))) static inline void gw_set_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gw_message_buffer(), GW_MESSAGE_BYTES, format, arguments);
    va_end(arguments);
}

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

static inline gw_status gw_check_pointer(const void *pointer, const char *name) {
    return pointer ? GW_OK : GW_FAIL(GW_ERROR_ARGUMENT, "%s is null", name);
}

/* Refuses an argument unless `holds`. */
static inline gw_status gw_require(bool holds, const char *name, double given,
                                   const char *allowed) {
    return holds ? GW_OK
                 : GW_FAIL(GW_ERROR_ARGUMENT, "%s is %.15g; it must be %s", name, given, allowed);
}

#endif
