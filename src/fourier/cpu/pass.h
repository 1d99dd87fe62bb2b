/* A pass: the FFTs of many lines that run along one axis.
 *
 * A block is as many neighbouring lines as a vector has lanes. It is copied into a buffer with one
 * line in each lane, transformed there without a single shuffle, and copied out. One side of a pass
 * has every cell of a line, and the other only its modes. The copies of that side skip the padding
 * and apply the factors. A pass knows its arrays only by their strides, so it can work in place, on
 * the caller's array, or on any box of a larger one. */
#ifndef GW_FOURIER_CPU_PASS_H
#define GW_FOURIER_CPU_PASS_H

#include "base/watch.h"
#include "fourier/cpu/stages.h"

/* The caches of a typical core. */
enum {
    GW_LEVEL_1_BYTES = 32 << 10,
    GW_LEVEL_2_BYTES = 1 << 20,
    GW_CACHE_WAY_BYTES = 64 << 10 /* addresses this far apart share a set of level 2 */
};

enum {
    GW_INDICES = 4 /* the indices that number a pass's lines; blocks run over the first */
};

typedef enum gw_way {
    GW_TO_MODES,
    GW_TO_CELLS,
    GW_THERE_AND_BACK /* to the cells, times a kernel, and to the modes with the other sign */
} gw_way;

/* The arrays of a pass. */
enum {
    GW_INPUT,
    GW_OUTPUT,
    GW_MAPS,   /* complex factors on the modes, or null */
    GW_KERNEL, /* for GW_THERE_AND_BACK */
    GW_VIEWS
};

/* Lines in memory. Strides are in bytes, and may be 0 in an array that is only read. */
typedef struct gw_view {
    char *data;
    int64_t along, across[GW_INDICES];
    int64_t per_worker; /* for scratch memory, of which each thread has its own */
} gw_view;

/* Modes that are consecutive both as frequencies, modulo the length, and in their array. */
typedef struct gw_run {
    int64_t frequency, mode, count;
    const void *corrections; /* a real factor for each, or null */
} gw_run;

/* exp(-2 pi i x l / N) for frequency l of line x, as the product of two entries: l % 2^shift, and
 * 2^shift + l / 2^shift. Each block has its own entries, in the layout of the buffer. */
typedef struct gw_twiddles {
    const void *data;
    int shift;
    int64_t entries;
} gw_twiddles;

/* What the factors of a pass mean. */
typedef struct gw_factors {
    bool conjugates_in, conjugates_out; /* the maps */
    bool complex_kernel, conjugates_kernel;
    bool adds; /* the modes to what the output holds */
} gw_factors;

typedef struct gw_pass {
    const gw_stages *stages;
    gw_way way;
    int sign;
    int64_t lines[GW_INDICES];
    gw_view views[GW_VIEWS];
    const gw_run *runs; /* two, in ascending frequency; the second may be empty */
    gw_factors factors;
    const gw_twiddles *twiddles; /* on the side of the modes, or null */
    /* The lines are the rows of one long line's matrix (axis.c), and the runs are that line's.
     * Frequency k of row l is its frequency l + k lines[0]. */
    bool interleaved;
} gw_pass;

typedef struct gw_block {
    char *at[GW_VIEWS]; /* the start of its first line */
    int64_t first;      /* that line's first index */
    int lines;
} gw_block;

/* The lanes are a power of two. */
static inline int64_t gw_block_count(int64_t lines, int lanes) {
    return (lines + lanes - 1) >> __builtin_ctz((unsigned)lanes);
}

typedef struct gw_pass_kernels {
    /* The buffer holds two vectors for each cell of a line. `next` is the block that this thread
     * will take next, or null. */
    void (*transform)(const gw_pass *pass, const gw_block *block, const gw_block *next,
                      bool prefetches, void *buffer);
} gw_pass_kernels;

/* ---- schedule.c ---- */

/* Who runs passes. */
typedef struct gw_crew {
    const gw_pass_kernels *kernels;
    int lanes, threads;
    bool prefetches;
    gw_watch *watch;
    char *buffers;
    size_t buffer_bytes; /* for each thread */
} gw_crew;

/* Runs passes one after another. The lines of each, in order, fall into the same `parts` equal and
 * independent parts. A thread takes a part through all of the passes while it is in its cache, if
 * there are enough. `scratches` is how many parts can be under way at once, or 0 for all. */
gw_status gw_run_passes(const gw_crew *crew, const gw_pass *passes, int count, int64_t parts,
                        int scratches);

#endif
