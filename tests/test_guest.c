/* The library as a guest in a process: beside the host's threads and its forks. */
#include "harness/kinds.h"
#include "harness/trial.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 6,
    PATIENCE = 120 /* seconds, after which a hang ends the process */
};

typedef struct worker {
    gw_device device;
    int index;
    void *shared;
} worker;

static problem_spec threaded_problem(int index) {
    return (problem_spec){.precision = index % 2 ? GW_SINGLE : GW_DOUBLE,
                          .dim = 1 + index % 3,
                          .modes = {12 + index, 7, 6},
                          .points = 5000,
                          .batch = 2};
}

static void run_workers(void *(*work)(void *), gw_device device, void *shared) {
    pthread_t threads[THREADS];
    worker workers[THREADS];
    alarm(PATIENCE);
    int started = 0;
    for (; started < THREADS; started++) {
        workers[started] = (worker){device, started, shared};
        if (!expect_true(pthread_create(&threads[started], NULL, work, &workers[started]) == 0))
            break;
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    alarm(0);
}

static void *make_and_run_plans(void *argument) {
    const worker *self = argument;
    problem task = problem_create(threaded_problem(self->index));
    for (int round = 0; round < 6; round++)
        check_problem(
            self->device, &task,
            (settings){.tolerance = 1e-4, .oversampling = 1.75 + 0.25 * round, .threads = 3});
    problem_destroy(&task);
    return NULL;
}

static void many_threads_with_their_own_plans(gw_device device) {
    run_workers(make_and_run_plans, device, NULL);
}

static void *use_the_shared_plan(void *argument) {
    const worker *self = argument;
    trial own = *(trial *)self->shared;
    own.settings.on_host = self->index % 2 ? HOST_ALL : 0;
    for (int round = 0; round < 10; round++) {
        if (round == self->index)
            trial_set_points(&own, own.problem);
        trial_check(&own, (round + self->index) % 2 ? ADJOINT : EXECUTE);
    }
    return NULL;
}

static void many_threads_on_one_plan(gw_device device) {
    problem task = problem_create(threaded_problem(1));
    trial run;
    if (trial_begin(&run, device, &task, (settings){.type = 1, .tolerance = 1e-4})) {
        run_workers(use_the_shared_plan, device, &run);
        trial_end(&run);
    }
    problem_destroy(&task);
}

static void *use_every_kind(void *argument) {
    const worker *self = argument;
    uint64_t random = self->index;
    void *input = random_values(GW_DOUBLE, KIND_VALUES, &random);
    for (plan_kind kind = 0; kind < PLAN_KINDS; kind++) {
        double complex *expected = allocate(2 * (size_t)KIND_VALUES, sizeof *expected);
        const any_plan own = any_plan_create(kind, self->device, NULL);
        const any_plan *shared = (const any_plan *)self->shared + kind;
        expect_ok(any_plan_run(&own, input, expected));
        for (int round = 0; round < 5; round++) {
            expect_ok(any_plan_run(shared, input, expected + KIND_VALUES));
            expect(relative_difference(GW_DOUBLE, expected + KIND_VALUES, expected, KIND_VALUES) <
                       1e-9,
                   "kind %d", kind);
        }
        any_plan_destroy(&own);
        free(expected);
    }
    free(input);
    return NULL;
}

static void many_threads_on_other_plans(gw_device device) {
    any_plan shared[PLAN_KINDS];
    for (plan_kind kind = 0; kind < PLAN_KINDS; kind++)
        shared[kind] = any_plan_create(kind, device, NULL);
    run_workers(use_every_kind, device, shared);
    for (plan_kind kind = 0; kind < PLAN_KINDS; kind++)
        any_plan_destroy(&shared[kind]);
}

static void expect_success_of(pid_t child) {
    int status = -1;
    expect(child > 0 && waitpid(child, &status, 0) == child && status == 0,
           "the child's status is %d", status);
}

/* The child has none of the parent's threads, and uses both its plan and a new one. */
static void fork_after_threaded_use(gw_device device) {
    problem_spec spec = threaded_problem(2);
    spec.points = 100000;
    problem task = problem_create(spec);
    const settings how = {.type = 1, .tolerance = 1e-4, .threads = 4};
    trial run;
    if (trial_begin(&run, device, &task, how)) {
        trial_check(&run, EXECUTE);
        const pid_t child = fork();
        if (child == 0) {
            alarm(PATIENCE);
            trial fresh;
            _exit(!(trial_check(&run, ADJOINT) <= how.tolerance &&
                    trial_begin(&fresh, device, &task, how) &&
                    trial_check(&fresh, EXECUTE) <= how.tolerance));
        }
        trial_check(&run, ADJOINT);
        expect_success_of(child);
        trial_end(&run);
    }
    problem_destroy(&task);
}

/* CUDA does not survive a fork. The child is told so, and gets the CPU by default. */
static void fork_after_using_the_gpu(gw_device device) {
    static double complex values[2][KIND_VALUES];
    const any_plan made = any_plan_create(TYPE3, device, NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE);
        gw_device_info info = {.size = sizeof info};
        const bool refused =
            expect_status(gw_device_describe(device, &info), GW_ERROR_NO_GPU, "fork") &&
            expect_status(any_plan_run(&made, values[0], values[1]), GW_ERROR_DEVICE, "fork");
        any_plan_destroy(&made);
        const any_plan fresh = any_plan_create(TYPE3, GW_DEVICE_AUTO, NULL);
        _exit(!(refused && expect_ok(any_plan_run(&fresh, values[0], values[1]))));
    }
    expect_success_of(child);
    expect_ok(any_plan_run(&made, values[0], values[1]));
    any_plan_destroy(&made);
}

