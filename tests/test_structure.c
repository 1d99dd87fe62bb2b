/* Points and data with structure, where errors do not average out as they do on random ones. */
#include "harness/ragged.h"
#include "harness/random.h"
#include "harness/type3.h"

#include <float.h>
#include <stdlib.h>

static void check_tolerances(gw_device device, problem_spec spec, settings how, double loosest,
                             double tightest) {
    problem task = problem_create(spec);
    for (int step = 0; step <= lround(log10(loosest / tightest)); step++) {
        how.tolerance = loosest * pow(10, -step);
        check_problem(device, &task, how);
    }
    problem_destroy(&task);
}

static void check_crowd(gw_device device, problem_spec spec) {
    const bool single = spec.precision == GW_SINGLE;
    spec.data.pattern = CONSTANT;
    check_tolerances(device, spec, (settings){.type = 1}, single ? 1e-4 : 1e-12,
                     single ? 1e-6 : 1e-13);
}

static void equal_strengths_at_one_place(gw_device device) {
    for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++)
        for (int dim = 1; dim <= 3; dim++)
            check_crowd(device, (problem_spec){precision,
                                               dim,
                                               {dim == 3 ? 16 : 64, 20, 12},
                                               1000000,
                                               COINCIDENT,
                                               .shift = 0.123});
}

/* The few other points hide the crowd from a planner that sees only their extent. */
static void a_crowd_among_other_points(gw_device device) {
    enum {
        POINTS = 30000,
        OTHERS = 100
    };
    uint64_t random = 1;
    double *coordinates = allocate(3 * (size_t)POINTS, sizeof *coordinates);
    for (int i = 0; i < 3 * POINTS; i++)
        coordinates[i] = i < 3 * OTHERS ? random_between(&random, -PI, PI) : 0.7;
    for (int dim = 1; dim <= 3; dim++)
        check_crowd(device, (problem_spec){GW_SINGLE,
                                           dim,
                                           {dim == 1 ? 100 : 6, 5, 4},
                                           POINTS,
                                           .coordinates = coordinates,
                                           .batch = 5});
    free(coordinates);
}

static void a_hundred_million_points_on_few_cells(gw_device device) {
    check_crowd(device, (problem_spec){GW_SINGLE, 1, {16}, 100000000, .distribution = UNIFORM});
    check_crowd(device,
                (problem_spec){GW_SINGLE, 3, {8, 8, 8}, 100000000, .distribution = COINCIDENT});
    check_crowd(device,
                (problem_spec){GW_DOUBLE, 2, {8, 8}, 100000000, .distribution = COINCIDENT});
}

/* Few points want a small grid, which amplifies the rounding of their sums. */
static void a_small_crowd_on_a_large_grid(gw_device device) {
    check_tolerances(
        device,
        (problem_spec){GW_SINGLE, 3, {32, 32, 32}, 1000, COINCIDENT, .data.pattern = CONSTANT},
        (settings){.type = 1, .calls = 3}, 1e-1, 1e-6);
}

/* Equal strengths on a full lattice transform to one peak, and to more of them just outside the
 * band.
 */
static void check_cartesian(gw_device device, int dim, int64_t length, double oversampling) {
    const int64_t count = (int64_t)pow((double)length, dim), modes[3] = {length, length, length};
    const problem_spec shape = {
        .dim = dim, .modes = {length, length, length}, .distribution = LATTICE};
    double *nodes = allocate(3 * count, sizeof *nodes);
    double complex *ones = allocate(3 * count, sizeof *ones), *exact = ones + count;
    double complex *found = exact + count;
    uint64_t random = 0;
    for (int64_t j = 0; j < count; j++) {
        ones[j] = 1;
        for (int a = 0; a < dim; a++)
            nodes[a * count + j] = 2 * PI * draw_coordinate(&shape, a, j, count, &random);
    }
    exact[0] = (double)count;
    const gw_points points = {count, GW_DOUBLE, .axis = {nodes, nodes + count, nodes + 2 * count}};
    gw_options options = {.size = sizeof options,
                          .mode_order = GW_ORDER_FFT,
                          .device = device,
                          .oversampling = oversampling};
    for (int step = 3; step <= 22; step++) {
        options.tolerance = pow(10, -step / 3.0);
        expect_ok(gw_type1(GW_DOUBLE, dim, &points, modes, ones, found, &options));
        const double error = relative_difference(GW_DOUBLE, found, exact, count);
        expect(error <= options.tolerance, "%dD N=%d oversampling=%g tol=%.2g: %.2f of the bound",
               dim, (int)length, oversampling, options.tolerance, error / options.tolerance);
    }
    free(nodes);
    free(ones);
}

