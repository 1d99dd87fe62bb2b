/* The samples near the origin are those of a small image of each coil. A few steps of least squares
 * find it, and its FFT has those frequencies on a lattice.
 *
 * The same steps on a known image show whether the points suffice. The size of their gaps does not:
 * a radial scan bridges a hole at the origin that is wider than the gaps which ruin a spiral. */
#include "apps/recon/maps.h"

#include "fourier/modes.h"

#include <stdlib.h>

enum {
    ITERATIONS = 15
};

static const double TOLERANCE = 1e-5;

/* Keeps the frequencies that lie in gaps between the points small. */
static const double REGULARIZATION = 1e-3;

/* The known image is a dome over this share of the field of view. Where its relative error is over
 * the second, images from estimated maps were wrong by 15% to 85% in simulated scans. */
static const double DOME_RADIUS = 0.9, MOST_DOME_ERROR = 0.25;

/* The points that are near the origin. All the arrays are on the host. */
typedef struct centre {
    int64_t count;
    void *fetched;       /* has room for a complex double at each of the scan's points and pixels */
    int64_t *picks;      /* the number of each in the scan */
    double *coordinates; /* an axis after another, with a period of 1 for the small image */
    double *weights;
    double *times,
        *field; /* null without off-resonance; the field is at the small image's pixels */
    value *samples;
} centre;

static gw_status fetch(gw_context *context, centre *self, const void *array, size_t bytes) {
    return gw_await(context, gw_copy(context, self->fetched, array, bytes));
}

/* Puts an axis's coordinates in `fetched`, as doubles. */
static gw_status fetch_axis(gw_context *context, const gw_points *points, int axis, centre *self) {
    gw_buffer packed = {0};
    gw_points copy = {points->count, .precision = GW_DOUBLE};
    const gw_points one = {
        points->count, points->precision, {points->axis[axis]}, {points->stride[axis]}};
    gw_status status = gw_buffer_reserve(context, &packed, (size_t)points->count * sizeof(double));
    if (status == GW_OK)
        status = gw_pack_points(context, 1, one, NULL, packed.data, &copy);
    if (status == GW_OK)
        status = fetch(context, self, packed.data, packed.bytes);
    gw_buffer_release(context, &packed);
    return status;
}

/* In the small image's periods. */
static double small_coordinate(const gw_problem *problem, const gw_stack *spectra, int axis,
                               double coordinate) {
    const int source = gw_problem_axes(problem).source[axis];
    const double turns = coordinate / gw_problem_period(problem, source).high;
    return (turns - rint(turns)) * (double)problem->modes[source] / (double)spectra->counts[axis];
}

static gw_status pick_points(gw_context *context, const gw_problem *problem,
                             const gw_trajectory *scan, const gw_stack *spectra, centre *self) {
    const gw_points *points = &scan->cloud.points;
    const gw_axes axes = gw_problem_axes(problem);
    const double *coordinates = self->fetched;
    if (scan->roots.data)
        GW_TRY(fetch(context, self, scan->roots.data,
                     (size_t)points->count * gw_real_bytes(scan->precision)));
    for (int64_t j = 0; j < points->count; j++)
        if (!scan->roots.data || gw_load_real(scan->precision, self->fetched, j) > 0)
            self->picks[self->count++] = j;
    if (self->count == 0)
        return GW_OK;
    for (int axis = 0; axis < axes.dim; axis++) {
        GW_TRY(fetch_axis(context, points, axes.source[axis], self));
        int64_t kept = 0;
        for (int64_t i = 0; i < self->count; i++)
            if (fabs(small_coordinate(problem, spectra, axis, coordinates[self->picks[i]])) <= 0.5)
                self->picks[kept++] = self->picks[i];
        self->count = kept;
    }
    if (self->count == 0)
        return GW_FAIL(GW_ERROR_ARGUMENT,
                       "maps are found from the points near the origin, and there are none");
    return GW_OK;
}

