/* What the gridding kernels share: their argument, a sorted point's position and weights, and
 * access to the periodic grid. */
#ifndef GW_GRIDDING_GPU_KERNELS_POINTS_CUH
#define GW_GRIDDING_GPU_KERNELS_POINTS_CUH

#include "device/gpu/common.cuh"
#include "gridding/gpu/launch.h"

/* Where a window starts along one axis, in fixed point: the cell within the bin in the top byte,
 * and below it the offset of base/fold.h, to more bits than a Real has. */
template <class Real>
struct Position {
    using Bits = std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long long>;
    static constexpr int fraction_bits = 8 * sizeof(Bits) - 8;
    static constexpr Bits fraction_mask = (Bits{1} << fraction_bits) - 1;
    static constexpr double unit = 2.0 / static_cast<double>(Bits{1} << fraction_bits);

    Bits bits;

    static GW_DEVICE Position of(unsigned cell, double offset) {
        const Bits fraction = min(static_cast<Bits>((offset + 1) / unit), fraction_mask);
        return {Bits{cell} << fraction_bits | fraction};
    }

    GW_DEVICE int cell() const {
        return static_cast<int>(bits >> fraction_bits);
    }

    GW_DEVICE Real offset() const {
        return static_cast<Real>(bits & fraction_mask) * Real(unit) + Real(unit / 2 - 1);
    }
};

template <class Real, int Dim>
struct alignas(Dim == 2 ? 2 * sizeof(Real) : sizeof(Real)) Positions {
    Position<Real> axis[Dim];
};

template <class Real>
constexpr int max_width = sizeof(Real) == 4 ? GW_MAX_WIDTH_SINGLE : GW_MAX_WIDTH;

/* Divides by multiplying, with 2^63 / divisor rounded up. It is exact while the product of dividend
 * and divisor is under 2^63. */
struct Divisor {
    uint64_t reciprocal = 0;

    Divisor() = default;
    explicit Divisor(uint64_t divisor) : reciprocal(uint64_t{INT64_MAX} / divisor + 1) {}

    GW_DEVICE uint32_t quotient(uint64_t dividend) const {
        return __umul64hi(2 * dividend, reciprocal);
    }
};

/* The kernels' form of gw_launch_work. As their argument it lies in constant memory, from where the
 * window's coefficients enter the arithmetic without a load. */
template <class Real>
struct Work {
    gw_binning binning;
    uint32_t count, first, end, chunk, first_item;
    int transforms;
    bool real;
    gw_crowds crowds;
    gw_exact exact;
    uint32_t sections, section_chunks; /* whole sections in this launch, and chunks in one */
    const gw_gauge *gauges;
    Divisor item_bins, pencil_bins, row_pencils;
    const uint32_t *bins, *indices;
    const void *positions;
    void *strengths;
    Complex<Real> *grid;
    int64_t y_stride, z_bytes, batch_bytes;
    Real coefficients[GW_WINDOW_DEGREE(max_width<Real>) + 1][max_width<Real> / 2];

    explicit Work(const gw_launch_work &work)
        : binning(work.sorted.binning), count(work.sorted.count), first(work.first), end(work.end),
          chunk(work.chunk), first_item(work.first_item), transforms(work.transforms),
          real(work.sorted.real), crowds(work.crowds), exact(work.exact),
          sections(crowds.section ? (end - first) / crowds.section : 0),
          section_chunks(crowds.section / chunk), gauges(work.grid.gauges),
          item_bins(int64_t{binning.counts[0]} * binning.counts[1] * binning.counts[2]),
          pencil_bins(binning.counts[2]), row_pencils(binning.counts[0]), bins(work.sorted.bins),
          indices(work.sorted.indices), positions(work.sorted.positions), strengths(work.strengths),
          grid(static_cast<Complex<Real> *>(work.grid.data)), y_stride(work.grid.stride[1]),
          z_bytes(work.grid.stride[work.sorted.dim - 1] * sizeof *grid),
          batch_bytes(work.grid.batch_stride * sizeof *grid) {
        for (int power = 0; power <= GW_WINDOW_DEGREE(max_width<Real>); power++)
            for (int i = 0; i < max_width<Real> / 2; i++)
                coefficients[power][i] = static_cast<Real>(work.window->coefficients[power][i]);
    }

    template <int Dim>
    GW_DEVICE const Positions<Real, Dim> &position(uint32_t point) const {
        return static_cast<const Positions<Real, Dim> *>(positions)[point];
    }

    /* Where a point's value stands in the strengths of one transform. */
    GW_DEVICE uint32_t index(uint32_t point) const {
        return indices ? __ldg(indices + point) : point;
    }

    GW_DEVICE Complex<Real> strength(int transform, uint32_t index) const {
        return load_value<Real>(strengths, int64_t{transform} * count + index, real);
    }

    GW_DEVICE void set_strength(int transform, uint32_t index, Complex<Real> value) const {
        store_value(strengths, int64_t{transform} * count + index, real, value);
    }

    /* Which of this launch's items of a ragged batch a bin belongs to. */
    GW_DEVICE uint32_t item_of(uint32_t bin) const {
        return item_bins.quotient(bin) - first_item;
    }

    /* A bin's pencil, and its number in that. */
    struct Place {
        uint32_t pencil, slide;
    };

    template <int Dim>
    GW_DEVICE Place place_of(uint32_t bin) const {
        const uint32_t pencil = pencil_bins.quotient(bin);
        return Dim == 1 ? Place{bin, 0} : Place{pencil, bin - pencil * binning.counts[2]};
    }

