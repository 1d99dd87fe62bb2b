/* Cache lines and prefetching. */
#ifndef GW_DEVICE_CPU_CACHE_LINES_H
#define GW_DEVICE_CPU_CACHE_LINES_H

#include "base/sizes.h"

enum {
    GW_LINE_BYTES = 64 /* of a cache line, and of the longest vector */
};

static inline int gw_line_cells(gw_precision precision) {
    return GW_LINE_BYTES / (int)gw_complex_bytes(precision);
}

/* An odd number of cache lines, so that lines this far apart fall into different cache sets. */
static inline int64_t gw_padded(gw_precision precision, int64_t cells) {
    const int line = gw_line_cells(precision);
    return (gw_divide_up(cells, line) | 1) * line;
}

/* Into the level-2 cache, which can have several times as many misses under way as level 1. These
 * are always inlined, since GCC drops a call to a function that does nothing but prefetch. */
#define GW_PREFETCHER static inline __attribute__((always_inline))

GW_PREFETCHER void gw_prefetch(const void *address) {
    __builtin_prefetch(address, 0, 2);
}

GW_PREFETCHER void gw_prefetch_bytes(const void *start, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += GW_LINE_BYTES)
        gw_prefetch((const char *)start + at);
}

#endif
