/* Operators whose transform is done in parts, against the same ones with all the memory they like.
 */
#include "harness/actions.h"
#include "harness/solving.h"

#include <math.h>
#include <stdlib.h>

static gw_plan_info describe_operator(const scan *task) {
    gw_plan_info info = {.size = sizeof info};
    expect_ok(gw_operator_describe(task->op, &info));
    return info;
}

static void compare_operators(scan *whole, scan *split) {
    void *input = random_values(GW_DOUBLE, whole->rows + whole->pixels, &whole->random);
    for (action what = 0; what < ACTIONS; what++) {
        if (what == NORMAL_TOEPLITZ)
            continue;
        void *got = apply(split, what, 1, input), *wanted = apply(whole, what, 1, input);
        expect_close(split, action_names[what], got, wanted, outputs_of(split, what), 4e-9);
        free(got);
        free(wanted);
    }
    const gw_solver_options steps = {.iterations = 2, .form = GW_FORM_DIRECT};
    const outcome wanted = solve(whole, input, steps);
    expect_image(split, solve(split, input, steps), wanted.image, 1e-7);
    free(wanted.image);
    free(input);
}

/* The limit has room for the operator's own arrays, and for less than one grid beside them. On a
 * GPU the last has none for its maps. */
static void grids_over_the_limit(gw_device device) {
    for (int c = 0; c < 4; c++) {
        scan_spec spec = {GW_DOUBLE,
                          2,
                          {128, 120},
                          500,
                          c == 3 ? 16 : c,
                          .weighted = c > 0,
                          {.tolerance = 1e-9, .threads = 1, .oversampling = 4},
                          .on_host = c % 2,
                          .frames = c == 2 ? 3 : 0,
                          .cycles = c == 1 ? 0.2 : 0};
        scan whole = scan_create(device, spec);
        const size_t image = whole.pixels * sizeof(double complex);
        const size_t maps = spec.coils * whole.modes * sizeof(double complex);
        spec.options.memory_limit = (device == GW_DEVICE_CPU ? 5 : 7) * image + 1200000 +
                                    (c == 3 && device != GW_DEVICE_CPU ? 0 : maps);
        scan split = scan_create(device, spec);
        compare_operators(&whole, &split);
        const gw_plan_info info = describe_operator(&split);
        expect(info.parts > 1 && info.bytes <= spec.options.memory_limit,
               "case %d: %lld parts hold %zu bytes", c, (long long)info.parts, info.bytes);
        scan_destroy(&whole);
        scan_destroy(&split);
    }
}

enum {
    SIDE = 200,
    COILS = 3,
    MOST_POINTS = 40000
};

/* All that a user does, from host arrays. The reals serve as points, maps, samples and times. */
static gw_status reconstruct_under(gw_device device, size_t limit, int c, const float *reals) {
    const int64_t count = c == 0 ? 3 : MOST_POINTS;
    const gw_points points = {count, GW_SINGLE, {reals, reals + 1}, {2, 2}};
    const gw_scan details = {sizeof details,
                             .weights = c == 2 ? reals : NULL,
                             .frames = c == 3 ? 2 : 0,
                             .field_map = c == 2 ? reals : NULL,
                             .times = c == 2 ? reals : NULL,
                             .counts = c == 3 ? (int64_t[]){7, count - 7} : NULL};
    const gw_options options = {sizeof options,   1e-3,         .period = {0.1, 0.1},
                                .device = device, .threads = 1, .memory_limit = limit};
    const gw_solver_options steps = {sizeof steps, .iterations = 1};
    float complex *image = allocate(2 * (size_t)SIDE * SIDE, sizeof *image);
    gw_operator *op;
    gw_status status =
        gw_operator_create(&op, GW_SINGLE, 2, (int64_t[]){SIDE, SIDE}, COILS, &options);
    status = status < GW_OK ? status : gw_operator_set_scan(op, &points, &details);
    status = status < GW_OK ? status : gw_operator_set_maps(op, reals, GW_COPY);
    status = status < GW_OK ? status : gw_operator_adjoint(op, 1, reals, image);
    status = status < GW_OK ? status : gw_operator_solve(op, reals, image, &steps, NULL);
    gw_operator_destroy(op);
    free(image);
    return status;
}

/* The first limit has no room for a part, the second none for many points, and the last none for an
 * image beside them. */
static void a_refusal_names_limits_that_serve(gw_device device) {
    uint64_t random = 0;
    float *reals = random_values(GW_SINGLE, COILS * (int64_t)MOST_POINTS, &random);
    for (int i = 0; i < 2 * COILS * MOST_POINTS; i++)
        reals[i] = fabsf(reals[i]) / 10;
    const size_t limits[] = {100, 300000, 700000, 900000};
    for (int c = 0; c < 4; c++) {
        if (!expect_status(reconstruct_under(device, limits[c], c, reals), GW_ERROR_MEMORY,
                           c == 0 ? "before it has points" : "would fit in"))
            continue;
        const size_t whole = amount_after("needs"), parts = amount_after("fit in");
        expect_ok(reconstruct_under(device, whole, c, reals));
        expect_ok(reconstruct_under(device, parts, c, reals));
    }
    free(reals);
}

int main(void) {
    static const test tests[] = {TEST(grids_over_the_limit, ON_BOTH | QUICK),
                                 TEST(a_refusal_names_limits_that_serve, ON_BOTH)};
    return run_suite(tests, COUNT(tests));
}
