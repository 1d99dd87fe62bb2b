/* The contracts of radio plans: conventions, new observations, memory, and bad input. */
#include "harness/radio_scene.h"

#include <math.h>

static const double UVW[] = {3, -2, 40, 1, 1, NAN, 1e30, 0, 0, 0, 0, 1e12};
static const double FREQUENCIES[] = {299792458, -1, NAN};
static const gw_radio_field FIELD = {sizeof FIELD, {2, 3}, {0.05, 0.02}, .center = {0.1, -0.2}};

static gw_radio_observation observe(int64_t first_row, int64_t rows, int64_t channels) {
    const double *uvw = UVW + 3 * first_row;
    return (gw_radio_observation){sizeof(gw_radio_observation),
                                  {rows, GW_DOUBLE, {uvw, uvw + 1, uvw + 2}, {3, 3, 3}},
                                  channels,
                                  .frequencies = FREQUENCIES};
}

static gw_radio_plan *plan_for(gw_device device, const gw_radio_field *field) {
    const gw_options options = {.size = sizeof options, .device = device};
    gw_radio_plan *plan;
    expect_ok(gw_radio_create(&plan, GW_DOUBLE, field, &options));
    return plan;
}

/* Pixel (0, 2) is at l = 0.05 and m = -0.18. */
static void known_values(gw_device device) {
    const gw_options options = {.size = sizeof options, .tolerance = 1e-11, .device = device};
    const gw_radio_observation observation = observe(0, 1, 1);
    const double n = sqrt(1 - 0.05 * 0.05 - 0.18 * 0.18), weight = 2;
    const double complex term =
        weight * cexp(6.283185307179586 * I * (3 * 0.05 + 2 * 0.18 - 40 * (n - 1))) / n;
    double complex visibility = 1 + 3 * I;
    double image[6];
    expect_ok(gw_radio(GW_DOUBLE, &FIELD, &observation, GW_RADIO_DIRTY, &weight, 1, &visibility,
                       image, &options));
    expect_true(fabs(image[4] - creal(visibility * term)) < 1e-10);
    expect_ok(gw_radio(GW_DOUBLE, &FIELD, &observation, GW_RADIO_PREDICT, &weight, 1,
                       (double[6]){[4] = 1}, &visibility, &options));
    expect_true(cabs(visibility - conj(term)) < 1e-10);
}

static void new_observations(gw_device device) {
    static const radio_spec specs[] = {{.rows = 50},
                                       {.rows = 9, .batch = 2, .flag_sets = 2},
                                       {.channels = 1, .baselines = COPLANAR}};
    gw_radio_plan *plan = NULL;
    for (size_t i = 0; i < COUNT(specs); i++) {
        radio_scene scene = radio_scene_create(specs[i]);
        plan = plan ? plan : plan_for(device, &scene.spec.field);

        /* From the device, and gone before they are used. */
        gw_radio_observation given = scene.observation;
        const size_t rows = (size_t)given.baselines.count, channels = (size_t)given.channels;
        array arrays[] = {
            array_create(device, given.baselines.axis[0], 3 * rows * sizeof(double), 0),
            array_create(device, given.frequencies, channels * sizeof(double), 0),
            array_create(device, given.flags, (size_t)given.flag_sets * rows * channels, 0)};
        for (int axis = 0; axis < 3; axis++)
            given.baselines.axis[axis] = (double *)arrays[0].data + axis;
        given.frequencies = arrays[1].data;
        given.flags = arrays[2].data;
        expect_ok(gw_radio_set_observation(plan, &given));
        for (size_t j = 0; j < COUNT(arrays); j++)
            array_destroy(&arrays[j]);
        check_radio_plan(plan, &scene);
        check_radio_plan(plan, &scene);
        radio_scene_destroy(&scene);
    }
    gw_radio_destroy(plan);
}

static void nothing_to_sum(gw_device device) {
    const gw_options options = {.size = sizeof options, .device = device};
    gw_radio_observation observations[] = {observe(0, 0, 1), observe(0, 1, 0), observe(1, 1, 1)};
    observations[2].flags = (const uint8_t[]){1};
    for (size_t i = 0; i < COUNT(observations); i++) {
        double image[6] = {1, 1, 1, 1, 1, 1}, visibility[2] = {NAN, NAN};
        expect_ok(gw_radio(GW_DOUBLE, &FIELD, &observations[i], GW_RADIO_PREDICT, NULL, 0, image,
                           visibility, &options));
        expect_true(i < 2 ? isnan(visibility[0]) : visibility[0] == 0 && visibility[1] == 0);
        expect_ok(gw_radio(GW_DOUBLE, &FIELD, &observations[i], GW_RADIO_DIRTY, NULL, 0, visibility,
                           image, &options));
        expect_true(image[0] == 0 && image[5] == 0);
    }
    gw_radio_field empty = FIELD;
    empty.pixels[1] = 0;
    const gw_radio_observation observation = observe(0, 1, 1);
    double visibility[2] = {NAN, NAN};
    expect_ok(gw_radio(GW_DOUBLE, &empty, &observation, GW_RADIO_PREDICT, NULL, 0, NULL, visibility,
                       &options));
    expect_true(visibility[0] == 0 && visibility[1] == 0);
}

