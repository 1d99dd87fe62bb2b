/* Transforms with real values at the points, or real modes. */
#include "harness/sided.h"

#include <math.h>
#include <stdlib.h>

static void check_input(sided *self, side_kind from, const exact *input) {
    const side_kind to = from == AT_MODES ? AT_POINTS : AT_MODES;
    const bool executes = (from == AT_MODES) == (self->type == 2);
    exact *wanted = sided_zeros(self, to);
    sided_sum(self, from, input, to, wanted);
    array given = sided_array(self, from, input), result = sided_array(self, to, NULL);
    expect_ok((executes ? gw_plan_execute : gw_plan_adjoint)(
        self->plan, self->spec.batch * self->items, given.data, result.data));
    sided_compare(self, executes ? "execute" : "adjoint", to, &result, wanted);
    array_destroy(&given);
    free(wanted);
}

/* `offset` and `scale` are applied to random values. */
static void check_both_ways(sided *self, long double offset, long double scale) {
    for (side_kind from = AT_MODES; from <= AT_POINTS; from++) {
        exact *input = sided_random(self, from);
        for (int64_t i = 0; i < sided_length(self, from); i++)
            input[i] = (float complex)(input[i] + (from == AT_POINTS ? offset : 0)) * scale;
        check_input(self, from, input);
        free(input);
    }
}

static double cells_of(const sided *self) {
    gw_plan_info info = {.size = sizeof info};
    expect_ok(gw_plan_describe(self->plan, &info));
    return (double)(info.grid[0] * info.grid[1] * info.grid[2]);
}

static void random_cases(gw_device device) {
    const int64_t first = environment_number("GRIDWAVE_TEST_SEED", 0);
    for (int64_t seed = 0; seed < environment_number("GRIDWAVE_TEST_CASES", 60); seed++) {
        sided task = sided_draw((uint64_t)(first + seed));
        if (!task.options.real || !sided_begin(&task, device))
            continue;
        check_both_ways(&task, 0, 1);
        sided_move(&task);
        check_both_ways(&task, 1, 1);
        sided_end(&task);
    }
}

static const gw_options real_options[] = {
    {.real = GW_REAL_POINTS}, {.real = GW_REAL_POINTS, .half_modes = 1}, {.real = GW_REAL_MODES}};

/* These are large enough for a GPU to halve, and for its threads to take several modes each. */
static void few_points_take_half_the_grid(gw_device device) {
    static const problem_spec cases[] = {{GW_DOUBLE, 1, {500001}, .points = 12},
                                         {GW_SINGLE, 2, {1000, 1101}, .points = 12},
                                         {GW_SINGLE, 3, {101, 100, 110}, .points = 12}};
    for (size_t c = 0; c < COUNT(cases) * COUNT(real_options); c++) {
        sided task = {cases[c / COUNT(real_options)], real_options[c % COUNT(real_options)],
                      .type = 2};
        task.options.tolerance = 1e-4;
        task.options.oversampling = 1.5;
        task.options.mode_order = (gw_mode_order)(c % 2);
        if (!sided_begin(&task, device))
            continue;
        double whole = 1;
        for (int axis = 0; axis < task.spec.dim; axis++)
            whole *= task.options.oversampling * (double)task.spec.modes[axis];
        expect(cells_of(&task) < 0.6 * whole, "%s: %g cells", task.name, cells_of(&task));
        if (device != GW_DEVICE_CPU) /* the CPU halves the random cases too */
            check_both_ways(&task, 0, 1);
        sided_end(&task);
    }
}

/* Dense points keep all the modes, and sparse ones half. */
static const problem_spec dense = {GW_SINGLE, 2, {12, 9}, 3000, .batch = 2},
                          sparse = {GW_SINGLE, 2, {70, 61}, 100, .batch = 2};

static void extreme_magnitudes(gw_device device) {
    for (size_t c = 0; c < 4 * COUNT(real_options); c++) {
        sided task = {c % 2 ? dense : sparse, real_options[c / 4], .type = 1};
        task.options.tolerance = 1e-5;
        if (!sided_begin(&task, device))
            continue;
        check_both_ways(&task, 0, c / 2 % 2 ? 0x1p-110 : 0x1p115);
        sided_end(&task);
    }
}

