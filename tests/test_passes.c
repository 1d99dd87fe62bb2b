/* A device's FFT between fine grids and modes, and its convolution, against direct sums. On the
 * CPU, GRIDWAVE_ISA picks the kernels. */
#include "fourier/fourier.h"
#include "fourier/modes.h"
#include "window/smooth.h"

#include "harness/arrays.h"
#include "harness/random.h"
#include "harness/runner.h"

#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 256,
    LONGEST_PLAIN_SUM = 8
};

/* Axes past the dimension have 0 modes. */
typedef struct shape {
    int64_t modes[3];
    double oversampling;
    int64_t group, count;
} shape;

/* One spectrum, and a call of `count` arrays on it. */
typedef struct scene {
    gw_context *context;
    gw_fourier_job job;
    gw_spectrum spectrum;
    int64_t count, modes, cells; /* the last two of one array */
    double *corrections;         /* of each mode */
    int64_t *places;             /* of each mode, in a packed grid */
    uint64_t random;
    char name[128];
} scene;

/* ---- The reference ---- */

/* Direct sums in double precision. So that long lines can be checked in full, the sum over
 * j = a + factor b is taken over b first. `roots` has the powers of this length's root, every
 * `step`-th. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the length has factors */
static void sum_line(const double complex *from, int64_t stride, int64_t length,
                     const double complex *roots, int64_t step, double complex *to) {
    int64_t factor = length <= LONGEST_PLAIN_SUM ? length : 2;
    while (length % factor != 0)
        factor++;
    const int64_t rest = length / factor;
    for (int64_t a = 0; a < factor; a++)
        if (rest == 1)
            to[a] = from[a * stride];
        else
            sum_line(from + a * stride, stride * factor, rest, roots, step * factor, to + a * rest);
    for (int64_t low = 0; low < rest; low++) {
        double complex terms[LONGEST_PLAIN_SUM];
        for (int64_t a = 0; a < factor; a++)
            terms[a] = to[a * rest + low];
        for (int64_t k = low; k < length; k += rest) {
            to[k] = terms[0];
            for (int64_t a = 1; a < factor; a++)
                to[k] += terms[a] * roots[a * k % length * step];
        }
    }
}

/* Transforms one packed grid in place. */
static void sum_grid(const scene *self, int sign, double complex *grid) {
    int64_t stride = 1;
    for (int axis = 0; axis < self->job.dim; stride *= self->job.cells[axis++]) {
        const int64_t length = self->job.cells[axis];
        double complex *roots = allocate(3 * length, sizeof *roots), *line = roots + length;
        for (int64_t k = 0; k < length; k++)
            roots[k] = (double complex)cexpl(sign * 2 * acosl(-1) * I * (long double)k /
                                             (long double)length);
        for (int64_t index = 0; index < self->cells / length; index++) {
            double complex *first = grid + index % stride + index / stride * stride * length;
            for (int64_t j = 0; j < length; j++)
                line[j] = first[j * stride];
            sum_line(line, 1, length, roots, 1, line + length);
            for (int64_t k = 0; k < length; k++)
                first[k * stride] = line[length + k];
        }
        free(roots);
    }
}

static void to_grid(const scene *self, int sign, const double complex *modes,
                    double complex *grid) {
    memset(grid, 0, self->cells * sizeof *grid);
    for (int64_t i = 0; i < self->modes; i++)
        grid[self->places[i]] = self->corrections[i] * modes[i];
    sum_grid(self, sign, grid);
}

static void to_modes(const scene *self, int sign, double complex *grid, double complex *modes) {
    sum_grid(self, sign, grid);
    for (int64_t i = 0; i < self->modes; i++)
        modes[i] = self->corrections[i] * grid[self->places[i]];
}

static void find_modes(scene *self, const gw_window *window) {
    const gw_fourier_job *job = &self->job;
    self->corrections = allocate(self->modes, sizeof *self->corrections);
    self->places = allocate(self->modes, sizeof *self->places);
    for (int64_t i = 0; i < self->modes; i++)
        self->corrections[i] = 1;
    for (int64_t axis = 0, below = 1, stride = 1; axis < job->dim; axis++) {
        const int64_t modes = job->modes[axis], cells = job->cells[axis];
        double *factors = allocate(modes / 2 + 1, sizeof *factors);
        if (window)
            gw_window_corrections(window, cells, modes / 2 + 1, job->precision, 1, factors);
        for (int64_t i = 0; i < self->modes; i++) {
            const int64_t k = gw_mode_frequency(i / below % modes, modes, job->order);
            self->corrections[i] *= window ? get_real(job->precision, factors, llabs(k)) : 1;
            self->places[i] += (k + cells) % cells * stride;
        }
        free(factors);
        below *= modes;
        stride *= cells;
    }
}

