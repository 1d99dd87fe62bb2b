/* Runs the clocks on one trial, and checks the result that each of them leaves. */
#include "measure.h"

#include <malloc.h>
#include <math.h>

const char *const clock_names[CLOCKS] = {"execute", "points", "host", "total"};

static bool run_execute(void *state) {
    trial *run = state;
    return run->library->execute(run);
}

static bool run_points(void *state) {
    trial *run = state;
    return run->library->set_points(run) && run->library->execute(run);
}

static bool run_host(void *state) {
    trial *run = state;
    return run->library->execute_host(run);
}

static bool run_total(void *state) {
    trial *run = state;
    return run->library->one_shot(run);
}

/* Memory in use on a device, from an arbitrary zero. */
static double bytes_in_use(gw_device device) {
    if (device == GW_DEVICE_CPU) {
        const struct mallinfo2 heap = mallinfo2();
        return (double)(heap.uordblks + heap.hblkhd);
    }
    gw_device_info info = {.size = sizeof info};
    require(gw_device_describe(device, &info));
    return -(double)info.free_bytes;
}

/* A GPU library that takes memory for one call, in its stream's order, keeps it until the next
 * synchronisation. So the memory is read before that. */
static double bytes_while_running(measurement *result) {
    const gw_device device = result->run.task->device;
    if (device != GW_DEVICE_CPU && !result->failed)
        result->failed = !run_execute(&result->run);
    const double bytes = bytes_in_use(device);
    require(gw_device_synchronize(device, NULL));
    return bytes;
}

static void check(measurement *result, const reference *exact, place where) {
    result->error = fmax(result->error, reference_error(exact, where, result->run.gain));
}

static void check_afresh(measurement *result, const reference *exact) {
    reference_spoil(exact);
    result->failed = !run_execute(&result->run);
    require(gw_device_synchronize(exact->task->device, NULL));
    check(result, exact, ON_DEVICE);
}

/* Checking can take longer than timing, so a trial that misses its time is not checked. */
static void run_clock(measurement *result, const reference *exact, const effort efforts[CLOCKS],
                      clock_kind clock) {
    static timed_call *const calls[CLOCKS] = {run_execute, run_points, run_host, run_total};
    if (result->failed || !efforts[clock].samples)
        return;
    const bool checked = isinf(efforts[clock].give_up);
    if (checked)
        reference_spoil(exact);
    result->seconds[clock] =
        median_time(exact->task->device, calls[clock], &result->run, efforts[clock]);
    result->failed = isnan(result->seconds[clock]);
    if (checked)
        check(result, exact, clock < HOST ? ON_DEVICE : ON_HOST);
    else if (result->seconds[clock] < efforts[clock].give_up && isnan(result->error))
        check_afresh(result, exact);
}

measurement measure(trial run, const reference *exact, const effort efforts[CLOCKS]) {
    measurement result = {.run = run, .seconds = {NAN, NAN, NAN, NAN}, .error = NAN, .bytes = NAN};
    const library *subject = run.library;
    const gw_device device = run.task->device;
    result.run.gain = 1;
    if (subject->begin && !subject->begin(&result.run)) {
        result.failed = true;
        return result;
    }

    require(gw_device_synchronize(device, NULL));
    const double before = bytes_in_use(device);
    result.failed = !trial_prepare(&result.run);
    run_clock(&result, exact, efforts, EXECUTE);
    if (!result.failed && subject->describe) {
        subject->describe(&result.run, &result.info);
        result.bytes = (double)result.info.bytes;
    } else if (result.seconds[EXECUTE] < efforts[EXECUTE].give_up) {
        result.bytes = fmax(0, bytes_while_running(&result) - before);
    }

    /* Setting the points only adds to a time that is already too long. */
    if (result.seconds[EXECUTE] < efforts[POINTS].give_up)
        run_clock(&result, exact, efforts, POINTS);
    run_clock(&result, exact, efforts, HOST);
    subject->destroy(&result.run);
    run_clock(&result, exact, efforts, TOTAL);
    if (subject->end)
        subject->end(&result.run);
    return result;
}
