/* Entry (k, l) of F^H W F is t[k - l], where t[m] = sum_j w_j exp(-sign i m . x_j). On a grid of at
 * least 2N cells the lags m do not wrap, so the product is an FFT, a multiplication by the
 * transform of t, which is the kernel, and an FFT back. Both FFTs are a spectrum's, pruned and with
 * no deconvolution.
 *
 * The lags fill 2^dim blocks of the image's size, and each block is the transform's own type 1 of
 * the weights times a phase. So the kernel needs no second sort, and no grid beyond the two at
 * hand. As t[-m] = conj(t[m]), the kernel is twice the real part of what half the blocks give. */
#include "apps/recon/operator.h"

#include "fourier/modes.h"
#include "window/smooth.h"

/* A product's time, in FFTs: two of them, less the cells that a convolution does not store. */
static const double FFTS_PER_PRODUCT = 1.7;

/* A group outgrows the cache while that saves this share of the time, and takes at most this share
 * of the memory. */
static const double LEAST_GAIN = 0.05, MOST_MEMORY = 1.0 / 32;

/* Grids of twice the modes. */
static gw_fourier_job job_for(const gw_operator *op) {
    const gw_context *context = op->base.context;
    const gw_axes axes = gw_problem_axes(&op->problem);
    gw_fourier_job job = {op->problem.precision, axes.dim, .order = op->problem.options.mode_order};
    gw_select_counts(&axes, op->problem.modes, job.modes);
    for (int axis = 0; axis < 3; axis++)
        job.cells[axis] = axis < job.dim ? gw_smooth_size(2 * job.modes[axis], 7) : 1;
    const double bytes = gw_complex_array_bytes(job.precision, job.cells);
    job.group =
        gw_even_group(op->batch, context->backend->best_group(context, bytes, 0, op->group));
    const gw_fourier_table *fourier = gw_fourier_on(context);
    for (gw_fourier_job larger = job;; job = larger) {
        larger.group = gw_even_group(op->batch, gw_min(2 * job.group, op->group));
        const gw_cost cost = fourier->cost(context, &larger);
        if (cost.bytes > MOST_MEMORY * (double)context->limit ||
            !(cost.seconds < (1 - LEAST_GAIN) * fourier->cost(context, &job).seconds))
            return job;
    }
}

static gw_cost cost_of(const gw_context *context, const gw_fourier_job *job) {
    const gw_cost fft = gw_fourier_on(context)->cost(context, job);
    return (gw_cost){FFTS_PER_PRODUCT * fft.seconds,
                     fft.bytes + gw_complex_array_bytes(job->precision, job->cells) / 2};
}

gw_cost gw_toeplitz_estimate(const gw_operator *op) {
    const gw_fourier_job job = job_for(op);
    return cost_of(op->base.context, &job);
}

int gw_toeplitz_blocks(const gw_operator *op) {
    return 1 << (gw_problem_axes(&op->problem).dim - 1);
}

/* The lag of mode 0 in a block. The block has the lags from -N to -1 on an axis whose bit is set in
 * its number, and from 0 to N - 1 on the others, which include the slowest. */
static int64_t block_shift(const gw_fourier_job *job, int block, int axis) {
    return job->modes[axis] / 2 - (block >> axis & 1 ? job->modes[axis] : 0);
}

static gw_status make_strengths(gw_operator *op, int block, void *strengths) {
    const gw_problem *problem = &op->problem;
    const gw_axes axes = gw_problem_axes(problem);
    gw_factor_rule rule = {.dim = problem->dim};
    for (int axis = 0; axis < axes.dim; axis++) {
        const int source = axes.source[axis];
        const int64_t cycles = -problem->options.sign * block_shift(&op->doubled.job, block, axis);
        rule.phases[source] = gw_fold_make(0, gw_problem_period(problem, source), (double)cycles);
    }
    GW_TRY(op->base.context->backend->make_factors(op->base.context, op->problem.precision, &rule,
                                                   &op->points, strengths));
    return op->roots.data ? gw_weigh_samples(op, GW_BY_WEIGHTS, 1, strengths, strengths) : GW_OK;
}

