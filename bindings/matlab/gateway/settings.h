/* All that defines a plan apart from its points. */
#ifndef GATEWAY_SETTINGS_H
#define GATEWAY_SETTINGS_H

#include "residence.h"
#include "values.h"

typedef struct settings {
    int type;
    int dim;
    gw_precision precision;
    int64_t modes[3];
    gw_options options;
    gw_norm norm; /* of a uniform FFT, whose type is 0 and whose modes are its sizes */

    /* The two options whose defaults depend on the session, as they were given. */
    gw_device asked_device;
    int asked_threads;
} settings;

/* The options that commands share, as members of a set. */
enum {
    OPTION_TOLERANCE = 1 << 0,
    OPTION_SIGN = 1 << 1,
    OPTION_MODE_ORDER = 1 << 2,
    OPTION_PERIOD = 1 << 3,
    OPTION_DEVICE = 1 << 4,
    OPTION_THREADS = 1 << 5,
    OPTION_MEMORY_LIMIT = 1 << 6,
    OPTION_OVERSAMPLING = 1 << 7,
    OPTION_SPREAD_ONLY = 1 << 8,
    OPTION_BATCH = 1 << 9,
    OPTION_PRECISION = 1 << 10,
    OPTION_REPEATABLE = 1 << 11,
    OPTION_ASYNCHRONOUS = 1 << 12,
    OPTION_KEEPS_GRID = 1 << 13,
    OPTION_REAL = 1 << 14,
    OPTION_HALF_MODES = 1 << 15,

    RESOURCE_OPTIONS = OPTION_DEVICE | OPTION_THREADS | OPTION_MEMORY_LIMIT,
    TRANSFORM_OPTIONS = RESOURCE_OPTIONS | OPTION_TOLERANCE | OPTION_SIGN | OPTION_MODE_ORDER |
                        OPTION_PERIOD | OPTION_OVERSAMPLING | OPTION_SPREAD_ONLY |
                        OPTION_REPEATABLE | OPTION_ASYNCHRONOUS | OPTION_REAL | OPTION_HALF_MODES,
    PLAN_OPTIONS = TRANSFORM_OPTIONS | OPTION_BATCH | OPTION_PRECISION | OPTION_KEEPS_GRID,
    ONLY_TYPES_1_AND_2 = OPTION_SPREAD_ONLY | OPTION_ASYNCHRONOUS | OPTION_KEEPS_GRID |
                         OPTION_REAL | OPTION_HALF_MODES,
    OPERATOR_OPTIONS = PLAN_OPTIONS & ~ONLY_TYPES_1_AND_2,
    SCAN_CALL_OPTIONS = OPERATOR_OPTIONS & ~(OPTION_BATCH | OPTION_PRECISION),
    NOT_FOR_TYPE_3 = OPTION_PERIOD | ONLY_TYPES_1_AND_2
};

/* An option that a command reads by itself. */
typedef struct own_option {
    const char *name;
    const mxArray *value; /* null unless it is given */
} own_option;

/* The value of the option of that name in a list of them. Null if the list lacks it, too. */
const mxArray *own_value(const own_option *own, const char *name);

/* Reads the name-value pairs from argument `first` on: those in the set `shared` into `wanted`,
 * which has its type and dimension, and the others into `own`, which is null or ends with a null
 * name. */
void settings_read_options(settings *wanted, arguments in, int first, int shared, own_option *own);

/* A struct of the options that give these settings in any session, and of `own`, which is null
 * or a list as for create_struct. */
mxArray *settings_write_options(const settings *wanted, const field own[]);

/* The options for a new plan, whose GPU is the one that holds the interpreter's gpuArrays. */
gw_options settings_library_options(const settings *wanted);

/* Sends the work to the device that holds the gpuArrays, as one is among the arguments. */
void settings_require_gpu(settings *wanted);

/* The same for an object, which messages call `name`. Its `core` in the library is null, or has
 * been made already and lies at `home`. */
void admit_gpu_arrays(const char *name, const void *core, residence home, settings *wanted);

#endif
