/* The one definition of the benchmark's workloads. */
#include "workload.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define SPOKES(count, modes) (INT64_C(2) * (modes) * (count)), RADIAL

/* name, modes, points, distribution, precision, tolerance, batch, types, one-shot */
static const workload gpu_workloads[] = {
    {"1d-f64", {1 << 20}, 1 << 24, RAND, GW_DOUBLE, 1e-9, 1, TYPES_1_2, false},
    {"2d-f32", {1024, 1024}, 1 << 24, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"2d-f32-cluster", {1024, 1024}, 1 << 22, CLUSTER, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"2d-f64", {2048, 2048}, 1 << 24, RAND, GW_DOUBLE, 1e-12, 1, TYPES_1_2, false},
    {"2d-small", {256, 256}, SPOKES(402, 256), GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"2d-coils", {320, 320}, SPOKES(504, 320), GW_SINGLE, 1e-4, 32, TYPES_1_2, false},
    {"3d-f32", {128, 128, 128}, 1 << 24, RAND, GW_SINGLE, 1e-5, 1, TYPES_1_2, false},
    {"3d-f32-low", {128, 128, 128}, 1 << 24, RAND, GW_SINGLE, 1e-2, 1, TYPES_1_2, false},
    {"3d-f32-cluster", {128, 128, 128}, 1 << 22, CLUSTER, GW_SINGLE, 1e-5, 1, TYPES_1_2, false},
    {"3d-f32-sparse", {256, 256, 256}, 1 << 22, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"3d-f64", {128, 128, 128}, 1 << 24, RAND, GW_DOUBLE, 1e-9, 1, TYPES_1_2, false},
    {"3d-coils", {192, 192, 192}, SPOKES(20000, 192), GW_SINGLE, 1e-3, 8, TYPES_1_2, false},
    {"2d-type3", {1024, 1024}, 1 << 22, RAND, GW_DOUBLE, 1e-9, 1, TYPE_3, false},
    {"3d-type3", {96, 96, 96}, 1 << 22, RAND, GW_SINGLE, 1e-4, 1, TYPE_3, false},
};

static const workload cpu_workloads[] = {
    {"1d-f64", {1 << 17}, 1 << 21, RAND, GW_DOUBLE, 1e-9, 1, TYPES_1_2, false},
    {"2d-f32", {512, 512}, 1 << 22, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"2d-f64", {512, 512}, 1 << 20, RAND, GW_DOUBLE, 1e-12, 1, TYPES_1_2, false},
    {"2d-coils", {320, 320}, SPOKES(504, 320), GW_SINGLE, 1e-4, 8, TYPES_1_2, false},
    {"3d-f32", {64, 64, 64}, 1 << 21, RAND, GW_SINGLE, 1e-5, 1, TYPES_1_2, false},
    {"3d-f32-sparse", {128, 128, 128}, 1 << 19, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"3d-f64", {64, 64, 64}, 1 << 20, RAND, GW_DOUBLE, 1e-9, 1, TYPES_1_2, false},
    {"2d-type3", {512, 512}, 1 << 20, RAND, GW_DOUBLE, 1e-9, 1, TYPE_3, false},
    {"3d-type3", {48, 48, 48}, 1 << 19, RAND, GW_SINGLE, 1e-4, 1, TYPE_3, false},
    {"1d-tiny", {100}, 100, RAND, GW_DOUBLE, 1e-9, 1, TYPES_1_2, true},
};

