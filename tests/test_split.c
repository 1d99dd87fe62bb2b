/* Transforms that are done in parts, because the whole is over the memory limit. */
#include "harness/ragged.h"
#include "harness/sided.h"
#include "harness/type3.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define KB ((size_t)1000)
#define MB (1000 * KB)

static gw_plan_info describe(gw_plan *plan) {
    gw_plan_info info = {.size = sizeof info};
    expect_ok(gw_plan_describe(plan, &info));
    return info;
}

static void expect_split(gw_plan_info info, size_t limit, int64_t least_parts, const char *name) {
    if (expect(info.parts >= least_parts && info.bytes <= limit, "%s: %lld parts hold %zu bytes",
               name, (long long)info.parts, info.bytes))
        remark("%s: %lld parts hold %zu bytes", name, (long long)info.parts, info.bytes);
}

/* Only the CPU counts its copy of the points. */
static size_t limit_for(gw_device device, size_t bytes, size_t bytes_of_points) {
    return bytes + (device == GW_DEVICE_CPU ? bytes_of_points : 0);
}

/* ---- Types 1 and 2 ---- */

/* `how.memory_limit` is what the parts get. */
static gw_plan_info check_split(gw_device device, problem_spec spec, settings how,
                                int64_t least_parts) {
    problem task = problem_create(spec);
    how.threads = 2;
    how.memory_limit = limit_for(device, how.memory_limit,
                                 spec.points * spec.dim * real_size(task.spec.point_precision));
    trial run = {0};
    if (trial_begin(&run, device, &task, how)) {
        trial_check(&run, EXECUTE);
        trial_check(&run, ADJOINT);
        expect_split(describe(run.plan), how.memory_limit, least_parts, run.name);
        trial_end(&run);
    }
    problem_destroy(&task);
    return run.info;
}

/* The grid, the points or both are too large. The conventions and the arrays' homes vary. */
static void every_shape(gw_device device) {
    static const int64_t shapes[][2][3] = {
        {{100003}, {500}}, {{301, 334}, {30, 21}}, {{65, 66, 69}, {9, 8, 7}}};
    for (int c = 0; c < 8; c++) {
        const int dim = 1 + c % 3, large = c / 3;
        const bool single = c == 1 || c >= 5;
        const int64_t *modes = shapes[dim - 1][large == 1];
        const problem_spec spec = {single ? GW_SINGLE : GW_DOUBLE,
                                   dim,
                                   {modes[0], modes[1], modes[2]},
                                   .points = large == 0 ? 300
                                             : dim == 3 ? 250001
                                                        : 120001,
                                   .distribution = c % 4 == 1 ? CLUSTERED : UNIFORM,
                                   .point_precision = c % 6 ? 0 : GW_DOUBLE,
                                   .batch = 1 + (c % 7 == 0),
                                   .sign = c % 4 - 1 == 2 ? 0 : c % 4 - 1,
                                   .mode_order = c / 2 % 2,
                                   .layout = c / 4 % 2,
                                   .period = {c % 2 ? 0 : 0.7, 3},
                                   .seed = c};
        check_split(device, spec,
                    (settings){1 + c % 2,
                               single     ? 1e-4
                               : dim == 3 ? 1e-7
                                          : 1e-11,
                               .memory_limit = dim == 3   ? (size_t)2 * MB << !single
                                               : dim == 1 ? 600 * KB
                                                          : 900 * KB,
                               .on_host = (3 * c + 1) % 8, .arrangement = (c + c / 3) % 3,
                               .is_used = c % 6 == 0, .repeatable = c % 5 == 2,
                               .asynchronous = c % 7 == 3},
                    2);
    }
}

/* Such data has its spectrum, or its values, in a peak. */
static void structured_data(gw_device device) {
    static const distribution places[] = {LATTICE, COINCIDENT, SPIRAL, CORNER, FAR};
    for (int c = 0; c < 10; c++) {
        const problem_spec spec = {GW_SINGLE,
                                   2,
                                   {256, 256},
                                   .points = c % 5 ? 50 : 64,
                                   .distribution = places[c % 5],
                                   .nodes = {8, 8},
                                   .data = {POSITIVE + c % 3, c == 3   ? 1e-33
                                                              : c == 4 ? 1e31
                                                                       : 1},
                                   .seed = c};
        check_split(device, spec,
                    (settings){1 + c % 2, c < 5 ? 1e-3 : 1e-6, .memory_limit = 450 * KB}, 2);
    }
}

