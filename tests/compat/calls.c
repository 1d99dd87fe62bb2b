/* Every entry point of one drop-in library in one precision, against the direct sum. Type 3 takes
 * the modes of type 1 as its frequencies, and so has the same answer. */
#include "harness/trial.h"
#include "variant.h"

#include <math.h>
#include <stdlib.h>

#if COMPAT_GPU
#define ON_ITS_DEVICE (ON_GPU | QUICK)
#define default_opts cufinufft_default_opts
#define spread_only gpu_spreadinterponly
#else
#define ON_ITS_DEVICE ON_CPU
#define default_opts NAME(_default_opts)
#define spread_only spreadinterponly
#endif

static const real tolerance = COMPAT_SINGLE ? 1e-5 : 1e-11;

/* The arguments of one call, with its arrays on the device. */
typedef struct call {
    int type, sign, batch;
    compat_opts opts;
    problem task;
    trial reference;
    array coordinates, frequencies, input, output;
    const real *x[3], *s[3];
    value *strengths, *modes;
} call;

static void place_frequencies(call *c, gw_device device) {
    const problem_spec *spec = &c->task.spec;
    const int64_t count = c->task.modes.length;
    double *modes = allocate(count * spec->dim, sizeof *modes);
    for (int64_t k = 0; k < count; k++)
        for (int a = 0; a < spec->dim; a++)
            modes[k * spec->dim + a] = (double)mode_location(spec, k).axis[a];
    const gw_points s =
        place_points(device, PRECISION, spec->dim, count, modes, SEPARATE, &c->frequencies);
    for (int a = 0; a < 3; a++)
        c->s[a] = s.axis[a];
    free(modes);
}

/* `choice` runs through the signs, -7, 0 and 7, and the mode orders. */
static void begin_call(call *c, gw_device device, int type, int dim, int batch, int choice,
                       direction way) {
    *c = (call){.type = type, .sign = 7 * (choice % 3 - 1), .batch = batch};
    default_opts(&c->opts);
    c->opts.modeord = choice % 2;
    c->task = problem_create((problem_spec){.precision = PRECISION,
                                            .dim = dim,
                                            .modes = {7, 6, 4},
                                            .points = 90,
                                            .batch = batch,
                                            .sign = (c->sign >= 0) == (type != 2) ? 1 : -1,
                                            .mode_order = (gw_mode_order)c->opts.modeord});
    c->reference = trial_without_plan(
        device, &c->task, (settings){.type = type == 2 ? 2 : 1, .tolerance = tolerance});

    const gw_points x = place_points(device, PRECISION, dim, c->task.spec.points,
                                     c->task.coordinates, SEPARATE, &c->coordinates);
    for (int a = 0; a < 3; a++)
        c->x[a] = x.axis[a];
    place_frequencies(c, device);

    const side *source = trial_source(&c->reference, way);
    c->input = array_create(device, source->input, batch * source->length * sizeof(value), 0);
    c->output = array_create(device, NULL,
                             batch * trial_target(&c->reference, way)->length * sizeof(value), 64);
    c->strengths = source == &c->task.points ? c->input.data : c->output.data;
    c->modes = source == &c->task.points ? c->output.data : c->input.data;
}

static void end_call(call *c, direction way, int status) {
    void *outputs = array_take(&c->output);
    if (expect(status == 0, "type %d as %s: status %d", c->type, c->reference.name, status))
        expect(trial_compare(&c->reference, way, outputs) <= c->reference.settings.tolerance,
               "that was a call of type %d", c->type);
    free(outputs);
    array_destroy(&c->input);
    array_destroy(&c->frequencies);
    array_destroy(&c->coordinates);
    problem_destroy(&c->task);
}

