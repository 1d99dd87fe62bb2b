/* A tile of doubles that the tensor cores sum, for wide windows.
 *
 * As a matrix a patch (kernels/patch.cuh) is 16 by 8: real and imaginary parts alternate down its
 * long side, as they do in memory, or else its 16 real columns run down it. Spreading adds to it
 * the product (column weights times strengths, 16 by 4 points) x (row weights, 4 points by 8);
 * interpolation multiplies it by (row weights, 8 by 8 points) and then applies the column weights.
 *
 * The fragments of a product are laid out by quads: lane 4 * quad + member holds a[quad][member],
 * a[quad + 8][member], b[member][quad], and entries 2 * member and 2 * member + 1 of lines quad and
 * quad + 8 of the sum. */
#ifndef GW_GRIDDING_GPU_KERNELS_DOUBLE_TILE_CUH
#define GW_GRIDDING_GPU_KERNELS_DOUBLE_TILE_CUH

#include "gridding/gpu/kernels/patch.cuh"

/* sum (16 by 8) += a (16 by 4) x b (4 by 8). */
GW_DEVICE void multiply_add(double (&sum)[2][2], double a_top, double a_bottom, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
        : "+d"(sum[0][0]), "+d"(sum[0][1]), "+d"(sum[1][0]), "+d"(sum[1][1])
        : "d"(a_top), "d"(a_bottom), "d"(b));
#elif __CUDA_ARCH__ >= 800
    GW_UNROLL
    for (int half = 0; half < 2; half++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
            : "+d"(sum[half][0]), "+d"(sum[half][1])
            : "d"(half ? a_bottom : a_top), "d"(b));
#else
    _Pragma("unroll 1") for (int k = 0; k < 4; k++) {
        const double top = __shfl_sync(all_lanes, a_top, k, 4);
        const double bottom = __shfl_sync(all_lanes, a_bottom, k, 4);
        GW_UNROLL
        for (int entry = 0; entry < 2; entry++) {
            const double factor = __shfl_sync(all_lanes, b, (threadIdx.x % 4 * 2 + entry) * 4 + k);
            sum[0][entry] += top * factor;
            sum[1][entry] += bottom * factor;
        }
    }
#endif
}

/* sum (16 by 8) += a (16 by 8) x b (8 by 8). As one instruction it stalls other arithmetic less. */
GW_DEVICE void multiply_add(double (&sum)[2][2], const double (&a)[2][2], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"
        "{%0,%1,%2,%3};"
        : "+d"(sum[0][0]), "+d"(sum[0][1]), "+d"(sum[1][0]), "+d"(sum[1][1])
        : "d"(a[0][0]), "d"(a[1][0]), "d"(a[0][1]), "d"(a[1][1]), "d"(b[0]), "d"(b[1]));
#else
    GW_UNROLL
    for (int side = 0; side < 2; side++)
        multiply_add(sum, a[0][side], a[1][side], b[side]);
#endif
}

template <int Dim, int Width, int Row, bool Spreads>
class DoubleTile : public Patch<double, Dim, Width, Row, Spreads> {
    using Base = Patch<double, Dim, Width, Row, Spreads>;
    using Base::member, Base::patches, Base::quad, Base::row, Base::work;
    static_assert(Base::planes == 1 && Base::transforms == 1);

  public:
    using Base::depth, Base::warps;
    static constexpr int step_size = Spreads ? 4 : 8, terms = warps;
    static constexpr bool terms_by_point = true;
    /* Limits a thread to 168 registers, in the shapes whose slices take nearly that many. */
    static constexpr int least_blocks =
        patches == 1 && depth >= 10 && (depth <= 13 || warps > 4) ? 12 / warps : 0;

    /* This lane's share of one slice: one part() of the cells in column(i, half) and row(side). */
    struct Slice {
        double cells[patches][2][2];
    };
    using Operand = Slice;

    GW_DEVICE explicit DoubleTile(const Work<double> &work) : Base(work) {}

