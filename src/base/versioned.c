/* Copies size-prefixed structs between the caller's layout and ours. */
#include "base/versioned.h"

#include <string.h>

enum {
    MAX_BYTES = 4096 /* a larger size was never set */
};

/* The size of a pointer to the struct is a common slip, and would leave every field unread. */
static gw_status read_size(const void *theirs, const char *name, size_t *size) {
    memcpy(size, theirs, sizeof *size);
    if (*size <= sizeof(void *) || *size > MAX_BYTES || *size % sizeof(int) != 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "%s.size is %zu; set it to the size of the struct", name,
                       *size);
    return GW_OK;
}

gw_status gw_versioned_read(void *ours, size_t size, const void *theirs, const char *name) {
    memset(ours, 0, size);
    if (!theirs)
        return GW_OK;
    size_t their_size;
    GW_TRY(read_size(theirs, name, &their_size));
    for (size_t at = size; at < their_size; at++)
        if (((const char *)theirs)[at] != 0)
            return GW_FAIL(GW_ERROR_ARGUMENT,
                           "%s.size is %zu, with a field set that Gridwave %s lacks", name,
                           their_size, GW_VERSION_TEXT);
    memcpy(ours, theirs, their_size < size ? their_size : size);
    return GW_OK;
}

gw_status gw_versioned_write(void *theirs, const void *ours, size_t size, const char *name) {
    GW_TRY(gw_check_pointer(theirs, name));
    size_t their_size;
    GW_TRY(read_size(theirs, name, &their_size));
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    memcpy(theirs, &their_size, sizeof their_size);
    return GW_OK;
}
