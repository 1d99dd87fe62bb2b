/* The uniform FFT, against the direct sum. */
#include "harness/problem.h"
#include "harness/random.h"
#include "harness/runner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Zero is the default of every field from `norm` on. */
typedef struct spec {
    gw_precision precision;
    int dim;
    int64_t sizes[3];
    gw_norm norm;
    gw_options options; /* but for its size and device */
    int64_t batch;      /* of the calls; default 1 */
    bool in_place, on_host, offset;
} spec;

/* Each index as a frequency or, with `periods`, as a share of the axis. */
static side indices(const spec *task, bool periods) {
    int64_t length = 1;
    for (int a = 0; a < task->dim; a++)
        length *= task->sizes[a];
    const side made = side_create(task->precision, length, length);
    for (int64_t i = 0; i < length; i++) {
        made.location_of[i] = (int32_t)i;
        int64_t rest = i;
        for (int step = 0; step < task->dim; step++) {
            const int a =
                task->options.layout == GW_FIRST_AXIS_FASTEST ? step : task->dim - 1 - step;
            made.locations.at[i].axis[a] =
                (long double)(rest % task->sizes[a]) / (periods ? task->sizes[a] : 1);
            rest /= task->sizes[a];
        }
    }
    return made;
}

static void check_direction(gw_device device, gw_fft_plan *plan, const spec *task, gw_direction way,
                            const side *from, const side *to) {
    /* The power of the length that divides the result, by norm. */
    static const double forward[] = {0, 0, 1, 0.5}, inverse[] = {0, 1, 0, 0.5};
    const double divisor =
        pow((double)to->length, (way == GW_FORWARD ? forward : inverse)[task->norm]);
    const gw_device home = task->on_host ? GW_DEVICE_CPU : device;
    const size_t size = complex_size(task->precision), bytes = task->batch * to->length * size;
    const size_t margin = 256 + (task->offset ? size : 0);

    array input = array_create(home, from->input, bytes, margin);
    array output = array_create(home, NULL, bytes, margin);
    expect_ok(gw_fft_execute(plan, way, task->batch, input.data,
                             task->in_place ? input.data : output.data));
    void *inputs = array_take(&input), *outputs = array_take(&output);
    void *results = task->in_place ? inputs : outputs;
    expect_true(task->in_place || memcmp(inputs, from->input, bytes) == 0);

    for (int64_t i = 0; i < 2 * task->batch * to->length; i++)
        set_real(task->precision, results, i, divisor * get_real(task->precision, results, i));
    for (int64_t b = 0; b < task->batch; b++) {
        const double error = side_error(to, results, b);
        expect(error <= (task->precision == GW_SINGLE ? 1e-6 : 3e-15),
               "%s %dD length=%d norm=%d direction=%d: error %.2e in transform %d",
               precision_name(task->precision), task->dim, (int)to->length, task->norm, way, error,
               (int)b);
    }
    free(inputs);
    free(outputs);
}

static void check(gw_device device, spec task) {
    task.options.size = sizeof task.options;
    task.options.device = device;
    task.batch = task.batch ? task.batch : 1;
    gw_fft_plan *plan;
    if (!expect_ok(
            gw_fft_create(&plan, task.precision, task.dim, task.sizes, task.norm, &task.options)))
        return;
    side values = indices(&task, true), spectrum = indices(&task, false);
    uint64_t random = 1;
    solve_sides(&values, &spectrum, -1, task.batch, (data_spec){0}, &random);
    check_direction(device, plan, &task, GW_FORWARD, &values, &spectrum);
    check_direction(device, plan, &task, GW_INVERSE, &spectrum, &values);
    side_destroy(&values);
    side_destroy(&spectrum);
    gw_fft_destroy(plan);
}

/* The options cycle at different rates, so that the shapes meet most of their combinations. */
static void shapes(gw_device device) {
    static const int64_t sizes[][4] = {{1, 1},       {1, 2},       {1, 64},     {1, 211},
                                       {2, 8, 15},   {2, 1, 9},    {2, 13, 1},  {3, 4, 6, 5},
                                       {3, 7, 1, 3}, {3, 1, 1, 1}, {3, 4, 0, 2}};
    for (size_t i = 0; i < 4 * COUNT(sizes); i++) {
        const int64_t *shape = sizes[i % COUNT(sizes)];
        check(device, (spec){.precision = i % 2 ? GW_SINGLE : GW_DOUBLE,
                             .dim = (int)shape[0],
                             .sizes = {shape[1], shape[2], shape[3]},
                             .norm = (gw_norm)(i / 2 % 4),
                             .options.layout = (gw_layout)(i / COUNT(sizes) / 2),
                             .in_place = i % 3 == 0,
                             .on_host = i % 5 == 0,
                             .offset = i % 7 < 2});
    }
}