/* ---- Arrays ---- */

/* Values that the precision holds exactly. */
static double complex *draw(scene *self, int64_t count) {
    double complex *values = allocate(count, sizeof *values);
    void *drawn = random_values(self->job.precision, count, &self->random);
    for (int64_t i = 0; i < count; i++)
        values[i] = get_complex(self->job.precision, drawn, i);
    free(drawn);
    return values;
}

static array reals_on_device(const scene *self, const void *doubles, int64_t count) {
    void *reals = allocate(count, real_size(self->job.precision));
    for (int64_t i = 0; i < count; i++)
        set_real(self->job.precision, reals, i, ((const double *)doubles)[i]);
    const array made =
        array_create(self->context->device, reals, count * real_size(self->job.precision), MARGIN);
    free(reals);
    return made;
}

static array output_on_device(const scene *self, int64_t count) {
    return array_create(self->context->device, NULL, count * complex_size(self->job.precision),
                        MARGIN);
}

/* Copies packed grids to or from the device's. Those that go there have NaN between their rows; and
 * null stands for NaN throughout. */
static void move_grids(const scene *self, bool to_device, double complex *packed) {
    const gw_grid *grid = &self->spectrum.grid;
    const int64_t *cells = self->job.cells;
    const size_t bytes = gw_grid_span(grid, cells, self->count) * complex_size(self->job.precision);
    void *copy = memset(allocate(bytes, 1), 0xff, bytes);
    if (!to_device)
        expect_ok(gw_await(self->context, gw_copy(self->context, copy, grid->data, bytes)));
    for (int64_t i = 0; i < self->count * self->cells && packed; i++) {
        const int64_t row = i / cells[0], plane = row / cells[1];
        const int64_t at = i % cells[0] * grid->stride[0] + row % cells[1] * grid->stride[1] +
                           plane % cells[2] * grid->stride[2] +
                           plane / cells[2] * grid->batch_stride;
        if (to_device)
            set_complex(self->job.precision, copy, at, packed[i]);
        else
            packed[i] = get_complex(self->job.precision, copy, at);
    }
    if (to_device)
        expect_ok(gw_await(self->context, gw_copy(self->context, grid->data, copy, bytes)));
    free(copy);
}

/* The error of a good FFT is one or two epsilons, even for millions of cells, and so is that of the
 * reference in double precision. A few values may all be small by chance. */
static void compare(const scene *self, const char *what, const double complex *found,
                    const double complex *expected, int64_t count, int ffts) {
    const double error = relative_difference(GW_DOUBLE, found, expected, count);
    const double epsilons = error / (self->job.precision == GW_SINGLE ? 0x1p-23 : 0x1p-52);
    remark("%s: %s errs by %.2f epsilons", self->name, what, epsilons);
    expect(epsilons < 3 * sqrt(ffts) * (1 + 10 / (double)count), "%s: %s has an error of %.1e",
           self->name, what, error);
}

static void compare_modes(const scene *self, const char *what, array *output,
                          const double complex *expected, int64_t count, int ffts) {
    void *taken = array_take(output);
    double complex *found = allocate(count, sizeof *found);
    for (int64_t i = 0; i < count; i++)
        found[i] = get_complex(self->job.precision, taken, i);
    compare(self, what, found, expected, count, ffts);
    free(found);
    free(taken);
}

/* ---- Checks ---- */

static void check_to_modes(scene *self, int sign) {
    const int64_t count = self->count * self->modes;
    double complex *grids = draw(self, self->count * self->cells);
    double complex *expected = allocate(count, sizeof *expected);
    move_grids(self, true, grids);
    array output = output_on_device(self, count);
    expect_ok(gw_await(self->context, gw_grid_to_modes(self->context, &self->spectrum, sign,
                                                       self->count, output.data)));
    for (int64_t i = 0; i < self->count; i++)
        to_modes(self, sign, grids + i * self->cells, expected + i * self->modes);
    compare_modes(self, "grid to modes", &output, expected, count, 1);
    free(expected);
    free(grids);
}

static void check_to_grid(scene *self, int sign) {
    const int64_t count = self->count * self->cells;
    double complex *modes = draw(self, self->count * self->modes);
    double complex *found = allocate(2 * count, sizeof *found), *expected = found + count;
    array input = reals_on_device(self, modes, 2 * self->count * self->modes);
    move_grids(self, true, NULL);
    expect_ok(gw_await(self->context, gw_modes_to_grid(self->context, &self->spectrum, sign,
                                                       self->count, input.data)));
    move_grids(self, false, found);
    for (int64_t i = 0; i < self->count; i++)
        to_grid(self, sign, modes + i * self->modes, expected + i * self->cells);
    compare(self, "modes to grid", found, expected, count, 1);
    compare_modes(self, "its input", &input, modes, self->count * self->modes, 1);
    free(found);
    free(modes);
}

