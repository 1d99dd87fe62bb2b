/* Plans of slabs on any number of ranks, against one process that has all the points and works in
 * double precision at its tightest tolerance. */
#include "harness/random.h"
#include "interpose.h"
#include "shares.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Trials ---- */

typedef enum pattern {
    UNIFORM,
    CLUSTER,   /* about the seam of the period */
    ONE_PLACE, /* with like strengths */
    ON_PLANES, /* of any fine grid, along every axis */
    FAR_AWAY,
    PATTERNS
} pattern;

typedef enum slabbing {
    EVEN,
    GROWING,
    ALL_ON_FIRST,
    SLABBINGS
} slabbing;

typedef struct trial {
    int type;
    gw_precision precision;
    int dim;
    int64_t modes[3], points, batch;
    gw_options options; /* but for the size, the device and the threads */
    pattern where;
    division how;
    slabbing slabs;
    bool float_points; /* on the odd ranks, or on all if there are two */
    int exponent;      /* of a power of two on the input */
} trial;

static double period_of(const trial *of, int axis) {
    return of->options.period[axis] ? of->options.period[axis] : 2 * M_PI;
}

static double coordinate_in(const trial *of, double drawn, int axis) {
    const double turns = drawn / (2 * M_PI);
    const double by_pattern[] = {turns, 0.5 + turns * turns * turns / 2, 0, rint(4 * turns) / 2,
                                 1000 * turns};
    const double coordinate = by_pattern[of->where] * period_of(of, axis);
    return of->float_points ? (float)coordinate : coordinate;
}

static int64_t stored_modes(const trial *of, int axis) {
    const int fastest = of->options.layout == GW_LAST_AXIS_FASTEST ? of->dim - 1 : 0;
    const int64_t modes = of->modes[axis];
    return of->options.half_modes && axis == fastest && modes > 0 ? modes / 2 + 1 : modes;
}

static int64_t slab_count(const trial *of) {
    const int64_t all = of->modes[of->options.layout == GW_LAST_AXIS_FASTEST ? 0 : of->dim - 1];
    const int64_t squares = (int64_t)ranks * ranks;
    if (of->slabs == GROWING)
        return all * (rank + 1) * (rank + 1) / squares - all * rank * rank / squares;
    return of->slabs == EVEN ? GW_MPI_EVEN_SLAB : rank == 0 ? all : 0;
}

/* One side of a transform: all of its reals as doubles, and the run of each transform's that is
 * here. */
typedef struct side {
    int64_t length, first, count;
    double *input, *exact;
} side;

/* From counts of values. */
static side side_create(const trial *of, gw_real_side which, int64_t length, int64_t first,
                        int64_t count) {
    uint64_t random = (uint64_t)length;
    const bool is_like = which == GW_REAL_POINTS && of->where == ONE_PLACE;
    const int64_t parts = of->options.real == which ? 1 : 2, reals = of->batch * parts * length;
    side made = {parts * length, parts * first, parts * count, allocate(reals, sizeof(double)),
                 allocate(reals, sizeof(double))};
    for (int64_t i = 0; i < reals; i++)
        made.input[i] = is_like ? 0.7F : (float)random_between(&random, -1, 1);
    return made;
}

/* The number among all the reals of a side of one that is here. */
static int64_t among_all(const side *of, int64_t index) {
    return index / of->count * of->length + of->first + index % of->count;
}

static array own_input(const trial *of, gw_device home, const side *from) {
    const int64_t reals = of->batch * from->count;
    void *values = allocate(reals, real_size(of->precision));
    for (int64_t i = 0; i < reals; i++)
        set_real(of->precision, values, i, ldexp(from->input[among_all(from, i)], of->exponent));
    const array made = array_create(home, values, reals * real_size(of->precision), 0);
    free(values);
    return made;
}

