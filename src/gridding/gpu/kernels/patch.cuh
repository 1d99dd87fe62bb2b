/* The base of the two Tile classes that sum on tensor cores.
 *
 * A slice is cut into patches of 8 columns (x) by 8 rows, the size of one matrix product, and a
 * warp owns one or more patches side by side. In 3D rows run along y, and a slice has a plane for
 * each cell of z. In 2D they run along z, and a slice is one plane of 8 rows. A patch of a real
 * tile has 16 columns, in the place of the real and imaginary parts of 8.
 *
 * Tensor cores fix who holds what. Lane 4 * quad + member holds cells of two rows of a patch:
 * row(0) and row(1), its two sides. The derived class says of which columns. */
#ifndef GW_GRIDDING_GPU_KERNELS_PATCH_CUH
#define GW_GRIDDING_GPU_KERNELS_PATCH_CUH

#include "gridding/gpu/kernels/exchange.cuh"

template <class RealType, int Dim, int Width, int Row, bool Spreads>
class Patch {
  public:
    static constexpr gw_tile shape = gw_tiles[Row];

  private:
    static constexpr int patch_columns = shape.real ? 16 : 8;
    static constexpr int warps_x = shape.warps / (Dim == 3 ? shape.y / 8 : 1);

    template <int Cells, int Box = Cells - Width + 1>
    using Across =
        std::conditional_t<std::is_same_v<RealType, double>, ShiftedWeights<RealType, Cells, Box>,
                           WeightsByCell<RealType, Cells, Box>>;

  public:
    using Real = RealType;
    static constexpr int dim = Dim, width = Width, warps = shape.warps, unroll = 1;
    static constexpr int transforms = shape.teams;
    static constexpr int depth = gw_tile_depth(shape, Width);
    /* A deeper tile has no registers to spare for a ring, and one in 2D has too few slices to gain.
     */
    static constexpr bool is_ring = !Spreads && Dim == 3 && depth <= 10;
    using XWeights = Across<shape.x>;
    using YWeights = std::conditional_t<Dim == 3, Across<shape.y>, NoWeights>;
    using ZWeights = std::conditional_t<
        Dim == 3, WeightsByPoint<Real, shape.slide * depth, shape.slide *(is_ring ? depth : 1)>,
        Across<8 * depth, 8>>;

    struct {
        Cursor<Dim == 3 ? 1 : 8> sides[Dim == 3 ? 1 : 2];
    } next;

    GW_DEVICE void seek(uint32_t slide) {
        GW_UNROLL
        for (int side = 0; side < (Dim == 3 ? 1 : 2); side++)
            next.sides[side].start(work.binning, shape.slide * slide + (Dim == 3 ? 0 : row(side)));
    }

  protected:
    /* A warp's share of a slice: its planes, and the patches in each. */
    static constexpr int planes = Dim == 3 ? shape.slide : 1,
                         patches = shape.x / patch_columns / warps_x;

    const Work<Real> &work;

    GW_DEVICE explicit Patch(const Work<Real> &work) : work(work) {}

    static GW_DEVICE int warp() {
        return warps == 1 ? 0 : threadIdx.x / warp_size;
    }

    static GW_DEVICE int quad() {
        return threadIdx.x % warp_size / 4;
    }

    static GW_DEVICE int member() {
        return threadIdx.x % 4;
    }

    static GW_DEVICE int first_column(int patch) {
        return patch_columns * (warp() % warps_x * patches + patch);
    }

    /* This lane's rows of a patch. They differ because a patch is the result of the matrix product
     * in spreading, and its left factor in interpolation. */
    static GW_DEVICE int row(int side) {
        return Spreads ? 2 * member() + side : member() + 4 * side;
    }

    /* Points this lane's rows at pencil `number` of the block's first transform, and returns it. */
    GW_DEVICE auto enter_rows(uint32_t number) {
        const auto pencil = work.template pencil<Dim>(number, blockIdx.y * transforms);
        GW_UNROLL
        for (int side = 0; side < 2 && Dim == 3; side++)
            rows[side] = wrap<uint32_t>(pencil.y + first_row() + row(side), work.binning.cells[1]) *
                         static_cast<uint32_t>(work.y_stride);
        return pencil;
    }

    /* Calls body(side, bytes) for this lane's rows of the next plane, with their distance from a
     * column's first cell. */
    template <class Body>
    GW_DEVICE void for_next_rows(Body body) {
        if constexpr (Dim == 3) {
            const int64_t plane = next.sides[0].take(work);
            body(0, plane + rows[0] * sizeof(Complex<Real>));
            body(1, plane + rows[1] * sizeof(Complex<Real>));
        } else {
            body(0, next.sides[0].take(work));
            body(1, next.sides[1].take(work));
        }
    }

    /* A point's weight on a row. The tile's planes are numbered through all its slices. */
    template <class Tile>
    static GW_DEVICE Real row_weight(RoundWeights<Tile> &weights, int point, int plane, int row) {
        if constexpr (Dim == 3)
            return weights.y.at(point, first_row() + row);
        else
            return weights.z.at(point, 8 * plane + row);
    }

    template <class Tile>
    static GW_DEVICE Real plane_weight(RoundWeights<Tile> &weights, int point, int plane) {
        if constexpr (Dim == 3)
            return weights.z.at(point, plane);
        else
            return 1;
    }

    /* The product of a point's weights on all axes but x. */
    template <class Tile>
    static GW_DEVICE Real weight(RoundWeights<Tile> &weights, int point, int plane, int row) {
        return row_weight(weights, point, plane, row) * plane_weight(weights, point, plane);
    }

  private:
    uint32_t rows[2]; /* the gridder refuses a 3D grid whose planes overflow this */

    static GW_DEVICE int first_row() {
        return warp() / warps_x * 8;
    }
};

#endif
