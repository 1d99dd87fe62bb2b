/* The stages that take a block's lines through their FFT, by decimation in frequency.
 *
 * Towards the modes, the first stage reads the grid, and the last writes the frequencies. In
 * between, the values wait in shared memory, and each butterfly puts its results where it found
 * its inputs. With the radices (A, B, C), a line there is A runs of B C values, and frequency
 * a + A b + A B c ends at place b C + c of run a. Towards the grid, each stage is transposed, and
 * they come in the opposite order.
 *
 * A thread has at most one butterfly in a stage. Where it loads and stores is the same for the
 * whole block, and is decided at run time, so each radix is compiled only once. */
#ifndef GW_FOURIER_GPU_KERNELS_STAGES_CUH
#define GW_FOURIER_GPU_KERNELS_STAGES_CUH

#include "fourier/gpu/kernels/butterfly.cuh"
#include "fourier/gpu/kernels/lines.cuh"

GW_DEVICE int quotient(int number, gw_divisor by) {
    return __umulhi(2 * number, by.inverse);
}

/* A block's shared memory. */
template <class Real>
struct Block {
    const gw_pass &pass;
    int lanes; /* that have a line */
    gw_line *lines;
    const Complex<Real> *roots; /* of the stages; they may be in global memory instead */
    Complex<Real> *values;
    Complex<Real> *digit_roots; /* by lane, and by value of the last stage's butterflies */

    /* Where a butterfly's values start. */
    GW_DEVICE Complex<Real> *start(const gw_stage &stage, int lane, int fly) const {
        const int place = quotient(fly, stage.runs), run = fly - place * stage.runs.value;
        return values + lane * pass.row + run * pass.run + place * stage.spacing;
    }
};

/* The root between this digit and the later ones, for a value of a line. A table of them would be
 * as large as the axis. So each is the product of one for its butterfly, and one for its place in
 * that, which the block finds ahead. */
template <class Real>
GW_DEVICE Complex<Real> digit_root(const gw_pass &pass, const gw_line &line, int value) {
    return root_of_unity<Real>(line.frequencies[pass.axis] * value, pass.length * pass.after);
}

/* One thread's part in a stage. In the first and the last, value i of butterfly `fly` is value
 * fly + i * flies of its line. */
template <class Real>
struct Task {
    using Value = Complex<Real>;
    const Block<Real> &block;
    const gw_stage &stage;
    const int lane, fly;
    const bool to_grid, is_first, is_last;
    const Value root; /* of the butterfly, in the last stage before another digit */

    template <int Radix>
    GW_DEVICE void run() const {
        const gw_pass &pass = block.pass;
        const bool meets_grid = is_first && !pass.kernel, meets_band = is_last && !pass.maps;
        Value x[Radix], *grids = static_cast<Value *>(pass.grids);
        if (to_grid && meets_band)
            load_band(x);
        else if (!to_grid && meets_grid)
            each_cell(x, grids, [](Value &value, const Value *cell) { value = *cell; });
        else
            each_shared(x, [](Value &value, const Value *place) { value = *place; });

        if (to_grid)
            multiply(x);
        else if (is_first && pass.conjugates_cells)
            conjugate(x);
        butterfly(x);
        if (!to_grid)
            multiply(x);
        else if (is_first && pass.kernel)
            apply_kernel(x);
        else if (is_first && pass.conjugates_cells)
            conjugate(x);

        if (!to_grid && meets_band)
            store_band(x);
        else if (to_grid && meets_grid)
            each_cell(x, grids, [](const Value &value, Value *cell) { *cell = value; });
        else
            each_shared(x, [](const Value &value, Value *place) { *place = value; });
    }

  private:
    /* Calls work(x[i], i). */
    template <int Radix, class Work>
    static GW_DEVICE void each(Value (&x)[Radix], Work work) {
        GW_UNROLL
        for (int i = 0; i < Radix; i++)
            work(x[i], i);
    }

    template <int Radix, class Work>
    GW_DEVICE void each_shared(Value (&x)[Radix], Work work) const {
        char *first = reinterpret_cast<char *>(block.start(stage, lane, fly));
        const int bytes = stage.gap * sizeof(Value);
        each(x, [&](Value &value, int i) {
            work(value, reinterpret_cast<Value *>(first + i * bytes));
        });
    }

    GW_DEVICE const gw_line &line() const {
        return block.lines[lane];
    }

