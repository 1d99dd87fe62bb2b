/* Sizes are uniform in their logarithm, so that the sweep favours no benchmark's. */
#include "sample.h"

#include "nufft/transform.h"

#include <stdlib.h>

const char *const layout_names[LAYOUTS] = {"scattered", "spokes", "cluster"};

/* Knuth's linear congruential generator, of which only the high bits are used. */
double draw_between(uint64_t *random, double low, double high) {
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * 0x1p-53 * (double)(*random >> 11);
}

static double draw_magnitude(uint64_t *random, double low, double high) {
    return exp(draw_between(random, log(low), log(high)));
}

static sample draw_any(uint64_t *random) {
    static const int dims[] = {1, 2, 2, 3, 3};
    static const layout layouts[] = {SCATTERED, SCATTERED, SCATTERED, SCATTERED, SPOKES, CLUSTER};
    sample drawn = {.modes = {1, 1, 1}};
    drawn.precision = draw_between(random, 0, 1) < 0.6 ? GW_SINGLE : GW_DOUBLE;
    drawn.dim = dims[(int)draw_between(random, 0, 5)];
    drawn.layout = layouts[(int)draw_between(random, 0, 6)];
    drawn.batch = draw_between(random, 0, 1) < 0.75 ? 1 : (int64_t)draw_between(random, 2, 17);
    drawn.tolerance = drawn.precision == GW_SINGLE ? draw_magnitude(random, 3e-6, 1e-1)
                                                   : draw_magnitude(random, 3e-13, 1e-5);
    const double side = pow(draw_magnitude(random, 4e3, 3e7), 1.0 / drawn.dim);
    for (int axis = 0; axis < drawn.dim; axis++)
        drawn.modes[axis] = (int64_t)(side * draw_magnitude(random, 0.8, 1.25));
    drawn.points = (int64_t)(gw_volume(drawn.modes) * draw_magnitude(random, 0.01, 100));
    drawn.real = draw_between(random, 0, 1) < 0.2;
    return drawn;
}

sample draw_sample(uint64_t *random, int64_t most_values) {
    for (;;) {
        const sample drawn = draw_any(random);
        if (drawn.points >= 1000 &&
            drawn.batch * gw_max(drawn.points, gw_product(drawn.modes)) <= most_values)
            return drawn;
    }
}

gw_sum_job draw_sum(uint64_t *random, int64_t most_values) {
    const sample like = draw_any(random);
    const double few = draw_magnitude(random, 1, 300);
    const double many = draw_magnitude(random, 1, (double)most_values);
    const bool few_points = draw_between(random, 0, 1) < 0.5;
    const double others = few_points ? many : few;
    gw_sum_job job = {like.precision, like.dim, (int64_t)(few_points ? few : many),
                      .modes = {1, 1, 1}};
    job.frequencies = draw_between(random, 0, 1) < 0.4 ? (int64_t)others : 0;
    for (int axis = 0; axis < job.dim && !job.frequencies; axis++)
        job.modes[axis] = (int64_t)pow(others, 1.0 / job.dim);
    return job;
}

static void draw_direction(uint64_t *random, int dim, double direction[3]) {
    double square = 0;
    for (int axis = 0; axis < dim; axis++) {
        direction[axis] = draw_between(random, -1, 1);
        square += direction[axis] * direction[axis];
    }
    for (int axis = 0; axis < dim; axis++)
        direction[axis] /= sqrt(square);
}

static void draw_points(const sample *problem, int64_t count, void *coordinates) {
    const int64_t spoke = 2 * problem->modes[0];
    uint64_t random = 1;
    double direction[3] = {0};
    for (int64_t point = 0; point < count; point++) {
        if (problem->layout == SPOKES && point % spoke == 0)
            draw_direction(&random, problem->dim, direction);
        for (int axis = 0; axis < problem->dim; axis++) {
            double x = draw_between(&random, -GW_PI, GW_PI);
            if (problem->layout == SPOKES)
                x = direction[axis] * GW_PI * (2 * (double)(point % spoke) / (double)spoke - 1);
            if (problem->layout == CLUSTER)
                x *= 4 / (double)problem->modes[axis];
            gw_store_real(problem->precision, coordinates, axis * count + point, x);
        }
    }
}

/* The CPU would read the coordinates in place, so they are always copied. */
static gw_status read_points(gw_context *context, const sample *problem, int64_t count,
                             gw_cloud *cloud) {
    const size_t axis_bytes = (size_t)count * gw_real_bytes(problem->precision);
    const size_t bytes = (size_t)problem->dim * axis_bytes;
    GW_TRY(gw_buffer_reserve(context, &cloud->staging, bytes));
    void *coordinates = malloc(bytes);
    if (!coordinates)
        return GW_OUT_OF_HOST_MEMORY;
    draw_points(problem, count, coordinates);
    const gw_status status =
        gw_await(context, gw_copy(context, cloud->staging.data, coordinates, bytes));
    free(coordinates);
    GW_TRY(status);
    gw_points points = {.count = count, .precision = problem->precision};
    for (int axis = 0; axis < problem->dim; axis++)
        points.axis[axis] = (char *)cloud->staging.data + axis * axis_bytes;
    return gw_cloud_read(context, problem->dim, &points, "points", cloud);
}

gw_status sample_request(gw_context *context, const sample *problem, int64_t count, gw_cloud *cloud,
                         gw_request *request) {
    const gw_options options = {
        .size = sizeof options, .tolerance = problem->tolerance, .batch = problem->batch};
    gw_problem asked;
    GW_TRY(gw_problem_read(1, problem->precision, problem->dim, problem->modes, &options, &asked));
    GW_TRY(read_points(context, problem, gw_min(count, problem->points), cloud));
    cloud->points.count = cloud->division.fewest = problem->points;
    *request = gw_type12_request(context, &asked, cloud);
    request->job.points = problem->points;
    request->job.real = problem->real;
    request->bytes /= 2;
    return GW_OK;
}

sample_name name_sample(const sample *problem) {
    sample_name name;
    const int64_t *modes = problem->modes;
    snprintf(name.text, sizeof name.text, "%s%s %lldx%lldx%lld, %lld %s points, batch %lld, %.1e",
             problem->real ? "real " : "", problem->precision == GW_SINGLE ? "single" : "double",
             (long long)modes[0], (long long)modes[1], (long long)modes[2],
             (long long)problem->points, layout_names[problem->layout], (long long)problem->batch,
             problem->tolerance);
    return name;
}