    GW_DEVICE void enter(uint32_t number) {
        const auto pencil = Base::enter_rows(number);
        for_columns([&](int i, int half) {
            const int64_t x = wrap(pencil.x + column(i, half), work.binning.cells[0]);
            columns[i][half] = &pencil.grid[x].x + part();
        });
    }

    GW_DEVICE Slice load() {
        Slice slice;
        for_next_cells([&](int i, int half, int side, double *cell) {
            slice.cells[i][half][side] = __ldg(cell);
        });
        return slice;
    }

    template <class Add>
    GW_DEVICE void flush(const Slice &slice, Add add_to_grid) {
        for_next_cells([&](int i, int half, int side, double *cell) {
            add_to_grid(cell, slice.cells[i][half][side]);
        });
    }

    GW_DEVICE void spread(RoundWeights<DoubleTile> &weights, const Strengths<DoubleTile> &strengths,
                          Step<4> step, Slice *slices) const {
        const int point = step.point(member());
        const double strength = step.counts(member()) ? (&strengths.values[point][0].x)[part()] : 0;
        double left[patches][2];
        for_columns([&](int i, int half) {
            left[i][half] = strength * weights.x.at(point, column(i, half));
        });
        GW_UNROLL
        for (int k = 0; k < depth; k++) {
            const double right = Base::weight(weights, point, k, quad());
            GW_UNROLL
            for (int i = 0; i < patches; i++)
                multiply_add(slices[k].cells[i], left[i][0], left[i][1], right);
        }
    }

    GW_DEVICE void interpolate(RoundWeights<DoubleTile> &weights, Terms<DoubleTile> &results,
                               Step<8> step, const Slice *slices) const {
        const int feeds = step.point(quad()); /* this lane supplies its row weights */
        double sums[patches][2][2] = {};
        GW_UNROLL
        for (int k = 0; k < depth; k++) {
            const double right[2] = {Base::weight(weights, feeds, k, row(0)),
                                     Base::weight(weights, feeds, k, row(1))};
            GW_UNROLL
            for (int i = 0; i < patches; i++)
                multiply_add(sums[i], slices[k].cells[i], right);
        }
        double pair[2] = {};
        for_columns([&](int i, int half) {
            GW_UNROLL
            for (int entry = 0; entry < 2; entry++)
                pair[entry] += sums[i][half][entry] *
                               weights.x.at(step.point(2 * member() + entry), column(i, half));
        });
        /* Add up the lanes 8 and 16 apart, which hold other columns. Each keeps one point. */
        const bool second = threadIdx.x & 8;
        double term = second ? pair[1] : pair[0];
        term += __shfl_xor_sync(all_lanes, second ? pair[0] : pair[1], 8);
        term += __shfl_xor_sync(all_lanes, term, 16);
        if constexpr (Base::shape
                          .real) /* both parts get the sum, and the second is dropped later */
            term += __shfl_xor_sync(all_lanes, term, 4);
        const int place = 2 * member() + second;
        if (step.counts(place) && !(threadIdx.x & 16))
            (&results.at(step.point(place), Base::warp()).x)[quad() % 2] = term;
    }

  private:
    double *columns[patches][2];

    /* The part of its cells that this lane holds: 0 for real, 1 for imaginary. */
    static GW_DEVICE int part() {
        return Base::shape.real ? 0 : quad() % 2;
    }

    static GW_DEVICE int column(int i, int half) {
        return Base::first_column(i) +
               (Base::shape.real ? 8 * half + quad() : 4 * half + quad() / 2);
    }

    template <class Body>
    static GW_DEVICE void for_columns(Body body) {
        GW_UNROLL
        for (int n = 0; n < 2 * patches; n++)
            body(n / 2, n % 2);
    }

    template <class Body>
    GW_DEVICE void for_next_cells(Body body) {
        Base::for_next_rows([&](int side, int64_t bytes) {
            for_columns(
                [&](int i, int half) { body(i, half, side, moved(columns[i][half], bytes)); });
        });
    }
};

#endif