/* Equal terms drift if they are added one by one: those of chunks, and then those of classes. */
static void long_sums(gw_device device) {
    settings how = {1, 1e-6, .memory_limit = 200 * KB};
    check_split(device,
                (problem_spec){GW_SINGLE, 1, {20}, 2000000, COINCIDENT, .data.pattern = CONSTANT},
                how, 150);
    how.memory_limit /= 2;
    check_split(device,
                (problem_spec){GW_SINGLE, 1, {1000000}, 3, COINCIDENT, .data.pattern = CONSTANT},
                how, 200);
}

/* A slab has all the cells of the slowest axis, and few of the fastest. */
static bool has_slabs(gw_plan_info info, int dim, const int64_t *modes, gw_layout layout) {
    const int fastest = layout == GW_LAST_AXIS_FASTEST ? dim - 1 : 0, slowest = dim - 1 - fastest;
    return info.grid[fastest] < modes[fastest] && info.grid[slowest] > modes[slowest];
}

/* The points take about as much memory as the grid. They may all lie in one slab, on the edges of
 * its planes, or in one place with equal strengths, whose sum drifts on the grid. */
static void slabs(gw_device device) {
    static const distribution places[] = {UNIFORM, CORNER,     FAR,       CLUSTERED,
                                          LATTICE, COINCIDENT, COINCIDENT};
    int sliced = 0;
    for (int c = 0; c < (int)COUNT(places); c++) {
        const int dim = c % 4 == 1 ? 3 : 2;
        const bool single = c != 2;
        const problem_spec spec = {single ? GW_SINGLE : GW_DOUBLE,
                                   dim,
                                   {dim == 3 ? 90 : 600, dim == 3 ? 50 : 333, 70},
                                   .points = 200000,
                                   .distribution = places[c],
                                   .nodes = {2, 2},
                                   .data = {c < 4    ? RANDOM
                                            : c == 4 ? POSITIVE
                                                     : CONSTANT,
                                            c == 0   ? 1e-33
                                            : c == 3 ? 1e30
                                                     : 1},
                                   .batch = 1 + (c == 6),
                                   .sign = c % 3 - 1,
                                   .mode_order = c % 2,
                                   .layout = c / 3 % 2,
                                   .period = {c % 2 ? 0 : 0.5, 3},
                                   .shift = c == 6 ? 0.49 : 0,
                                   .seed = c};
        const settings how = {1 + c % 2,
                              single ? 5e-5 : 1e-9,
                              .memory_limit = (size_t)(dim == 3 ? 6000 : 2000) * KB << !single,
                              .on_host = 5 * c % 8,
                              .arrangement = c % 3,
                              .repeatable = c == 4};
        sliced += has_slabs(check_split(device, spec, how, 2), dim, spec.modes, spec.layout);
    }
    expect(sliced >= 3, "only %d cases have slabs", sliced);
}

/* Each of a plan's calls in turn, from the same reals. */
static gw_status call_plan(gw_plan *plan, int which, const void *input, void *output) {
    return which < 2    ? (which ? gw_plan_adjoint : gw_plan_execute)(plan, 1, input, output)
           : which == 2 ? gw_plan_gradient(plan, 1, input, NULL, output)
                        : gw_plan_gradient_adjoint(plan, 1, NULL, input, output);
}

static void real_sides_and_gradients_in_slabs(gw_device device) {
    enum {
        POINTS = 60000,
        VALUES = 2 * POINTS
    };
    const int64_t modes[] = {256, 251};
    uint64_t random = 0;
    double *x = random_values(GW_DOUBLE, VALUES, &random);
    const gw_points points = {POINTS, GW_DOUBLE, {x, x + 1}, {2, 2}};
    for (int c = 0; c < 4; c++) {
        gw_plan *plans[2];
        gw_options options = {sizeof options,      1e-10,
                              .period = {2, 1.5},  .device = device,
                              .threads = 2,        .layout = c % 2,
                              .mode_order = c / 2, .real = c == 3 ? GW_REAL_POINTS : c,
                              .half_modes = c == 3};
        for (size_t limited = 0; limited < 2; limited++) {
            options.memory_limit = limited * limit_for(device, 1500 * KB, 16 * (size_t)POINTS);
            expect_ok(gw_plan_create(&plans[limited], 2, GW_DOUBLE, 2, modes, &options));
            expect_ok(gw_plan_set_points(plans[limited], &points, NULL));
        }
        expect(has_slabs(describe(plans[1]), 2, modes, options.layout), "case %d", c);
        for (int which = 0; which < 4; which++) {
            double complex *results = allocate(2 * (size_t)VALUES, sizeof *results);
            expect_ok(call_plan(plans[0], which, x, results));
            expect_ok(call_plan(plans[1], which, x, results + VALUES));
            expect(relative_difference(GW_DOUBLE, results + VALUES, results, VALUES) < 2e-10,
                   "case %d, call %d", c, which);
            free(results);
        }
        gw_plan_destroy(plans[0]);
        gw_plan_destroy(plans[1]);
    }
    free(x);
}

