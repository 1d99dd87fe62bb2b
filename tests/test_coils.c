/* Coil maps and coil compression, on simulated scans. */
#include "harness/coil_study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- Maps ---- */

static gw_status estimate(const study *task, const void *samples, void *maps) {
    const study_spec *spec = &task->spec;
    return gw_estimate_maps(spec->precision, spec->dim, &task->points, &task->scan, spec->modes,
                            spec->coils, samples, maps, &spec->options);
}

/* The root mean square, over the object, of the sine between the true and the estimated maps. */
static double maps_error(const study *task, const void *maps) {
    const gw_precision precision = task->spec.precision;
    double sum = 0, pixels = 0;
    for (int64_t pixel = 0; pixel < task->pixels; pixel++) {
        double complex overlap = 0;
        double square = 0;
        for (int64_t at = pixel; at < task->spec.coils * task->pixels; at += task->pixels) {
            overlap +=
                get_complex(precision, maps, at) * conj(get_complex(precision, task->maps, at));
            square += pow(cabs(get_complex(precision, maps, at)), 2);
        }
        if (!expect(square == 0 || fabs(square - 1) < 1e-5, "a pixel's maps have a square of %g",
                    square))
            return INFINITY;
        if (get_complex(precision, task->truth, pixel) != 0) {
            sum += 1 - pow(cabs(overlap), 2);
            pixels++;
        }
    }
    return sqrt(fmax(sum, 0) / pixels);
}

static void check_maps(gw_device device, gw_device home, study_spec spec, double bound) {
    study task;
    study_create(device, spec, &task);
    const size_t size = complex_size(spec.precision) * spec.coils;
    array samples = array_create(home, task.samples, size * task.points.count, 256);
    array maps = array_create(home, NULL, size * task.pixels, 256);
    expect_ok(estimate(&task, samples.data, maps.data));
    void *found = array_take(&maps);
    const double error = maps_error(&task, found);
    remark("%dD, %lld coils: error %.4f", spec.dim, (long long)spec.coils, error);
    expect(error < bound, "%dD, %lld coils: error %.3f", spec.dim, (long long)spec.coils, error);
    array_destroy(&samples);
    free(found);
    study_destroy(&task);
}

static void maps_in_2d(gw_device device) {
    check_maps(device, device, (study_spec){GW_SINGLE, 2, {90, 71}, 6, 50, .noise = 0.01}, 0.01);
    const gw_options turned = {
        .sign = 1, .mode_order = GW_ORDER_FFT, .layout = GW_LAST_AXIS_FASTEST};
    check_maps(device, GW_DEVICE_CPU,
               (study_spec){GW_DOUBLE, 2, {45, 28}, 3, 48, 0.01, turned, .frames = 4}, 0.02);
}

static void maps_of_other_shapes(gw_device device) {
    check_maps(device, device, (study_spec){GW_SINGLE, 2, {48, 48}, 19, 40, .noise = 0.01}, 0.01);
    check_maps(device, device, (study_spec){GW_SINGLE, 3, {26, 24, 37}, 3, 700, .noise = 0.01},
               0.03);
    check_maps(device, device, (study_spec){GW_DOUBLE, 1, {300}, 4, 1, .noise = 0}, 0.01);
    check_maps(device, device, (study_spec){GW_DOUBLE, 2, {40, 40}, 1, 30, .noise = 0}, 1e-7);
}

static void maps_of_hard_scans(gw_device device) {
    check_maps(device, device, (study_spec){GW_SINGLE, 2, {64, 64}, 6, 60, .spot = 30}, 0.05);
    check_maps(device, device, (study_spec){GW_SINGLE, 2, {64, 64}, 2, 60, .noise = 0.1}, 0.05);
    check_maps(device, device, (study_spec){GW_SINGLE, 2, {64, 50}, 4, 60, .hertz = 300}, 0.01);
}

/* Slices that are excited together lie far apart, so each has maps of its own. */
static void maps_of_a_few_slices(gw_device device) {
    enum {
        SIDE = 20,
        MOST = SIDE * SIDE * 6
    };
    static double x[3][MOST];
    static double complex truth[MOST], maps[3 * MOST], samples[3 * MOST], found[3 * MOST];
    for (int64_t slices = 2; slices <= 6; slices += slices - 1) {
        study task = {{GW_DOUBLE,
                       3,
                       {SIDE, SIDE, slices},
                       3,
                       .options = {sizeof(gw_options), .device = device}},
                      .pixels = slices * SIDE * SIDE,
                      .scan = {.size = sizeof(gw_scan)},
                      .truth = truth,
                      .maps = maps};
        const study_spec *spec = &task.spec;
        task.points = (gw_points){task.pixels, GW_DOUBLE, .axis = {x[0], x[1], x[2]}};
        for (int64_t k = 0; k < task.pixels; k++) {
            const location mode = pixel_location(3, spec->modes, &spec->options, k);
            for (int axis = 0; axis < 3; axis++)
                x[axis][k] = 2 * PI * (double)mode.axis[axis] / (double)spec->modes[axis];
            truth[k] = hypot(x[0][k], x[1][k]) < 2.4;
            for (int64_t coil = 0; coil < 3; coil++)
                maps[coil * task.pixels + k] =
                    cexp(I * (double)coil * (0.3 * x[coil % 2][k] + x[2][k])) / sqrt(3);
        }
        gw_operator *op;
        expect_ok(gw_operator_create(&op, GW_DOUBLE, 3, spec->modes, 3, &spec->options));
        expect_ok(gw_operator_set_points(op, &task.points, NULL));
        expect_ok(gw_operator_set_maps(op, maps, GW_COPY));
        expect_ok(gw_operator_forward(op, 1, truth, samples));
        gw_operator_destroy(op);
        expect_ok(estimate(&task, samples, found));
        const double error = maps_error(&task, found);
        expect(error < 0.01, "%lld slices: error %.3f", (long long)slices, error);
    }
}

