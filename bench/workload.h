/* What is measured: the suites, and workloads given on the command line. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "common.h"

typedef enum distribution {
    RAND,    /* uniform on [-pi, pi), in random order */
    CLUSTER, /* uniform on [0, 8 pi / N) on each axis */
    RADIAL,  /* spokes of 2N samples through the origin, one after another */
    GAUSS,   /* normal with a deviation of 0.6, clipped to the period */
    DISTRIBUTIONS
} distribution;

/* A set of transform types has bit t for type t. The uniform FFT counts as type 0. */
enum {
    UNIFORM = 0,
    TYPE_0 = 1 << UNIFORM,
    TYPES_1_2 = 1 << 1 | 1 << 2,
    TYPE_3 = 1 << 3
};

enum {
    NAME_SIZE = 64
};

/* Type 3 has as many frequencies as points, uniform on [-N/2, N/2) on an axis of N modes. */
typedef struct workload {
    char name[NAME_SIZE];
    int64_t modes[3]; /* 0 past the dimension */
    int64_t points;
    distribution distribution;
    gw_precision precision;
    double tolerance;
    int batch;
    int types;
    bool one_shot; /* of interest for its total time, and left out of the means */
} workload;

typedef struct accuracy {
    gw_precision precision;
    int digits; /* the tolerance is 10^-digits */
} accuracy;

/* If a suite has accuracies, it runs each of its workloads at each of them. */
typedef struct suite {
    const workload *workloads;
    int count;
    const accuracy *accuracies;
    int accuracy_count;
} suite;

extern const suite gpu_suite, cpu_suite, field_suite, cpu_field_suite, fft_suite, ragged_suite,
    sweep_suite, error_suite, size_suite;
extern const char *const distribution_names[DISTRIBUTIONS];

int suite_length(const suite *from);
workload suite_workload(const suite *from, int index);

/* Whether two workloads differ only in name and tolerance. */
bool workload_same_data(const workload *a, const workload *b);

int workload_dim(const workload *load);
int64_t workload_mode_count(const workload *load);

/* Samples on one radial spoke. */
int64_t workload_spoke_length(const workload *load);

/* Multiplies the number of points and the total number of modes by `scale`. */
workload workload_scaled(workload load, double scale);

/* The modes as "128x128". */
void workload_modes_text(const workload *load, char text[NAME_SIZE]);

const char *precision_name(gw_precision precision);

#endif