static void equal_strengths_on_a_lattice(gw_device device) {
    const double ratios[] = {0, 1.25, 1.5, 2};
    for (size_t r = 0; r < COUNT(ratios); r++) {
        check_cartesian(device, 1, 1024, ratios[r]);
        check_cartesian(device, 2, 128, ratios[r]);
        check_cartesian(device, 3, 16, ratios[r]);
    }
    check_cartesian(device, 2, 256, 0);
}

/* A point on a node meets the window at its very edge, and two modes average nothing out. */
static void one_point_on_a_node_with_few_modes(gw_device device) {
    problem task = problem_create(
        (problem_spec){GW_DOUBLE, 3, {4, 2, 12}, 300, ENDS, .data.pattern = OUTERMOST});
    for (int step = 8; step <= 40; step++)
        check_problem(device, &task,
                      (settings){.type = 1, .tolerance = pow(10, -step / 8.0), .oversampling = 4});
    problem_destroy(&task);
}

static void unweighted_scans(gw_device device) {
    const distribution scans[] = {RADIAL, SPIRAL};
    for (size_t s = 0; s < COUNT(scans); s++)
        check_tolerances(
            device,
            (problem_spec){GW_SINGLE, 2, {32, 32}, 1600, scans[s], .data.pattern = CONSTANT},
            (settings){0}, 1e-1, 1e-6);
}

/* The deconvolution amplifies this mode the most, and interpolation has to cancel that again. */
static void the_corner_mode(gw_device device) {
    const int64_t counts[] = {2000, 300000};
    for (size_t c = 0; c < COUNT(counts); c++)
        check_tolerances(
            device,
            (problem_spec){GW_SINGLE, 3, {64, 64, 64}, counts[c], .data.pattern = OUTERMOST},
            (settings){.type = 2, .calls = 3}, 1e-2, 1e-6);
}

static void extreme_magnitudes(gw_device device) {
    const struct {
        gw_precision precision;
        double magnitudes[4];
    } cases[] = {{GW_SINGLE, {2e-38, 1e-35, 1e33, 2e35}},
                 {GW_DOUBLE, {1e-307, 1e-300, 1e300, 1e305}}};
    for (size_t c = 0; c < COUNT(cases); c++)
        for (size_t m = 0; m < COUNT(cases[c].magnitudes); m++) {
            const gw_precision precision = cases[c].precision;
            const data_spec data = {RANDOM, cases[c].magnitudes[m]};
            const double tolerance = precision == GW_SINGLE ? 1e-4 : 1e-11;
            check_case(device, (problem_spec){precision, 3, {32, 32, 32}, 500, .data = data},
                       (settings){.tolerance = tolerance, .calls = 2});
            check_case(device,
                       (problem_spec){
                           precision, 2, {300, 200}, 50, .data = {SINGLE, 100 * data.magnitude}},
                       (settings){.tolerance = tolerance});
            type3_check(device, (type3_spec){precision,
                                             2,
                                             {300, {1, 2}, {0}},
                                             {200, {30, 20}, {9}},
                                             tolerance,
                                             .data = data});
        }
}

/* With so few points and so loose a tolerance, both stages amplify a great deal. */
static void huge_values_in_type3(gw_device device) {
    type3_check(device, (type3_spec){GW_SINGLE,
                                     2,
                                     {2000, {1, 1}, {0}},
                                     {200, {300, 300}, {0}},
                                     1e-2,
                                     .data = {RANDOM, 1e36}});
}

static void scale_transform(problem *task, int64_t b, int exponent) {
    side *sides[] = {&task->points, &task->modes};
    for (int s = 0; s < 2; s++) {
        float *input = (float *)sides[s]->input + 2 * b * sides[s]->length;
        for (int64_t i = 0; i < 2 * sides[s]->length; i++)
            input[i] = ldexpf(input[i], exponent);
        for (int64_t n = 0; n < sides[s]->locations.count; n++)
            sides[s]->expected[b * sides[s]->locations.count + n] *= ldexp(1, exponent);
        sides[s]->typical[b] *= ldexp(1, exponent);
    }
}

/* Each transform of a batch is scaled by itself, and so is each item of a ragged one. */
static void mixed_magnitudes_in_a_batch(gw_device device) {
    const int exponents[] = {-120, 0, 110, -80, -115};
    const int64_t counts[] = {100, 7, 300, 40, 90};
    const problem_spec spec = {GW_SINGLE, 2, {90, 70}, .batch = COUNT(exponents)};
    ragged_problem items = ragged_create(spec, COUNT(counts), counts);
    for (size_t i = 0; i < COUNT(counts); i++) {
        for (size_t b = 0; b < COUNT(exponents); b++)
            scale_transform(&items.parts[i], (int64_t)b, exponents[(b + i) % COUNT(exponents)]);
        check_problem(device, &items.parts[i], (settings){.tolerance = 1e-5});
    }
    const settings how = {.type = 2, .tolerance = 1e-5};
    gw_plan *plan = ragged_plan(device, &items, &how);
    ragged_check_on(device, plan, &items, how);
    gw_plan_destroy(plan);
    ragged_destroy(&items);
}

