/* The FFT of one length as stages of butterflies, in place, with sign -1.
 *
 * Run from first to last, the stages take a line in natural order and leave each frequency in a
 * place of its own, its slot (decimation in frequency). Run from last to first, they take the
 * frequencies from their slots and leave the line in natural order (decimation in time). Sign +1
 * needs no other stages, as it only exchanges frequencies k and -k. */
#ifndef GW_FOURIER_CPU_STAGES_H
#define GW_FOURIER_CPU_STAGES_H

#include "base/sizes.h"

enum {
    GW_MOST_RADIX = 16,
    GW_MOST_PRIME = 127, /* past which Bluestein's algorithm is quicker than a butterfly */
    GW_MOST_STAGES = 16,
    GW_PRIME_OUTPUTS = 4 /* the pairs of outputs that a large prime's butterfly sums at once */
};

typedef struct gw_stage {
    int radix;
    int64_t span;         /* between the values of a butterfly; 1 in the last stage */
    const void *twiddles; /* radix - 1 for each of `span` butterflies, but none in the last stage */
    const void *roots; /* for a large prime: exp(-2 pi i j k / radix) in the order of their use */
} gw_stage;

typedef struct gw_stages {
    int64_t length, butterflies;
    int count;
    int operations; /* on vectors, for each value of a line */
    gw_stage at[GW_MOST_STAGES];
    const int32_t *slots[2]; /* of each frequency, for signs -1 and +1 */
} gw_stages;

/* Such radices share one butterfly that loops. Each of the others has one of its own. */
static inline bool gw_is_large_prime(int radix) {
    return radix == 11 || radix == 13 || radix > GW_MOST_RADIX;
}

/* Lists the prime factors up to GW_MOST_PRIME in ascending order, with repeats and then a 0.
 * Returns the product of the others. */
int64_t gw_factorise(int64_t length, int primes[64]);

/* Chooses the radices for a length whose prime factors are at most GW_MOST_PRIME. */
void gw_stages_choose(int64_t length, gw_stages *stages);

size_t gw_stages_bytes(gw_precision precision, const gw_stages *stages);

/* Computes the tables in so many bytes, and returns their end. */
char *gw_stages_fill(gw_precision precision, gw_stages *stages, char *memory);

/* exp(-2 pi i turn / turns) for turn >= 0, with an error of about one rounding. */
void gw_root_of_unity(int64_t turn, int64_t turns, double root[2]);

/* Stores that as element `index` of a complex array. */
void gw_store_root(gw_precision precision, void *array, int64_t index, int64_t turn, int64_t turns);

#endif
