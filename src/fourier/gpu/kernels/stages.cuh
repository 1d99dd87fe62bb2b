/* The stages that take a block's lines through their FFT, by decimation in frequency.
 *
 * Towards the modes, the first stage reads the grid, and the last writes the frequencies. In
 * between, the values wait in shared memory, and each butterfly puts its results where it found
 * its inputs. With the radices (A, B, C), a line there is A runs of B C values, and frequency
 * a + A b + A B c ends at place b C + c of run a. Towards the grid, each stage is transposed, and
 * they come in the opposite order. */
#ifndef GW_FOURIER_GPU_KERNELS_STAGES_CUH
#define GW_FOURIER_GPU_KERNELS_STAGES_CUH

#include "fourier/gpu/kernels/butterfly.cuh"
#include "fourier/gpu/kernels/lines.cuh"

GW_DEVICE int quotient(int number, gw_divisor by) {
    return __umulhi(2 * number, by.inverse);
}

template <class Real>
struct Block {
    const gw_pass &pass;
    int lanes; /* that have a line */
    gw_line *lines;
    Complex<Real> *values;
    Complex<Real> *twists; /* by value of the last stage, and lane: see `twist_for_next_digit` */

    /* Where a butterfly of a later stage starts, if those of one run start `spacing` apart. */
    GW_DEVICE Complex<Real> *start(int lane, int fly, int spacing) const {
        const int place = quotient(fly, pass.runs), run = fly - place * pass.runs.value;
        return values + lane * pass.row + run * pass.run + place * spacing;
    }

    /* Calls work(lane, fly) for this thread's butterflies. */
    template <class Work>
    GW_DEVICE void for_each_fly(const gw_stage &stage, Work work) const {
        GW_NO_UNROLL
        for (int task = threadIdx.x; task < stage.flies * pass.shape.lanes; task += blockDim.x) {
            const int slow = quotient(task, stage.fastest), fast = task - slow * stage.fastest.value;
            const int lane = stage.along ? slow : fast;
            if (lane < lanes)
                work(lane, stage.along ? fast : slow);
        }
    }
};

/* Calls work(x[i], i) for each of a butterfly's values. */
template <class Value, int Radix, class Work>
GW_DEVICE void each(Value (&x)[Radix], Work work) {
    GW_UNROLL
    for (int i = 0; i < Radix; i++)
        work(x[i], i);
}

/* Multiplies by the roots between two stages, which are `gap` apart. */
template <class Value, int Radix>
GW_DEVICE void twist(Value (&x)[Radix], const gw_stage &stage, int first, int gap) {
    const Value *roots = static_cast<const Value *>(stage.roots) + first;
    each(x, [&](Value &value, int i) {
        if (i > 0)
            value = times(value, __ldg(roots + i * gap));
    });
}

/* ---- The first stage ---- */

/* With both directions it is the turn of a convolution, and the grid is not touched. */
template <int Radix, bool ToGrid, bool ToModes, class Real>
GW_DEVICE void cell_stage(const Block<Real> &block) {
    using Value = Complex<Real>;
    const gw_pass &pass = block.pass;
    const gw_stage &stage = pass.stages[0];
    const int64_t gap = stage.flies * pass.step;
    const Real sign = pass.conjugates ? -1 : 1;
    block.for_each_fly(stage, [&](int lane, int fly) {
        const int64_t first = block.lines[lane].cell + fly * pass.step;
        Value *cells = static_cast<Value *>(pass.grids) + first;
        Value *shared = block.values + lane * pass.row + fly;
        Value x[Radix];
        if constexpr (ToGrid) {
            each(x, [&](Value &value, int i) { value = shared[i * pass.run]; });
            twist(x, stage, fly, stage.flies);
            butterfly(x);
        } else {
            each(x, [&](Value &value, int i) { value = cells[i * gap]; });
        }
        each(x, [&](Value &value, int) { value.y *= sign; });
        if constexpr (ToGrid && ToModes) {
            const Real *kernel = static_cast<const Real *>(pass.kernel) + first -
                                 block.lines[lane].grid;
            each(x, [&](Value &value, int i) { value = scaled(value, __ldg(kernel + i * gap)); });
        }
        if constexpr (ToModes) {
            butterfly(x);
            twist(x, stage, fly, stage.flies);
            each(x, [&](Value &value, int i) { shared[i * pass.run] = value; });
        } else {
            each(x, [&](Value &value, int i) { cells[i * gap] = value; });
        }
    });
}