/* The lags that are 0 on the slowest axis are their own mirror images, and must count once. */
static gw_status halve_middle(gw_operator *op, char *lags) {
    const gw_fourier_job *job = &op->doubled.job;
    const int64_t planes = job->modes[job->dim - 1], length = op->problem.mode_count / planes;
    const int64_t plane = gw_mode_index(-(planes / 2), planes, op->problem.options.mode_order);
    char *middle = lags + (size_t)(plane * length) * gw_complex_bytes(op->problem.precision);
    gw_real_map half = gw_real_copy(op->problem.precision, 2 * length, middle, middle);
    half.scale = 0.5;
    return op->base.context->backend->map_reals(op->base.context, &half);
}

static gw_status add_block(gw_operator *op, int block, int64_t place) {
    const gw_spectrum *self = &op->doubled;
    gw_kernel_term term = {.precision = op->problem.precision,
                           .scale = 2 / gw_volume(self->job.cells),
                           .grid = self->grid,
                           .kernel = op->kernel.data};
    term.grid.data = (char *)self->grid.data + (size_t)(place * self->grid.batch_stride) *
                                                   gw_complex_bytes(op->problem.precision);
    for (int axis = 0; axis < 3; axis++) {
        term.cells[axis] = self->job.cells[axis];
        term.shift[axis] = block_shift(&self->job, block, axis);
    }
    return gw_recon_on(op->base.context)->add_to_kernel(op->base.context, &term);
}

static gw_status add_blocks(gw_operator *op, int first, int count) {
    char *strengths = op->samples.data, *lags = op->views.data;
    const size_t coil_bytes = (size_t)op->points.count * gw_complex_bytes(op->problem.precision);
    for (int i = 0; i < count; i++)
        GW_TRY(make_strengths(op, first + i, strengths + i * coil_bytes));
    GW_TRY(gw_transform_run(op->base.context, op->transform, true, count, strengths, lags));
    for (int i = 0; i < count; i++)
        GW_TRY(halve_middle(op, lags + i * gw_image_bytes(op)));
    GW_TRY(gw_modes_to_grid(op->base.context, &op->doubled, -1, count, lags));
    for (int i = 0; i < count; i++)
        GW_TRY(add_block(op, first + i, i));
    return GW_OK;
}

gw_status gw_toeplitz_prepare(gw_operator *op) {
    const gw_fourier_job job = job_for(op);
    const size_t bytes = (size_t)gw_product(job.cells) * gw_real_bytes(op->problem.precision);
    op->product_seconds = cost_of(op->base.context, &job).seconds;
    GW_TRY(gw_buffer_reserve(op->base.context, &op->kernel, bytes));
    GW_TRY(gw_spectrum_create(op->base.context, &job, NULL, &op->doubled));
    GW_TRY(gw_clear(op->base.context, op->kernel.data, bytes));
    const int blocks = gw_toeplitz_blocks(op), group = (int)gw_min(job.group, blocks);
    for (int first = 0; first < blocks; first += group)
        GW_TRY(add_blocks(op, first, (int)gw_min(group, blocks - first)));
    return GW_OK;
}

gw_status gw_toeplitz_apply(gw_operator *op, int64_t first, int64_t count, const void *input,
                            void *output) {
    gw_context *context = op->base.context;
    const gw_convolution product = {
        .count = count,
        .kernel = op->kernel.data,
        .maps = op->coils > 0 ? op->maps + (size_t)first * gw_image_bytes(op) : NULL,
        .adds = first > 0,
        .input = input,
        .output = output};
    GW_TRY(gw_checkpoint(context, (double)count * op->product_seconds));
    return gw_fourier_on(context)->convolve(context, op->doubled.fft, &product);
}

void gw_toeplitz_release(gw_operator *op) {
    gw_spectrum_release(op->base.context, &op->doubled);
    gw_buffer_release(op->base.context, &op->kernel);
}
