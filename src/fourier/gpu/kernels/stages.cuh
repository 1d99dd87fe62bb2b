/* The stages that take a block's lines through their FFT, by decimation in frequency.
 *
 * Towards the modes, the first stage reads the grid, and the last writes the frequencies. In
 * between, the values wait in shared memory, and each butterfly puts its results where it found
 * its inputs. With the radices (A, B, C), a line there is A runs of B C values, and frequency
 * a + A b + A B c ends at place b C + c of run a. Towards the grid, each stage is transposed, and
 * they come in the opposite order.
 *
 * Where a stage loads and stores is the same for the whole block, and is decided at run time. So
 * each radix is compiled only once. */
#ifndef GW_FOURIER_GPU_KERNELS_STAGES_CUH
#define GW_FOURIER_GPU_KERNELS_STAGES_CUH

#include "fourier/gpu/kernels/band.cuh"
#include "fourier/gpu/kernels/butterfly.cuh"

/* A block's shared memory. `which` is the number of one of its lines. */
template <class Real>
struct Block {
    const gw_pass &pass;
    int count; /* of its lines */

    template <class Item = Complex<Real>>
    GW_DEVICE Item *shared(int byte) const {
        extern __shared__ __align__(16) char memory[];
        return reinterpret_cast<Item *>(memory + byte);
    }

    GW_DEVICE gw_line &line(int which) const {
        return shared<gw_line>(0)[which];
    }

    /* Where a butterfly's values start. */
    GW_DEVICE Complex<Real> *start(const gw_stage &stage, int which, int fly) const {
        const int place = quotient(fly, stage.runs), run = fly - place * stage.runs.value;
        return shared(pass.values_at) + which * pass.row + run * pass.run + place * stage.spacing;
    }
};

/* Before another digit, a line's frequencies are multiplied by roots of the rest of the axis. A
 * table of those would be as large as the axis. So each is the product of two that the block finds
 * for each line: first one for each value of a butterfly, and then one for each butterfly. */
template <class Real>
GW_DEVICE void find_digit_roots(const Block<Real> &block, const gw_stage &last) {
    const gw_pass &pass = block.pass;
    const int count = (last.radix + last.flies.value) * pass.lines.value;
    for (int task = threadIdx.x; task < count; task += blockDim.x) {
        const int i = quotient(task, pass.lines), which = task - i * pass.lines.value;
        const int value = i < last.radix ? i * last.flies.value : i - last.radix;
        if (which < block.count)
            block.shared(block.line(which).digit_roots_at)[i] = root_of_unity<Real>(
                block.line(which).frequencies[pass.axis] * value, pass.length * pass.after);
    }
}

/* One butterfly of a stage. In the first and the last, its value i is value fly + i * flies of its
 * line. */
template <class Real>
struct Task {
    using Value = Complex<Real>;
    const Block<Real> &block;
    const gw_stage &stage;
    const gw_line &line;
    Value *const start; /* in shared memory */
    const int fly;
    const bool to_grid, is_first_stage, is_last_stage;

    template <int Radix>
    GW_DEVICE void run() const {
        const gw_pass &pass = block.pass;
        const bool meets_grid = is_first_stage && !pass.factors;
        Value x[Radix], *grids = static_cast<Value *>(pass.grids);
        if (to_grid && is_last_stage)
            band().load(x);
        else if (!to_grid && meets_grid)
            each_cell(x, grids, [](Value &value, const Value *cell) { value = *cell; });
        else
            each_shared(x, [](Value &value, const Value *place) { value = *place; });

        if (to_grid)
            multiply(x);
        else if (is_first_stage && pass.conjugates_cells)
            conjugate(x);
        butterfly(x);
        if (!to_grid)
            multiply(x);
        else if (is_first_stage && pass.factors)
            apply_kernel(x);
        else if (is_first_stage && pass.conjugates_cells)
            conjugate(x);

        if (!to_grid && is_last_stage && !pass.maps)
            band().store(x);
        else if (to_grid && meets_grid)
            each_cell(x, grids, [](const Value &value, Value *cell) { *cell = value; });
        else
            each_shared(x, [](const Value &value, Value *place) { *place = value; });
    }