/* Spokes still bridge a hole of one frequency at the origin, but not one of two. Nor do lines of
 * the lattice bridge the lines between them. */
static void maps_without_the_centre(gw_device device) {
    static const struct {
        double hole, spacing, filled; /* in frequencies; lines have that spacing outside `filled` */
        bool warns;
    } cases[] = {{1.1, 0, 0, false}, {2.1, 0, 0, true}, {0, 2, 0, true}, {0, 2, 6, false}};
    enum {
        SIDE = 32
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        study task;
        study_create(device, (study_spec){GW_DOUBLE, 2, {SIDE, SIDE}, 4, 60, .noise = 0}, &task);
        const study_spec *spec = &task.spec;
        double *weights = allocate(task.points.count, sizeof *weights);
        for (int64_t j = 0; j < task.points.count; j++) {
            double *x = task.coordinates + 3 * j;
            weights[j] = hypot(x[0], x[1]) * SIDE / (2 * PI) >= cases[i].hole;
            if (cases[i].spacing == 0)
                continue;
            const int64_t line = j / SIDE % SIDE - SIDE / 2;
            x[0] = 2 * PI * (double)(j % SIDE) / SIDE;
            x[1] = 2 * PI * (double)line / SIDE;
            weights[j] =
                fmod((double)line, cases[i].spacing) == 0 || fabs((double)line) < cases[i].filled;
        }
        gw_operator *op;
        expect_ok(gw_operator_create(&op, GW_DOUBLE, 2, spec->modes, spec->coils, &spec->options));
        expect_ok(gw_operator_set_points(op, &task.points, NULL));
        expect_ok(gw_operator_set_maps(op, task.maps, GW_COPY));
        expect_ok(gw_operator_forward(op, 1, task.truth, task.samples));
        gw_operator_destroy(op);

        task.scan.weights = weights;
        double complex maps[4 * SIDE * SIDE];
        const gw_status status = estimate(&task, task.samples, maps);
        const double error = maps_error(&task, maps);
        expect(status == (cases[i].warns ? GW_WARNING_MAPS : GW_OK) &&
                   (error > 0.1) == cases[i].warns,
               "case %d: status %d, error %.3f", (int)i, status, error);
        const gw_solver_options hasty = {sizeof hasty, .tolerance = 1e-9, .iterations = 1};
        for (int stops_short = 0; stops_short < 2 && cases[i].warns; stops_short++) {
            expect_status(gw_reconstruct(GW_DOUBLE, 2, &task.points, &task.scan, spec->modes,
                                         spec->coils, task.samples, NULL, maps,
                                         stops_short ? &hasty : NULL, NULL, &spec->options, NULL),
                          stops_short ? GW_WARNING_CONVERGENCE : GW_WARNING_MAPS,
                          "centre of k-space");
            expect_true((strstr(gw_message(), "did not converge") != NULL) == stops_short);
        }
        free(weights);
        study_destroy(&task);
    }
}

static void bad_input_for_maps(gw_device device) {
    study task;
    study_create(device, (study_spec){GW_DOUBLE, 2, {40, 12}, 2, 10, .noise = 0}, &task);
    double *samples = task.samples, *weights = allocate(task.points.count, sizeof *weights);
    samples[80] = NAN; /* at the origin */
    expect_status(estimate(&task, samples, task.maps), GW_ERROR_ARGUMENT, "not finite at index 40");
    task.scan.weights = weights;
    expect_ok(estimate(&task, samples, task.maps));
    expect_true(inner_product(GW_DOUBLE, task.maps, task.maps, 2 * task.pixels) == 0);
    weights[0] = 1; /* at the rim */
    expect_status(estimate(&task, samples, task.maps), GW_ERROR_ARGUMENT, "near the origin");
    for (int64_t j = 0; j < task.points.count; j++)
        weights[j] = j != 40;
    expect_ok(estimate(&task, samples, task.maps));
    expect_status(estimate(&task, NULL, task.maps), GW_ERROR_ARGUMENT, "samples is null");
    memset(samples, 0, 2 * task.points.count * sizeof(double complex));
    expect_ok(estimate(&task, samples, task.maps));
    expect_true(inner_product(GW_DOUBLE, task.maps, task.maps, 2 * task.pixels) == 0);
    task.spec.coils = GW_MOST_COILS + 1;
    expect_status(estimate(&task, samples, task.maps), GW_ERROR_ARGUMENT, "257 coils");
    free(weights);
    study_destroy(&task);
}

