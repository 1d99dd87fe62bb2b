/* The per-thread message, and the library's version. */
#include "base/status.h"

static _Thread_local char message[GW_MESSAGE_BYTES];

char *gw_message_buffer(void) {
    return message;
}

const char *gw_message(void) {
    return message;
}

const char *gw_version(void) {
    return GW_VERSION_TEXT;
}