  private:
    GW_DEVICE Band<Real> band() const {
        return {block.pass, line, stage.flies, fly};
    }

    template <int Radix, class Work>
    GW_DEVICE void each_shared(Value (&x)[Radix], Work work) const {
        char *first = reinterpret_cast<char *>(start);
        const int bytes = stage.gap * sizeof(Value);
        each(x, [&](Value &value, int i) {
            work(value, reinterpret_cast<Value *>(first + i * bytes));
        });
    }

    /* Calls work(x[i], place) with the values' places in an array that is laid out as the grids. */
    template <int Radix, class Place, class Work>
    GW_DEVICE void each_cell(Value (&x)[Radix], Place *array, Work work) const {
        const int64_t stride = block.pass.stride,
                      bytes = stage.flies.value * stride * sizeof(Place);
        array += line.cell + fly * stride;
        each(x, [&](Value &value, int) {
            work(value, array);
            array = moved(array, bytes);
        });
    }

    template <int Radix>
    static GW_DEVICE void conjugate(Value (&x)[Radix]) {
        each(x, [](Value &value, int) { value = conjugated(value); });
    }

    /* All the grids share the kernel. */
    template <int Radix>
    GW_DEVICE void apply_kernel(Value (&x)[Radix]) const {
        const Real *kernel = static_cast<const Real *>(block.pass.factors);
        each_cell(x, kernel - line.grid * block.pass.cells,
                  [](Value &value, const Real *factor) { value = scaled(value, __ldg(factor)); });
    }

    template <int Radix>
    GW_DEVICE void twist(Value (&x)[Radix], const Value *roots) const {
        roots += stage.first_root + gw_root_index(Radix, quotient(fly, stage.runs), 0);
        each(x, [&](Value &value, int i) {
            value = i == 0 ? value : times(value, roots[gw_root_index(Radix, 0, i)]);
        });
    }

    /* Applies the factors on the butterfly's side towards the modes. */
    template <int Radix>
    GW_DEVICE void multiply(Value (&x)[Radix]) const {
        const gw_pass &pass = block.pass;
        if (!is_last_stage) {
            if (pass.copied_roots)
                twist(x, block.shared(pass.roots_at));
            else
                twist(x, static_cast<const Value *>(pass.roots));
        } else if (pass.after > 1) {
            const Value *own = block.shared(line.digit_roots_at), root = own[Radix + fly];
            each(x, [&](Value &value, int i) {
                value = times(value, i == 0 ? root : times(root, own[i]));
            });
        } else if (gw_is_last(&pass)) {
            band().correct(x, to_grid);
            if (pass.maps)
                band().apply_maps(x, to_grid);
        }
    }
};

/* Ends a convolution with maps. The block has the same line of every grid, and sums them in a fixed
 * order. Like terms round the same way, so only a few are summed before they go into doubles. */
template <class Real>
GW_DEVICE void sum_lines(const Block<Real> &block, const gw_stage &last) {
    using Value = Complex<Real>;
    constexpr int few = 16;
    const gw_pass &pass = block.pass;
    const gw_line &line = block.line(0);
    for (int value = threadIdx.x; value < pass.length; value += blockDim.x) {
        if (value >= line.positive_end && value < line.negative_begin)
            continue;
        const int i = quotient(value, last.flies);
        const Value *terms = block.start(last, 0, value - i * last.flies.value) + i;
        Value *output = static_cast<Value *>(pass.output) + line.mode + value * pass.before +
                        (value < line.positive_end ? 0 : wrap_of(pass));
        const Value held = pass.adds ? *output : Value{};
        double2 total = {held.x, held.y};
        for (int first = 0; first < block.count; first += few) {
            Value sum = {};
            for (int which = first; which < min(first + few, block.count); which++)
                sum = plus(sum, terms[which * pass.row]);
            total = {total.x + sum.x, total.y + sum.y};
        }
        *output = {Real(total.x), Real(total.y)};
    }
}

#endif