static int threads_under(const char *variable, gw_device device, int asked) {
    expect_true((variable ? setenv("OMP_NUM_THREADS", variable, 1) : unsetenv("OMP_NUM_THREADS")) ==
                0);
    const gw_options options = {.size = sizeof options, .device = device, .threads = asked};
    gw_plan *plan;
    gw_plan_info info = {.size = sizeof info};
    expect_ok(gw_plan_create(&plan, 1, GW_DOUBLE, 1, (int64_t[]){8}, &options));
    expect_ok(gw_plan_describe(plan, &info));
    gw_plan_destroy(plan);
    return info.threads;
}

static void omp_num_threads_is_the_default(gw_device device) {
    gw_device_info cpu = {.size = sizeof cpu};
    expect_ok(gw_device_describe(GW_DEVICE_CPU, &cpu));
    expect_true(threads_under("1", device, 0) == 1);
    expect_true(threads_under("5,2", device, 0) == 5);
    expect_true(threads_under("99999999999999999999", device, 0) == 1024);
    expect_true(threads_under("1", device, 3) == 3);
    const char *const ignored[] = {"", "0", "-2", "many", NULL};
    for (size_t i = 0; i < COUNT(ignored); i++)
        expect_true(threads_under(ignored[i], device, 0) == cpu.processors);
}

static void floating_point_mode_is_unchanged(gw_device device) {
    check_case(device, threaded_problem(1), (settings){.tolerance = 1e-4});
    const volatile double smallest_normal = DBL_MIN;
    const volatile double subnormal = smallest_normal / 4;
    expect_true(subnormal * 4 == smallest_normal);
    expect_true(fegetround() == FE_TONEAREST);
}

/* Through a warning, an error and a success. */
static void prints_nothing(gw_device device) {
    FILE *capture = tmpfile();
    if (!expect_true(capture))
        return;
    int saved[STDERR_FILENO + 1];
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        saved[stream] = dup(stream);
        dup2(fileno(capture), stream);
    }
    const double tolerances[] = {1e-30, -1, 1e-3};
    gw_status statuses[COUNT(tolerances)];
    for (size_t t = 0; t < COUNT(tolerances); t++) {
        const double x[] = {1, 0};
        double complex modes[8];
        statuses[t] =
            gw_type1(GW_DOUBLE, 1, &(gw_points){.count = 1, .precision = GW_DOUBLE, .axis = {x}},
                     (int64_t[]){8}, x, modes,
                     &(gw_options){
                         .size = sizeof(gw_options), .tolerance = tolerances[t], .device = device});
    }
    fflush(NULL);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
    expect_true(statuses[0] > GW_OK && statuses[1] < GW_OK && statuses[2] == GW_OK);
    expect_true(lseek(fileno(capture), 0, SEEK_END) == 0);
    fclose(capture);
}

int main(void) {
    static const test tests[] = {
        TEST(many_threads_with_their_own_plans, ON_BOTH),
        TEST(many_threads_on_one_plan, ON_BOTH),
        TEST(many_threads_on_other_plans, ON_BOTH),
        TEST(fork_after_threaded_use, ON_CPU),
        TEST(fork_after_using_the_gpu, ON_GPU),
        TEST(omp_num_threads_is_the_default, ON_BOTH),
        TEST(floating_point_mode_is_unchanged, ON_BOTH),
        TEST(prints_nothing, ON_BOTH),
    };
    return run_suite(tests, COUNT(tests));
}