static void tiny_values_need_no_more_room(gw_device device) {
    problem task =
        problem_create((problem_spec){GW_SINGLE, 1, {100000}, 100, .data.magnitude = 1e-25});
    settings how = {.type = 2, .tolerance = 1e-3};
    trial run;
    if (trial_begin(&run, device, &task, how)) {
        how.memory_limit = run.info.bytes + 200000;
        trial_end(&run);
        check_problem(device, &task, how);
    }
    problem_destroy(&task);
}

/* The outer window's deconvolution amplifies both stages' errors most at the ends of the range. */
static void type3_at_the_ends(gw_device device) {
    const double ratios[] = {0, 1.25, 2};
    for (size_t r = 0; r < COUNT(ratios); r++)
        for (int digits = 1; digits <= 12; digits++)
            for (int dim = 1; dim <= 3; dim++)
                type3_check(device, (type3_spec){digits <= 6 && digits % 2 ? GW_SINGLE : GW_DOUBLE,
                                                 dim,
                                                 {60, {1, 1, 1}, {0}},
                                                 {60, {10, 10, 10}, {0}},
                                                 pow(10, -digits),
                                                 .options.oversampling = ratios[r],
                                                 .may_warn = ratios[r] == 1.25,
                                                 .distribution = ENDS,
                                                 .data.pattern = CONSTANT});
}

/* FINUFFT's users are in the habit of asking for these. */
static void usual_oversamplings_reach_usual_tolerances(gw_device device) {
    const settings usual[] = {{.oversampling = 2, .tolerance = 1e-6},
                              {.oversampling = 1.25, .tolerance = 1e-4}};
    for (size_t u = 0; u < COUNT(usual); u++)
        for (int dim = 1; dim <= 3; dim++)
            for (int64_t points = 1; points <= 1000; points *= 1000)
                check_case(device, (problem_spec){GW_SINGLE, dim, {48, 48, 48}, points, .seed = 1},
                           usual[u]);
    for (int dim = 1; dim <= 3; dim++)
        type3_check(device, (type3_spec){GW_SINGLE,
                                         dim,
                                         {300, {1, 1, 1}, {0}},
                                         {300, {20, 20, 20}, {0}},
                                         1e-6,
                                         .options.oversampling = 2});
}

/* Phases of a million radians, whose products the reference takes exactly. */
static void check_long_type3(gw_device device, double center) {
    enum {
        COUNT = 500
    };
    uint64_t random = 5;
    double x[COUNT], s[COUNT];
    double complex *strengths = random_values(GW_DOUBLE, COUNT, &random), found[COUNT],
                   exact[COUNT];
    for (int j = 0; j < COUNT; j++) { /* cubing leaves low digits that the centre lacks */
        x[j] = center ? 2 * pow(random_between(&random, 0, 1), 3) : random_between(&random, -1, 1);
        s[j] = 1e6 * (center ? 2 * pow(random_between(&random, 0, 1), 3)
                             : random_between(&random, -1, 1));
    }
    for (int k = 0; k < COUNT; k++) {
        long double complex sum = 0;
        for (int j = 0; j < COUNT; j++) {
            const double phase = s[k] * x[j];
            sum += strengths[j] * cexp(I * phase) * (1 + I * fma(s[k], x[j], -phase));
        }
        exact[k] = (double complex)sum;
    }
    const gw_options options = {.size = sizeof options, .tolerance = 1e-13, .device = device};
    expect_ok(gw_type3(GW_DOUBLE, 1, &(gw_points){COUNT, GW_DOUBLE, .axis = {x}},
                       &(gw_points){COUNT, GW_DOUBLE, .axis = {s}}, strengths, found, &options));
    const double error = relative_difference(GW_DOUBLE, found, exact, COUNT);
    expect(error <= options.tolerance, "center %g: error %.2e", center, error);
    free(strengths);
}

static void type3_on_a_long_grid(gw_device device) {
    check_long_type3(device, 0);
    check_long_type3(device, 1);
}

