/* The copies between a block's lines and its buffer. */
#ifndef GW_FOURIER_CPU_KERNELS_COPIES_H
#define GW_FOURIER_CPU_KERNELS_COPIES_H

#include "fourier/cpu/kernels/bundle.h"

/* One array's part in a stretch. */
typedef struct strided {
    char *first; /* or null */
    int64_t along, across;
} strided;

/* Values that are evenly spaced in memory, and have consecutive places in their lines. */
typedef struct stretch {
    int64_t count;
    int first_lane, lines;
    const int32_t *slots; /* of the values, or null for a whole line in natural order */
    strided values, corrections, maps;
    const bundle *twiddles; /* the block's entries, or null */
    int twiddle_shift;
    bool conjugates; /* the maps or the twiddle factors */
    bool adds;       /* to what the destination holds */
} stretch;

void KERNEL(copy_in)(const stretch *what, bundle *buffer);
void KERNEL(copy_out)(const stretch *what, bundle *buffer);

/* Multiplies a whole line of each lane by real or complex factors. */
void KERNEL(apply_kernel)(const stretch *kernel, bool is_complex, bundle *buffer);

#endif