static void batches(gw_device device) {
    static const gw_options plans[] = {
        {.batch = 7}, {.batch = 1}, {.batch = 100}, {.batch = 7, .memory_limit = 12000}};
    for (size_t i = 0; i < 2 * COUNT(plans); i++)
        check(device,
              (spec){
                  GW_DOUBLE, 2, {9, 6}, GW_NORM_ORTHO, plans[i / 2], .batch = 7, .on_host = i % 2});
}

/* Frequency `at` of one array, with phases that are reduced exactly. */
static long double complex sum_one(const spec *task, const void *input, gw_direction way,
                                   const int64_t at[3]) {
    long double complex *roots[3], sum = 0;
    for (int a = 0; a < 3; a++) {
        const int64_t size = task->sizes[a];
        roots[a] = allocate(size, sizeof *roots[a]);
        for (int64_t j = 0; j < size; j++) {
            const int64_t turn = (j * at[a] + size / 2) % size - size / 2;
            const double angle =
                (double)(way * TWO_PI_LONG * (long double)turn / (long double)size);
            roots[a][j] = cos(angle) + I * sin(angle);
        }
    }
    for (int64_t z = 0, i = 0; z < task->sizes[2]; z++)
        for (int64_t y = 0; y < task->sizes[1]; y++) {
            long double complex row = 0;
            for (int64_t x = 0; x < task->sizes[0]; x++)
                row += get_complex(task->precision, input, i++) * roots[0][x];
            sum += row * roots[1][y] * roots[2][z];
        }
    for (int a = 0; a < 3; a++)
        free(roots[a]);
    return sum;
}

/* For arrays that are too large for all of the direct sum. */
static void check_samples(gw_device device, spec task, gw_direction way) {
    const int64_t length = task.sizes[0] * task.sizes[1] * task.sizes[2], samples = 24;
    const size_t bytes = length * complex_size(task.precision);
    uint64_t random = (uint64_t)length;
    char *values = random_values(task.precision, task.batch * length, &random);
    array input = array_create(device, values, task.batch * bytes, 256);
    array output = array_create(device, task.in_place ? values : NULL, task.batch * bytes, 256);
    const gw_options options = {
        .size = sizeof options, .device = device, .threads = 3, .batch = task.batch};
    expect_ok(gw_fft(task.precision, 3, task.sizes, GW_NORM_NONE, way,
                     task.in_place ? output.data : input.data, output.data, &options));
    char *results = array_take(&output);
    array_destroy(&input);
    long double square = 0;
    for (int64_t sample = 0; sample < samples; sample++) {
        const int64_t i = sample < 2 ? sample * (length - 1) : random_below(&random, length);
        const int64_t row = i / task.sizes[0], b = (task.batch - 1) * sample / (samples - 1);
        const int64_t at[] = {i % task.sizes[0], row % task.sizes[1], row / task.sizes[1]};
        square += powl(cabsl(get_complex(task.precision, results + b * bytes, i) -
                             sum_one(&task, values + b * bytes, way, at)),
                       2);
    }
    const double error = sqrt((double)square / (double)(samples * length) * 1.5);
    remark("%s length=%d: error %.2e", precision_name(task.precision), (int)length, error);
    expect(error <= (task.precision == GW_SINGLE ? 1e-6 : 3e-15), "%s %dx%dx%d: error %.2e",
           precision_name(task.precision), (int)task.sizes[0], (int)task.sizes[1],
           (int)task.sizes[2], error);
    free(results);
    free(values);
}

/* Small and large primes and their products, short and long, on each axis. The last is the batch.
 */
