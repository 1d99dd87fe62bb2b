/* The promise: the error is at most the tolerance, for every type, dimension and precision. */
#include "harness/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int64_t shapes[3][3] = {{701}, {36, 27}, {12, 9, 14}};

static double tightest(gw_precision precision) {
    return precision == GW_SINGLE ? 1e-6 : 1e-13;
}

/* Every tolerance from 0.1 to the tightest, `steps` to a decade. */
static void sweep(gw_device device, problem_spec spec, int steps, settings how) {
    problem task = problem_create(spec);
    const long last = lround(-steps * log10(tightest(spec.precision)));
    for (long step = steps; step <= last; step++) {
        how.tolerance = pow(10, (double)-step / steps);
        check_problem(device, &task, how);
    }
    problem_destroy(&task);
}

static void sweep_shapes(gw_device device, int64_t points, int steps, settings how) {
    for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++) {
        for (int dim = 1; dim <= 3; dim++) {
            problem_spec spec = {.precision = precision, .dim = dim, .points = points};
            memcpy(spec.modes, shapes[dim - 1], sizeof spec.modes);
            sweep(device, spec, steps, how);
        }
    }
}

static void every_tolerance(gw_device device) {
    sweep_shapes(device, 1500, 3, (settings){0});
}

/* Few points want a small grid and a wide window, where rounding is amplified the most. */
static void every_tolerance_with_few_points(gw_device device) {
    const int64_t large[3][3] = {{50000}, {250, 199}, {40, 45, 32}};
    for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++) {
        for (int dim = 1; dim <= 3; dim++) {
            problem_spec spec = {.precision = precision, .dim = dim, .points = 64};
            memcpy(spec.modes, large[dim - 1], sizeof spec.modes);
            sweep(device, spec, 1, (settings){0});
        }
    }
}

/* A low oversampling puts tight tolerances out of reach, and then the reported one must hold. */
static void chosen_oversampling(gw_device device) {
    const double ratios[] = {1.125, 1.25, 1.5, 2, 4};
    for (size_t r = 0; r < COUNT(ratios); r++)
        sweep_shapes(device, 300, 1, (settings){.oversampling = ratios[r], .may_warn = true});
}

/* With few modes, one or two carry the error, which then varies much from one input to the next. */
static void stated_reach_holds_for_few_modes(gw_device device) {
    check_case(device,
               (problem_spec){
                   .precision = GW_DOUBLE, .dim = 2, .modes = {8, 2}, .points = 200, .batch = 200},
               (settings){.tolerance = 1e-13, .oversampling = 1.19, .may_warn = true});
}

/* Nothing averages out the errors of so few points, so a biased product shows. */
static void stated_reach_holds_for_few_points(gw_device device) {
    for (int64_t points = 2; points < 30; points += 3)
        check_case(device, (problem_spec){GW_SINGLE, 3, {27, 4, 9}, points, .batch = 9},
                   (settings){.tolerance = 1e-17, .may_warn = true});
}

static void default_tolerance(gw_device device) {
    for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++)
        check_case(
            device,
            (problem_spec){.precision = precision, .dim = 2, .modes = {30, 21}, .points = 400},
            (settings){0});
}

/* Rounding a point's place on the grid to single precision would cost N times epsilon. */
static void many_modes(gw_device device) {
    const struct {
        problem_spec spec;
        double tolerance;
    } cases[] = {
        {{.precision = GW_SINGLE, .dim = 1, .modes = {1000000}, .points = 1000}, 1e-5},
        {{.precision = GW_SINGLE, .dim = 1, .modes = {300007}, .points = 500}, 1e-6},
        {{.precision = GW_SINGLE, .dim = 2, .modes = {3, 100001}, .points = 500}, 1e-5},
        {{.precision = GW_DOUBLE, .dim = 1, .modes = {1000000}, .points = 500}, 1e-12},
    };
    for (size_t c = 0; c < COUNT(cases); c++)
        check_case(device, cases[c].spec, (settings){.tolerance = cases[c].tolerance});
}

/* Past what rounding allows, the plan says so and stays as accurate as it was. */
static void sweep_past_reach(gw_device device, problem_spec spec, int decades) {
    problem task = problem_create(spec);
    double best = INFINITY;
    for (int decade = 1; decade <= decades; decade++) {
        const double tolerance = pow(10, -decade);
        const bool reachable = tolerance > tightest(spec.precision) / 2;
        trial run;
        if (!trial_begin(&run, device, &task,
                         (settings){.type = 1, .tolerance = tolerance, .may_warn = !reachable}))
            continue;
        const double error = fmax(trial_check(&run, EXECUTE), trial_check(&run, ADJOINT));
        expect(error <= 2 * best, "%s: the error rose from %.2e to %.2e", run.name, best, error);
        expect(run.info.tolerance <= 1.01 * fmax(tolerance, tightest(spec.precision)),
               "%s: reaches only %.2e", run.name, run.info.tolerance);
        best = fmin(best, error);
        trial_end(&run);
    }
    problem_destroy(&task);
}