/* `maps` may be null. Adds to what is expected. */
static void convolve_directly(const scene *self, const double *kernel, const double complex *maps,
                              const double complex *input, double complex *expected) {
    const int64_t modes = self->modes;
    double complex *grid = allocate(self->cells + modes, sizeof *grid), *view = grid + self->cells;
    for (int64_t first = 0; first < self->count * modes; first += modes) {
        for (int64_t i = 0; i < modes; i++)
            view[i] = maps ? maps[first + i] * input[i] : input[first + i];
        to_grid(self, -1, view, grid);
        for (int64_t i = 0; i < self->cells; i++)
            grid[i] *= kernel[i];
        to_modes(self, 1, grid, view);
        for (int64_t i = 0; i < modes; i++)
            expected[maps ? i : first + i] += maps ? conj(maps[first + i]) * view[i] : view[i];
    }
    free(grid);
}

/* `reuses` the output: to add to it with maps, and as the input without. */
static void check_convolution(scene *self, bool has_maps, bool reuses) {
    const gw_fourier_table *table = gw_fourier_on(self->context);
    if (!table->convolve)
        return;
    const int64_t all = self->count * self->modes, count = has_maps ? self->modes : all;
    double complex *kernel = draw(self, self->cells / 2), *maps = draw(self, all);
    double complex *input = draw(self, count), *expected = draw(self, count);
    array arrays[] = {reals_on_device(self, kernel, self->cells),
                      reals_on_device(self, maps, 2 * all),
                      reals_on_device(self, input, 2 * count)};
    array output = reuses ? reals_on_device(self, has_maps ? expected : input, 2 * count)
                          : output_on_device(self, count);
    const gw_convolution product = {self->count,
                                    arrays[0].data,
                                    has_maps ? arrays[1].data : NULL,
                                    has_maps && reuses,
                                    !has_maps && reuses ? output.data : arrays[2].data,
                                    output.data};
    move_grids(self, true, NULL);
    expect_ok(
        gw_await(self->context, table->convolve(self->context, self->spectrum.fft, &product)));
    if (!product.adds)
        memset(expected, 0, count * sizeof *expected);
    convolve_directly(self, (const double *)kernel, has_maps ? maps : NULL, input, expected);
    compare_modes(self, has_maps ? "a convolution with maps" : "a convolution", &output, expected,
                  count, 2);
    for (size_t i = 0; i < COUNT(arrays); i++)
        array_destroy(&arrays[i]);
    free(kernel);
    free(maps);
    free(input);
    free(expected);
}

/* The bits of `variant` choose the order, the signs and the kind of convolution. Only a spectrum
 * without a window convolves, as the applications' do. */
static void check_shape(gw_context *context, gw_precision precision, shape size, int variant,
                        bool has_window) {
    scene self = {context,
                  {precision, .group = gw_max(size.group, 1),
                   .order = variant & 1 ? GW_ORDER_FFT : GW_ORDER_CENTERED},
                  .count = gw_max(size.count, 1),
                  .random = (uint64_t)variant};
    gw_fourier_job *job = &self.job;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t modes = size.modes[axis];
        const int64_t least = gw_max(modes + 1, (int64_t)(size.oversampling * (double)modes));
        job->dim += modes > 0;
        job->modes[axis] = gw_max(modes, 1);
        job->cells[axis] = modes > 0 ? gw_smooth_size(least, 7) : 1;
    }
    self.modes = gw_product(job->modes);
    self.cells = gw_product(job->cells);
    snprintf(self.name, sizeof self.name, "%s %dx%dx%d in %dx%dx%d, %d of %d, variant %d",
             precision_name(precision), (int)job->modes[0], (int)job->modes[1], (int)job->modes[2],
             (int)job->cells[0], (int)job->cells[1], (int)job->cells[2], (int)self.count,
             (int)job->group, variant);
    if (!case_selected(self.name))
        return;
    gw_window narrow;
    gw_window_init_plain(&narrow, 2, 2);
    const gw_window *window = has_window ? &narrow : NULL;
    find_modes(&self, window);
    if (expect_ok(gw_spectrum_create(context, job, window, &self.spectrum))) {
        if (has_window) {
            check_to_modes(&self, variant & 2 ? 1 : -1);
            check_to_grid(&self, variant & 4 ? 1 : -1);
        } else {
            check_convolution(&self, variant & 2, variant & 4);
        }
    }
    gw_spectrum_release(context, &self.spectrum);
    free(self.corrections);
    free(self.places);
}