static int call_with_plan(call *c, int (*execute)(handle, value *, value *)) {
    const problem_spec *spec = &c->task.spec;
    handle plan = NULL;
    int status = NAME(_makeplan)(c->type, spec->dim, c->type == 3 ? NULL : spec->modes, c->sign,
                                 c->batch, tolerance, &plan, &c->opts);
    if (status != 0)
        return status;
    /* First some of the points, then all. Types 1 and 2 get junk for the targets. */
    const compat_target_count targets = c->type == 3 ? (int)c->task.modes.length : -1;
    for (int64_t points = spec->points / 2; points <= spec->points && status == 0; points *= 2)
        status = NAME(_setpts)(plan, points, c->x[0], c->x[1], c->x[2], targets, c->s[0], c->s[1],
                               c->s[2]);
    for (int repeat = 0; repeat < 2 && status == 0; repeat++)
        status = execute(plan, c->strengths, c->modes);
    expect_true(NAME(_destroy)(plan) == 0);
    return status;
}

static void check_plans(gw_device device, direction way, int (*execute)(handle, value *, value *)) {
    for (int type = 1; type <= 3; type++) {
        for (int choice = 0; choice < 6; choice++) {
            call c;
            begin_call(&c, device, type, 1 + choice / 2, 1 + choice % 4, choice, way);
            end_call(&c, way, call_with_plan(&c, execute));
        }
    }
}

static void plan_calls(gw_device device) {
    check_plans(device, EXECUTE, NAME(_execute));
#if !COMPAT_GPU
    check_plans(device, ADJOINT, NAME(_execute_adjoint));
#endif
}