/* The period of a class has to be exact for these. */
static void points_very_far_out(gw_device device) {
    const double coordinates[] = {0x1p47 + 0.25, -0x1p44 - 0.375, 1e300, 0.3};
    const double folded[] = {0.25, -0.375, 0, 0.3};
    problem near = problem_create((problem_spec){
        GW_DOUBLE, 1, {150000}, COUNT(folded), .coordinates = folded, .period = {1}});
    memcpy(near.coordinates, coordinates, sizeof coordinates);
    for (size_t limit = 1 * MB; limit <= 2 * MB; limit += 500 * KB)
        check_problem(device, &near, (settings){1, 1e-10, 2, .memory_limit = limit});
    problem_destroy(&near);
}

static void ragged_batches(gw_device device) {
    static const int64_t counts[][5] = {{70, 0, 1, 200, 0}, {0, 50000, 3, 20000, 10}};
    for (int c = 0; c < 4; c++) {
        const int64_t across = c / 2 ? 12 : 250;
        ragged_problem task = ragged_create(
            (problem_spec){GW_SINGLE, 2, {across, across + 1}, .batch = 1 + c % 2, .seed = c}, 5,
            counts[c / 2]);
        const settings how = {1 + c % 2, 1e-4, .threads = 2, .on_host = c % 2 ? HOST_ALL : 0,
                              .memory_limit = limit_for(device, 500 * KB, 8 * task.spec.points)};
        gw_plan *plan = ragged_plan(device, &task, &how);
        ragged_check_on(device, plan, &task, how);
        expect_split(describe(plan), how.memory_limit, 5, "ragged");
        gw_plan_destroy(plan);
        if (task.spec.batch == 1)
            ragged_check_on(device, NULL, &task, how);
        ragged_destroy(&task);
    }
}

static void check_sides(sided *self, side_kind from, side_kind to) {
    exact *input = sided_random(self, from), *wanted = sided_zeros(self, to);
    sided_sum(self, from, input, to, wanted);
    array given = sided_array(self, from, input), result = sided_array(self, to, NULL);
    if (to == DERIVATIVES)
        expect_ok(gw_plan_gradient(self->plan, self->spec.batch, given.data, NULL, result.data));
    else if (from == DERIVATIVES)
        expect_ok(
            gw_plan_gradient_adjoint(self->plan, self->spec.batch, NULL, given.data, result.data));
    else
        expect_ok(((from == AT_MODES) == (self->type == 2) ? gw_plan_execute : gw_plan_adjoint)(
            self->plan, self->spec.batch, given.data, result.data));
    sided_compare(self, "the result", to, &result, wanted);
    array_destroy(&given);
    free(input);
    free(wanted);
}

static void real_sides_and_gradients(gw_device device) {
    static const int64_t shapes[][3] = {{12000}, {111, 110}, {6, 2001}};
    for (int c = 0; c < 8; c++) {
        const int64_t *modes = shapes[c % 3];
        sided task = {{GW_DOUBLE,
                       c % 3 ? 2 : 1,
                       {modes[0], modes[1], 1},
                       5,
                       .batch = 1 + (c == 5),
                       .seed = c},
                      {.tolerance = 1e-8,
                       .mode_order = c / 2 % 2,
                       .layout = (c + c / 4) % 2,
                       .period = {0, 1.5},
                       .threads = 1,
                       .memory_limit = device == GW_DEVICE_CPU ? 500 * KB : 250 * KB,
                       .oversampling = 3,
                       .real = c % 4 == 3 ? GW_REAL_POINTS : c % 4,
                       .half_modes = c % 4 == 3},
                      1 + c / 4,
                      .on_host = c % 3 == 1};
        if (!sided_begin(&task, device))
            continue;
        check_sides(&task, AT_MODES, AT_POINTS);
        check_sides(&task, AT_POINTS, AT_MODES);
        check_sides(&task, AT_MODES, DERIVATIVES);
        check_sides(&task, DERIVATIVES, AT_MODES);
        expect_split(describe(task.plan), task.options.memory_limit, 2, task.name);
        sided_end(&task);
    }
}