/* ---- Compression ---- */

enum {
    COILS = 7,
    SOURCES = 3,
    SAMPLES = 1111
};

/* Source v is a wave of amplitude 4^-v, which the coils see through another. So those are the
 * principal components, and all others are 0. */
static double complex seen(int64_t source, int64_t coil) {
    return cexp(2 * PI * I * (double)((source + 1) * coil) / COILS) / sqrt(COILS);
}

static void *mixed_waves(gw_precision precision) {
    void *samples = allocate((size_t)COILS * (SAMPLES + 1), complex_size(precision));
    for (int64_t coil = 0; coil < COILS; coil++)
        for (int64_t j = 0; j <= SAMPLES; j++) {
            double complex sum = j < SAMPLES ? 0 : NAN;
            for (int64_t source = 0; source < SOURCES; source++)
                sum += seen(source, coil) * pow(4, -(double)source) *
                       cexp(2 * PI * I * (double)(source * j) / SAMPLES);
            set_complex(precision, samples, coil * (SAMPLES + 1) + j, sum);
        }
    return samples;
}

static void check_compression(gw_device device, gw_device home, gw_precision precision,
                              int64_t kept) {
    const size_t size = complex_size(precision);
    const double bound = precision == GW_SINGLE ? 1e-6 : 1e-10;
    const gw_options options = {sizeof options, .device = device};
    void *waves = mixed_waves(precision);
    array samples = array_create(home, waves, size * COILS * (SAMPLES + 1), 256);
    array output = array_create(home, NULL, size * kept * (SAMPLES + 1), 256);
    array rows = array_create(home, NULL, size * kept * COILS, 256);
    expect_ok(gw_compress_coils(precision, SAMPLES + 1, COILS, kept, samples.data, output.data,
                                rows.data, &options));
    char *compressed = array_take(&output), *matrix = array_take(&rows);
    for (int64_t v = 0; v < kept; v++) {
        const char *row = matrix + v * COILS * size,
                   *result = compressed + v * (SAMPLES + 1) * size;
        for (int64_t w = 0; w <= v; w++)
            expect_true(cabsl(inner_product(precision, row, matrix + w * COILS * size, COILS) -
                              (v == w)) < bound);
        double complex product = 0;
        for (int64_t coil = 0; coil < COILS; coil++)
            product += get_complex(precision, row, coil) *
                       get_complex(precision, waves, coil * (SAMPLES + 1) + 5);
        const double amplitude =
            sqrt(creal(inner_product(precision, result, result, SAMPLES)) / SAMPLES);
        expect_true(cabs(get_complex(precision, result, 5) - product) < bound);
        expect_true(fabs(amplitude - (v < SOURCES ? pow(4, -(double)v) : 0)) < bound);
        expect_true(isnan(get_real(precision, result, 2 * (int64_t)SAMPLES)));
    }
    array_destroy(&samples);
    free(waves);
    free(compressed);
    free(matrix);
}

static void compression(gw_device device) {
    check_compression(device, device, GW_SINGLE, 2);
    check_compression(device, device, GW_DOUBLE, COILS);
    check_compression(device, GW_DEVICE_CPU, GW_SINGLE, 5);

    const gw_options options = {sizeof options, .device = device};
    double complex values[8] = {0};
    for (int exponent = -900; exponent <= 900; exponent += 1800) {
        const double complex two[] = {ldexp(3, exponent), ldexp(4, exponent)};
        expect_ok(gw_compress_coils(GW_DOUBLE, 1, 2, 1, two, values, NULL, &options));
        expect_true(fabs(ldexp(cabs(values[0]), -exponent) - 5) < 1e-12);
    }
    expect_ok(gw_compress_coils(GW_DOUBLE, 0, 2, 1, NULL, NULL, values, &options));
    expect_true(values[0] == 1 && values[1] == 0);
    expect_status(gw_compress_coils(GW_DOUBLE, 2, 2, 3, values, values + 4, NULL, &options),
                  GW_ERROR_ARGUMENT, "kept is 3");
    expect_status(gw_compress_coils(GW_DOUBLE, 2, 2, 1, values, values, NULL, &options),
                  GW_ERROR_ARGUMENT, "overlap");
    expect_status(gw_compress_coils(GW_DOUBLE, -1, 2, 1, values, values, NULL, &options),
                  GW_ERROR_ARGUMENT, "count is -1");
}

int main(void) {
    static const test tests[] = {
        TEST(maps_in_2d, ON_BOTH | QUICK),         TEST(maps_of_other_shapes, ON_BOTH),
        TEST(maps_of_hard_scans, ON_BOTH),         TEST(maps_of_a_few_slices, ON_BOTH),
        TEST(bad_input_for_maps, ON_BOTH | QUICK), TEST(compression, ON_BOTH | QUICK),
        TEST(maps_without_the_centre, ON_BOTH),
    };
    return run_suite(tests, COUNT(tests));
}