static int call_simply(call *c) {
    const int64_t m = c->task.spec.points;
    const int64_t k = c->task.modes.length;
    const int64_t *n = c->task.spec.modes;
    const real **x = c->x;
    const real **s = c->s;
    const compat_opts *opts = c->opts.modeord ? &c->opts : NULL;
#define CALL(name, ...)                                                                            \
    (c->batch == 1 ? NAME(name)(m, __VA_ARGS__, c->modes, opts)                                    \
                   : NAME(name##many)(c->batch, m, __VA_ARGS__, c->modes, opts))
#define DATA c->strengths, c->sign, tolerance
    switch (10 * c->task.spec.dim + c->type) {
    case 11:
        return CALL(1d1, x[0], DATA, n[0]);
    case 12:
        return CALL(1d2, x[0], DATA, n[0]);
    case 13:
        return CALL(1d3, x[0], DATA, k, s[0]);
    case 21:
        return CALL(2d1, x[0], x[1], DATA, n[0], n[1]);
    case 22:
        return CALL(2d2, x[0], x[1], DATA, n[0], n[1]);
    case 23:
        return CALL(2d3, x[0], x[1], DATA, k, s[0], s[1]);
    case 31:
        return CALL(3d1, x[0], x[1], x[2], DATA, n[0], n[1], n[2]);
    case 32:
        return CALL(3d2, x[0], x[1], x[2], DATA, n[0], n[1], n[2]);
    default:
        return CALL(3d3, x[0], x[1], x[2], DATA, k, s[0], s[1], s[2]);
    }
}

static void simple_calls(gw_device device) {
    int choice = 0;
    for (int type = 1; type <= 3; type++) {
        for (int dim = 1; dim <= 3; dim++, choice++) {
            for (int batch = 1; batch <= 3; batch += 2) {
                call c;
                begin_call(&c, device, type, dim, batch, choice + batch / 2, EXECUTE);
                end_call(&c, EXECUTE, call_simply(&c));
            }
        }
    }
}

/* Whether the cache has a plan, with memory, for the one-point calls of `who_uses_the_cache`. */
static bool is_cached(void) {
    const gw_options options = {.size = sizeof options,
                                .tolerance = tolerance,
                                .sign = 1,
                                .device = COMPAT_GPU ? GW_DEVICE_GPU0 : GW_DEVICE_CPU,
                                .cached = 1};
    gw_plan *plan = NULL;
    gw_plan_info info = {.size = sizeof info};
    gw_plan_create(&plan, 1, PRECISION, 1, (int64_t[]){4}, &options);
    expect_ok(gw_plan_describe(plan, &info));
    gw_plan_destroy(plan);
    return info.bytes > 0;
}

static void who_uses_the_cache(gw_device device) {
    (void)device;
    const real x = 1, one[2] = {1, 0};
    real modes[4][2];
    handle plan = NULL;
    gw_clear_cache();
    expect_true(NAME(_makeplan)(1, 1, (int64_t[]){4}, 1, 1, tolerance, &plan, NULL) == 0);
    expect_true(NAME(_setpts)(plan, 1, &x, NULL, NULL, 0, NULL, NULL, NULL) == 0);
    expect_true(NAME(_destroy)(plan) == 0);
    expect_true(!is_cached());
    expect_true(NAME(1d1)(1, &x, (const value *)one, 1, tolerance, 4, (value *)modes, NULL) == 0);
    expect_true(is_cached());
}

/* Node n lies at -pi + 2 pi n / N in either mode order, and less upsampling widens the window. */
static void spreading_only(gw_device device) {
    (void)device;
    int widths[2] = {0};
    for (int choice = 0; choice < 2; choice++) {
        compat_opts opts;
        default_opts(&opts);
        opts.spread_only = 1;
        opts.modeord = choice;
        opts.upsampfac = choice ? 1.25 : 2;
        const real x = 1;
        const real one[2] = {1, 0};
        real grid[33][2];
        expect_true(NAME(1d1)(1, &x, (const value *)one, 1, 1e-3F, 33, (value *)grid, &opts) == 0);
        double centre = 0;
        double total = 0;
        for (int n = 0; n < 33; n++) {
            centre += grid[n][0] * (-PI + 2 * PI * n / 33);
            total += grid[n][0];
            widths[choice] += grid[n][0] != 0;
        }
        expect(fabs(centre / total - x) < 1e-3, "the window is centred on %g", centre / total);
    }
    expect_true(widths[0] < widths[1]);
}

/* Spreading a unit strength gives a total of the window's integral on each axis, and so does
 * interpolating ones. The CPU's values are measured on FINUFFT 2.6.0, and the GPU's are quadratures
 * of cuFINUFFT's formula. */
static void spreading_scales_as_the_original(gw_device device) {
    (void)device;
    const struct {
        int dim;
        double upsampling, tolerance, on_cpu, on_gpu;
    } cases[] = {
        {1, 2, 2e-6, 2.163529, 2.134503},    {2, 2, 1.5e-6, 2.163529, 2.134503},
        {3, 2, 2e-6, 2.163529, 2.134503},    {2, 2, 1e-3, 1.637505, 1.558476},
        {1, 1.25, 1e-3, 2.046713, 1.984318}, {3, 1.25, 1e-3, 2.241013, 1.984318},
    };
    enum {
        SIDE = 18
    };
    static real grid[SIDE * SIDE * SIDE][2];
    for (size_t c = 0; c < COUNT(cases); c++) {
        compat_opts opts;
        default_opts(&opts);
        opts.spread_only = 1;
        opts.upsampfac = cases[c].upsampling;
        const double wanted = pow(COMPAT_GPU ? cases[c].on_gpu : cases[c].on_cpu, cases[c].dim);
        const int cells = (int)lround(pow(SIDE, cases[c].dim));
        for (int type = 1; type <= 2; type++) {
            const real x = 1;
            real strength[2] = {1, 0};
            for (int n = 0; n < cells; n++)
                grid[n][0] = 1;
            handle plan = NULL;
            expect_true(NAME(_makeplan)(type, cases[c].dim, (int64_t[]){SIDE, SIDE, SIDE}, 1, 1,
                                        (real)cases[c].tolerance, &plan, &opts) == 0);
            expect_true(NAME(_setpts)(plan, 1, &x, &x, &x, 0, NULL, NULL, NULL) == 0);
            expect_true(NAME(_execute)(plan, (value *)strength, (value *)grid) == 0);
            NAME(_destroy)(plan);
            double total = type == 2 ? strength[0] : 0;
            for (int n = 0; n < cells && type == 1; n++)
                total += grid[n][0];
            expect(fabs(total / wanted - 1) < 2 * cases[c].tolerance,
                   "row %zu, type %d: %.7g, not %.7g", c, type, total, wanted);
        }
    }
}

/* Returns the status, having held the result to `bound`. */
static int try_tolerance(gw_device device, real asked, double bound) {
    call c;
    begin_call(&c, device, 1, 1, 1, 1, EXECUTE);
    c.reference.settings.tolerance = bound;
    const int status = NAME(1d1)(c.task.spec.points, c.x[0], c.strengths, c.sign, asked,
                                 c.task.spec.modes[0], c.modes, &c.opts);
    end_call(&c, EXECUTE, status == FINUFFT_WARN_EPS_TOO_SMALL ? 0 : status);
    return status;
}

static void tolerances_at_the_limits(gw_device device) {
    const double best = COMPAT_SINGLE ? 1e-6 : 1e-13;
    expect_true(try_tolerance(device, 1e-30F, best) == FINUFFT_WARN_EPS_TOO_SMALL);
    expect_true(try_tolerance(device, 0, best) == FINUFFT_WARN_EPS_TOO_SMALL);
    expect_true(try_tolerance(device, COMPAT_SINGLE ? 1.5e-7 : 3e-16, best) == 0);
    expect_true(try_tolerance(device, 1, 1) == 0);
}

static void bad_points_and_plans(gw_device device) {
    (void)device;
    const real x[] = {1, NAN};
    real data[8] = {0};
    value *values = (value *)data;
    handle plan = NULL;
    expect_true(NAME(_makeplan)(3, 1, NULL, 1, 1, tolerance, &plan, NULL) == 0);
    expect_true(NAME(_execute)(plan, values, values + 2) == FINUFFT_ERR_INVALID_ARGUMENT);
    expect_true(NAME(_setpts)(plan, -1, x, NULL, NULL, 1, x, NULL, NULL) ==
                FINUFFT_ERR_NUM_NU_PTS_INVALID);
    expect_true(NAME(_setpts)(plan, INT64_MAX, x, NULL, NULL, 1, x, NULL, NULL) ==
                FINUFFT_ERR_NUM_NU_PTS_INVALID);
    expect_true(NAME(_setpts)(plan, 1, x, NULL, NULL, -1, x, NULL, NULL) ==
                FINUFFT_ERR_NUM_NU_PTS_INVALID);
    expect_true(NAME(_setpts)(plan, 1, x, NULL, NULL, 1, NULL, NULL, NULL) ==
                FINUFFT_ERR_INVALID_ARGUMENT);
    expect_true(NAME(_setpts)(plan, 2, x, NULL, NULL, 1, x, NULL, NULL) ==
                FINUFFT_ERR_INVALID_ARGUMENT);

    /* No points are no error, and give zeros. */
    data[4] = 5;
    expect_true(NAME(_setpts)(plan, 0, NULL, NULL, NULL, 1, x, NULL, NULL) == 0);
    expect_true(NAME(_execute)(plan, values, values + 2) == 0 && data[4] == 0);
    expect_true(NAME(_destroy)(plan) == 0);

    const int64_t vast[] = {1 << 20, 1 << 20, 1 << 20};
    expect_true(NAME(_makeplan)(1, 3, vast, 1, 1, tolerance, &plan, NULL) == FINUFFT_ERR_MAXNALLOC);
    expect_true(plan == NULL);
    expect_true(NAME(1d1)(1, x, values, 1, tolerance, INT64_C(900000000000), values + 2, NULL) ==
                FINUFFT_ERR_ALLOC);
    expect_true(NAME(_setpts)(NULL, 1, x, x, x, 1, x, x, x) == FINUFFT_ERR_PLAN_NOTVALID);
    expect_true(NAME(_execute)(NULL, values, values + 2) == FINUFFT_ERR_PLAN_NOTVALID);
    expect_true(NAME(_destroy)(NULL) == (COMPAT_GPU ? FINUFFT_ERR_PLAN_NOTVALID : 1));
}

int main(void) {
    static const test tests[] = {
        TEST(plan_calls, ON_ITS_DEVICE),
        TEST(simple_calls, ON_ITS_DEVICE),
        TEST(who_uses_the_cache, ON_ITS_DEVICE),
        TEST(spreading_only, ON_ITS_DEVICE),
        TEST(tolerances_at_the_limits, ON_ITS_DEVICE),
        TEST(bad_points_and_plans, ON_ITS_DEVICE),
        TEST(spreading_scales_as_the_original, ON_ITS_DEVICE),
    };
    return run_suite(tests, COUNT(tests));
}