/* A one-shot call reads the caller's points, so they need not fit even on the CPU. */
static void spreading_in_one_call(gw_device device) {
    enum {
        POINTS = 200000,
        CELLS = 30 * 21
    };
    uint64_t random = 0;
    double *x = random_values(GW_DOUBLE, POINTS, &random);
    const gw_points points = {POINTS, GW_DOUBLE, {x, x + 1}, {2, 2}};
    for (gw_mode_order order = 0; order < 2; order++) {
        double complex grids[2][CELLS];
        for (size_t limited = 0; limited < 2; limited++) {
            const gw_options options = {sizeof options,   .mode_order = order,
                                        .spread_only = 1, .device = device,
                                        .threads = 2,     .memory_limit = limited * MB};
            expect_ok(
                gw_type1(GW_DOUBLE, 2, &points, (int64_t[]){30, 21}, x, grids[limited], &options));
        }
        expect_true(relative_difference(GW_DOUBLE, grids[1], grids[0], CELLS) < 1e-9);
    }
    free(x);
}

/* Parts of many megabytes keep the host, the link and the GPU at work together. */
static void large_host_arrays(gw_device device) {
    enum {
        POINTS = 6000000,
        MODES = 160 * 160 * 160
    };
    uint64_t random = 0;
    float *x = random_values(GW_SINGLE, 2 * (int64_t)POINTS, &random);
    float complex *results = allocate(2 * (size_t)POINTS, sizeof *results);
    const gw_points points = {POINTS, GW_SINGLE, {x, x + 1, x + 2}, {3, 3, 3}};
    for (int type = 1; type <= 2; type++) {
        for (size_t limited = 0; limited < 2; limited++) {
            const gw_options options = {sizeof options, 1e-4, .period = {2, 2, 2}, .device = device,
                                        .memory_limit = limited * 70 * MB};
            expect_ok((type == 1 ? gw_type1 : gw_type2)(GW_SINGLE, 3, &points,
                                                        (int64_t[]){160, 160, 160}, x,
                                                        results + limited * POINTS, &options));
        }
        expect_true(relative_difference(GW_SINGLE, results + POINTS, results,
                                        type == 1 ? MODES : POINTS) < 2e-4);
    }
    free(results);
    free(x);
}

/* ---- Type 3 ---- */

static void check_type3(gw_device device, type3_spec task, size_t bytes, int64_t least_parts) {
    const size_t limit = task.options.memory_limit =
        limit_for(device, bytes, (task.points.count + task.frequencies.count) * (8 * task.dim + 4));
    task.options.threads = 2;
    expect_split(type3_check(device, task), limit, least_parts, "type 3");
}

static void type3_regions_and_chunks(gw_device device) {
    static const double radii[] = {30000, 120, 14};
    for (int c = 0; c < 10; c++) {
        const int dim = c < 6 ? 1 + c % 3 : c / 2 - 2;
        const bool single = c % 2;
        const double radius = c < 8 ? radii[dim - 1] : 2;
        const type3_spec task = {
            single ? GW_SINGLE : GW_DOUBLE,
            dim,
            {c < 6   ? 400
             : c % 2 ? 70000
                     : 16,
             {3, 3, 3},
             {c % 4 ? 0 : 1000, -5}},
            {c < 6   ? 300
             : c % 2 ? 16
                     : 50000,
             {radius, radius, radius},
             {c % 5 ? 0 : 77, 0, 9}},
            single     ? 1e-4
            : dim == 3 ? 1e-6
                       : 1e-9,
            {.sign = c % 4 < 2 ? 1 : -1, .batch = 1 + (c == 4), .repeatable = c == 7},
            .on_host = c / 2 % 2,
            .distribution = c % 5 == 3 ? CLUSTERED : UNIFORM,
            .arrangement = c / 3 % 3,
            .seed = c};
        check_type3(device, task, (size_t)(dim == 3 ? 1500 * KB : 800 * KB) << !single, 2);
    }
}

