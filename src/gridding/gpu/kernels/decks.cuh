/* Presorting, for strengths that come in no order.
 *
 * A small access to a random place in device memory costs as much as a whole cache line. So the
 * caller's points are cut into decks of 1024, and each deck's strengths are roughly sorted by bin
 * in shared memory, which is one streaming pass. A point's place in its presorted deck is its slot.
 * Going through the bins then reads each deck in order, and uses each line while it is cached.
 *
 * Writing part of a 32-byte sector is slow even in the cache. So only a first call interpolates to
 * the slots; later calls write in sorted order, and a gather restores the caller's order.
 *
 * A block takes a deck. Each thread owns four of its points, its cards, which lie a block apart. */
#ifndef GW_GRIDDING_GPU_KERNELS_DECKS_CUH
#define GW_GRIDDING_GPU_KERNELS_DECKS_CUH

#include "device/gpu/common.cuh"
#include "gridding/gpu/launch.h"

constexpr int cards = 4; /* for each thread */
constexpr int deck_size = cards * block_size;

inline unsigned decks_for(uint32_t count) {
    return static_cast<unsigned>(gw_divide_up(count, deck_size));
}

GW_DEVICE uint32_t place_of(int card) {
    return card * block_size + threadIdx.x;
}

/* Calls body(card, place in the deck, point) for this thread's points. */
template <class Body>
GW_DEVICE void for_cards(uint32_t count, Body body) {
    GW_UNROLL
    for (int card = 0; card < cards; card++) {
        const uint32_t place = place_of(card);
        if (blockIdx.x * deck_size + place < count)
            body(card, place, blockIdx.x * deck_size + place);
    }
}

/* Writes each thread's values to their slots in `to`, through shared memory so as to fill lines. */
template <class Value, class Slot>
GW_DEVICE void deal(uint32_t count, const Value (&values)[cards], const Slot (&slots)[cards],
                    Value *to) {
    __shared__ Value deck[deck_size];
    for_cards(count, [&](int card, uint32_t, uint32_t) { deck[slots[card]] = values[card]; });
    __syncthreads();
    for_cards(count, [&](int, uint32_t place, uint32_t point) { to[point] = deck[place]; });
}

#endif