static void awkward_lengths(gw_device device) {
    static const int64_t sizes[][4] = {
        {11, 13, 17, 2},  {127, 1, 1, 1},  {131, 1, 1, 20},   {2431, 1, 1, 9},  {16129, 1, 1, 1},
        {1009, 1, 1, 33}, {1009, 1, 1, 1}, {10007, 1, 1, 13}, {65537, 1, 1, 1}, {50625, 1, 1, 2},
        {262, 137, 1, 1}, {20, 139, 3, 2}, {2, 3, 1013, 1},   {2, 5003, 1, 2},  {5003, 3, 1, 1},
        {3, 121, 20, 1},  {2, 6000, 1, 1}, {6000, 2, 2, 3}};
    for (size_t i = 0; i < 4 * COUNT(sizes); i++) {
        const int64_t *shape = sizes[i / 4];
        const spec task = {.precision = i % 2 ? GW_SINGLE : GW_DOUBLE,
                           .sizes = {shape[0], shape[1], shape[2]},
                           .batch = shape[3],
                           .in_place = (i / 2 + i / 4) % 2};
        check_samples(device, task, (i + i / 2) % 2 ? GW_FORWARD : GW_INVERSE);
    }
}

static void every_short_length(gw_device device) {
    for (int64_t length = 2; length <= 150; length++)
        check(device, (spec){length % 4 < 2 ? GW_SINGLE : GW_DOUBLE, 1, {length}, .batch = 2});
}

/* Large enough to use threads. A plane wave has one frequency. */
static void large_one_shot(gw_device device) {
    const int64_t sizes[] = {96, 50, 35}, length = sizes[0] * sizes[1] * sizes[2];
    double complex *values = allocate(length, sizeof *values);
    for (int64_t i = 0; i < length; i++) {
        const int64_t x = i % 96, y = i / 96 % 50, z = i / 96 / 50;
        values[i] =
            cexp(2 * PI * I * (5.0 * (double)x / 96 + (double)y / 50 + 2.0 * (double)z / 35));
    }
    const gw_options options = {.size = sizeof options, .device = device, .threads = 3};
    expect_ok(gw_fft(GW_DOUBLE, 3, sizes, GW_NORM_FORWARD, GW_FORWARD, values, values, &options));
    values[5 + 96 * (1 + 50 * 2)] -= 1;
    expect_true(creall(inner_product(GW_DOUBLE, values, values, length)) < 1e-28);
    free(values);
}

static void bad_arguments(gw_device device) {
    const gw_options options = {.size = sizeof options, .device = device};
    const int64_t four = 4, negative = -1, huge[] = {1 << 20, 1 << 20, 1 << 20};
    gw_fft_plan *plan;
    expect_status(gw_fft_create(&plan, GW_DOUBLE, 4, huge, GW_NORM_NONE, &options),
                  GW_ERROR_ARGUMENT, "dim");
    expect_status(gw_fft_create(&plan, GW_DOUBLE, 1, &negative, GW_NORM_NONE, &options),
                  GW_ERROR_ARGUMENT, "sizes[0]");
    expect_status(gw_fft_create(&plan, GW_DOUBLE, 1, &four, (gw_norm)4, &options),
                  GW_ERROR_ARGUMENT, "norm");
    for (int dim = 2; dim <= 3; dim++)
        expect_status(gw_fft_create(&plan, GW_DOUBLE, dim, huge, GW_NORM_NONE, &options),
                      GW_ERROR_MEMORY, "of memory");
    expect_true(!plan);

    double complex values[8] = {1};
    expect_status(gw_fft_execute(NULL, GW_FORWARD, 1, values, values), GW_ERROR_ARGUMENT, "plan");
    expect_ok(gw_fft_create(&plan, GW_DOUBLE, 1, &four, GW_NORM_NONE, &options));
    expect_status(gw_fft_execute(plan, (gw_direction)0, 1, values, values), GW_ERROR_ARGUMENT,
                  "direction");
    expect_status(gw_fft_execute(plan, GW_FORWARD, 1, values, values + 1), GW_ERROR_ARGUMENT,
                  "overlap");
    expect_status(gw_fft_execute(plan, GW_FORWARD, 1, NULL, values), GW_ERROR_ARGUMENT, "input");
    expect_ok(gw_fft_execute(plan, GW_FORWARD, 1, values, values + 4));
    expect_true(values[7] == 1);
    gw_fft_destroy(plan);
    gw_fft_destroy(NULL);
}

int main(void) {
    static const test tests[] = {
        TEST(shapes, ON_BOTH),
        TEST(batches, ON_BOTH | QUICK),
        TEST(awkward_lengths, ON_BOTH | QUICK),
        TEST(every_short_length, ON_CPU),
        TEST(large_one_shot, ON_BOTH),
        TEST(bad_arguments, ON_BOTH | QUICK),
    };
    return run_suite(tests, COUNT(tests));
}
