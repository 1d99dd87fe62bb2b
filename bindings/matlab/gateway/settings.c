/* Turns name-value pairs into the library's options. */
#include "settings.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "interpreter.h"
#include "progress.h"

/* In the order of their bits. */
static const char *const shared_names[] = {
    "Tolerance",    "Sign",         "ModeOrder",  "Period",   "Device",    "Threads",
    "MemoryLimit",  "Oversampling", "SpreadOnly", "Batch",    "Precision", "Repeatable",
    "Asynchronous", "KeepsGrid",    "Real",       "HalfModes"};

static const char *const orders[] = {"centered", "fft", NULL};
static const char *const devices[] = {"auto", "cpu", "gpu", NULL};
static const char *const sides[] = {"points", "modes", NULL};
static const char *const precisions[] = {"single", "double", NULL};

enum {
    SHARED_OPTIONS = sizeof shared_names / sizeof *shared_names,
    MOST_OPTIONS = 32
};

static int read_sign(const mxArray *value, const char *name) {
    const double number = read_number(value, name);
    if (number != 1 && number != -1)
        fail(INVALID_OPTION, "%s must be 1 or -1, not %g", name, number);
    return (int)number;
}

static void read_period(settings *wanted, const mxArray *value, const char *name) {
    double period[3];
    const int count = read_numbers(value, name, INVALID_OPTION, 3, period);
    if (count != 1 && count != wanted->dim)
        fail(INVALID_OPTION, "%s has %d elements, but the points are %d-D", name, count,
             wanted->dim);
    for (int axis = 0; axis < wanted->dim; axis++)
        wanted->options.period[axis] = require_positive(period[count == 1 ? 0 : axis], name);
}

static void read_option(settings *wanted, int which, const char *name, const mxArray *value) {
    gw_options *options = &wanted->options;

    switch (which) {
    case OPTION_TOLERANCE:
        options->tolerance = read_positive(value, name);
        break;
    case OPTION_SIGN:
        options->sign = read_sign(value, name);
        break;
    case OPTION_MODE_ORDER:
        options->mode_order =
            read_choice(value, name, INVALID_OPTION, orders) ? GW_ORDER_FFT : GW_ORDER_CENTERED;
        break;
    case OPTION_PERIOD:
        read_period(wanted, value, name);
        break;
    case OPTION_DEVICE: {
        const gw_device named[] = {GW_DEVICE_AUTO, GW_DEVICE_CPU, GW_DEVICE_GPU};
        options->device = named[read_choice(value, name, INVALID_OPTION, devices)];
        break;
    }
    case OPTION_THREADS: {
        const int64_t threads = read_count(value, name);
        options->threads = threads < INT_MAX ? (int)threads : INT_MAX;
        break;
    }
    case OPTION_MEMORY_LIMIT:
        options->memory_limit = (size_t)ceil(fmin(read_positive(value, name), 0x1p62));
        break;
    case OPTION_OVERSAMPLING:
        options->oversampling = read_positive(value, name);
        break;
    case OPTION_SPREAD_ONLY:
        options->spread_only = read_switch(value, name);
        break;
    case OPTION_REPEATABLE:
        options->repeatable = read_switch(value, name);
        break;
    case OPTION_ASYNCHRONOUS:
        options->asynchronous = read_switch(value, name);
        break;
    case OPTION_KEEPS_GRID:
        options->keeps_grid = read_switch(value, name);
        break;
    case OPTION_REAL:
        options->real =
            read_choice(value, name, INVALID_OPTION, sides) ? GW_REAL_MODES : GW_REAL_POINTS;
        break;
    case OPTION_HALF_MODES:
        options->half_modes = read_switch(value, name);
        break;
    case OPTION_BATCH:
        options->batch = read_count(value, name);
        break;
    default:
        wanted->precision =
            read_choice(value, name, INVALID_OPTION, precisions) ? GW_DOUBLE : GW_SINGLE;
    }
}

/* The interpreter's limit, which is 1 on the workers of MATLAB's pools. It is 0, for the library's
 * own default, where OMP_NUM_THREADS asks for fewer. */
static int default_threads(void) {
    mxArray *answer = NULL;
    mexCallMATLAB(1, &answer, 0, NULL, "maxNumCompThreads");
    const int limit = (int)fmin(mxGetScalar(answer), INT_MAX);
    const char *variable = getenv("OMP_NUM_THREADS");
    const long asked = variable ? strtol(variable, NULL, 10) : 0;
    return asked > 0 && asked < limit ? 0 : limit;
}

/* Asking takes a fifth of the time of a tiny transform, so a tight loop of calls on arguments of
 * one size asks once a millisecond. */
static int recent_default_threads(arguments in) {
    static struct {
        size_t elements;
        double expiry;
        int threads;
    } last;
    size_t elements = 0;
    for (int i = 0; i < in.count; i++)
        elements += mxIsNumeric(in.value[i]) ? mxGetNumberOfElements(in.value[i]) : 0;
    const double now = clock_seconds();
    if (elements != last.elements || now >= last.expiry) {
        last.threads = default_threads();
        last.elements = elements;
        last.expiry = now + 1e-3;
    }
    return last.threads;
}

const mxArray *own_value(const own_option *own, const char *name) {
    for (; own->name; own++)
        if (strcmp(own->name, name) == 0)
            return own->value;
    return NULL;
}

