/* Only the uniform FFT needs cuFFT. This program hides that library, so it is one of its own. */
#include "harness/kinds.h"
#include "harness/runner.h"

#include <complex.h>
#include <dlfcn.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names */
__attribute__((visibility("default"))) void *dlopen(const char *file, int flags) {
    void *(*usual)(const char *, int);
    *(void **)&usual = dlsym(RTLD_NEXT, "dlopen");
    return usual(file && strstr(file, "libcufft") ? "libcufft-is-absent.so" : file, flags);
}

static void only_the_uniform_fft_fails(gw_device device) {
    static double complex values[2][KIND_VALUES];
    for (plan_kind kind = 0; kind < PLAN_KINDS; kind++) {
        if (kind == UNIFORM_FFT)
            continue;
        any_plan plan = any_plan_create(kind, device, NULL);
        expect_ok(any_plan_run(&plan, values[0], values[1]));
        any_plan_destroy(&plan);
    }
    const gw_options options = {.size = sizeof options, .device = device};
    const int64_t size = 60;
    gw_fft_plan *fft = NULL;
    expect_status(gw_fft_create(&fft, GW_DOUBLE, 1, &size, GW_NORM_NONE, &options), GW_ERROR_NO_GPU,
                  "needs cuFFT");
    gw_plan_info info = {.size = sizeof info};
    if (expect_ok(gw_fft_create(&fft, GW_DOUBLE, 1, &size, GW_NORM_NONE, NULL)) &&
        expect_ok(gw_fft_describe(fft, &info)))
        expect_true(info.device == GW_DEVICE_CPU);
    gw_fft_destroy(fft);
}

int main(void) {
    static const test tests[] = {TEST(only_the_uniform_fft_fails, ON_GPU)};
    return run_suite(tests, COUNT(tests));
}
