/* Chooses the stages of an FFT, and computes their tables. */
#include "fourier/cpu/stages.h"

#include "device/cpu/cache_lines.h"

#include <math.h>

/* The angle is reduced in integers to at most an eighth of a turn, where its own rounding error is
 * least. */
void gw_root_of_unity(int64_t turn, int64_t turns, double root[2]) {
    const int64_t quarters = (8 * turn + turns) / (2 * turns), rest = 4 * turn - quarters * turns;
    const double angle = GW_PI / 2 * ((double)rest / (double)turns);
    const double cosine = cos(angle), sine = sin(angle);
    const double turned[] = {cosine, -sine, -cosine, sine};
    root[0] = turned[quarters % 4];
    root[1] = turned[(quarters + 1) % 4];
}

void gw_store_root(gw_precision precision, void *array, int64_t index, int64_t turn,
                   int64_t turns) {
    double root[2];
    gw_root_of_unity(turn, turns, root);
    gw_store_real(precision, array, 2 * index, root[0]);
    gw_store_real(precision, array, 2 * index + 1, root[1]);
}

/* ---- Radices ---- */

SPECIALIZED int64_t divide_out(int prime, int64_t length, int **primes) {
    for (; length % prime == 0; length /= prime)
        *(*primes)++ = prime;
    return length;
}

/* A planner factorises many fine grids, and dividing by a literal is quick. */
int64_t gw_factorise(int64_t length, int primes[64]) {
    length = divide_out(3, divide_out(2, length, &primes), &primes);
    length = divide_out(7, divide_out(5, length, &primes), &primes);
    for (int prime = 11; prime <= GW_MOST_PRIME && length > 1; prime += 2)
        length = divide_out(prime, length, &primes);
    *primes = 0;
    return length;
}

/* Deals the primes out to `count` radices, each to the least so far and the largest first. Returns
 * whether all of the radices have a butterfly. They are left in ascending order. */
static bool deal_primes(const int *primes, int prime_count, int count, int radices[]) {
    for (int i = 0; i < count; i++)
        radices[i] = 1;
    while (prime_count > 0) {
        const int prime = primes[--prime_count], grown = radices[0] * prime;
        if (grown > GW_MOST_RADIX && grown != prime)
            return false;
        int place = 0;
        for (; place + 1 < count && radices[place + 1] < grown; place++)
            radices[place] = radices[place + 1];
        radices[place] = grown;
    }
    return true;
}

/* The fewest stages, with radices alike. The largest is last, where it needs no twiddle factors. */
void gw_stages_choose(int64_t length, gw_stages *stages) {
    int primes[64], radices[64], prime_count = 0, count = length > 1;
    gw_factorise(length, primes);
    stages->operations = 0; /* about p for a prime factor p, and 4 for a twiddle factor */
    while (primes[prime_count])
        stages->operations += primes[prime_count++];
    while (count > 0 && !deal_primes(primes, prime_count, count, radices))
        count++;
    stages->operations += 4 * (count - 1);
    stages->length = length;
    stages->count = (int)gw_min(count, GW_MOST_STAGES); /* more fit no memory */
    int64_t span = 1;
    for (int i = stages->count - 1; i >= 0; span *= radices[i--])
        stages->at[i] = (gw_stage){.radix = radices[i], .span = span};
}

/* ---- Tables ---- */

static int64_t twiddle_count(const gw_stage *stage) {
    return stage->span > 1 ? stage->span * (stage->radix - 1) : 0;
}

static int64_t root_count(const gw_stage *stage) {
    const int half = stage->radix / 2;
    return gw_is_large_prime(stage->radix) ? half * gw_round_up(half, GW_PRIME_OUTPUTS) : 0;
}

size_t gw_stages_bytes(gw_precision precision, const gw_stages *stages) {
    int64_t bytes = 2 * stages->length * (int64_t)sizeof(int32_t);
    for (const gw_stage *stage = stages->at; stage < stages->at + stages->count; stage++)
        bytes += (twiddle_count(stage) + root_count(stage)) * (int64_t)gw_complex_bytes(precision);
    return (size_t)gw_round_up(bytes, GW_LINE_BYTES);
}

static void fill_twiddles(gw_precision precision, const gw_stage *stage, void *twiddles) {
    for (int64_t j = 0, index = 0; j < stage->span && stage->span > 1; j++)
        for (int k = 1; k < stage->radix; k++)
            gw_store_root(precision, twiddles, index++, j * k, stage->span * stage->radix);
}

/* For each few outputs k, for each input j, those outputs' roots. */
static void fill_roots(gw_precision precision, int radix, void *roots) {
    double circle[GW_MOST_PRIME][2];
    for (int turn = 0; turn < radix; turn++)
        gw_root_of_unity(turn, radix, circle[turn]);
    int64_t index = 0;
    for (int first = 1; first <= radix / 2; first += GW_PRIME_OUTPUTS)
        for (int j = 1; j <= radix / 2; j++)
            for (int k = first; k < first + GW_PRIME_OUTPUTS; k++) {
                gw_store_real(precision, roots, index++, circle[j * k % radix][0]);
                gw_store_real(precision, roots, index++, circle[j * k % radix][1]);
            }
}

/* A slot has the digits of its frequency in reverse order. */
static void fill_slots(const gw_stages *stages, int32_t *minus, int32_t *plus) {
    int64_t known = 1;
    minus[0] = plus[0] = 0;
    for (const gw_stage *stage = stages->at; stage < stages->at + stages->count; stage++) {
        for (int64_t k = known; k < known * stage->radix; k++)
            minus[k] = minus[k - known] + (int32_t)stage->span;
        known *= stage->radix;
    }
    for (int64_t k = 1; k < stages->length; k++)
        plus[k] = minus[stages->length - k];
}

char *gw_stages_fill(gw_precision precision, gw_stages *stages, char *memory) {
    char *next = memory;
    stages->butterflies = 0;
    for (gw_stage *stage = stages->at; stage < stages->at + stages->count; stage++) {
        stages->butterflies += stages->length / stage->radix;
        stage->twiddles = next;
        fill_twiddles(precision, stage, next);
        next += (size_t)twiddle_count(stage) * gw_complex_bytes(precision);
        stage->roots = next;
        if (gw_is_large_prime(stage->radix))
            fill_roots(precision, stage->radix, next);
        next += (size_t)root_count(stage) * gw_complex_bytes(precision);
    }
    int32_t *slots = (int32_t *)next;
    fill_slots(stages, slots, slots + stages->length);
    stages->slots[0] = slots;
    stages->slots[1] = slots + stages->length;
    return memory + gw_stages_bytes(precision, stages);
}
