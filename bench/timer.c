/* Times calls by the host's clock, between two synchronisations of the device. A sample of a short
 * call is the mean of several in a row, so that the wait for the device does not count. */
#include "timer.h"

#include <math.h>
#include <time.h>

#define SHORTEST_SAMPLE 1e-3 /* seconds, against some 1e-5 for a synchronisation */
#define FIRST_CALL_COST 0.1  /* the most that loading kernels and touching pages is taken to add */

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double sample(gw_device device, timed_call *call, void *state, int calls) {
    require(gw_device_synchronize(device, NULL));
    const double start = now();
    for (int done = 0; done < calls; done++)
        if (!call(state))
            return NAN;
    require(gw_device_synchronize(device, NULL));
    return (now() - start) / calls;
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median_time(gw_device device, timed_call *call, void *state, effort limits) {
    const double warm_up = sample(device, call, state, 1);
    if (isnan(warm_up) || warm_up > 2 * limits.give_up + FIRST_CALL_COST)
        return warm_up;
    /* A plan may finish its sort in the second call. A median of three would hide that. */
    if (limits.samples < 3 && isnan(sample(device, call, state, 1)))
        return NAN;

    double *times = allocate((size_t)limits.samples, sizeof *times);
    double spent = 0, least = INFINITY;
    int count = 0, calls = 1;
    do {
        double time = sample(device, call, state, calls);
        while (calls * time < SHORTEST_SAMPLE) {
            calls = (int)ceil(2 * SHORTEST_SAMPLE / fmax(time, 1e-9));
            time = sample(device, call, state, calls);
        }
        times[count++] = time;
        spent += calls * time;
        least = fmin(least, time);
    } while (count < limits.samples && least < limits.give_up &&
             spent < limits.budget * (count < 3 ? 3 : 1));

    qsort(times, (size_t)count, sizeof *times, ascending);
    const double median = isnan(spent) ? NAN : (times[(count - 1) / 2] + times[count / 2]) / 2;
    free(times);
    return median;
}
