/* What a block's lanes exchange through shared memory in a round of 32 points: weights and
 * strengths go from the lanes that own the points to those that own the cells, and interpolated
 * terms come back.
 *
 * A table holds the weights of one axis, padded with zeros to the tile's Cells, so that every lane
 * runs the same code for every point. A window starts in one of the first Box cells. The point's
 * owner calls clear() once and put() in every round; any lane may read at(point, cell). */
#ifndef GW_GRIDDING_GPU_KERNELS_EXCHANGE_CUH
#define GW_GRIDDING_GPU_KERNELS_EXCHANGE_CUH

#include "gridding/gpu/kernels/points.cuh"

constexpr int round_size = warp_size;

/* The points that a tile takes at once: those from `first` to `end` - 1, at most Size of them. A
 * matrix product always has Size places, so point() fills them with consecutive points of the
 * round, and counts() says which belong to the step. All have weights, so loads need no branch. */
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

/* Writes a point's weights from cell `first` on, and zeros in the other cells. If the box lets a
 * window reach past the last cell, it wraps around. */
template <int Cells, int Box, class Table, class Real, int Width>
GW_DEVICE void put_in_place(Table &table, int point, int first, const Real (&weights)[Width]) {
    if constexpr (Box > 2 && Box + Width - 1 <= Cells && std::is_same_v<Real, float>) {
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
            Real before[Cells];
            GW_UNROLL
            for (int cell = 0; cell < Cells; cell++)
                before[cell] = row[cell];
            GW_UNROLL
            for (int cell = 0; cell < Cells; cell++)
                row[cell] = first & shift ? before[(cell + Cells - shift) % Cells] : before[cell];
        }
        GW_UNROLL
        for (int cell = 0; cell < Cells; cell++)
            table.at(point, cell) = row[cell];
    }
}

/* A table for lanes that each read one weight. Eight cells of four consecutive points lie in
 * different banks. */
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

/* A table for the same readers. All points' weights go to the same rows, between rows that stay
 * zero, and the reader applies the shift. That spares put() many zeros and bank conflicts, but
 * takes a load more for each point, and more shared memory. It pays only in double precision. */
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

/* A table for lanes that read consecutive weights of a point as vectors. Rows are an odd number of
 * vectors long, so that consecutive points lie in different banks. */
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
struct RoundWeights {
    typename Tile::XWeights x;
    typename Tile::YWeights y;
    typename Tile::ZWeights z;
};

/* The strengths of a round, to be spread. */
template <class Tile>
struct Strengths {
    Complex<typename Tile::Real> values[round_size][Tile::transforms];
};

/* The partial sums of a round's interpolated values. Their layout avoids bank conflicts: by point
 * if a warp writes many terms of one point, and by term if it writes a few of several points. */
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