static void check_separate_calls(gw_device device, problem_spec spec, double tolerance) {
    problem task = problem_create(spec);
    array storage;
    const gw_points points = place_points(GW_DEVICE_CPU, GW_DOUBLE, spec.dim, spec.points,
                                          task.coordinates, SEPARATE, &storage);
    const gw_options options = {.size = sizeof options, .tolerance = tolerance, .device = device};
    double complex *modes = allocate(task.modes.length + spec.points, sizeof *modes);
    double complex *values = modes + task.modes.length;
    expect_ok(
        gw_type1(GW_DOUBLE, spec.dim, &points, spec.modes, task.points.input, modes, &options));
    expect_ok(
        gw_type2(GW_DOUBLE, spec.dim, &points, spec.modes, task.modes.input, values, &options));
    const long double complex gap =
        inner_product(GW_DOUBLE, task.modes.input, modes, task.modes.length) -
        inner_product(GW_DOUBLE, values, task.points.input, spec.points);
    const double size = task.modes.typical[0] * task.points.typical[0];
    expect(cabsl(gap) < 1e-12 * size, "%dD M=%d tol=%g: adjoint to %.1e", spec.dim,
           (int)spec.points, tolerance, (double)cabsl(gap) / size);
    free(modes);
    array_destroy(&storage);
    problem_destroy(&task);
}

static void separate_calls_are_adjoint(gw_device device) {
    for (int dim = 1; dim <= 3; dim++)
        for (int64_t points = 20; points <= 200000; points *= 10)
            for (int digits = 1; digits <= 7; digits += 2)
                check_separate_calls(
                    device, (problem_spec){GW_DOUBLE, dim, {64, 48, 10}, points, .seed = 1},
                    pow(10, -digits));
}

/* The central difference in one strength, against the transform of that strength alone. */
static void check_difference(gw_device device, int type, int dim, int64_t length) {
    const double step = 1e-8;
    const int64_t modes[3] = {length, length, length}, outputs = (int64_t)pow((double)length, dim);
    uint64_t random = 3;
    double x[3][10], *s = allocate(3 * outputs, sizeof *s);
    for (int i = 0; i < 30; i++)
        x[i / 10][i % 10] = random_between(&random, -PI, PI);
    for (int64_t i = 0; i < 3 * outputs; i++)
        s[i] = (double)length * random_between(&random, -0.5, 0.5);
    const gw_points points = {10, GW_DOUBLE, .axis = {x[0], x[1], x[2]}};
    const gw_points frequencies = {outputs, GW_DOUBLE, .axis = {s, s + outputs, s + 2 * outputs}};

    double complex *strengths = random_values(GW_DOUBLE, 30, &random);
    for (int j = 0; j < 10; j++) {
        strengths[10 + j] = strengths[j] - (j == 4) * 2 * step;
        strengths[20 + j] = j == 4;
    }
    double complex *results = allocate(3 * outputs, sizeof *results);
    const gw_options options = {.size = sizeof options, .batch = 3, .device = device};
    expect_ok(type == 1
                  ? gw_type1(GW_DOUBLE, dim, &points, modes, strengths, results, &options)
                  : gw_type3(GW_DOUBLE, dim, &points, &frequencies, strengths, results, &options));
    for (int64_t k = 0; k < outputs; k++)
        results[k] = (results[k] - results[outputs + k]) / (2 * step);
    const double error = relative_difference(GW_DOUBLE, results, results + 2 * outputs, outputs);
    expect(error <= 1e-5, "type %d %dD N=%d: off by %.1e", type, dim, (int)length, error);
    remark("type %d %dD N=%d: off by %.1e", type, dim, (int)length, error);
    free(results);
    free(strengths);
    free(s);
}

static void finite_differences_are_quiet(gw_device device) {
    for (int type = 1; type <= 3; type += 2) {
        check_difference(device, type, 1, 20000);
        check_difference(device, type, 2, 128);
        check_difference(device, type, 3, 16);
        check_difference(device, type, 3, 40);
    }
}

int main(void) {
    static const test tests[] = {
        TEST(equal_strengths_at_one_place, ON_BOTH),
        TEST(a_crowd_among_other_points, ON_BOTH | QUICK),
        TEST(a_hundred_million_points_on_few_cells, ON_BOTH | OPT_IN),
        TEST(a_small_crowd_on_a_large_grid, ON_BOTH),
        TEST(equal_strengths_on_a_lattice, ON_BOTH),
        TEST(one_point_on_a_node_with_few_modes, ON_BOTH),
        TEST(unweighted_scans, ON_BOTH),
        TEST(the_corner_mode, ON_BOTH),
        TEST(extreme_magnitudes, ON_BOTH),
        TEST(huge_values_in_type3, ON_BOTH),
        TEST(mixed_magnitudes_in_a_batch, ON_BOTH | QUICK),
        TEST(tiny_values_need_no_more_room, ON_BOTH),
        TEST(type3_at_the_ends, ON_BOTH),
        TEST(usual_oversamplings_reach_usual_tolerances, ON_BOTH),
        TEST(type3_on_a_long_grid, ON_BOTH),
        TEST(separate_calls_are_adjoint, ON_BOTH),
        TEST(finite_differences_are_quiet, ON_BOTH),
    };
    return run_suite(tests, COUNT(tests));
}