static void nan_stays_in_its_correlation(gw_device device) {
    const gw_options options = {.size = sizeof options, .batch = 3, .device = device};
    const gw_radio_observation observation = observe(0, 1, 1);
    const double visibilities[] = {1, 2, NAN, 0, 1, 2};
    double images[3][6];
    expect_ok(gw_radio(GW_DOUBLE, &FIELD, &observation, GW_RADIO_DIRTY, NULL, 0, visibilities,
                       images, &options));
    expect_true(isnan(images[1][0]));
    expect_true(relative_difference(GW_DOUBLE, images[2], images[0], 3) < 1e-12);
}

/* Under the limits, pieces are loaded while the planes pass them, and then anew for each plane. */
/* The planes are so few that with no limit the plan keeps every visibility sorted. */
static void memory_limits(gw_device device) {
    radio_spec spec = {GW_SINGLE, 1e-3, {.pixels = {4, 3}}, .rows = 2000, .channels = 20, .w = 120};
    const size_t unlimited = check_radio(device, spec).bytes;
    expect_true(unlimited > 20 * (size_t)(spec.rows * spec.channels));
    for (int sixths = 5; sixths >= 3; sixths -= 2) {
        spec.w = sixths == 5 ? spec.w : 1; /* which puts every visibility on every plane */
        spec.memory_limit = unlimited / 6 * (size_t)sixths;
        expect_true(check_radio(device, spec).bytes < spec.memory_limit);
    }

    const gw_radio_observation observation = observe(0, 1, 1);
    const gw_radio_field huge = {sizeof huge, {1 << 20, 1 << 20}, .pixel_size = {1e-9, 1e-9}};
    gw_radio_plan *plan = plan_for(device, &huge);
    expect_status(gw_radio_set_observation(plan, &observation), GW_ERROR_MEMORY, "TB");
    gw_radio_destroy(plan);
}

static gw_status run_within(gw_device device, radio_spec spec) {
    radio_scene scene = radio_scene_create(spec);
    const gw_options options = radio_options(&scene, device);
    gw_radio_plan *plan;
    expect_ok(gw_radio_create(&plan, spec.precision, &scene.spec.field, &options));
    const gw_status status = gw_radio_set_observation(plan, &scene.observation);
    if (status == GW_OK)
        check_radio_plan(plan, &scene);
    gw_radio_destroy(plan);
    radio_scene_destroy(&scene);
    return status;
}

static void a_refusal_names_a_limit_that_will_do(gw_device device) {
    static const int64_t rows[] = {10, 300};
    for (size_t i = 0; i < COUNT(rows); i++) {
        radio_spec spec = {GW_DOUBLE,     1e-6,     {.pixels = {16, 12}}, rows[i],
                           .channels = 8, .w = 100, .memory_limit = 20000};
        expect_status(run_within(device, spec), GW_ERROR_MEMORY, "needs ");
        spec.memory_limit = amount_after("needs ");
        expect_ok(run_within(device, spec));
    }
}

/* A limit cuts the visibilities into many pieces, whose equal sums all go to the same cells. */
static void autocorrelations_under_a_limit(gw_device device) {
    enum {
        ROWS = 1000,
        CHANNELS = 1000,
        TERMS = ROWS * CHANNELS
    };
    static double zeros[ROWS], frequencies[CHANNELS];
    static float visibilities[TERMS][2];
    for (int i = 0; i < TERMS; i++) {
        frequencies[i % CHANNELS] = 1e9;
        visibilities[i][0] = 0.7F;
    }
    const gw_radio_field field = {sizeof field, {1, 1}, .pixel_size = {1e-3, 1e-3}};
    const gw_radio_observation observation = {sizeof observation,
                                              {ROWS, GW_DOUBLE, {zeros, zeros, zeros}, {1, 1, 1}},
                                              CHANNELS,
                                              .frequencies = frequencies};
    gw_options options = {
        .size = sizeof options, .tolerance = 2e-6, .device = device, .threads = 2};
    int images = 0;
    for (options.memory_limit = 4 << 20; images < 2 && options.memory_limit < 64 << 20;
         options.memory_limit += options.memory_limit / 20) {
        float image;
        const gw_status status = gw_radio(GW_SINGLE, &field, &observation, GW_RADIO_DIRTY, NULL, 0,
                                          visibilities, &image, &options);
        if (status == GW_ERROR_MEMORY || !expect_ok(status))
            continue;
        const double error = fabs(image / (TERMS * (double)visibilities[0][0]) - 1);
        expect(error <= options.tolerance, "%g bytes: the error is %g",
               (double)options.memory_limit, error);
        images++;
    }
    expect_true(images == 2);
}