/* The borders of the regions run through the peaks of such data. */
static void type3_structured_data(gw_device device) {
    static const distribution places[] = {LATTICE, SPIRAL, ENDS, RADIAL};
    for (int c = 0; c < 12; c++) {
        const int dim = 1 + c % 2;
        const double radius = dim == 1 ? 20000 : 130;
        const type3_spec task = {GW_SINGLE,
                                 dim,
                                 {441, {3, 3}, {0}},
                                 {625, {radius, radius}, {0}},
                                 c < 6 ? 1e-2 : 1e-5,
                                 .distribution = places[c / 2 % 4],
                                 .data = {POSITIVE + c % 3, c == 3   ? 1e-33
                                                            : c == 4 ? 1e34
                                                                     : 1},
                                 .seed = c};
        check_type3(device, task, c < 11 ? 500 * KB : 300 * KB, 2);
    }
}

/* The chunks' equal terms meet on the outer grid, whose rounding is then amplified. */
static void type3_long_sums(gw_device device) {
    type3_spec task = {GW_SINGLE,
                       2,
                       {800000, {3, 3}, {0}},
                       {60, {15, 15}, {0}},
                       1e-5,
                       .options.oversampling = 1.5,
                       .distribution = COINCIDENT,
                       .data.pattern = CONSTANT};
    task.options.memory_limit = limit_for(device, 400 * KB, 16 * (size_t)task.points.count);
    expect_split(type3_check(device, task), task.options.memory_limit, 50, "type 3");
}

/* ---- The life of a plan ---- */

static void a_plan_splits_only_while_it_must(gw_device device) {
    trial run = {0};
    for (int turn = 0; turn < 5; turn++) {
        const bool many = turn % 3 != 0;
        problem task =
            problem_create((problem_spec){GW_SINGLE, 1, {40}, many ? 100000 : 100, .seed = turn});
        const settings how = {2, 1e-4, .threads = 2, .on_host = HOST_ALL, .memory_limit = 750 * KB};
        if (turn ? trial_set_points(&run, &task) : trial_begin(&run, device, &task, how)) {
            expect((run.info.parts > 1) == many, "%s", run.name);
            float *bad = allocate(task.spec.points, sizeof *bad);
            bad[77] = NAN;
            expect_status(gw_plan_set_points(run.plan,
                                             &(gw_points){task.spec.points, GW_SINGLE, {bad}, {1}},
                                             NULL),
                          GW_ERROR_POINTS, "index 77");
            free(bad);
            trial_check(&run, EXECUTE);
            float complex values[40];
            expect_status(gw_plan_execute(run.plan, 1, values, NULL), GW_ERROR_ARGUMENT, "output");
        }
        problem_destroy(&task);
    }
    trial_end(&run);
}

static gw_status plan_under(gw_device device, int type, size_t limit, const gw_points *points) {
    const gw_options options = {sizeof options, 1e-4, .device = device, .memory_limit = limit,
                                .oversampling = 2};
    gw_plan *plan;
    gw_status status = gw_plan_create(&plan, type, GW_SINGLE, 2, (int64_t[]){900, 900}, &options);
    if (status == GW_OK)
        status = gw_plan_set_points(plan, points, type == 3 ? points : NULL);
    gw_plan_destroy(plan);
    return status;
}

static void a_refusal_names_a_limit_that_serves(gw_device device) {
    const float x[] = {-30, 30, 1};
    const gw_points points = {COUNT(x), GW_SINGLE, {x, x}, {1, 1}};
    for (int type = 1; type <= 3; type += 2) {
        if (expect_status(plan_under(device, type, 100, &points), GW_ERROR_MEMORY, "would fit in"))
            expect_ok(plan_under(device, type, amount_after("fit in"), &points));
    }
}

