/* Only the uniform FFT needs cuFFT. This program hides that library, so it is one of its own. */
#include "harness/kinds.h"
#include "harness/runner.h"

#include <complex.h>
#include <dlfcn.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
 */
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
    gw_fft_plan *fft = NULL;
    gw_status status = gw_fft_create(&fft, GW_DOUBLE, 1, (int64_t[]){60}, GW_NORM_NONE, &options);
    if (status == GW_OK)
        status = gw_fft_execute(fft, GW_FORWARD, 1, values[0], values[1]);
    expect_status(status, GW_ERROR_DEVICE, "needs cuFFT");
    gw_fft_destroy(fft);
}

int main(void) {
    static const test tests[] = {TEST(only_the_uniform_fft_fails, ON_GPU)};
    return run_suite(tests, COUNT(tests));
}
