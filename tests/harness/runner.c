/* Runs a table of tests under cmocka, once for each back end. */
#include "runner.h"

#include "arrays.h"

#include <math.h>
#include <regex.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    EXIT_SKIPPED = 77
};

/* One test on one device. */
typedef struct entry {
    const test *test;
    gw_device device;
    char name[128];
} entry;

static atomic_int failures, cases_run, cases_left_out; /* of the running test */
static int tests_run;

int64_t environment_number(const char *name, int64_t fallback) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : fallback;
}

size_t amount_in(const char *message, const char *words) {
    const char *found = strstr(message, words);
    expect(found, "\"%s\" is not in \"%s\"", words, message);
    if (!found)
        return 0;
    char *unit;
    const double count = strtod(found + strlen(words), &unit);
    return (size_t)rint(count * (unit[1] == 'k' ? 1e3 : 1e6));
}

/* A variable that is not set matches everything. */
static bool environment_matches(const char *name, const char *text) {
    const char *pattern = getenv(name);
    if (!pattern)
        return true;
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
        fprintf(stderr, "%s is not a regular expression: %s\n", name, pattern);
        exit(EXIT_FAILURE);
    }
    const bool matches = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

bool case_selected(const char *description) {
    const bool selected = environment_matches("GRIDWAVE_TEST_CASE", description);
    ++*(selected ? &cases_run : &cases_left_out);
    return selected;
}

bool fail_at(const char *file, int line, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("FAIL %s:%d: %s\n", strrchr(file, '/') + 1, line, text);
    failures++;
    return false;
}

bool status_at(const char *file, int line, const char *call, gw_status status, gw_status wanted,
               const char *words) {
    const char *message = status == GW_OK ? "" : gw_message();
    if (status == wanted && strstr(message, words))
        return true;
    return fail_at(file, line, "%s gave %d \"%s\", not %d \"%s\"", call, status, message, wanted,
                   words);
}

void remark(const char *format, ...) {
    if (!environment_number("GRIDWAVE_TEST_VERBOSE", 0))
        return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("     %s\n", text);
}

_Noreturn void skip_test(const char *reason) {
    assert_int_equal(failures, 0);
    printf("Skipped: %s\n", reason);
    skip();
    abort();
}

static void run_entry(void **state) {
    const entry *current = *state;
    failures = cases_run = cases_left_out = 0;
    gw_device_info info = {.size = sizeof info};
    if (current->device == GW_DEVICE_GPU && gw_device_describe(GW_DEVICE_GPU, &info) != GW_OK)
        skip_test(gw_message());
    if (current->test->flags & OPT_IN && !environment_number("GRIDWAVE_TEST_HUGE", 0))
        skip_test("set GRIDWAVE_TEST_HUGE=1 to run it");

    current->test->run(current->device);

    if (cases_left_out > 0 && cases_run == 0)
        skip_test("no case matches GRIDWAVE_TEST_CASE");
    assert_int_equal(failures, 0);
    tests_run++;
}

void allow_direct_sums(void) {
    setenv("GRIDWAVE_TEST_SUMS", "1", 1);
}

int run_suite(const test *tests, size_t count) {
    static const struct {
        const char *name;
        gw_device device;
        int flag;
    } backends[] = {{"cpu", GW_DEVICE_CPU, ON_CPU}, {"gpu", GW_DEVICE_GPU, ON_GPU}};

    if (!environment_number("GRIDWAVE_TEST_SUMS", 0))
        setenv("GRIDWAVE_RATES", RATES_WITHOUT_SUMS, 0);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    const int required = environment_number("GRIDWAVE_TEST_QUICK", 0) ? QUICK : 0;
    entry *entries = allocate(COUNT(backends) * count, sizeof *entries);
    struct CMUnitTest *units = allocate(COUNT(backends) * count, sizeof *units);
    size_t chosen = 0;
    for (size_t b = 0; b < COUNT(backends); b++) {
        for (size_t t = 0; t < count; t++) {
            entry *next = &entries[chosen];
            *next = (entry){.test = &tests[t], .device = backends[b].device};
            snprintf(next->name, sizeof next->name, "%s/%s", backends[b].name, tests[t].name);
            const int flags = backends[b].flag | required;
            if ((tests[t].flags & flags) == flags &&
                environment_matches("GRIDWAVE_TEST_DEVICE", backends[b].name) &&
                environment_matches("GRIDWAVE_TEST_NAME", next->name))
                units[chosen++] = (struct CMUnitTest){
                    .name = next->name, .test_func = run_entry, .initial_state = next};
        }
    }
    const int failed = chosen ? _cmocka_run_group_tests("gridwave", units, chosen, NULL, NULL) : 0;
    free(units);
    free(entries);
    if (failed)
        return EXIT_FAILURE;
    return tests_run ? EXIT_SUCCESS : EXIT_SKIPPED;
}
