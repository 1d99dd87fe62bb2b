/* A monitor stops a call at each place in turn where it is asked. Nothing may leak, and the same
 * call must then give the right result. */
#include "harness/arrays.h"
#include "harness/faults.h"
#include "harness/runner.h"

#include <gridwave/laplace.h>
#include <gridwave/radio.h>
#include <gridwave/recon.h>
#include <gridwave/temporal.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <dlfcn.h>
#include <sys/syscall.h>
#endif

enum {
    POINTS = 3000,
    BATCH = 2,
    VALUES = 1 << 15, /* enough for either side of any job */
    STOPS = 60        /* places that are tried in one job, at most */
};

static const int64_t modes[] = {40, 36};

/* ---- The monitor ---- */

/* The library times its monitors by the coarse clock. Here each look at it takes this long. */
static atomic_long milliseconds_per_look = 1000;

#ifdef __linux__
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time) {
    static atomic_long now;
    Dl_info caller;
    if (clock != CLOCK_MONOTONIC_COARSE || !dladdr(__builtin_return_address(0), &caller) ||
        !strstr(caller.dli_fname, "libgridwave"))
        return (int)syscall(SYS_clock_gettime, clock, time);
    const long milliseconds = atomic_fetch_add(&now, atomic_load(&milliseconds_per_look));
    *time = (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
    return 0;
}
#endif

typedef struct countdown {
    int asked, stop_at;
    pthread_t caller;
    double shares[2]; /* the first and the latest since `asked` was 0 */
} countdown;

static int stop_once(void *state) {
    countdown *self = state;
    expect_true(pthread_equal(pthread_self(), self->caller));
    return self->asked++ == self->stop_at;
}

static int follow_progress(void *state) {
    countdown *self = state;
    const double share = gw_share_done();
    expect_true(share >= (self->asked ? self->shares[1] : 0) && share <= 1);
    self->shares[0] = self->asked++ ? self->shares[0] : share;
    self->shares[1] = share;
    return 0;
}

static gw_options watched_by(countdown *monitor, gw_device device, int threads) {
#ifndef __linux__
    skip_test("the library's clock can be replaced only on Linux");
#endif
    *monitor = (countdown){.stop_at = -1, .caller = pthread_self()};
    return (gw_options){.size = sizeof(gw_options),
                        .tolerance = 1e-5,
                        .device = device,
                        .threads = threads,
                        .monitor = stop_once,
                        .monitor_state = monitor};
}

/* ---- Jobs ---- */

typedef struct job {
    gw_options options;
    gw_points points;
    const double *input; /* positive, and serves as coordinates, weights and maps too */
    double *output;
    int interrupts;
} job;

static bool is_interrupted(job *task, gw_status status) {
    if (status >= GW_OK)
        return false;
    task->interrupts++;
    return expect_status(status, GW_ERROR_INTERRUPTED, "interrupted");
}

/* Makes a call, and again if it is interrupted. */
#define PERSIST(task, call)                                                                        \
    while (is_interrupted(task, call))                                                             \
    continue

static void transform(job *task, int type, const int64_t sizes[2], bool ragged) {
    gw_plan *plan;
    expect_ok(gw_plan_create(&plan, type, GW_DOUBLE, 2, sizes, &task->options));
    faults_watch(plan);
    const gw_points *points = &task->points;
    const int64_t counts[] = {700, 800, 0, 750, 750};
    const int64_t batch = ragged ? (int64_t)COUNT(counts) : BATCH;
    while (is_interrupted(task, ragged
                                    ? gw_plan_set_ragged_points(plan, points, batch, counts)
                                    : gw_plan_set_points(plan, points, type == 3 ? points : NULL)))
        expect_status(gw_plan_execute(plan, batch, task->input, task->output), GW_ERROR_STATE,
                      "no points");
    PERSIST(task, gw_plan_execute(plan, batch, task->input, task->output));
    PERSIST(task, gw_plan_adjoint(plan, batch, task->input, task->output + VALUES));
    gw_plan_destroy(plan);
}

static void type1(job *task) {
    transform(task, 1, modes, false);
}

static void type3(job *task) {
    transform(task, 3, modes, false);
}

static void ragged_batch(job *task) {
    transform(task, 1, modes, true);
}

static void split_to_fit(job *task) {
    task->options.memory_limit = 300000;
    task->options.oversampling = 4;
    PERSIST(task, gw_type2(GW_DOUBLE, 1, &task->points, (int64_t[]){15000}, task->input,
                           task->output, &task->options));
}

/* Neither the grid nor the points fit, so a stop may find a grid that awaits further chunks. */
static void split_both_sides(job *task) {
    task->options.memory_limit = 470000;
    task->options.tolerance = 1e-10;
    task->options.period[0] = task->options.period[1] = 3;
    task->points.count = 8000;
    transform(task, 1, (int64_t[]){90, 90}, false);
}

static void long_line(job *task) {
    task->options.batch = BATCH;
    PERSIST(task, gw_type2(GW_DOUBLE, 1, &task->points, (int64_t[]){15000}, task->input,
                           task->output, &task->options));
}

/* The first call on a prime length also computes tables, which it must not leave half done. */
static void uniform_fft(job *task) {
    gw_fft_plan *plan;
    expect_ok(
        gw_fft_create(&plan, GW_DOUBLE, 1, (int64_t[]){32749}, GW_NORM_ORTHO, &task->options));
    faults_watch(plan);
    PERSIST(task, gw_fft_execute(plan, GW_FORWARD, 1, task->input, task->output));
    PERSIST(task, gw_fft_execute(plan, GW_INVERSE, 1, task->input, task->output));
    gw_fft_destroy(plan);
}

static void solver(job *task) {
    gw_operator *op;
    expect_ok(gw_operator_create(&op, GW_DOUBLE, 2, modes, BATCH, &task->options));
    PERSIST(task, gw_operator_set_maps(op, task->input, GW_COPY));
    PERSIST(task, gw_operator_set_points(op, &task->points, task->input));
    for (gw_form form = GW_FORM_DIRECT; form <= GW_FORM_TOEPLITZ; form++) {
        const gw_solver_options how = {sizeof how, .iterations = 2, .form = form};
        double *image = task->output + (form == GW_FORM_DIRECT ? 0 : VALUES);
        PERSIST(task, gw_operator_solve(op, task->input, image, &how, NULL));
    }
    gw_operator_destroy(op);
}

static void density(job *task) {
    PERSIST(task, gw_density_weights(GW_DOUBLE, 2, &task->points, modes, 3, task->output,
                                     &task->options));
}

static void laplace_sum(job *task) {
    gw_points points = task->points;
    points.count = 400;
    for (gw_laplace_method method = GW_LAPLACE_DIRECT; method <= GW_LAPLACE_FAST; method++) {
        gw_laplace_plan *plan;
        expect_ok(gw_laplace_create(&plan, GW_DOUBLE, method, &task->options));
        faults_watch(plan);
        PERSIST(task, gw_laplace_set_points(plan, &points, NULL));
        double *potentials = task->output + (method == GW_LAPLACE_DIRECT ? 0 : VALUES);
        PERSIST(task, gw_laplace_execute(plan, BATCH, task->input, potentials));
        gw_laplace_destroy(plan);
    }
}

/* A plan keeps its visibilities sorted, and the one-shot call sorts them as it goes. */
static void radio_imaging(job *task) {
    static const double frequencies[] = {1e9, 2e9};
    const gw_radio_field field = {sizeof field, {12, 10}, .pixel_size = {0.04, 0.04}};
    gw_radio_observation observation = {sizeof observation, task->points, 2,
                                        .frequencies = frequencies};
    observation.baselines.count = 100;
    gw_radio_plan *plan;
    expect_ok(gw_radio_create(&plan, GW_DOUBLE, &field, &task->options));
    faults_watch(plan);
    PERSIST(task, gw_radio_set_observation(plan, &observation));
    PERSIST(task, gw_radio_execute(plan, GW_RADIO_PREDICT, 1, NULL, 0, task->input, task->output));
    gw_radio_destroy(plan);
    gw_options once = task->options;
    once.batch = 1;
    PERSIST(task, gw_radio(GW_DOUBLE, &field, &observation, GW_RADIO_DIRTY, NULL, 0, task->input,
                           task->output + VALUES, &once));
}

static void temporal_step(job *task) {
    const gw_temporal_filter filter = {.numerator = {2, {1, -1}}, .anticausal = {2, {1, -0.5}}};
    const gw_temporal_problem problem = {
        sizeof problem,          GW_DOUBLE, 100, 40, task->input, .iterations = 50,
        .denoised = task->output};
    PERSIST(task, gw_temporal(&filter, &problem, &task->options));
}

/* ---- Tests ---- */

static void stop_everywhere(gw_device device, int threads, void (*run)(job *), const char *name) {
    uint64_t random = 0;
    double *x = random_values(GW_DOUBLE, VALUES, &random);
    for (int i = 0; i < 2 * VALUES; i++)
        x[i] = 3 * fabs(x[i]);
    double *expected = allocate(VALUES, sizeof(double complex));
    countdown monitor;
    job task = {watched_by(&monitor, device, threads),
                {POINTS, GW_DOUBLE, {x, x + 1, x + 2}, {3, 3, 3}},
                x,
                expected,
                0};
    run(&task);
    const int places = monitor.asked;
    expect(places > 0, "%s never asks the monitor", name);
    task.output = allocate(VALUES, sizeof(double complex));
    for (int place = 0; place < places; place += 1 + places / STOPS) {
        memset(task.output, 0, VALUES * sizeof(double complex));
        monitor.asked = task.interrupts = 0;
        monitor.stop_at = place;
        faults_begin(INT_MAX, INT_MAX);
        run(&task);
        const int leaks = faults_end();
        const double error = relative_difference(GW_DOUBLE, task.output, expected, VALUES);
        expect(task.interrupts == (monitor.asked > place) && leaks == 0 && error < 1e-9,
               "%s on %d threads, place %d: %d interrupts, %d leaks, error %.1e", name, threads,
               place, task.interrupts, leaks, error);
    }
    remark("%s on %d threads: %d places", name, threads, places);
    free(task.output);
    free(expected);
    free(x);
}

static void every_call_can_be_stopped(gw_device device) {
    for (int threads = 1; threads <= (device == GW_DEVICE_CPU ? 3 : 1); threads += 2) {
#define STOP_EVERYWHERE(run) stop_everywhere(device, threads, run, #run)
        STOP_EVERYWHERE(type1);
        STOP_EVERYWHERE(type3);
        STOP_EVERYWHERE(ragged_batch);
        STOP_EVERYWHERE(long_line);
        STOP_EVERYWHERE(split_to_fit);
        STOP_EVERYWHERE(uniform_fft);
        STOP_EVERYWHERE(solver);
        STOP_EVERYWHERE(density);
        STOP_EVERYWHERE(radio_imaging);
        STOP_EVERYWHERE(laplace_sum);
        if (device == GW_DEVICE_CPU)
            STOP_EVERYWHERE(temporal_step);
        if (device == GW_DEVICE_CPU && threads == 1)
            STOP_EVERYWHERE(split_both_sides);
    }
}

/* One transform in parts, and then a batch of whole ones. Each call starts again from 0. */
static void the_share_done_rises_through_a_call(gw_device device) {
    uint64_t random = 0;
    double *x = random_values(GW_DOUBLE, VALUES, &random);
    double complex *output = allocate(3 * (size_t)VALUES, sizeof *output);
    const gw_points points = {100, GW_DOUBLE, {x}, {1}};
    for (int is_split = 0; is_split < 2; is_split++) {
        countdown monitor;
        gw_options options = watched_by(&monitor, device, 1);
        options.monitor = follow_progress;
        options.oversampling = 4;
        options.memory_limit = is_split ? 300000 : 0;
        gw_plan *plan;
        expect_ok(gw_plan_create(&plan, 1, GW_DOUBLE, 1, (int64_t[]){VALUES}, &options));
        expect_ok(gw_plan_set_points(plan, &points, NULL));
        for (int call = 0; call < 2; call++) {
            monitor.asked = 0;
            expect_ok(gw_plan_execute(plan, is_split ? 1 : 3, x, output));
            expect(monitor.shares[0] == 0 && monitor.shares[1] > 0.6, "from %g to %g",
                   monitor.shares[0], monitor.shares[1]);
        }
        gw_plan_destroy(plan);
    }
    free(output);
    free(x);
}

static void short_calls_seldom_ask(gw_device device) {
    countdown monitor;
    const gw_options options = watched_by(&monitor, device, 1);
    gw_fft_plan *plan;
    double complex values[8] = {0};
    milliseconds_per_look = 1;
    expect_ok(gw_fft_create(&plan, GW_DOUBLE, 1, (int64_t[]){8}, GW_NORM_NONE, &options));
    for (int call = 0; call < 500; call++)
        expect_ok(gw_fft_execute(plan, GW_FORWARD, 1, values, values));
    milliseconds_per_look = 1000;
    expect(monitor.asked == 2, "asked %d times in half a second", monitor.asked);
    gw_fft_destroy(plan);
}

/* About half a second of an H100's time, which goes in parts. The first targets are checked against
 * a sum that is short enough for one. */
static void a_long_direct_sum_on_the_gpu(gw_device device) {
    enum {
        MANY = 1000003,
        FEW = 100
    };
    uint64_t random = 0;
    double *x = random_values(GW_DOUBLE, 2 * (int64_t)MANY, &random);
    double *all = allocate(MANY, sizeof *all), few[FEW];
    const double *charges = x + 3 * (size_t)MANY;
    const gw_points sources = {MANY, GW_DOUBLE, {x, x + 1, x + 2}, {3, 3, 3}};
    gw_points targets = sources;
    targets.count = FEW;
    countdown monitor;
    const gw_options options = watched_by(&monitor, device, 0);
    expect_ok(gw_laplace(GW_DOUBLE, GW_LAPLACE_DIRECT, &sources, &targets, charges, few, &options));
    const int asked_in_one_part = monitor.asked;
    monitor.asked = 0;
    expect_ok(gw_laplace(GW_DOUBLE, GW_LAPLACE_DIRECT, &sources, NULL, charges, all, &options));
    expect_true(relative_difference(GW_DOUBLE, all, few, FEW / 2) < 1e-12);
    expect_true(monitor.asked > asked_in_one_part);
    monitor.stop_at = 2 * monitor.asked - 1;
    expect_status(gw_laplace(GW_DOUBLE, GW_LAPLACE_DIRECT, &sources, NULL, charges, all, &options),
                  GW_ERROR_INTERRUPTED, "interrupted");
    free(all);
    free(x);
}

/* The voxels go in several groups, and are all alike. */
static void a_long_temporal_step_on_the_gpu(gw_device device) {
    enum {
        SAMPLES = 100,
        VOXELS = 30000
    };
    uint64_t random = 0;
    double *series = random_values(GW_DOUBLE, (int64_t)SAMPLES * VOXELS, &random);
    double *denoised = series + (size_t)SAMPLES * VOXELS;
    for (int i = SAMPLES; i < SAMPLES * VOXELS; i++)
        series[i] = series[i - SAMPLES];
    gw_temporal_filter filter;
    expect_ok(gw_temporal_design(&filter, 2, GW_TEMPORAL_BOLD, GW_TEMPORAL_BLOCK));
    const gw_temporal_problem problem = {
        sizeof problem,       GW_DOUBLE,           SAMPLES, VOXELS, series,
        .iterations = 100000, .denoised = denoised};
    countdown monitor;
    const gw_options options = watched_by(&monitor, device, 0);
    expect_ok(gw_temporal(&filter, &problem, &options));
    const double *last = denoised + (size_t)SAMPLES * (VOXELS - 1);
    expect_true(relative_difference(GW_DOUBLE, last, denoised, SAMPLES / 2) < 1e-6);
    monitor.stop_at = monitor.asked;
    expect_status(gw_temporal(&filter, &problem, &options), GW_ERROR_INTERRUPTED, "interrupted");
    free(series);
}

int main(void) {
    static const test tests[] = {
        TEST(every_call_can_be_stopped, ON_BOTH),
        TEST(the_share_done_rises_through_a_call, ON_BOTH),
        TEST(short_calls_seldom_ask, ON_BOTH),
        TEST(a_long_direct_sum_on_the_gpu, ON_GPU),
        TEST(a_long_temporal_step_on_the_gpu, ON_GPU),
    };
    return run_suite(tests, COUNT(tests));
}