/* The samples get a largest part of 1, so that no later square can overflow or vanish. */
static gw_status gather_samples(gw_context *context, const gw_trajectory *scan, int64_t coils,
                                const char *samples, centre *self) {
    const size_t coil_bytes = (size_t)scan->cloud.points.count * gw_complex_bytes(scan->precision);
    double largest = 0;
    for (int64_t coil = 0; coil < coils; coil++) {
        GW_TRY(gw_checkpoint(context, 0));
        GW_TRY(fetch(context, self, samples + coil * coil_bytes, coil_bytes));
        for (int64_t i = 0; i < self->count; i++) {
            const double re = gw_load_real(scan->precision, self->fetched, 2 * self->picks[i]);
            const double im = gw_load_real(scan->precision, self->fetched, 2 * self->picks[i] + 1);
            if (!isfinite(re) || !isfinite(im))
                return GW_FAIL(GW_ERROR_ARGUMENT,
                               "samples has a value that is not finite at index %lld",
                               (long long)(coil * scan->cloud.points.count + self->picks[i]));
            self->samples[coil * self->count + i] = value_of(re, im);
            largest = fmax(largest, fmax(fabs(re), fabs(im)));
        }
    }
    for (int64_t i = 0; i < coils * self->count && largest > 0; i++)
        self->samples[i] = divided(self->samples[i], largest);
    return GW_OK;
}

/* The pixel of the image that a pixel of the small one lies at. */
static int64_t pixel_under(const gw_problem *problem, const gw_stack *spectra, int64_t small) {
    const gw_axes axes = gw_problem_axes(problem);
    int64_t counts[3], pixel = 0;
    gw_select_counts(&axes, problem->modes, counts);
    for (int64_t axis = 0, stride = 1; axis < 3; stride *= counts[axis++]) {
        const int64_t few = spectra->counts[axis];
        const int64_t place =
            gw_mode_frequency(small % few, few, GW_ORDER_FFT) * counts[axis] / few;
        pixel += stride * gw_mode_index(place, counts[axis], problem->options.mode_order);
        small /= few;
    }
    return pixel;
}

static gw_status gather_field(gw_context *context, const gw_problem *problem,
                              const gw_trajectory *scan, const gw_stack *spectra, centre *self) {
    const size_t real_bytes = gw_real_bytes(scan->precision);
    const int64_t pixels = gw_product(spectra->counts);
    self->times = malloc((size_t)self->count * sizeof(double));
    self->field = malloc((size_t)pixels * sizeof(double));
    if (!self->times || !self->field)
        return GW_OUT_OF_HOST_MEMORY;
    GW_TRY(fetch(context, self, scan->times.reals.data,
                 (size_t)scan->cloud.points.count * real_bytes));
    for (int64_t i = 0; i < self->count; i++)
        self->times[i] = gw_load_real(scan->precision, self->fetched, self->picks[i]);
    GW_TRY(fetch(context, self, scan->field.reals.data, (size_t)problem->mode_count * real_bytes));
    for (int64_t i = 0; i < pixels; i++)
        self->field[i] =
            gw_load_real(scan->precision, self->fetched, pixel_under(problem, spectra, i));
    return GW_OK;
}

static gw_status gather(gw_context *context, const gw_problem *problem, const gw_trajectory *scan,
                        const void *samples, const gw_stack *spectra, centre *self) {
    const size_t all = (size_t)scan->cloud.points.count + 1;
    self->fetched =
        calloc(all + (scan->segments > 0 ? (size_t)problem->mode_count : 0), sizeof(value));
    self->picks = calloc(all, sizeof *self->picks);
    if (!self->fetched || !self->picks)
        return GW_OUT_OF_HOST_MEMORY;
    GW_TRY(pick_points(context, problem, scan, spectra, self));
    if (self->count == 0)
        return GW_OK;

    self->coordinates = malloc((size_t)(self->count * spectra->dim) * sizeof(double));
    self->weights = malloc((size_t)self->count * sizeof(double));
    self->samples = calloc((size_t)(self->count * spectra->arrays), sizeof(value));
    if (!self->coordinates || !self->weights || !self->samples)
        return GW_OUT_OF_HOST_MEMORY;
    for (int axis = 0; axis < spectra->dim; axis++) {
        GW_TRY(
            fetch_axis(context, &scan->cloud.points, gw_problem_axes(problem).source[axis], self));
        for (int64_t i = 0; i < self->count; i++)
            self->coordinates[axis * self->count + i] = small_coordinate(
                problem, spectra, axis, ((const double *)self->fetched)[self->picks[i]]);
    }
    if (scan->segments > 0)
        GW_TRY(gather_field(context, problem, scan, spectra, self));
    return gather_samples(context, scan, spectra->arrays, samples, self);
}