/* On a GPU the arrays must be staged beside the gradient's own, which come to more for a batch. */
static void a_refused_gradient_names_a_limit_that_serves(gw_device device) {
    enum {
        POINTS = 30000,
        BATCH = 3,
        VALUES = BATCH * 3 * POINTS
    };
    uint64_t random = 0;
    float *x = random_values(GW_SINGLE, VALUES, &random);
    float complex *results = allocate(VALUES, sizeof *results);
    const gw_points points = {POINTS, GW_SINGLE, {x, x + 1, x + 2}, {3, 3, 3}};
    int refusals = 0;
    for (int c = 0; c < 24; c++) {
        gw_options options = {sizeof options,
                              1e-4,
                              .device = device,
                              .threads = 1,
                              .batch = c % 2 ? BATCH : 1,
                              .memory_limit = (1000 + 150 * c) * KB};
        for (int attempt = 0; attempt < 2; attempt++) {
            gw_plan *plan;
            expect_ok(gw_plan_create(&plan, 2, GW_SINGLE, 3, (int64_t[]){30, 30, 30}, &options));
            expect_ok(gw_plan_set_points(plan, &points, NULL));
            expect_ok(gw_plan_execute(plan, options.batch, x, results));
            const gw_status status = gw_plan_gradient(plan, options.batch, x, NULL, results);
            gw_plan_destroy(plan);
            if (status == GW_OK || !expect_status(status, attempt ? GW_OK : GW_ERROR_MEMORY, ""))
                break;
            options.memory_limit = amount_after("gradients; with them, it would fit in");
            refusals++;
        }
    }
    expect_true(refusals > 0);
    free(results);
    free(x);
}

/* The crowd lies in the last chunks, which a plan first sorts in the middle of a call. */
static void crowded_chunks_have_room(gw_device device) {
    enum {
        POINTS = 20000
    };
    uint64_t random = 0;
    float *x = random_values(GW_SINGLE, 2 * (int64_t)POINTS, &random);
    for (int i = 3 * POINTS / 2; i < 3 * POINTS; i++)
        x[i] = 0.25F;
    const gw_points points = {POINTS, GW_SINGLE, {x, x + 1, x + 2}, {3, 3, 3}};
    const int64_t modes[] = {5, 17, 2};
    float complex wanted[5 * 17 * 2], got[COUNT(wanted)];
    gw_options options = {sizeof options, 1e-5, .period = {2, 2, 2}, .device = device,
                          .threads = 1};
    expect_ok(gw_type1(GW_SINGLE, 3, &points, modes, x, wanted, &options));
    int splits = 0;
    for (size_t kilobytes = 100; kilobytes <= 600; kilobytes += 25) {
        gw_plan *plan;
        options.memory_limit = limit_for(device, kilobytes * KB, sizeof(float[3][POINTS]));
        if (gw_plan_create(&plan, 1, GW_SINGLE, 3, modes, &options) == GW_OK &&
            gw_plan_set_points(plan, &points, NULL) == GW_OK &&
            expect_ok(gw_plan_execute(plan, 1, x, got))) {
            expect_true(relative_difference(GW_SINGLE, got, wanted, COUNT(got)) < 2e-5);
            splits += describe(plan).parts > 1;
        }
        gw_plan_destroy(plan);
    }
    expect_true(splits > 0);
    free(x);
}

/* The threads' tiles, and not the points, take most of these limits. */
static void many_threads_fit_too(gw_device device) {
    problem task = problem_create((problem_spec){GW_SINGLE, 3, {64, 64, 64}, .points = 20000});
    for (size_t limit = 2 * MB; limit <= 8 * MB; limit *= 2)
        check_problem(device, &task, (settings){1, 1e-4, .threads = 16, .memory_limit = limit});
    problem_destroy(&task);
}

int main(void) {
    static const test tests[] = {
        TEST(every_shape, ON_BOTH),
        TEST(structured_data, ON_BOTH),
        TEST(long_sums, ON_BOTH),
        TEST(slabs, ON_BOTH),
        TEST(real_sides_and_gradients_in_slabs, ON_BOTH | QUICK),
        TEST(points_very_far_out, ON_BOTH),
        TEST(ragged_batches, ON_BOTH | QUICK),
        TEST(real_sides_and_gradients, ON_BOTH | QUICK),
        TEST(spreading_in_one_call, ON_BOTH | QUICK),
        TEST(large_host_arrays, ON_GPU),
        TEST(type3_regions_and_chunks, ON_BOTH | QUICK),
        TEST(type3_structured_data, ON_BOTH),
        TEST(type3_long_sums, ON_BOTH),
        TEST(a_plan_splits_only_while_it_must, ON_BOTH | QUICK),
        TEST(a_refusal_names_a_limit_that_serves, ON_BOTH),
        TEST(a_refused_gradient_names_a_limit_that_serves, ON_BOTH),
        TEST(crowded_chunks_have_room, ON_CPU),
        TEST(many_threads_fit_too, ON_CPU),
    };
    return run_suite(tests, COUNT(tests));
}