/* Sizes like those of users' own jobs, where the FFT or the set-up outweighs the gridding. */
static const workload field_workloads[] = {
    {"periodogram", {1000000}, 3554, RAND, GW_DOUBLE, 1e-9, 3, TYPES_1_2, false},
    {"1d-long", {12000000}, 200000, RAND, GW_SINGLE, 1e-2, 1, TYPES_1_2, false},
    {"2d-tiny", {64, 64}, 5000, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"2d-frame", {192, 192}, SPOKES(13, 192), GW_SINGLE, 1e-3, 16, TYPES_1_2, false},
    {"2d-sky", {4500, 4500}, 2000000, GAUSS, GW_SINGLE, 1e-3, 1, TYPES_1_2, false},
    {"2d-sky64", {3000, 3000}, 1000000, GAUSS, GW_DOUBLE, 1e-10, 1, TYPES_1_2, false},
    {"3d-small", {48, 48, 48}, 23558, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"3d-sparse", {220, 220, 220}, SPOKES(1500, 220), GW_SINGLE, 1e-3, 4, TYPES_1_2, false},
    {"3d-halo", {320, 320, 320}, 30000000, GAUSS, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
};

static const workload cpu_field_workloads[] = {
    {"periodogram", {1000000}, 3554, RAND, GW_DOUBLE, 1e-9, 3, TYPES_1_2, false},
    {"1d-long", {1500000}, 25000, RAND, GW_SINGLE, 1e-2, 1, TYPES_1_2, false},
    {"2d-tiny", {64, 64}, 5000, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"2d-frame", {192, 192}, SPOKES(13, 192), GW_SINGLE, 1e-3, 16, TYPES_1_2, false},
    {"2d-sky", {2250, 2250}, 500000, GAUSS, GW_SINGLE, 1e-3, 1, TYPES_1_2, false},
    {"2d-sky64", {1500, 1500}, 250000, GAUSS, GW_DOUBLE, 1e-10, 1, TYPES_1_2, false},
    {"3d-small", {48, 48, 48}, 23558, RAND, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
    {"3d-sparse", {110, 110, 110}, SPOKES(375, 110), GW_SINGLE, 1e-3, 4, TYPES_1_2, false},
    {"3d-halo", {160, 160, 160}, 3750000, GAUSS, GW_SINGLE, 1e-4, 1, TYPES_1_2, false},
};

static const workload fft_workloads[] = {
    {"1d-long", {1 << 22}, 0, RAND, GW_DOUBLE, 1e-13, 1, TYPE_0, false},
    {"1d-batch", {1000}, 0, RAND, GW_SINGLE, 1e-5, 4096, TYPE_0, false},
    {"2d-small", {256, 256}, 0, RAND, GW_SINGLE, 1e-5, 1, TYPE_0, false},
    {"2d-coils", {320, 320}, 0, RAND, GW_SINGLE, 1e-5, 32, TYPE_0, false},
    {"2d-f64", {2048, 2048}, 0, RAND, GW_DOUBLE, 1e-13, 1, TYPE_0, false},
    {"3d-f32", {256, 256, 256}, 0, RAND, GW_SINGLE, 1e-5, 1, TYPE_0, false},
    {"3d-odd", {135, 101, 77}, 0, RAND, GW_DOUBLE, 1e-13, 1, TYPE_0, false},
    {"1d-prime", {1000003}, 0, RAND, GW_DOUBLE, 1e-13, 1, TYPE_0, false},
    {"1d-prime-batch", {1009}, 0, RAND, GW_SINGLE, 1e-5, 1024, TYPE_0, false},
    {"2d-prime", {257, 509}, 0, RAND, GW_SINGLE, 1e-5, 1, TYPE_0, false},
};

/* Each transform of the batch has this many points of its own. */
static const workload ragged_workloads[] = {
    {"1d-curves", {6144}, 6144, RAND, GW_DOUBLE, 1e-12, 1200, TYPES_1_2, false},
    {"2d-frames", {128, 128}, 8192, RAND, GW_SINGLE, 1e-4, 200, TYPES_1_2, false},
};

#define SHAPE(name, points, distribution, ...)                                                     \
    { name, {__VA_ARGS__}, points, distribution, GW_SINGLE, 1e-4, 1, TYPES_1_2, false }

/* Odd and unequal sizes, at 0.001, 1 and 100 points a mode. */
static const workload sweep_workloads[] = {
    SHAPE("1d-sparse", 3000, RAND, 3000017),       SHAPE("2d-sparse", 3001, RAND, 2001, 1500),
    SHAPE("3d-sparse", 4149, RAND, 201, 160, 129), SHAPE("1d-even", 400009, RAND, 400009),
    SHAPE("2d-even", 389055, RAND, 701, 555),      SHAPE("3d-even", 385560, RAND, 85, 72, 63),
    SHAPE("1d-dense", 4000900, RAND, 40009),       SHAPE("2d-dense", 3927000, RAND, 231, 170),
    SHAPE("3d-dense", 3888000, RAND, 45, 32, 27),
};

static const accuracy sweep_accuracies[] = {
    {GW_SINGLE, 1}, {GW_SINGLE, 3}, {GW_SINGLE, 5}, {GW_DOUBLE, 9}, {GW_DOUBLE, 13}};

/* The plots' workloads have 4 points a mode. */
#define SQUARES(side)                                                                              \
    SHAPE("2d-rand-" #side, INT64_C(4) * (side) * (side), RAND, side, side),                       \
        SHAPE("2d-cluster-" #side, INT64_C(4) * (side) * (side), CLUSTER, side, side)
#define CUBES(side)                                                                                \
    SHAPE("3d-rand-" #side, INT64_C(4) * (side) * (side) * (side), RAND, side, side, side),        \
        SHAPE("3d-cluster-" #side, INT64_C(4) * (side) * (side) * (side), CLUSTER, side, side,     \
              side)

static const workload error_workloads[] = {SQUARES(512), CUBES(64)};

static const accuracy error_accuracies[] = {{GW_SINGLE, 1}, {GW_SINGLE, 3}, {GW_SINGLE, 5},
                                            {GW_DOUBLE, 6}, {GW_DOUBLE, 9}, {GW_DOUBLE, 12}};

static const workload size_workloads[] = {SQUARES(64), SQUARES(192), SQUARES(512), SQUARES(1440),
                                          CUBES(16),   CUBES(32),    CUBES(64),    CUBES(128)};

#define LIST(array) array, COUNT(array)

const suite gpu_suite = {LIST(gpu_workloads), NULL, 0};
const suite cpu_suite = {LIST(cpu_workloads), NULL, 0};
const suite field_suite = {LIST(field_workloads), NULL, 0};
const suite cpu_field_suite = {LIST(cpu_field_workloads), NULL, 0};
const suite fft_suite = {LIST(fft_workloads), NULL, 0};
const suite ragged_suite = {LIST(ragged_workloads), NULL, 0};
const suite sweep_suite = {LIST(sweep_workloads), LIST(sweep_accuracies)};
const suite error_suite = {LIST(error_workloads), LIST(error_accuracies)};
const suite size_suite = {LIST(size_workloads), NULL, 0};
const char *const distribution_names[DISTRIBUTIONS] = {"rand", "cluster", "radial", "gauss"};

int suite_length(const suite *from) {
    return from->count * (from->accuracies ? from->accuracy_count : 1);
}

workload suite_workload(const suite *from, int index) {
    if (!from->accuracies)
        return from->workloads[index];
    workload load = from->workloads[index / from->accuracy_count];
    const accuracy wanted = from->accuracies[index % from->accuracy_count];
    load.precision = wanted.precision;
    load.tolerance = pow(10, -wanted.digits);
    const size_t length = strlen(load.name);
    snprintf(load.name + length, sizeof load.name - length, "-1e-%d", wanted.digits);
    return load;
}

bool workload_same_data(const workload *a, const workload *b) {
    return !memcmp(a->modes, b->modes, sizeof a->modes) && a->points == b->points &&
           a->distribution == b->distribution && a->precision == b->precision &&
           a->batch == b->batch && a->types == b->types;
}

int workload_dim(const workload *load) {
    return load->modes[2] ? 3 : load->modes[1] ? 2 : 1;
}

int64_t workload_mode_count(const workload *load) {
    return load->modes[0] * greater(load->modes[1], 1) * greater(load->modes[2], 1);
}

int64_t workload_spoke_length(const workload *load) {
    return 2 * greater(load->modes[0], greater(load->modes[1], load->modes[2]));
}

workload workload_scaled(workload load, double scale) {
    const int dim = workload_dim(&load);
    for (int axis = 0; axis < dim; axis++)
        load.modes[axis] = greater(1, llround((double)load.modes[axis] * pow(scale, 1.0 / dim)));
    load.points = load.points ? greater(1, llround((double)load.points * scale)) : 0;
    return load;
}

void workload_modes_text(const workload *load, char text[NAME_SIZE]) {
    int length = 0;
    for (int axis = 0; axis < workload_dim(load); axis++)
        length += snprintf(text + length, (size_t)(NAME_SIZE - length), "%s%" PRId64,
                           axis ? "x" : "", load->modes[axis]);
}

const char *precision_name(gw_precision precision) {
    return precision == GW_SINGLE ? "single" : "double";
}