static double dome_at(const gw_stack *stack, int64_t pixel) {
    double square = 0;
    for (int axis = 0; axis < stack->dim; pixel /= stack->counts[axis++]) {
        const int64_t count = stack->counts[axis];
        square += pow(
            2 * (double)gw_mode_frequency(pixel % count, count, GW_ORDER_FFT) / (double)count, 2);
    }
    return fmax(1 - square / (DOME_RADIUS * DOME_RADIUS), 0);
}

/* It overwrites the first coil's samples. */
static gw_status find_gaps(gw_operator *op, gw_solver_options solver, const centre *self,
                           gw_stack *images, bool *has_gaps) {
    const int64_t pixels = gw_product(images->counts);
    GW_TRY(gw_stack_allocate(images));
    for (int64_t i = 0; i < pixels; i++)
        images->values[i] = value_of(dome_at(images, i), 0);
    GW_TRY(gw_operator_forward(op, 1, images->values, self->samples));
    for (int64_t i = 0; i < self->count; i++)
        self->samples[i] = divided(self->samples[i], sqrt(self->weights[i]));
    solver.batch = 1;
    GW_TRY(gw_operator_solve(op, self->samples, images->values, &solver, NULL));
    double error = 0, size = 0;
    for (int64_t i = 0; i < pixels; i++) {
        const double height = dome_at(images, i);
        error += pow(images->values[i].re - height, 2) + pow(images->values[i].im, 2);
        size += height * height;
    }
    *has_gaps = sqrt(error / size) > MOST_DOME_ERROR;
    return GW_OK;
}

gw_status gw_warn_of_gaps(gw_status status) {
    char other[GW_MESSAGE_BYTES] = "";
    if (status != GW_OK)
        snprintf(other, sizeof other, ". Also, %.360s", gw_message());
    return GW_FAIL(status == GW_OK ? GW_WARNING_MAPS : status,
                   "the coil maps are likely wrong, as the points do not fill the centre of "
                   "k-space; estimate them from a calibration scan that does%.370s",
                   other);
}

static gw_status find_spectra(const gw_context *context, int sign, const centre *self,
                              gw_stack *spectra, bool *has_gaps) {
    gw_options options = gw_host_options(context);
    gw_points points = {self->count, .precision = GW_DOUBLE};
    options.sign = sign;
    options.tolerance = TOLERANCE;
    for (int axis = 0; axis < spectra->dim; axis++) {
        options.period[axis] = 1;
        points.axis[axis] = self->coordinates + axis * self->count;
    }
    const gw_solver_options solver = {.size = sizeof solver,
                                      .iterations = ITERATIONS,
                                      .form = GW_FORM_TOEPLITZ,
                                      .regularization = REGULARIZATION,
                                      .batch = spectra->arrays};
    const int dim = spectra->dim;
    gw_operator *op;
    GW_TRY(gw_stack_allocate(spectra));
    if (self->count == 0)
        return GW_OK;
    GW_TRY(
        gw_density_weights(GW_DOUBLE, dim, &points, spectra->counts, 0, self->weights, &options));
    GW_TRY(gw_operator_create(&op, GW_DOUBLE, dim, spectra->counts, 0, &options));
    const gw_scan scan = {sizeof scan, self->weights, .field_map = self->field,
                          .times = self->times};
    gw_status status = gw_operator_set_scan(op, &points, &scan);
    if (status >= GW_OK)
        status = gw_operator_solve(op, self->samples, spectra->values, &solver, NULL);
    gw_stack one = *spectra;
    one.arrays = 1;
    one.values = NULL;
    if (status >= GW_OK)
        status = find_gaps(op, solver, self, &one, has_gaps);
    free(one.values);
    gw_operator_destroy(op);
    GW_TRY(status);
    return gw_stack_transform(context, GW_FORWARD, spectra);
}

gw_status gw_calibrate(gw_context *context, const gw_problem *problem, const gw_trajectory *scan,
                       const void *samples, gw_stack *spectra, bool *has_gaps) {
    centre self = {0};
    gw_status status = gather(context, problem, scan, samples, spectra, &self);
    if (status == GW_OK)
        status = find_spectra(context, problem->options.sign, &self, spectra, has_gaps);
    free(self.fetched);
    free(self.picks);
    free(self.coordinates);
    free(self.weights);
    free(self.times);
    free(self.field);
    free(self.samples);
    return status;
}