/* ---- A stage within shared memory: the middle one, or the last where maps follow ---- */

template <int Radix, bool ToGrid, class Real>
GW_DEVICE void inner_stage(const Block<Real> &block, const gw_stage &stage) {
    using Value = Complex<Real>;
    const int gap = stage.roots ? block.pass.shape.radices[2] : 1;
    block.for_each_fly(stage, [&](int lane, int fly) {
        Value *shared = block.start(lane, fly, stage.roots ? 1 : Radix);
        const int place = quotient(fly, block.pass.runs);
        Value x[Radix];
        each(x, [&](Value &value, int i) { value = shared[i * gap]; });
        if (ToGrid && stage.roots)
            twist(x, stage, place, gap);
        butterfly(x);
        if (!ToGrid && stage.roots)
            twist(x, stage, place, gap);
        each(x, [&](Value &value, int i) { shared[i * gap] = value; });
    });
}

/* ---- The last stage. Value i of butterfly `fly` is value fly + i * flies of its line. ---- */

/* The root between this digit and the later ones, for a value of a line. */
template <class Real>
GW_DEVICE Complex<Real> digit_root(const gw_pass &pass, const gw_line &line, int value) {
    return root_of_unity<Real>(line.frequency * value, pass.length * pass.after);
}

/* A table of those roots would be as large as the axis. So each is the product of one for the
 * butterfly, and one for the value's place in it, which the block computes ahead. */
template <class Real, int Radix>
GW_DEVICE void twist_for_next_digit(Complex<Real> (&x)[Radix], const Block<Real> &block, int lane,
                                    Complex<Real> root) {
    each(x, [&](Complex<Real> &value, int i) {
        value = times(value,
                      i == 0 ? root : times(root, block.twists[i * block.pass.shape.lanes + lane]));
    });
}

template <class Real>
GW_DEVICE void find_twists(const Block<Real> &block, const gw_stage &stage) {
    for (int task = threadIdx.x; task < stage.radix * block.pass.shape.lanes; task += blockDim.x) {
        const int i = task / block.pass.shape.lanes, lane = task % block.pass.shape.lanes;
        if (lane < block.lanes)
            block.twists[task] = digit_root<Real>(block.pass, block.lines[lane], i * stage.flies);
    }
}

/* Deconvolves, and in the last pass of all, scales by the gauge and conjugates. */
template <class Real, bool ToGrid, int Radix>
GW_DEVICE void correct(Complex<Real> (&x)[Radix], const Band &band, int fly, int flies) {
    const gw_pass &pass = band.pass;
    const Real scale = power_of_two<Real>(ToGrid ? band.line.exponent : -band.line.exponent);
    const Real sign = pass.conjugates_modes && !(ToGrid && pass.to_modes) ? -1 : 1;
    each(x, [&](Complex<Real> &value, int i) {
        const int at = fly + i * flies;
        const Real factor = scale * (band.keeps(at) ? band.correction<Real>(at) : 0);
        value = {value.x * factor, value.y * (sign * factor)};
    });
}

template <int Radix, bool ToGrid, class Real>
GW_DEVICE void frequency_stage(const Block<Real> &block, const gw_stage &stage) {
    using Value = Complex<Real>;
    const gw_pass &pass = block.pass;
    const int flies = stage.flies;
    block.for_each_fly(stage, [&](int lane, int fly) {
        const Band band = {pass, block.lines[lane]};
        Value *shared = block.start(lane, fly, Radix);
        Value x[Radix];
        const auto multiply = [&] {
            if (pass.after > 1)
                twist_for_next_digit(x, block, lane, digit_root<Real>(pass, band.line, fly));
            else
                correct<Real, ToGrid>(x, band, fly, flies);
        };
        if constexpr (ToGrid) {
            const auto *from =
                static_cast<const Value *>(gw_is_last(&pass) ? pass.input : pass.grids);
            each(x, [&](Value &value, int i) {
                value = band.keeps(fly + i * flies) ? from[band.index(fly + i * flies)] : Value{};
            });
            multiply();
            butterfly(x);
            each(x, [&](Value &value, int i) { shared[i] = value; });
        } else {
            auto *to = static_cast<Value *>(gw_is_last(&pass) ? pass.output : pass.grids);
            each(x, [&](Value &value, int i) { value = shared[i]; });
            butterfly(x);
            multiply();
            each(x, [&](Value &value, int i) {
                if (band.keeps(fly + i * flies))
                    to[band.index(fly + i * flies)] = value;
            });
        }
    });
}

#endif