    /* The grid that a pencil lies in, and its first cell on x and y. */
    struct Pencil {
        Complex<Real> *grid;
        int64_t x;
        uint32_t y;
    };

    template <int Dim>
    GW_DEVICE Pencil pencil(uint32_t number, int transform) const {
        int64_t grid_index = transform;
        if (binning.items > 1) {
            const uint32_t item_pencils = binning.counts[0] * binning.counts[1];
            grid_index = number / item_pencils - first_item;
            number %= item_pencils;
        }
        const uint32_t row = Dim == 3 ? row_pencils.quotient(number) : 0;
        return {moved(grid, grid_index * batch_bytes),
                int64_t{number - row * binning.counts[0]} * binning.box[0], row * binning.box[1]};
    }
};

/* The weights of the Width cells that a window covers. Mirrored cells share the even and the odd
 * part of one polynomial. */
template <class Real, int Width, int Degree = GW_WINDOW_DEGREE(Width)>
struct Weights {
    Real at[Width];

    /* `window` has the coefficients. */
    template <class Window>
    GW_DEVICE Weights(const Window &window, Position<Real> position) {
        constexpr int top_even = Degree / 2 * 2, top_odd = (Degree - 1) / 2 * 2 + 1;
        const Real offset = position.offset(), square = offset * offset;
        GW_UNROLL
        for (int i = 0; i < (Width + 1) / 2; i++) {
            Real even = window.coefficients[top_even][i], odd = window.coefficients[top_odd][i];
            GW_UNROLL
            for (int power = top_even - 2; power >= 0; power -= 2)
                even = even * square + window.coefficients[power][i];
            GW_UNROLL
            for (int power = top_odd - 2; power >= 0; power -= 2)
                odd = odd * square + window.coefficients[power][i];
            at[i] = even + odd * offset;
            at[Width - 1 - i] = 2 * i + 1 == Width ? even : even - odd * offset;
        }
    }
};

/* Where one point's window starts, for kernels with a thread for each point. */
template <class Real, int Dim>
struct Corner {
    Position<Real> along_x, along_y, along_z;
    uint32_t bin, y, z;
    int64_t x;
    const Complex<Real> *grid; /* of the launch's first transform */

    GW_DEVICE Corner(const Work<Real> &work, uint32_t point) : bin(__ldg(work.bins + point)) {
        const gw_binning &binning = work.binning;
        const Positions<Real, Dim> position = work.template position<Dim>(point);
        const auto place = work.template place_of<Dim>(bin);
        const auto pencil = work.template pencil<Dim>(place.pencil, 0);
        along_x = position.axis[0];
        along_y = position.axis[Dim / 2];
        along_z = position.axis[Dim - 1];
        x = pencil.x + along_x.cell();
        y = pencil.y + along_y.cell();
        z = place.slide * binning.box[2] + along_z.cell();
        grid = pencil.grid;
    }
};

/* Wraps a cell onto a periodic axis. The loop repeats only if the axis is shorter than a tile. */
template <class Index>
GW_DEVICE Index wrap(Index cell, Index cells) {
    _Pragma("unroll 1") while (cell >= cells) cell -= cells;
    return cell;
}

/* A walk along z, Stride cells at a time, that wraps with one comparison. */
template <int Stride>
class Cursor {
  public:
    GW_DEVICE void start(const gw_binning &binning, uint32_t from) {
        cell = wrap<uint32_t>(from, binning.cells[2]);
        stride = Stride == 1 ? 1 : wrap<uint32_t>(Stride, binning.cells[2]);
    }

    /* Returns this cell's distance from cell 0 in bytes, and moves on. */
    template <class Real>
    GW_DEVICE int64_t take(const Work<Real> &work) {
        const int64_t offset = cell * work.z_bytes;
        cell += Stride == 1 ? 1 : stride;
        /* The difference underflows, and is the larger, until the end: z has under 2^31 cells. */
        cell = min(cell, cell - static_cast<uint32_t>(work.binning.cells[2]));
        return offset;
    }

  private:
    uint32_t cell, stride;
};

/* Atomic additions that return nothing. In a kernel with a fence, atomicAdd waits for a result. */
GW_DEVICE void send_sum(double *to, double value) {
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(to), "d"(value));
}

GW_DEVICE void send_sum(float *to, float value) {
    asm volatile("red.global.add.f32 [%0], %1;" ::"l"(to), "f"(value));
}

GW_DEVICE void send_sum(float2 *to, float2 value) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010 /* CUDA 12.0 lacks the instruction */
    asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(to), "f"(value.x), "f"(value.y));
#else
    send_sum(&to->x, value.x);
    send_sum(&to->y, value.y);
#endif
}

/* Adds to the grid. It skips zeros, so that the cells of a tile that no window touched cause no
 * memory traffic. */
struct Adder {
    template <class Real>
    GW_DEVICE void operator()(Real *part, Real value) const {
        if (value != 0)
            send_sum(part, value);
    }

    GW_DEVICE void operator()(double2 *cell, double2 value) const {
        (*this)(&cell->x, value.x);
        (*this)(&cell->y, value.y);
    }

    GW_DEVICE void operator()(float2 *cell, float2 value) const {
        if (__float_as_uint(value.x) | __float_as_uint(value.y))
            send_sum(cell, value);
    }
};

/* Calls `launch` with the dimension and the width as compile-time constants. */
template <class Real, class Launch>
cudaError_t with_shape(const gw_launch_work &work, Launch launch) {
    return with_constant<1, 3>(work.sorted.dim, [&](auto dim) {
        return with_constant<GW_MIN_WIDTH, max_width<Real>>(
            work.window->width, [&](auto width) { return launch(dim, width); });
    });
}

#endif
