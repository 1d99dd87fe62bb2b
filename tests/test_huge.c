/* Arrays and grids of more than 2^31 elements, where a 32-bit offset would wrap. */
#include "harness/trial.h"

#include <math.h>
#include <stdlib.h>

static const int64_t two_to_31 = INT64_C(1) << 31;

static void require_memory(gw_device device, double gigabytes) {
    gw_device_info info = {.size = sizeof info};
    expect_ok(gw_device_describe(device, &info));
    if ((double)info.free_bytes < 1e9 * gigabytes)
        skip_test("the device has too little free memory");
}

/* Repeats the problem's three transforms along the batch, and checks the first and the last three.
 */
static void check_long_batch(const trial *run, direction way, int64_t batch) {
    const size_t in = 3 * trial_source(run, way)->length * sizeof(float complex);
    const size_t out = 3 * trial_target(run, way)->length * sizeof(float complex);
    const int64_t repeats = batch / 3;
    void *input = NULL;
    void *output = NULL;
    if (expect_ok(gw_device_allocate(run->device, repeats * in, &input)) &&
        expect_ok(gw_device_allocate(run->device, repeats * out, &output))) {
        expect_ok(gw_device_copy(run->device, input, trial_source(run, way)->input, in));
        for (int64_t r = 1; r < repeats; r++)
            expect_ok(gw_device_copy(run->device, (char *)input + r * in, input, in));
        expect_ok(
            (way == EXECUTE ? gw_plan_execute : gw_plan_adjoint)(run->plan, batch, input, output));
        void *outputs = allocate(out, 1);
        for (int64_t r = 0; r < repeats; r += repeats - 1) {
            expect_ok(gw_device_copy(run->device, outputs, (char *)output + r * out, out));
            trial_compare(run, way, outputs);
        }
        free(outputs);
    }
    gw_device_free(run->device, input);
    gw_device_free(run->device, output);
}

static void long_batches(gw_device device) {
    require_memory(device, 24);
    const int64_t batch = 3 * INT64_C(700);
    const problem_spec cases[] = {
        {.precision = GW_SINGLE, .dim = 2, .modes = {40, 31}, .points = 1 << 20, .batch = 3},
        {.precision = GW_SINGLE, .dim = 2, .modes = {1024, 1024}, .points = 2000, .batch = 3},
    };
    for (size_t c = 0; c < COUNT(cases); c++) {
        problem task = problem_create(cases[c]);
        expect_true(batch * task.points.length > two_to_31 ||
                    batch * task.modes.length > two_to_31);
        trial run;
        if (trial_begin(&run, device, &task,
                        (settings){.type = 1, .tolerance = 1e-4, .plan_batch = batch})) {
            check_long_batch(&run, EXECUTE, batch);
            check_long_batch(&run, ADJOINT, batch);
            trial_end(&run);
        }
        problem_destroy(&task);
    }
}

static void large_grid(gw_device device) {
    require_memory(device, 48);
    /* Enough points for the kernels that tile the grid, and few enough for those that do not. */
    for (int64_t points = 2000; points <= 20000000; points *= 10000) {
        problem task = problem_create((problem_spec){
            .precision = GW_SINGLE, .dim = 3, .modes = {336, 320, 350}, .points = points});
        trial run;
        if (trial_begin(&run, device, &task,
                        (settings){.type = 1, .tolerance = 1e-4, .oversampling = 4})) {
            expect_true(run.info.grid[0] * run.info.grid[1] * run.info.grid[2] > two_to_31);
            trial_check(&run, EXECUTE);
            trial_check(&run, ADJOINT);
            trial_end(&run);
        }
        problem_destroy(&task);
    }
}

/* The points go round and round a lattice, so the transform of one mode's wave is that mode again,
 * times their number. No GPU plan can take them whole. */
static void points_in_parts(gw_device device) {
    enum {
        NODES = 3000,
        MODES = 1001,
        WAVE = 77
    };
    require_memory(GW_DEVICE_CPU, 40);
    const int64_t count = two_to_31 / 2700 * NODES;
    float *x = allocate(count, sizeof *x);
    float complex *values = allocate(count, sizeof *values),
                  modes[MODES] = {[MODES / 2 + WAVE] = 1};
    for (int64_t first = 0; first < count; first += NODES)
        for (int node = 0; node < NODES; node++)
            x[first + node] = (float)node;
    const gw_options options = {sizeof options, 1e-5, .sign = -1, .period = {NODES},
                                .device = device};
    gw_plan_info info = {.size = sizeof info};
    gw_plan *plan;
    expect_ok(gw_plan_create(&plan, 2, GW_SINGLE, 1, (int64_t[]){MODES}, &options));
    expect_ok(gw_plan_set_points(plan, &(gw_points){count, GW_SINGLE, {x}, {1}}, NULL));
    expect_ok(gw_plan_describe(plan, &info));
    expect_true(info.parts > 1);

    expect_ok(gw_plan_execute(plan, 1, modes, values));
    int64_t wrong = 0;
    for (int64_t j = count - 1; j >= 0; j -= 100003)
        wrong += !(cabs(values[j] - cexp(-2 * I * M_PI * WAVE * x[j] / NODES)) < 1e-5);
    expect(wrong == 0, "%lld of the sampled values are wrong", (long long)wrong);
    expect_ok(gw_plan_adjoint(plan, 1, values, modes));
    double square = 0;
    for (int k = 0; k < MODES; k++)
        square += pow(cabs(modes[k] / (double)count - (k == MODES / 2 + WAVE)), 2);
    expect(sqrt(square) < 2e-5, "the modes err by %.3g", sqrt(square));
    remark("%lld parts, whose modes err by %.3g", (long long)info.parts, sqrt(square));
    gw_plan_destroy(plan);
    free(values);
    free(x);
}

int main(void) {
    static const test tests[] = {
        TEST(long_batches, ON_BOTH | OPT_IN),
        TEST(large_grid, ON_BOTH | OPT_IN),
        TEST(points_in_parts, ON_GPU | OPT_IN),
    };
    return run_suite(tests, COUNT(tests));
}
