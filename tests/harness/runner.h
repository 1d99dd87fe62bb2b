/* Runs a table of tests under cmocka, once for each back end. The environment chooses among them;
 * docs/testing.md lists the variables. */
#ifndef TESTS_RUNNER_H
#define TESTS_RUNNER_H

#include <gridwave.h>

#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
    ON_CPU = 1,
    ON_GPU = 2,
    ON_BOTH = ON_CPU | ON_GPU,
    QUICK = 4, /* light enough for compute-sanitizer */
    OPT_IN = 8 /* needs tens of gigabytes */
};

typedef struct test {
    const char *name;
    void (*run)(gw_device device); /* given GW_DEVICE_CPU or GW_DEVICE_GPU */
    int flags;
} test;

#define TEST(function, flags)                                                                      \
    { #function, function, flags }

/* Most tests' problems are so small that they would never reach a grid. So direct sums are off
 * unless this is called before run_suite, or GRIDWAVE_TEST_SUMS is set. */
void allow_direct_sums(void);

/* Returns the program's exit status, which is 77 if no test could run. */
int run_suite(const test *tests, size_t count);

/* Unless `holds`, prints one line and marks the running test as failed; the test goes on, so that
 * one run shows every failure. Returns `holds`. Any thread may call it. */
#define expect(holds, ...) ((holds) ? true : fail_at(__FILE__, __LINE__, __VA_ARGS__))
#define expect_true(holds) expect(holds, "%s", #holds)
__attribute__((format(printf, 3, 4))) bool fail_at(const char *file, int line, const char *format,
                                                   ...);

/* As expect, for a call that returns `wanted` with `words` in its message. */
#define expect_status(call, wanted, words) status_at(__FILE__, __LINE__, #call, call, wanted, words)
#define expect_ok(call) expect_status(call, GW_OK, "")
bool status_at(const char *file, int line, const char *call, gw_status status, gw_status wanted,
               const char *words);

/* The bytes that a message, or the thread's, names after `words`, in kB or MB. */
size_t amount_in(const char *message, const char *words);

static inline size_t amount_after(const char *words) {
    return amount_in(gw_message(), words);
}

/* Prints a line in a verbose run. */
__attribute__((format(printf, 1, 2))) void remark(const char *format, ...);

/* Ends the running test as skipped. */
_Noreturn void skip_test(const char *reason);

/* Whether the environment selects the table case with this description. */
bool case_selected(const char *description);

int64_t environment_number(const char *name, int64_t fallback);

#endif