    /* Calls work(x[i], place) with the values' places in an array that is laid out as the grids. */
    template <int Radix, class Place, class Work>
    GW_DEVICE void each_cell(Value (&x)[Radix], Place *array, Work work) const {
        const int64_t step = block.pass.step, bytes = stage.flies.value * step * sizeof(Place);
        array += line().cell + fly * step;
        each(x, [&](Value &value, int) {
            work(value, array);
            array = moved(array, bytes);
        });
    }

    template <int Radix>
    static GW_DEVICE void conjugate(Value (&x)[Radix]) {
        each(x, [](Value &value, int) { value = conjugated(value); });
    }

    template <int Radix>
    GW_DEVICE void apply_kernel(Value (&x)[Radix]) const {
        each_cell(
            x, static_cast<const Real *>(block.pass.kernel) - line().grid * grid_cells(block.pass),
            [](Value &value, const Real *factor) { value = scaled(value, __ldg(factor)); });
    }

    /* How many of the butterfly's values come before value `end` of the line. */
    GW_DEVICE int values_before(int end) const {
        return quotient(end - fly + stage.flies.value - 1, stage.flies);
    }

    /* Calls work(x[i], place) for the values that are kept. The places of the positive frequencies
     * are `gap` apart, and those of the negative ones go the same way or `backwards`. */
    template <bool Backwards, int Radix, class Place, class Work, class Then>
    GW_DEVICE void each_kept(Value (&x)[Radix], Place *positive, Place *negative, int64_t gap,
                             Work work, Then then) const {
        const int end = values_before(line().positive_end);
        const int begin = values_before(line().negative_begin);
        each(x, [&](Value &value, int i) {
            if (i < end)
                work(value, positive);
            if (i >= begin)
                work(value, negative);
            then(value);
            positive = moved(positive, gap * sizeof(Place));
            negative = moved(negative, (Backwards ? -gap : gap) * sizeof(Place));
        });
    }

    template <int Radix, class Place, class Work>
    GW_DEVICE void each_frequency(Value (&x)[Radix], Place *array, Work work) const {
        const Band band = {block.pass, line()};
        array += band.start() + fly * band.step();
        each_kept<false>(x, array, moved(array, band.wrap() * sizeof(Place)),
                         stage.flies.value * band.step(), work, [](Value &) {});
    }

    template <int Radix>
    GW_DEVICE void load_band(Value (&x)[Radix]) const {
        const gw_pass &pass = block.pass;
        each(x, [](Value &value, int) { value = {}; });
        each_frequency(x, static_cast<const Value *>(gw_is_last(&pass) ? pass.input : pass.grids),
                       [](Value &value, const Value *place) { value = *place; });
    }

    template <int Radix>
    GW_DEVICE void store_band(Value (&x)[Radix]) const {
        const gw_pass &pass = block.pass;
        each_frequency(x, static_cast<Value *>(gw_is_last(&pass) ? pass.output : pass.grids),
                       [](const Value &value, Value *place) { *place = value; });
    }

    /* Applies the factors on the butterfly's side towards the modes. */
    template <int Radix>
    GW_DEVICE void multiply(Value (&x)[Radix]) const {
        const gw_pass &pass = block.pass;
        if (!is_last) {
            const Value *roots =
                block.roots + stage.first_root + gw_root_index(Radix, quotient(fly, stage.runs), 0);
            each(x, [&](Value &value, int i) {
                value = i == 0 ? value : times(value, roots[gw_root_index(Radix, 0, i)]);
            });
        } else if (pass.after > 1) {
            const Value *own = block.digit_roots + lane * (Radix | 1);
            each(x, [&](Value &value, int i) {
                value = times(value, i == 0 ? root : times(root, own[i]));
            });
        } else if (gw_is_last(&pass) && !pass.maps) {
            correct(x);
        }
    }

    /* Deconvolves, scales by the gauge, and conjugates. The table goes by |k|, so the negative
     * frequencies read it backwards. */
    template <int Radix>
    GW_DEVICE void correct(Value (&x)[Radix]) const {
        const gw_pass &pass = block.pass;
        const Real real = Band{pass, line()}.scale<Real>();
        const Real imaginary = pass.conjugates_modes && !(to_grid && pass.kernel) ? -real : real;
        const Real *table = static_cast<const Real *>(pass.corrections[0]);
        const int64_t first = line().frequencies[0] + fly * pass.before;
        Real factor = 0;
        each_kept<true>(
            x, table + first, table + pass.axes[0].cells - first, stage.flies.value * pass.before,
            [&](Value &, const Real *place) { factor = __ldg(place); },
            [&](Value &value) {
                value = {value.x * (real * factor), value.y * (imaginary * factor)};
                factor = 0;
            });
    }
};

#endif