static void memory_does_not_grow_with_the_planes(gw_device device) {
    radio_spec spec = {GW_SINGLE, 1e-3, .rows = 200, .channels = 2, .w = 100};
    const gw_radio_info few = check_radio(device, spec);
    spec.w *= 100;
    spec.memory_limit = few.bytes + (128 << 10);
    expect_true(check_radio(device, spec).planes > 20 * few.planes);
}

/* Holds the plan to the tolerance that it reports, and returns that. */
static double check_out_of_reach(gw_device device, radio_spec spec) {
    radio_scene scene = radio_scene_create(spec);
    const gw_options options = radio_options(&scene, device);
    gw_radio_plan *plan;
    expect_ok(gw_radio_create(&plan, scene.spec.precision, &scene.spec.field, &options));
    expect_status(gw_radio_set_observation(plan, &scene.observation), GW_WARNING_TOLERANCE,
                  "out of reach");
    const double tolerance = check_radio_plan(plan, &scene).tolerance;
    gw_radio_destroy(plan);
    radio_scene_destroy(&scene);
    return tolerance;
}

static void tolerances_out_of_reach(gw_device device) {
    static const radio_spec specs[] = {
        {GW_SINGLE, .tolerance = 1e-9},
        {GW_DOUBLE, .tolerance = 1e-16, .reach = 0.1, .w = 1},
        {GW_DOUBLE, .tolerance = 1e-12, .reach = 1e6},
        /* A pixel is 1e-11 from the horizon. */
        {GW_DOUBLE, 1e-9, {.pixels = {4, 3}, {0.01, 0.01}, .center = {1 - 1e-11, 0}}, .w = 1}};
    static const double reached[] = {2e-6, 3e-14, 5e-8, 1e-5};
    for (size_t i = 0; i < COUNT(specs); i++) {
        const double tolerance = check_out_of_reach(device, specs[i]);
        expect(tolerance <= reached[i], "case %d reaches only %g", (int)i, tolerance);
    }
}

/* One baseline, so nothing averages out the rounding of its phase. That comes from the edge of
 * the image, from the centre's l and m, from its n, and from an n near 0 on either side. */
static void phases_at_the_rounding_floor(gw_device device) {
    static const radio_spec specs[] = {
        {.field = {.pixels = {24, 1}}, .reach = 1e5, .w = 1, .sky = CORNER_SOURCE},
        {.field = {.pixels = {2, 2}, {1e-6, 1e-6}, .center = {0.3, -0.2}}, .w = 1},
        {.field = {.pixels = {2, 2}, {1e-2, 1e-2}, .center = {0.3, -0.2}}, .w = 1e6},
        {.field = {.pixels = {2, 2}, {1e-6, 1e-6}, .center = {0.6, 0.7999}},
         .reach = 1e-6,
         .w = 1e6},
        {.field = {.pixels = {2, 2}, {1e-6, 1e-6}, .center = {0.6, 0.8001}},
         .reach = 1e-6,
         .w = 1e6}};
    for (uint64_t seed = 0; seed < 60 * COUNT(specs); seed++) {
        radio_spec spec = specs[seed % COUNT(specs)];
        spec.tolerance = 1e-15;
        spec.rows = 1;
        spec.channels = 2; /* the first has a wavenumber of exactly 1 */
        spec.baselines = ONE_SIDED;
        spec.field.without_division = 1;
        spec.seed = seed;
        check_out_of_reach(device, spec);
    }
}

static void bad_fields(gw_device device) {
    const gw_options options = {.size = sizeof options, .device = device};
    const struct {
        gw_radio_field field;
        const char *cause;
    } cases[] = {{{0, {2, 2}, .pixel_size = {1, 1}}, "field.size"},
                 {{sizeof FIELD, {2, -2}, .pixel_size = {1, 1}}, "pixels[1]"},
                 {{sizeof FIELD, {2, 2}, .pixel_size = {1, 0}}, "pixel_size[1]"},
                 {{sizeof FIELD, {2, 2}, .pixel_size = {NAN, 1}}, "pixel_size[0]"},
                 {{sizeof FIELD, {2, 2}, {1, 1}, .center = {0, INFINITY}}, "center[1]"}};
    gw_radio_plan *plan;
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_status(gw_radio_create(&plan, GW_DOUBLE, &cases[i].field, &options),
                      GW_ERROR_ARGUMENT, cases[i].cause);
    expect_status(gw_radio_create(&plan, GW_DOUBLE, NULL, &options), GW_ERROR_ARGUMENT, "field");
    expect_status(gw_radio_create(&plan, 0, &FIELD, &options), GW_ERROR_ARGUMENT, "precision");
    expect_true(plan == NULL);
}

