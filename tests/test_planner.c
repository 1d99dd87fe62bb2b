/* The planner, on a device whose costs are known. */
#include "harness/runner.h"

#include "nufft/planner.h"

#include <string.h>

static int64_t best_group(const gw_context *context, double grid_bytes, double spare_bytes,
                          int64_t batch) {
    (void)context, (void)grid_bytes, (void)spare_bytes;
    return gw_min(batch, 8);
}

/* A unit of time for each weight. */
static int list(const gw_context *context, const gw_job *job, gw_candidate *candidates) {
    (void)context;
    const double time = (double)job->points * pow(job->width, job->dim);
    *candidates = (gw_candidate){.spread = time, .interpolate = time};
    return 1;
}

static double no_bytes(const gw_context *context, const gw_job *job, gw_method method) {
    (void)context, (void)job, (void)method;
    return 0;
}

/* A unit of time and a byte for each cell. */
static gw_cost fft_cost(const gw_context *context, const gw_fourier_job *job) {
    (void)context;
    return (gw_cost){gw_volume(job->cells), gw_volume(job->cells) * (double)job->group};
}

/* The linker puts this in the place of the loader's, so that it stands in for the CUDA module. */
const void *module_table(const char *name) __asm__("__wrap_gw_module_table");

const void *module_table(const char *name) {
    static const gw_gridding_table gridding = {.list = list, .bytes = no_bytes};
    static const gw_fourier_table fourier = {.cost = fft_cost};
    return strstr(name, "gridding") ? (const void *)&gridding : &fourier;
}

static const gw_backend backend = {.best_group = best_group};
static const gw_context context = {.backend = &backend, .device = GW_DEVICE_GPU0};

static gw_request request_for(int64_t points) {
    return (gw_request){
        .job = {.precision = GW_DOUBLE, .dim = 2, .items = 1, .points = points, .occupancy = 1},
        .modes = {300, 77, 1},
        .target = 1e-7,
        .batch = 1,
        .bytes = INFINITY,
        .later_gain = GW_NO_GAIN};
}

static gw_choice choose(const gw_request *request, const gw_choice *previous) {
    gw_choice choice;
    expect_true(gw_choose(&context, request, previous, &choice));
    expect_true(choice.error <= request->target && choice.cost.bytes <= request->bytes);
    return choice;
}

static void no_forced_grid_is_cheaper(gw_device device) {
    (void)device;
    for (int64_t points = 1; points <= 10000000; points *= 10) {
        gw_request request = request_for(points);
        const gw_choice best = choose(&request, NULL);
        for (int sixteenths = 19; sixteenths <= 64; sixteenths++) {
            request.oversampling = sixteenths / 16.0;
            const gw_choice forced = choose(&request, NULL);
            expect_true(forced.oversampling >= request.oversampling);
            expect_true(forced.oversampling <= 1.08 * request.oversampling);
            expect(best.cost.seconds <= 1.1 * forced.cost.seconds, "M=%d oversampling=%g",
                   (int)points, request.oversampling);
        }
    }
}

static void groups_are_even_and_fit(gw_device device) {
    (void)device;
    gw_request request = request_for(100000);
    request.batch = 17;
    const gw_choice roomy = choose(&request, NULL);
    expect_true(roomy.job.group == 6);
    request.bytes = 2.5 * gw_volume(roomy.job.cells);
    expect_true(choose(&request, NULL).job.group == 2);

    /* Past a group of one, the grid shrinks; past that, the refusal names what would do. */
    request.bytes = 0.9 * gw_volume(roomy.job.cells);
    expect_true(choose(&request, NULL).job.width > roomy.job.width);
    request.bytes = 1000;
    gw_choice least;
    expect_true(!gw_choose(&context, &request, NULL, &least));
    request.bytes = least.cost.bytes;
    choose(&request, NULL);
}

static void a_choice_stays_until_it_is_clearly_worse(gw_device device) {
    (void)device;
    gw_request request = request_for(1000);
    gw_choice current = choose(&request, NULL);
    int kept_over_best = 0;
    for (; request.job.points < 1000000; request.job.points += request.job.points / 8) {
        const gw_choice best = choose(&request, NULL), next = choose(&request, &current);
        expect_true(next.cost.seconds <= 1.1 * best.cost.seconds);
        kept_over_best += next.job.width != best.job.width;
        current = next;
    }
    expect_true(kept_over_best > 0);
}

int main(void) {
    static const test tests[] = {
        TEST(no_forced_grid_is_cheaper, ON_CPU),
        TEST(groups_are_even_and_fit, ON_CPU),
        TEST(a_choice_stays_until_it_is_clearly_worse, ON_CPU),
    };
    return run_suite(tests, COUNT(tests));
}