/* Each shape meets so many of the eight variants in each precision. */
static void check_shapes(gw_device device, const shape *shapes, size_t count, int variants) {
    gw_context *context;
    if (!expect_ok(gw_context_open(&(gw_options){.device = device, .threads = 3}, &context)))
        return;
    expect_ok(context->backend->enter(context));
    int turn = 0;
    for (size_t i = 0; i < count; i++, turn++)
        for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++)
            for (int round = 0; round < variants; round++, turn += 3) {
                check_shape(context, precision, shapes[i], turn % 8, true);
                check_shape(context, precision, shapes[i], turn % 8, false);
            }
    context->backend->leave(context);
    context->backend->close(context);
}

/* ---- Tests ---- */

static void small_shapes(gw_device device) {
    static const shape shapes[] = {
        {{1}, 2, 1, 1},        {{2}, 2, 3, 2},          {{7}, 1, 1, 1},
        {{100}, 2, 1, 1},      {{101}, 1.25, 3, 3},     {{3}, 40, 2, 1},
        {{45}, 2, 19, 17},     {{1, 1}, 2, 1, 1},       {{12, 9}, 2, 4, 3},
        {{1, 30}, 2, 2, 2},    {{33, 1}, 1.5, 1, 1},    {{37, 20}, 1.25, 6, 6},
        {{1, 1, 1}, 2, 2, 2},  {{9, 8, 7}, 2, 3, 2},    {{2, 1, 21}, 2, 1, 1},
        {{1, 19, 4}, 2, 1, 1}, {{17, 6, 10}, 1.2, 2, 2}};
    check_shapes(device, shapes, COUNT(shapes), 8);
}

/* Each length that the device has, along a contiguous axis and a strided one, and alone. */
static void every_length(gw_device device) {
    for (int64_t cells = 2; cells <= 1200; cells = gw_smooth_size(cells + 1, 7)) {
        const shape shapes[] = {
            {{cells - 1}, 1, 1, 1}, {{cells / 2, 5}, 2, 1, 1}, {{9, cells - 1}, 1, 1, 1}};
        check_shapes(device, shapes, COUNT(shapes), 1);
    }
}

/* No length that memory could hold is left without passes, whatever its factors. */
static void every_length_has_a_cost(gw_device device) {
    gw_context *context;
    if (!expect_ok(gw_context_open(&(gw_options){.device = device}, &context)))
        return;
    for (int64_t cells = 2; cells < INT64_C(1) << 35; cells = gw_smooth_size(cells + 1, 7))
        for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++)
            for (int axis = 0; axis < 2; axis++) {
                gw_fourier_job job = {precision, axis + 1, {1, 1, 1}, {2, 1, 1}, .group = 1};
                job.cells[axis] = cells;
                expect(isfinite(gw_fourier_on(context)->cost(context, &job).seconds),
                       "%s: %lld cells on axis %d", precision_name(precision), (long long)cells,
                       axis);
            }
    context->backend->close(context);
}

static void long_lines(gw_device device) {
    static const shape shapes[] = {{{2500}, 2, 13, 13},   {{8193}, 2, 3, 2},  {{16384}, 2, 1, 1},
                                   {{16807}, 2, 1, 1},    {{19683}, 2, 2, 2}, {{11}, 3000, 1, 1},
                                   {{300001}, 1.25, 1, 1}};
    check_shapes(device, shapes, COUNT(shapes), 2);
}

static void long_axes(gw_device device) {
    static const shape shapes[] = {{{9001, 3}, 1.5, 2, 2},     {{5000, 14}, 1.25, 1, 1},
                                   {{2, 9001}, 1.5, 2, 2},     {{18, 5000}, 1.25, 1, 1},
                                   {{4500, 2, 3}, 1.5, 1, 1},  {{3, 4500, 2}, 1.5, 2, 1},
                                   {{1, 4500, 1}, 2, 1, 1},    {{2, 1, 4500}, 1.5, 2, 2},
                                   {{9, 2, 3000}, 1.25, 1, 1}, {{1, 40000}, 2, 1, 1}};
    check_shapes(device, shapes, COUNT(shapes), 2);
}

/* Large enough for threads, which take whole planes or share them. */
static void large_shapes(gw_device device) {
    static const shape shapes[] = {
        {{250, 181}, 2, 1, 1}, {{64, 64}, 2, 7, 6}, {{40, 33, 27}, 1.5, 2, 2}};
    check_shapes(device, shapes, COUNT(shapes), 2);
}

int main(void) {
    static const test tests[] = {
        TEST(small_shapes, ON_BOTH | QUICK),
        TEST(every_length, ON_BOTH),
        TEST(every_length_has_a_cost, ON_BOTH),
        TEST(long_lines, ON_BOTH),
        TEST(long_axes, ON_BOTH),
        TEST(large_shapes, ON_BOTH | QUICK),
    };
    return run_suite(tests, COUNT(tests));
}
