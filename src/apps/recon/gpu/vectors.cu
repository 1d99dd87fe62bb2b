/* The vector operations of apps/recon/vectors.h. In the products with weights and maps a
 * thread takes one element through all of a group's arrays, so what they share is read once. */
#include "apps/recon/vectors.h"
#include "device/gpu/common.cuh"

#include <cub/block/block_reduce.cuh>

/* The arrays of a group that a thread has in flight at once. */
constexpr int in_flight = 4;

/* Coils that are summed in the arrays' precision before going into doubles. Like terms round the
 * same way, so a longer run would lose more than the transform does. */
constexpr int coil_run = 16;

/* The cell at a place in a packed array. */
struct Cell {
    int64_t at[3];

    GW_DEVICE Cell(const int64_t (&cells)[3], int64_t packed) {
        /* Division is several times quicker in 32 bits. */
        if (gw_product(cells) <= UINT32_MAX)
            split<uint32_t>(cells, packed);
        else
            split<uint64_t>(cells, packed);
    }

    template <class Index>
    GW_DEVICE void split(const int64_t (&cells)[3], Index packed) {
        const Index row = packed / Index(cells[0]), plane = row / Index(cells[1]);
        at[0] = packed - row * Index(cells[0]);
        at[1] = row - plane * Index(cells[1]);
        at[2] = plane;
    }

    GW_DEVICE int64_t in(const gw_grid &grid) const {
        return at[0] + at[1] * grid.stride[1] + at[2] * grid.stride[2];
    }
};

template <class Real>
__global__ void weigh_values(const __grid_constant__ gw_weighing work) {
    using Value = Complex<Real>;
    const int64_t index = thread_index(), stride = work.length;
    if (index >= work.length)
        return;
    const Value *input = static_cast<const Value *>(work.input) + index;
    Value *output = static_cast<Value *>(work.output) + index;
    const Real stored = __ldg(static_cast<const Real *>(work.factors) + index);
    for (int64_t first = 0; first < work.count; first += in_flight) {
        Value values[in_flight];
        GW_UNROLL
        for (int i = 0; i < in_flight; i++)
            if (first + i < work.count)
                values[i] = input[(first + i) * stride];
        const Real factor = work.squared ? stored * stored : stored;
        GW_UNROLL
        for (int i = 0; i < in_flight; i++)
            if (first + i < work.count)
                output[(first + i) * stride] = stored == 0 ? Value{} : scaled(values[i], factor);
    }
}

template <class Real>
__global__ void combine_pixels(const __grid_constant__ gw_combination work) {
    using Value = Complex<Real>;
    const int64_t pixel = thread_index();
    if (pixel >= work.length)
        return;
    const Value *maps = static_cast<const Value *>(work.maps) + pixel;
    const Value *views = static_cast<const Value *>(work.views) + pixel;
    Value *image = static_cast<Value *>(work.image) + pixel;
    const Value held = work.adds ? *image : Value{};
    double re = held.x, im = held.y;
    for (int64_t first = 0; first < work.count; first += coil_run) {
        const int64_t end = gw_min(first + coil_run, work.count);
        Value sum = {};
#pragma unroll in_flight
        for (int64_t coil = first; coil < end; coil++) {
            const int64_t offset = coil * work.length;
            add_scaled(sum, times(__ldg(views + offset), conjugated(__ldg(maps + offset))),
                       Real(1));
        }
        re += sum.x;
        im += sum.y;
    }
    *image = Value{Real(re), Real(im)};
}

template <class Real>
__global__ void add_cells(const __grid_constant__ gw_kernel_term term) {
    const int64_t packed = thread_index();
    if (packed >= gw_product(term.cells))
        return;
    const Cell cell(term.cells, packed);
    const Complex<Real> value = static_cast<Complex<Real> *>(term.grid.data)[cell.in(term.grid)];
    double turns = 0, sine, cosine;
    GW_UNROLL
    for (int axis = 0; axis < 3; axis++)
        turns += gw_kernel_turns(&term, axis, cell.at[axis]);
    sincospi(2 * turns, &sine, &cosine);
    static_cast<Real *>(term.kernel)[packed] += term.scale * (value.x * cosine - value.y * sine);
}

static gw_status weigh(gw_context *context, const gw_weighing *work) {
    return enqueue(context, "weighing", GW_KERNEL_FOR(work->precision, weigh_values),
                   {blocks_for(work->length)}, *work);
}

static gw_status combine(gw_context *context, const gw_combination *work) {
    return enqueue(context, "combining coils", GW_KERNEL_FOR(work->precision, combine_pixels),
                   {blocks_for(work->length)}, *work);
}

static gw_status add_to_kernel(gw_context *context, const gw_kernel_term *term) {
    return enqueue(context, "computing the Toeplitz kernel",
                   GW_KERNEL_FOR(term->precision, add_cells), {blocks_for(gw_product(term->cells))},
                   *term);
}

/* ---- Conjugate gradients ---- */

constexpr int sweep_threads = 512;
static_assert(GW_DESCENT_PARTS <= sweep_threads, "one block adds the parts, a thread for each");

/* Thread 0 gets the sum. */
GW_DEVICE double block_sum(double value) {
    using Reduce = cub::BlockReduce<double, sweep_threads>;
    __shared__ Reduce::TempStorage storage;
    return Reduce(storage).Sum(value);
}

/* Each block leaves a partial sum. `conclude` adds them in a fixed order and updates the scalars.
 */
template <class Real>
__global__ void __launch_bounds__(sweep_threads)
    sweep(const __grid_constant__ gw_descent descent, gw_descent_pass pass) {
    await_earlier_kernels();
    const gw_descent_state *state = &descent.memory->state;
    if (gw_descent_skips(state, pass))
        return;
    const gw_descent_factors factors = gw_descent_factors_of(state);
    double sum = 0;
    for (int64_t index = int64_t{blockIdx.x} * sweep_threads + threadIdx.x; index < descent.length;
         index += int64_t{gridDim.x} * sweep_threads)
        sum += gw_descent_at(&descent, precision_of<Real>, pass, factors, index);
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        descent.memory->parts[blockIdx.x] = sum;
}

__global__ void __launch_bounds__(sweep_threads)
    conclude(const __grid_constant__ gw_descent descent, gw_descent_pass pass, unsigned parts) {
    await_earlier_kernels();
    const double sum = block_sum(threadIdx.x < parts ? descent.memory->parts[threadIdx.x] : 0);
    if (threadIdx.x == 0 && !gw_descent_skips(&descent.memory->state, pass))
        gw_descent_conclude(&descent, pass, sum);
}

static gw_status descend(gw_context *context, const gw_descent *descent, gw_descent_pass pass) {
    const char *action = "a step of the solver";
    const bool early = gw_may_start_early(context);
    const unsigned parts = gw_min(gw_divide_up(descent->length, sweep_threads), GW_DESCENT_PARTS);
    GW_TRY(enqueue(context, action, GW_KERNEL_FOR(descent->precision, sweep),
                   {parts, sweep_threads, 0, early}, *descent, pass));
    if (pass == GW_PASS_TURN)
        return GW_OK;
    return enqueue(context, action, conclude, {1, sweep_threads, 0, early}, *descent, pass, parts);
}

const gw_recon_table gw_cuda_recon = {weigh, combine, add_to_kernel, descend};
