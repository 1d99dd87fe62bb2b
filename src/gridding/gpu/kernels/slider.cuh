/* A tile with its slices, as it moves through the bins (kernels/pencil.cuh).
 *
 * When it slides, every slice but the first takes the place of the one before. In spreading that
 * costs nothing, as the next sums can be written to other registers than they are read from. In
 * interpolation it would copy the whole tile. So in a ring, slice s of a pencil stays in
 * slices[s % depth], and each point's weights along z are rotated to match. */
#ifndef GW_GRIDDING_GPU_KERNELS_SLIDER_CUH
#define GW_GRIDDING_GPU_KERNELS_SLIDER_CUH

#include "gridding/gpu/kernels/points.cuh"

/* Which of a tile's slices is its first, at bin number `slide` of a pencil. */
template <class Tile>
GW_DEVICE int turn_of(uint32_t slide) {
    return Tile::is_ring ? slide % Tile::depth : 0;
}

/* This lane's share of the tile's slices, and the tile's place: bin `slide` of its pencil. */
template <class Tile, class Slice>
class Slider {
    static constexpr int depth = Tile::depth;
    const Work<typename Tile::Real> &work;
    const uint32_t pencil_bins;
    uint32_t pencil_start, slide;

  public:
    Tile tile;
    Slice slices[depth] = {};

    GW_DEVICE explicit Slider(const Work<typename Tile::Real> &work)
        : work(work), pencil_bins(Tile::dim == 1 ? 1 : work.binning.counts[2]), tile(work) {}

    /* How many slides lead to a later bin, or `depth` if no slice of this tile serves there. */
    GW_DEVICE uint32_t distance(uint32_t bin) const {
        return bin - pencil_start < pencil_bins ? min(bin - pencil_start - slide, depth) : depth;
    }

    GW_DEVICE void jump(uint32_t bin) {
        const auto place = work.template place_of<Tile::dim>(bin);
        slide = place.slide;
        pencil_start = bin - slide;
        tile.enter(place.pencil);
        tile.seek(slide);
    }

    /* Loads all the slices, after a jump. Those of a ring that lie before its first come last. */
    GW_DEVICE void fill() {
        const int turn = turn_of<Tile>(slide);
        const auto first = tile.next;
        if constexpr (Tile::is_ring)
            tile.seek(slide + depth - turn);
        GW_UNROLL
        for (int k = 0; k < depth; k++) {
            tile.next = k == turn ? first : tile.next;
            slices[k] = tile.load();
        }
        if constexpr (Tile::is_ring)
            tile.seek(slide + depth);
    }

    /* Slides on by one bin, which drops the first slice. */
    GW_DEVICE void shift_in(const typename Tile::Slice &last) {
        if constexpr (Tile::is_ring) {
            assign<0, depth - 1>(turn_of<Tile>(slide), last);
        } else {
            GW_UNROLL
            for (int k = 0; k + 1 < depth; k++)
                slices[k] = slices[k + 1];
            slices[depth - 1] = last;
        }
        slide++;
    }

  private:
    /* slices[k] = slice, for a k from First to Last that the whole warp shares. The assembly keeps
     * the compiler from turning the branches into a selection for every register. */
    template <int First, int Last>
    GW_DEVICE void assign(int k, const typename Tile::Slice &slice) {
        constexpr int middle = (First + Last) / 2;
        if constexpr (First == Last) {
            asm volatile("// slice %0" ::"n"(First));
            slices[First] = slice;
            asm volatile("// slice %0" ::"n"(First));
        } else if (k <= middle) {
            assign<First, middle>(k, slice);
        } else {
            assign<middle + 1, Last>(k, slice);
        }
    }
};

#endif
