/* Shared memory through which a round of 32 points passes from the lanes that evaluate their
 * weights, a point each, to the lanes that own the cells. Weights are padded with zeros to the
 * extent of the tile, so that every lane runs the same code for every point.
 *
 * A lane clears its point's place in a table once, and puts its weights there in every round. */
#ifndef GW_GRIDDING_GPU_KERNELS_SHARED_CUH
#define GW_GRIDDING_GPU_KERNELS_SHARED_CUH

#include "gridding/gpu/kernels/points.cuh"

constexpr int round_size = warp_size;

/* The points that a tile takes at once. A product takes Size consecutive places of the round, of
 * which those from `first` to `end` count. The others hold weights too, so no lane has to hold back
 * its loads. */
template <int Size>
struct Step {
    int first, end;

    GW_DEVICE int point(int place) const {
        return min(first, round_size - Size) + place;
    }

    GW_DEVICE bool counts(int place) const {
        return unsigned(point(place) - first) < unsigned(end - first);
    }
};

/* Writes a point's weights at their cells, from one of the first Box on, and zeros at the others.
 */
template <int Cells, int Box, class Table, class Real, int Width>
GW_DEVICE void put_in_place(Table &table, int point, int first, const Real (&weights)[Width]) {
    if constexpr (Box > 2 && std::is_same_v<Real, float>) {
        GW_UNROLL
        for (int cell = 0; cell < Cells; cell++)
            if (cell < Box - 1 || cell >= Width) /* the others are in every window */
                table.at(point, cell) = 0;
        GW_UNROLL
        for (int i = 0; i < Width; i++)
            table.at(point, first + i) = weights[i];
    } else {
        /* Stores to different cells collide in the banks, most of all doubles. So the weights are
         * shifted in registers, by one bit of `first` after another. */
        Real row[Cells];
        GW_UNROLL
        for (int cell = 0; cell < Cells; cell++)
            row[cell] = cell < Width ? weights[cell] : 0;
        GW_UNROLL
        for (int shift = 1; shift < Box; shift *= 2) {
            GW_UNROLL
            for (int cell = Cells - 1; cell >= 0; cell--)
                row[cell] = !(first & shift) ? row[cell] : cell >= shift ? row[cell - shift] : 0;
        }
        GW_UNROLL
        for (int cell = 0; cell < Cells; cell++)
            table.at(point, cell) = row[cell];
    }
}

/* For lanes that each read one weight. Eight cells of four consecutive points lie in different
 * banks. */
template <class Real, int Cells, int Box>
struct WeightsByCell {
    Real values[Cells][round_size + 4];

    GW_DEVICE Real &at(int point, int cell) {
        return values[cell][point];
    }

    GW_DEVICE void clear(int) {}

    template <int Width>
    GW_DEVICE void put(int point, int first, const Real (&weights)[Width]) {
        put_in_place<Cells, Box>(*this, point, first, weights);
    }
};

/* The same, for windows that start anywhere in a Box of cells. Writing those in place takes many
 * zeros, and collides in the banks. Here all points' weights go to the same rows, between rows that
 * stay zero, and the reader shifts. That costs a load for each point, and more shared memory at the
 * cache's expense, so it pays only in double precision. */
template <class Real, int Cells, int Box>
struct ShiftedWeights {
    static constexpr int pitch = round_size + 4, rows = Cells + Box - 1;
    Real values[rows * pitch];
    int origins[round_size]; /* where each point's cell 0 is */

    GW_DEVICE Real at(int point, int cell) const {
        return values[origins[point] + cell * pitch];
    }

    GW_DEVICE void clear(int point) {
        GW_UNROLL
        for (int row = 0; row < rows; row++)
            values[row * pitch + point] = 0;
    }

    template <int Width>
    GW_DEVICE void put(int point, int first, const Real (&weights)[Width]) {
        origins[point] = (Box - 1 - first) * pitch + point;
        GW_UNROLL
        for (int i = 0; i < Width; i++)
            values[(Box - 1 + i) * pitch + point] = weights[i];
    }
};

/* For lanes that each read a run of weights as vectors. Rows are an odd number of vectors long, so
 * that consecutive points lie in different banks. */
template <class Real, int Cells, int Box>
struct WeightsByPoint {
    static constexpr int vector = 16 / sizeof(Real);
    alignas(16) Real values[round_size][((Cells + vector - 1) / vector | 1) * vector];

    GW_DEVICE Real &at(int point, int cell) {
        return values[point][cell];
    }

    GW_DEVICE void clear(int) {}

    template <int Width>
    GW_DEVICE void put(int point, int first, const Real (&weights)[Width]) {
        put_in_place<Cells, Box>(*this, point, first, weights);
    }
};

/* For an axis that the dimension lacks. */
struct NoWeights {};

template <class Tile>
struct Stage {
    typename Tile::XWeights x;
    typename Tile::YWeights y;
    typename Tile::ZWeights z;
};

/* The strengths of a round, to be spread. */
template <class Tile>
struct Strengths {
    Complex<typename Tile::Real> values[round_size][Tile::transforms];
};

/* The terms of a round's interpolated values, to be summed. They lie in different banks for lanes
 * that write many terms of one point, or else four terms of four consecutive points. */
template <class Tile>
struct Terms {
    static constexpr int count = Tile::transforms * Tile::terms;
    static constexpr int pitch = Tile::terms_by_point ? count | 1 : round_size + 4;
    Complex<typename Tile::Real> values[Tile::terms_by_point ? round_size : count][pitch];

    GW_DEVICE auto &at(int point, int term) {
        return Tile::terms_by_point ? values[point][term] : values[term][point];
    }
};

#endif
