/* Presorting, for strengths that come in no order.
 *
 * A small access to a random place in device memory costs as much as a whole cache line. So the
 * caller's points are cut into decks of 1024, and each deck's strengths are roughly sorted by bin
 * in shared memory, which is one streaming pass. A point's place in its presorted deck is its slot.
 * Going through the bins then reads each deck in order, and uses each line while it is cached.
 *
 * Interpolation writes to the slots likewise. But writing part of a 32-byte sector is slow even in
 * the cache, and only long sums hide that. Short ones write in sorted order instead, and a gather
 * restores the caller's order.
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

/* Of `count` points, those from `first` on. */
struct Deck {
    uint32_t first, count;

    /* Calls body(card, place in the deck, point) for this thread's points. */
    template <class Body>
    GW_DEVICE void for_cards(Body body) const {
        GW_UNROLL
        for (int card = 0; card < cards; card++)
            if (const uint32_t place = place_of(card); first + place < count)
                body(card, place, first + place);
    }
};

GW_DEVICE Deck own_deck(uint32_t count) {
    return {blockIdx.x * deck_size, count};
}

#endif
