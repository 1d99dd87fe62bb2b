/* A host program may reset the GPU under a live plan, as MATLAB's gpuDevice does. A reset affects
 * the whole process, so this test has one of its own. */
#include "harness/kinds.h"
#include "harness/trial.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

enum {
    BYSTANDERS = 24
};

static void plan_outlives_a_reset(gw_device device) {
    problem task = problem_create(
        (problem_spec){.precision = GW_DOUBLE, .dim = 2, .modes = {30, 21}, .points = 2000});
    trial stale;
    if (!trial_begin(&stale, device, &task, (settings){.type = 1, .on_host = HOST_ALL})) {
        problem_destroy(&task);
        return;
    }
    trial_check(&stale, EXECUTE);
    cudaStream_t stream = NULL; /* which the reset destroys */
    expect_true(cudaStreamCreate(&stream) == cudaSuccess);
    any_plan others[PLAN_KINDS];
    for (plan_kind kind = 0; kind < PLAN_KINDS; kind++)
        others[kind] = any_plan_create(kind, device, stream);
    /* A thread with no current GPU has nothing to reset. */
    expect_true(cudaSetDevice(0) == cudaSuccess && cudaDeviceReset() == cudaSuccess);

    /* New arrays and plans are apt to get the addresses that the stale plan still holds. */
    const side *strengths = &task.points;
    const size_t bytes = strengths->length * complex_size(GW_DOUBLE);
    array bystanders[BYSTANDERS];
    for (int b = 0; b < BYSTANDERS; b++)
        bystanders[b] = array_create(device, strengths->input, bytes, 0);
    trial fresh;
    const bool begun = trial_begin(&fresh, device, &task, stale.settings);

    double complex modes[30 * 21];
    const gw_points points = {
        .count = 9, .precision = GW_DOUBLE, .axis = {task.coordinates, task.coordinates}};
    expect_status(gw_plan_execute(stale.plan, 1, strengths->input, modes), GW_ERROR_DEVICE,
                  "reset");
    expect_status(gw_plan_adjoint(stale.plan, 1, bystanders[0].data, bystanders[1].data),
                  GW_ERROR_DEVICE, "reset");
    expect_status(gw_plan_set_points(stale.plan, &points, NULL), GW_ERROR_DEVICE, "reset");
    trial_end(&stale);
    for (plan_kind kind = 0; kind < PLAN_KINDS; kind++) {
        static double complex values[2][KIND_VALUES];
        expect_status(any_plan_run(&others[kind], values[0], values[1]), GW_ERROR_DEVICE, "reset");
        any_plan_destroy(&others[kind]);
    }

    if (begun) {
        trial_check(&fresh, EXECUTE);
        trial_end(&fresh);
    }
    for (int b = 0; b < BYSTANDERS; b++) {
        void *contents = array_take(&bystanders[b]);
        expect(memcmp(contents, strengths->input, bytes) == 0, "array %d was overwritten", b);
        free(contents);
    }
    problem_destroy(&task);
}

/* A type 1 and an FFT of one unit value at the origin, which give ones. */
static void call_once(gw_device device, int64_t length) {
    const gw_options options = {.size = sizeof options, .tolerance = 1e-8, .device = device};
    const double origin = 0;
    const gw_points points = {.count = 1, .precision = GW_DOUBLE, .axis = {&origin}};
    double complex values[64] = {1}, modes[64];
    expect_ok(gw_type1(GW_DOUBLE, 1, &points, &length, values, modes, &options));
    expect_ok(gw_fft(GW_DOUBLE, 1, &length, GW_NORM_NONE, GW_FORWARD, values, values, &options));
    for (int64_t k = 0; k < length; k++)
        expect_true(cabs(modes[k] - 1) < 1e-5 && cabs(values[k] - 1) < 1e-12);
}

/* The stale plans are not used again, and nothing of theirs is freed when they go. */
static void one_shot_calls_across_a_reset(gw_device device) {
    gw_clear_cache();
    for (int64_t length = 58; length < 62; length++)
        call_once(device, length);
    expect_true(cudaSetDevice(0) == cudaSuccess && cudaDeviceReset() == cudaSuccess);

    static const char marks[4096] = "a bystander";
    array bystanders[BYSTANDERS];
    for (int b = 0; b < BYSTANDERS; b++)
        bystanders[b] = array_create(device, marks, sizeof marks, 0);
    call_once(device, 61);

    /* This call evicts a stale plan, and keeps its own message. */
    const gw_options options = {.size = sizeof options, .device = device};
    expect_status(gw_type1(GW_DOUBLE, 1, NULL, (int64_t[]){5}, NULL, NULL, &options),
                  GW_ERROR_ARGUMENT, "points");
    gw_clear_cache();
    call_once(device, 61);
    for (int b = 0; b < BYSTANDERS; b++) {
        void *contents = array_take(&bystanders[b]);
        expect(memcmp(contents, marks, sizeof marks) == 0, "array %d was overwritten", b);
        free(contents);
    }
}

int main(void) {
    static const test tests[] = {TEST(plan_outlives_a_reset, ON_GPU),
                                 TEST(one_shot_calls_across_a_reset, ON_GPU)};
    return run_suite(tests, COUNT(tests));
}