static void tighter_is_never_worse(gw_device device) {
    sweep_past_reach(
        device,
        (problem_spec){.precision = GW_SINGLE, .dim = 3, .modes = {32, 32, 32}, .points = 3000}, 9);
    sweep_past_reach(
        device,
        (problem_spec){.precision = GW_DOUBLE, .dim = 3, .modes = {20, 17, 24}, .points = 3000},
        17);
}

/* Points that all lie alike in their cells do not average the window's error over its offsets. */
static void check_cartesian(gw_device device, int dim, const int64_t *modes, double oversampling) {
    const int64_t count = modes[0] * (dim > 1 ? modes[1] : 1);
    uint64_t random = dim;
    double complex *values = random_values(GW_DOUBLE, count, &random);
    double complex *expected = allocate(2 * count, sizeof *expected), *found = expected + count;
    double *nodes = allocate(2 * count, sizeof *nodes);
    for (int64_t j = 0; j < count; j++) {
        const int64_t row = j / modes[0];
        nodes[j] = 2 * PI * (double)(j % modes[0]) / (double)modes[0];
        nodes[count + j] = dim > 1 ? 2 * PI * (double)row / (double)modes[1] : 0;
    }
    const gw_points points = {count, GW_DOUBLE, .axis = {nodes, nodes + count}};
    gw_options options = {.size = sizeof options,
                          .mode_order = GW_ORDER_FFT,
                          .device = device,
                          .oversampling = oversampling};
    expect_ok(gw_fft(GW_DOUBLE, dim, modes, GW_NORM_NONE, GW_FORWARD, values, expected, &options));
    for (int step = 4; step <= 36; step++) {
        options.tolerance = pow(10, -step / 4.0);
        expect_ok(gw_type2(GW_DOUBLE, dim, &points, modes, values, found, &options));
        const double error = relative_difference(GW_DOUBLE, found, expected, count);
        expect(error <= options.tolerance, "%dD oversampling=%g tol=%.2g: %.2f of the bound", dim,
               oversampling, options.tolerance, error / options.tolerance);
    }
    free(nodes);
    free(expected);
    free(values);
}

static void cartesian_points_agree_with_the_fft(gw_device device) {
    const double ratios[] = {0, 1.5, 2};
    for (size_t r = 0; r < COUNT(ratios); r++) {
        check_cartesian(device, 1, (int64_t[]){8192}, ratios[r]);
        check_cartesian(device, 2, (int64_t[]){96, 80}, ratios[r]);
    }
}

/* Whether one of the numbers in `text` is `value`, to the digits that a message gives. */
static bool states_number(const char *text, double value) {
    for (; *text; text++)
        if (fabs(strtod(text, NULL) / value - 1) < 0.1)
            return true;
    return false;
}

static void warning_states_what_is_reached(gw_device device) {
    const gw_options options = {.size = sizeof options, .tolerance = 1e-30, .device = device};
    for (gw_precision precision = GW_SINGLE; precision <= GW_DOUBLE; precision++) {
        gw_plan *plan = NULL;
        expect_status(gw_plan_create(&plan, 1, precision, 1, (int64_t[]){100}, &options),
                      GW_WARNING_TOLERANCE, "tolerance");
        char *message = strdup(gw_message());
        gw_plan_info info = {.size = sizeof info};
        expect_ok(gw_plan_describe(plan, &info));
        expect(states_number(message, info.tolerance), "\"%s\" does not state %.2e", message,
               info.tolerance);
        free(message);
        gw_plan_destroy(plan);
    }
}

int main(void) {
    static const test tests[] = {
        TEST(every_tolerance, ON_BOTH),
        TEST(every_tolerance_with_few_points, ON_BOTH),
        TEST(chosen_oversampling, ON_BOTH),
        TEST(stated_reach_holds_for_few_modes, ON_BOTH | QUICK),
        TEST(stated_reach_holds_for_few_points, ON_BOTH | QUICK),
        TEST(default_tolerance, ON_BOTH | QUICK),
        TEST(many_modes, ON_BOTH),
        TEST(tighter_is_never_worse, ON_BOTH),
        TEST(cartesian_points_agree_with_the_fft, ON_BOTH),
        TEST(warning_states_what_is_reached, ON_BOTH | QUICK),
    };
    return run_suite(tests, COUNT(tests));
}