/* Half a band has the mean at its edge, where the errors are largest. */
static void a_large_mean(gw_device device) {
    for (int digits = 2; digits <= 6; digits++) {
        sided task = {sparse, real_options[digits % 2], .type = 2};
        task.options.tolerance = pow(10, -digits);
        task.options.mode_order = GW_ORDER_FFT;
        task.spec.batch = 1;
        if (!sided_begin(&task, device))
            continue;
        exact *input = sided_zeros(&task, AT_MODES);
        input[0] = 1;
        check_input(&task, AT_MODES, input);
        free(input);
        sided_end(&task);
    }
}

static void kept_grids(gw_device device) {
    for (size_t c = 0; c < 2 * COUNT(real_options); c++) {
        sided task = {sparse, real_options[c / 2], .type = 1 + (int)(c % 2)};
        task.options.keeps_grid = 1;
        task.options.tolerance = 1e-4;
        const side_kind from = task.type == 1 ? AT_POINTS : AT_MODES;
        const side_kind to = task.type == 1 ? AT_MODES : AT_POINTS;
        if (!sided_begin(&task, device))
            continue;
        exact *input = sided_random(&task, from), *wanted = sided_zeros(&task, to);
        array given = sided_array(&task, from, input), result = sided_array(&task, to, NULL);
        expect_ok(gw_plan_to_grid(task.plan, given.data));
        if (task.type == 1)
            sided_sum(&task, from, input, to, wanted);
        sided_move(&task);
        if (task.type == 2)
            sided_sum(&task, from, input, to, wanted);
        expect_ok(gw_plan_from_grid(task.plan, result.data));
        sided_compare(&task, "from_grid", to, &result, wanted);
        array_destroy(&given);
        free(input);
        free(wanted);
        sided_end(&task);
    }
}

/* So many points in no order are presorted. */
static void millions_of_points(gw_device device) {
    sided task = {{GW_SINGLE, 2, {3, 2}, .points = 5000000},
                  {.real = GW_REAL_POINTS, .tolerance = 1e-4},
                  .type = 1};
    if (!sided_begin(&task, device))
        return;
    check_both_ways(&task, 1, 1);
    check_both_ways(&task, 1, 1);
    sided_end(&task);
}

static void bad_options(gw_device device) {
    gw_options options = {.size = sizeof options, .device = device, .real = (gw_real_side)3};
    const int64_t modes[] = {8};
    gw_plan *plan;
    gw_fft_plan *fft;
    expect_status(gw_plan_create(&plan, 1, GW_SINGLE, 1, modes, &options), GW_ERROR_ARGUMENT,
                  "real is 3");
    options.real = GW_REAL_MODES;
    expect_status(gw_plan_create(&plan, 3, GW_SINGLE, 1, NULL, &options), GW_ERROR_ARGUMENT,
                  "types 1 and 2");
    expect_status(gw_fft_create(&fft, GW_SINGLE, 1, modes, GW_NORM_NONE, &options),
                  GW_ERROR_ARGUMENT, "real is set");
    options.half_modes = 1;
    expect_status(gw_plan_create(&plan, 1, GW_SINGLE, 1, modes, &options), GW_ERROR_ARGUMENT,
                  "half_modes");
    options.real = GW_REAL_POINTS;
    options.spread_only = 1;
    expect_status(gw_plan_create(&plan, 1, GW_SINGLE, 1, modes, &options), GW_ERROR_ARGUMENT,
                  "spread_only");
}

int main(void) {
    static const test tests[] = {TEST(random_cases, ON_BOTH | QUICK),
                                 TEST(few_points_take_half_the_grid, ON_BOTH),
                                 TEST(extreme_magnitudes, ON_BOTH | QUICK),
                                 TEST(a_large_mean, ON_BOTH),
                                 TEST(kept_grids, ON_BOTH | QUICK),
                                 TEST(millions_of_points, ON_GPU),
                                 TEST(bad_options, ON_BOTH)};
    return run_suite(tests, COUNT(tests));
}