static void bad_observations_and_calls(gw_device device) {
    gw_radio_plan *plan = plan_for(device, &FIELD);
    double values[16] = {1, 2}, before[6], after[6];
    expect_status(gw_radio_execute(plan, GW_RADIO_DIRTY, 1, NULL, 0, values, before),
                  GW_ERROR_STATE, "no observation");
    gw_radio_observation good = observe(0, 1, 1), unnamed = good, stray = observe(2, 2, 1);
    unnamed.frequencies = NULL;
    stray.baselines.axis[0] = stray.baselines.axis[1];
    expect_ok(gw_radio_set_observation(plan, &good));
    expect_ok(gw_radio_execute(plan, GW_RADIO_DIRTY, 1, NULL, 0, values, before));

    const struct {
        gw_radio_observation observation;
        gw_status status;
        const char *cause;
    } cases[] = {{observe(0, -1, 1), GW_ERROR_ARGUMENT, "baselines.count"},
                 {observe(0, 1, -1), GW_ERROR_ARGUMENT, "channels"},
                 {observe(0, 1 << 16, 1 << 15), GW_ERROR_ARGUMENT, "2^31"},
                 {unnamed, GW_ERROR_ARGUMENT, "frequencies is null"},
                 {observe(0, 1, 2), GW_ERROR_ARGUMENT, "frequencies is -1"},
                 {observe(0, 1, 3), GW_ERROR_POINTS, "index 2"},
                 {observe(0, 2, 1), GW_ERROR_POINTS, "baseline at index 1"},
                 {observe(2, 1, 1), GW_ERROR_POINTS, "phases"},
                 {stray, GW_ERROR_POINTS, "planes"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_status(gw_radio_set_observation(plan, &cases[i].observation), cases[i].status,
                      cases[i].cause);
    expect_status(gw_radio_set_observation(plan, NULL), GW_ERROR_ARGUMENT, "observation is null");

    const gw_radio_direction dirty = GW_RADIO_DIRTY;
    const gw_status refused = GW_ERROR_ARGUMENT;
    expect_status(gw_radio_execute(plan, 0, 1, NULL, 0, values, after), refused, "direction");
    expect_status(gw_radio_execute(plan, dirty, -1, NULL, 0, values, after), refused, "batch");
    expect_status(gw_radio_execute(plan, dirty, 1, values, 2, values, after), refused,
                  "weight_sets");
    expect_status(gw_radio_execute(plan, dirty, 1, NULL, 0, NULL, after), refused, "visibilities");
    expect_status(gw_radio_execute(plan, dirty, 1, NULL, 0, values, NULL), refused, "image");
    expect_status(gw_radio_execute(plan, dirty, 1, NULL, 0, values, values + 1), refused,
                  "overlap");
    expect_ok(gw_radio_execute(plan, dirty, 0, NULL, 0, NULL, NULL));
    expect_ok(gw_radio_execute(plan, dirty, 1, NULL, 0, values, after));
    expect_true(relative_difference(GW_DOUBLE, after, before, 3) < 1e-12);

    good.flags = (const uint8_t[]){0, 1};
    good.flag_sets = 2;
    expect_ok(gw_radio_set_observation(plan, &good));
    expect_status(gw_radio_execute(plan, dirty, 1, NULL, 0, values, after), refused, "flags for 2");
    gw_radio_destroy(plan);
}

int main(void) {
    static const test tests[] = {
        TEST(known_values, ON_BOTH | QUICK),
        TEST(new_observations, ON_BOTH | QUICK),
        TEST(nothing_to_sum, ON_BOTH | QUICK),
        TEST(nan_stays_in_its_correlation, ON_BOTH | QUICK),
        TEST(memory_limits, ON_BOTH | QUICK),
        TEST(a_refusal_names_a_limit_that_will_do, ON_CPU | QUICK),
        TEST(autocorrelations_under_a_limit, ON_BOTH),
        TEST(memory_does_not_grow_with_the_planes, ON_BOTH),
        TEST(phases_at_the_rounding_floor, ON_BOTH),
        TEST(tolerances_out_of_reach, ON_BOTH),
        TEST(bad_fields, ON_BOTH),
        TEST(bad_observations_and_calls, ON_BOTH | QUICK),
    };
    return run_suite(tests, COUNT(tests));
}