static double sum_of_squares(const double *values, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* Of all the ranks' results, relative to the exact one or, if that is smaller, to what the input
 * would give without cancellation. It takes the array. */
static double error_of(const trial *of, const side *from, const side *to, array *result) {
    void *found = array_take(result);
    double square = 0;
    for (int64_t i = 0; i < of->batch * to->count; i++) {
        const double value = ldexp(get_real(of->precision, found, i), -of->exponent);
        square += pow(value - to->exact[among_all(to, i)], 2);
    }
    free(found);
    PMPI_Allreduce(MPI_IN_PLACE, &square, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    const double size =
        fmax(sum_of_squares(to->exact, of->batch * to->length),
             sum_of_squares(from->input, of->batch * from->length) * (double)to->length / 2);
    return square == 0 ? 0 : sqrt(square / size);
}

static void find_exact(const trial *of, const gw_points *all, side *points, side *modes) {
    gw_options options = of->options;
    options.size = sizeof options;
    options.device = GW_DEVICE_CPU;
    options.threads = 1;
    options.tolerance = 1e-13;
    options.oversampling = 0;
    options.memory_limit = 0;
    gw_plan *plan;
    expect_true(gw_plan_create(&plan, of->type, GW_DOUBLE, of->dim, of->modes, &options) >= GW_OK);
    expect_true(gw_plan_set_points(plan, all, NULL) >= GW_OK);
    side *from = of->type == 1 ? points : modes, *to = of->type == 1 ? modes : points;
    expect_ok(gw_plan_execute(plan, of->batch, from->input, to->exact));
    expect_ok(gw_plan_adjoint(plan, of->batch, to->input, from->exact));
    gw_plan_destroy(plan);
}

static gw_status give_points(const trial *of, gw_device home, gw_mpi_plan *plan, const scan *data) {
    const gw_precision precision =
        of->float_points && (rank % 2 || ranks == 2) ? GW_SINGLE : GW_DOUBLE;
    const int64_t reals = data->own.count * of->dim;
    void *host = allocate(reals, real_size(precision));
    for (int64_t i = 0; i < reals; i++)
        set_real(precision, host, i, data->coordinates[data->first * of->dim + i]);
    array held = array_create(home, host, reals * real_size(precision), 0);
    gw_points points = {data->own.count, precision, {NULL}, {of->dim, of->dim, of->dim}};
    for (int axis = 0; axis < of->dim && reals > 0; axis++)
        points.axis[axis] = (char *)held.data + axis * real_size(precision);
    const gw_status status = gw_mpi_plan_set_points(plan, &points);
    array_destroy(&held);
    free(host);
    return status;
}

static gw_options options_for(const trial *of, gw_device device) {
    gw_options options = of->options;
    options.size = sizeof options;
    options.device = device;
    options.threads = 1 + rank % 2;
    return options;
}

static scan scan_for(const trial *of) {
    scan data = scan_create(of->precision, of->dim, of->points, 0, of->how);
    for (int64_t i = 0; i < of->points * of->dim; i++)
        data.coordinates[i] = coordinate_in(of, data.coordinates[i], (int)(i % of->dim));
    return data;
}

static gw_mpi_plan *plan_for(const trial *of, gw_device device, gw_device home, const scan *data) {
    const gw_options options = options_for(of, device);
    gw_mpi_plan *plan;
    expect(gw_mpi_plan_create_slabs(&plan, WORLD, of->type, of->precision, of->dim, of->modes,
                                    slab_count(of), &options) >= GW_OK,
           "%s", gw_mpi_message());
    expect(give_points(of, home, plan, data) >= GW_OK, "%s", gw_mpi_message());
    return plan;
}

/* Both directions. The plan runs on `device`, and the arrays lie on `home`. */
static void check_trial(gw_device device, gw_device home, trial of, const char *name) {
    scan data = scan_for(&of);
    gw_mpi_plan *plan = plan_for(&of, device, home, &data);
    int64_t first, count, slowest = of.options.layout == GW_LAST_AXIS_FASTEST ? 0 : of.dim - 1;
    int64_t plane = 1;
    for (int axis = 0; axis < of.dim; axis++)
        plane *= axis == slowest ? 1 : stored_modes(&of, axis);
    expect_shared_ok(gw_mpi_plan_slab(plan, &first, &count));
    side points = side_create(&of, GW_REAL_POINTS, of.points, data.first, data.own.count);
    side modes =
        side_create(&of, GW_REAL_MODES, of.modes[slowest] * plane, first * plane, count * plane);
    find_exact(&of, &data.all, &points, &modes);
    gw_plan_info info = {.size = sizeof info};
    expect_shared_ok(gw_mpi_plan_describe(plan, &info));

    for (int adjoint = 0; adjoint < 2; adjoint++) {
        const bool to_modes = (of.type == 1) != adjoint;
        const side *from = to_modes ? &points : &modes, *to = to_modes ? &modes : &points;
        array input = own_input(&of, home, from);
        array output = array_create(home, NULL, of.batch * to->count * real_size(of.precision), 64);
        expect_shared_ok((adjoint ? gw_mpi_plan_adjoint
                                  : gw_mpi_plan_execute)(plan, of.batch, input.data, output.data));
        const double error = error_of(&of, from, to, &output);
        expect(error <= info.tolerance, "%s: the error to %s is %.3g, over %.3g", name,
               to_modes ? "modes" : "points", error, info.tolerance);
        if (rank == 0)
            remark("%s: width %d, error %.2f of the bound", name, info.width,
                   error / info.tolerance);
        array_destroy(&input);
        free(from->input);
        free(to->exact);
    }
    gw_mpi_plan_destroy(plan);
    scan_destroy(&data);
}

/* ---- Results ---- */

static trial random_trial(uint64_t random) {
    static const int64_t counts[] = {0, 1, 3, 100, 2000, 9000};
    trial of = {.type = 1 + (int)random_below(&random, 2)};
    of.precision = random_below(&random, 2) ? GW_SINGLE : GW_DOUBLE;
    of.dim = 2 + (int)random_below(&random, 2);
    for (int axis = 0; axis < of.dim; axis++) {
        of.modes[axis] = (int64_t)random_magnitude(&random, 0.9, of.dim == 2 ? 200 : 30);
        of.options.period[axis] = random_below(&random, 2) ? 0 : random_magnitude(&random, 0.1, 10);
    }
    of.points = counts[random_below(&random, COUNT(counts))];
    of.batch = 1 + random_below(&random, 2);
    of.options.tolerance =
        random_magnitude(&random, of.precision == GW_SINGLE ? 1e-6 : 1e-12, 0.01);
    of.options.sign = (int)random_below(&random, 3) - 1;
    of.options.mode_order = (gw_mode_order)random_below(&random, 2);
    of.options.layout = (gw_layout)random_below(&random, 2);
    of.options.oversampling = random_below(&random, 4) ? 0 : random_between(&random, 1.25, 2);
    of.options.repeatable = random_below(&random, 4) == 0;
    of.options.half_modes = random_below(&random, 3) == 0;
    of.options.real =
        of.options.half_modes ? GW_REAL_POINTS : (gw_real_side)random_below(&random, 3);
    of.where = (pattern)random_below(&random, PATTERNS);
    of.how = (division)random_below(&random, 2);
    of.slabs = (slabbing)random_below(&random, SLABBINGS);
    of.float_points = random_below(&random, 2);
    if (random_below(&random, 4) == 0)
        of.exponent = (of.precision == GW_SINGLE ? 105 : 980) * (random_below(&random, 2) ? 1 : -1);
    return of;
}

static void random_cases(gw_device device) {
    const int64_t cases = environment_number("GRIDWAVE_TEST_CASES", 50);
    const int64_t first = environment_number("GRIDWAVE_TEST_SEED", 1 + (ranks - 1) * cases);
    for (int64_t seed = first; seed < first + cases; seed++) {
        char name[32];
        snprintf(name, sizeof name, "seed %lld", (long long)seed);
        check_trial(device, device, random_trial((uint64_t)seed), name);
    }
}

/* Raises a trial's limit to the one that its refusal names, and returns whether that had the
 * points. */
static bool follow_refusal(gw_device device, trial *of) {
    const gw_options options = options_for(of, device);
    scan data = scan_for(of);
    gw_mpi_plan *plan;
    gw_status status = gw_mpi_plan_create_slabs(&plan, WORLD, of->type, of->precision, of->dim,
                                                of->modes, slab_count(of), &options);
    const bool has_points = status >= GW_OK;
    status = has_points ? give_points(of, GW_DEVICE_CPU, plan, &data) : status;
    if (status < GW_OK) {
        expect_shared(status, GW_ERROR_MEMORY,
                      has_points ? "would fit in" : "before it has points");
        of->options.memory_limit = amount_in(gw_mpi_message(), "fit in");
    }
    gw_mpi_plan_destroy(plan);
    scan_destroy(&data);
    return has_points;
}

/* A GPU gets host arrays, which take it most room. */
static void a_refusal_names_a_limit_that_serves(gw_device device) {
    const int64_t cases = environment_number("GRIDWAVE_TEST_CASES", 6);
    for (int64_t seed = ranks * cases; seed < (ranks + 1) * cases; seed++) {
        trial of = random_trial((uint64_t)seed);
        of.points = seed % 3 ? 300000 : 100;
        of.batch = 1;
        of.modes[seed % of.dim] *= seed % 2 ? 20 : 1;
        of.options.memory_limit = 5000;
        if (!follow_refusal(device, &of))
            follow_refusal(device, &of);
        check_trial(device, GW_DEVICE_CPU, of, "under the limit");
    }
}

static const trial SMALL = {1, GW_DOUBLE, 3, {9, 12, 7}, 3000, 2, .options.tolerance = 1e-9};

/* The grid has two planes, and a window goes round it several times. */
static void more_ranks_than_planes(gw_device device) {
    const gw_options lean = {.tolerance = 1e-4, .oversampling = 1.125};
    check_trial(device, device, (trial){1, GW_DOUBLE, 2, {1, 3}, 500, 1, .options = lean}, "2D");
    check_trial(device, device, (trial){2, GW_SINGLE, 3, {5, 2, 1}, 500, 1, .options = lean}, "3D");
}

/* A large grid takes several rounds, and many points take several parcels and shipments. On the CPU
 * too, every other rank stages them. */
static void in_many_exchanges(gw_device device) {
    const gw_options loose = {.tolerance = 1e-3}, tight = {.tolerance = 2e-6};
    const gw_options halved = {
        .tolerance = 1e-4, .mode_order = GW_ORDER_FFT, .real = GW_REAL_POINTS, .half_modes = 1};
    interposed.stages_all = rank % 2;
    check_trial(
        device, device,
        (trial){
            1, GW_DOUBLE, 3, {40, 45, 42}, 20000, 1, .options = loose, CLUSTER, .slabs = GROWING},
        "rounds");
    check_trial(device, device, (trial){2, GW_SINGLE, 3, {64, 50, 61}, 900, 1, .options = halved},
                "halved");
    check_trial(device, device, (trial){2, GW_DOUBLE, 2, {300, 250}, 9000, 1, .options = loose},
                "2D rounds");
    check_trial(
        device, device,
        (trial){1, GW_SINGLE, 2, {20, 24}, 600000, 1, .options = tight, ONE_PLACE, ALL_ON_LAST},
        "shipments");
    interposed.stages_all = false;
}

/* In 2D a plane is one line, and the FFT of a long line goes by way of other memory. */
static void long_lines(gw_device device) {
    const gw_options lean = {.tolerance = 1e-3, .oversampling = 1.25};
    check_trial(device, device, (trial){1, GW_SINGLE, 2, {2, 20000}, 50, 1, .options = lean}, "2D");
    check_trial(device, device, (trial){2, GW_SINGLE, 3, {6000, 2, 2}, 50, 1, .options = lean},
                "3D");
}

/* One plane's modes are several slices, and all go to one rank. */
static void messages_of_several_slices(gw_device device) {
    const gw_options lean = {.tolerance = 1e-2, .oversampling = 1.25};
    const trial of = {
        1, GW_DOUBLE, 3, {400, 1, 400}, 10, 1, .options = lean, .slabs = ALL_ON_FIRST};
    interposed.stages_all = rank != 2;
    check_trial(device, device, of, "slices");
    interposed.stages_all = false;
}

static void host_arrays_and_mixed_devices(gw_device device) {
    check_trial(device, GW_DEVICE_CPU, SMALL, "host arrays");
    for (int parity = 0; parity < 2; parity++) {
        const gw_device own = rank % 2 == parity ? GW_DEVICE_CPU : device;
        check_trial(own, own, SMALL, "mixed devices");
    }
}

static void cuda_aware_mpi(gw_device device) {
    setenv("GRIDWAVE_MPI_CUDA_AWARE", "1", 1);
    interposed = (interposer){.cuda_aware = true};
    check_trial(device, device, SMALL, "CUDA-aware");
    const int64_t copies = interposed.copies;
    unsetenv("GRIDWAVE_MPI_CUDA_AWARE");
    interposed = (interposer){0};
    check_trial(device, device, SMALL, "through the host");
    expect_true(ranks == 1 || interposed.copies > copies);
}

/* ---- Resources ---- */

static double bytes_of_one_process(const trial *of, const gw_options *options) {
    gw_plan_info info = {.size = sizeof info};
    scan data = scan_for(of);
    gw_plan *plan;
    expect_ok(gw_plan_create(&plan, of->type, of->precision, of->dim, of->modes, options));
    expect_ok(gw_plan_set_points(plan, &data.all, NULL));
    expect_ok(gw_plan_describe(plan, &info));
    gw_plan_destroy(plan);
    scan_destroy(&data);
    return (double)info.bytes;
}

/* Each rank is given an even share of the points. */
static void check_memory(gw_device device, trial of) {
    gw_options options = options_for(&of, device);
    options.threads = 1;
    double alone = rank == 0 ? bytes_of_one_process(&of, &options) : 0;
    MPI_Bcast(&alone, 1, MPI_DOUBLE, 0, WORLD);
    of.points /= ranks;
    scan data = scan_for(&of);
    gw_plan_info part = {.size = sizeof part};
    gw_mpi_plan *plan;
    expect_shared_ok(gw_mpi_plan_create_slabs(&plan, WORLD, of.type, of.precision, of.dim, of.modes,
                                              GW_MPI_EVEN_SLAB, &options));
    expect_shared_ok(gw_mpi_plan_set_points(plan, &data.all));
    expect_shared_ok(gw_mpi_plan_describe(plan, &part));
    expect_true(part.parts == 1);
    const int64_t plane = of.dim == 3 ? part.grid[0] * part.grid[2] : part.grid[1];
    const double halo = (double)((part.width + 1) * plane) * (double)complex_size(of.precision);
    const double shares = ((double)part.bytes - halo) * ranks / alone;
    remark("rank %d holds %.3f shares", rank, shares);
    expect(shares <= 1.5, "rank %d holds its halo and %.3f shares of one process's memory", rank,
           shares);
    gw_mpi_plan_destroy(plan);
    scan_destroy(&data);
}

static void a_rank_holds_its_share(gw_device device) {
    const gw_options options = {.tolerance = 1e-4};
    const int64_t many = 500000 * (int64_t)ranks;
    check_memory(device,
                 (trial){1, GW_SINGLE, 3, {100, 100, 100}, 1200, 1, .options = options, UNIFORM});
    const gw_options halved = {.tolerance = 1e-4, .real = GW_REAL_POINTS, .half_modes = 1};
    check_memory(device,
                 (trial){1, GW_SINGLE, 3, {128, 128, 128}, 1200, 1, .options = halved, UNIFORM});
    check_memory(device,
                 (trial){1, GW_SINGLE, 2, {100, 100}, 3 * many, 1, .options = options, UNIFORM});
    check_memory(device,
                 (trial){1, GW_SINGLE, 3, {128, 128, 128}, many, 1, .options = options, ONE_PLACE});
}

/* A rank sends no more than its strengths, its halo, and the modes of its planes. */
static void the_fine_grid_stays(gw_device device) {
    const trial of = {
        1, GW_SINGLE, 3, {32, 32, 32}, 1000, 1, .options = {.tolerance = 1e-3, .oversampling = 2}};
    scan data = scan_for(&of);
    gw_mpi_plan *plan = plan_for(&of, device, GW_DEVICE_CPU, &data);
    gw_plan_info info = {.size = sizeof info};
    expect_shared_ok(gw_mpi_plan_describe(plan, &info));
    void *strengths = allocate(of.points, 8), *modes = allocate((size_t)32 * 32 * 32, 8);
    interposed.bytes_sent = 0;
    expect_shared_ok(gw_mpi_plan_execute(plan, 1, strengths, modes));
    const int64_t halo = (int64_t)(info.width + 1) * 64 * 64,
                  kept = (int64_t)(64 / ranks + 2) * 32 * 32;
    expect_true(interposed.bytes_sent <= 8 * (data.own.count + halo + kept));
    gw_mpi_plan_destroy(plan);
    scan_destroy(&data);
    free(strengths);
    free(modes);
}

int run_slab_tests(void) {
    static const test tests[] = {
        TEST(random_cases, ON_BOTH | QUICK),
        TEST(a_refusal_names_a_limit_that_serves, ON_BOTH),
        TEST(more_ranks_than_planes, ON_BOTH | QUICK),
        TEST(in_many_exchanges, ON_BOTH),
        TEST(long_lines, ON_CPU),
        TEST(messages_of_several_slices, ON_BOTH),
        TEST(host_arrays_and_mixed_devices, ON_GPU | QUICK),
        TEST(cuda_aware_mpi, ON_GPU | QUICK),
        TEST(a_rank_holds_its_share, ON_BOTH),
        TEST(the_fine_grid_stays, ON_BOTH | QUICK),
    };
    return run_suite(tests, COUNT(tests));
}