static int read_name(const mxArray *value, const char *const names[]) {
    const bool is_text = mxIsChar(value) || mxIsClass(value, "string");
    return read_choice(
        value,
        is_text ? "an option's name"
                : "there is an argument too many, or a value without a name: an option's name",
        INVALID_OPTION, names);
}

void settings_read_options(settings *wanted, arguments in, int first, int shared, own_option *own) {
    const char *names[MOST_OPTIONS + 1] = {0};
    int members[MOST_OPTIONS] = {0};
    int offered = 0;
    for (int bit = 0; bit < SHARED_OPTIONS; bit++) {
        if (shared & 1 << bit) {
            members[offered] = 1 << bit;
            names[offered++] = shared_names[bit];
        }
    }
    for (int i = 0; own && own[i].name && offered + i < MOST_OPTIONS; i++)
        names[offered + i] = own[i].name;

    wanted->options = (gw_options){.size = sizeof(gw_options), .batch = 1};
    for (int i = first; i < in.count; i += 2) {
        const int which = read_name(in.value[i], names);
        if (i + 1 == in.count)
            fail(INVALID_OPTION, "%s has no value", names[which]);
        if (own && which >= offered)
            own[which - offered].value = in.value[i + 1];
        else if (wanted->type == 3 && members[which] & NOT_FOR_TYPE_3)
            fail(INVALID_OPTION, "type 3 has no %s", names[which]);
        else
            read_option(wanted, members[which], names[which], in.value[i + 1]);
    }
    wanted->asked_device = wanted->options.device;
    wanted->asked_threads = wanted->options.threads;
    /* Objects, which alone take a batch, keep their count for good. */
    if (shared & OPTION_THREADS && wanted->options.threads == 0)
        wanted->options.threads =
            shared & OPTION_BATCH ? default_threads() : recent_default_threads(in);
}

static mxArray *unless_zero(double number) {
    return number != 0 ? mxCreateDoubleScalar(number) : NULL;
}

static mxArray *create_row(const double *numbers, int count) {
    mxArray *row = mxCreateDoubleMatrix(1, (mwSize)count, mxREAL);
    memcpy(mxGetData(row), numbers, (size_t)count * sizeof *numbers);
    return row;
}

/* The inverse of read_option. Null stands for an option that was left to its default. */
static mxArray *write_option(const settings *wanted, int which) {
    const gw_options *options = &wanted->options;
    switch (which) {
    case OPTION_TOLERANCE:
        return unless_zero(options->tolerance);
    case OPTION_SIGN:
        return unless_zero(options->sign);
    case OPTION_MODE_ORDER:
        return options->mode_order == GW_ORDER_FFT ? mxCreateString(orders[1]) : NULL;
    case OPTION_PERIOD:
        return options->period[0] > 0 ? create_row(options->period, wanted->dim) : NULL;
    case OPTION_DEVICE:
        if (wanted->asked_device == GW_DEVICE_AUTO)
            return NULL;
        return mxCreateString(devices[wanted->asked_device == GW_DEVICE_CPU ? 1 : 2]);
    case OPTION_THREADS:
        return unless_zero(wanted->asked_threads);
    case OPTION_MEMORY_LIMIT:
        return unless_zero((double)options->memory_limit);
    case OPTION_OVERSAMPLING:
        return unless_zero(options->oversampling);
    case OPTION_SPREAD_ONLY:
        return unless_zero(options->spread_only);
    case OPTION_REPEATABLE:
        return unless_zero(options->repeatable);
    case OPTION_ASYNCHRONOUS:
        return unless_zero(options->asynchronous);
    case OPTION_KEEPS_GRID:
        return unless_zero((double)options->keeps_grid);
    case OPTION_REAL:
        return options->real ? mxCreateString(sides[options->real == GW_REAL_MODES]) : NULL;
    case OPTION_HALF_MODES:
        return unless_zero(options->half_modes);
    case OPTION_BATCH:
        return unless_zero((double)options->batch);
    default:
        return mxCreateString(precisions[wanted->precision == GW_DOUBLE]);
    }
}

mxArray *settings_write_options(const settings *wanted, const field own[]) {
    field fields[MOST_OPTIONS + 1] = {0};
    int count = 0;
    for (int bit = 0; bit < SHARED_OPTIONS; bit++) {
        mxArray *value = write_option(wanted, 1 << bit);
        if (value)
            fields[count++] = (field){shared_names[bit], value};
    }
    for (; own && own->name; own++)
        fields[count++] = *own;
    return create_struct(fields);
}

gw_options settings_library_options(const settings *wanted) {
    gw_options options = wanted->options;
    options.monitor = progress_monitor;
    if (options.device != GW_DEVICE_CPU)
        interpreter_watch_gpu(false);
    if (options.device == GW_DEVICE_GPU)
        options.device = interpreter_gpu();
    return options;
}

void settings_require_gpu(settings *wanted) {
    if (wanted->options.device == GW_DEVICE_CPU)
        fail(WRONG_DEVICE, "Device is 'cpu', but an argument is a gpuArray; gather it first");
    wanted->options.device = GW_DEVICE_GPU;
}

void admit_gpu_arrays(const char *name, const void *core, residence home, settings *wanted) {
    if (core && !home.on_gpu && interpreter_gpu() != GW_DEVICE_CPU)
        fail(WRONG_DEVICE, "the %s runs on the CPU, but an argument is a gpuArray; gather it first",
             name);
    settings_require_gpu(wanted);
}
