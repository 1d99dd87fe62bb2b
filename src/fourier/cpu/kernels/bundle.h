/* What the kernels of a pass share: the buffer's elements, and fetching ahead. */
#ifndef GW_FOURIER_CPU_KERNELS_BUNDLE_H
#define GW_FOURIER_CPU_KERNELS_BUNDLE_H

#include "device/cpu/simd.h"
#include "fourier/cpu/pass.h"

/* One value of each line of a block. */
typedef struct bundle {
    vector re, im;
} bundle;

SPECIALIZED bundle plus(bundle a, bundle b) {
    return (bundle){a.re + b.re, a.im + b.im};
}

SPECIALIZED bundle minus(bundle a, bundle b) {
    return (bundle){a.re - b.re, a.im - b.im};
}

SPECIALIZED bundle scaled(bundle a, vector factor) {
    return (bundle){a.re * factor, a.im * factor};
}

SPECIALIZED bundle times(bundle a, bundle b) {
    return (bundle){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

SPECIALIZED bundle times_value(bundle a, value b) {
    return times(a, (bundle){splat(b.re), splat(b.im)});
}

/* ---- Fetching ahead ----
 *
 * While the stages work in the buffer, each butterfly prefetches a little of the memory that the
 * next copies will touch, so that arithmetic and memory traffic overlap. */

enum {
    MOST_STREAMS = 12
};

/* Pieces of memory, each as long as a bundle. */
typedef struct stream {
    uintptr_t next;
    int64_t step, pieces;
} stream;

typedef struct forecast {
    stream streams[MOST_STREAMS]; /* the last goes first */
    int count;
    int pace; /* pieces for each butterfly */
} forecast;

/* A piece that is not aligned starts in a cache line that its neighbour has fetched. */
SPECIALIZED void fetch_ahead(forecast *ahead) {
    if (ahead->count == 0)
        return;
    stream *from = &ahead->streams[ahead->count - 1];
    uintptr_t next = from->next;
    for (int i = 0; i < ahead->pace; i++, next += (uintptr_t)from->step)
        for (int end = sizeof(bundle); end > 0; end -= GW_LINE_BYTES)
            gw_prefetch((const void *)(next + end - 1)); /* NOLINT(performance-no-int-to-ptr) */
    from->next = next;
    from->pieces -= ahead->pace;
    ahead->count -= from->pieces <= 0;
}

/* ---- butterflies.c ---- */

/* From natural order to the slots, or back (stages.h). */
void KERNEL(run_stages)(const gw_stages *stages, bool to_slots, bundle *buffer, forecast *ahead);

#endif
