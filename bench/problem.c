/* Generates a workload's points and data, the same on every run and any number of threads. */
#include "problem.h"

#include <math.h>

#define GOLDEN_RATIO 1.61803398874989484820

enum {
    POINT_SEED = 0, /* and the next two, by axis */
    FREQUENCY_SEED = 3,
    INPUT_SEED = 6
};

typedef struct spokes {
    int64_t length;
    double *direction; /* of each spoke, along one axis */
} spokes;

/* Successive spokes turn by the golden angle. In 3D they also climb a hemisphere in equal areas. */
static double spoke_direction(int dim, int axis, int64_t spoke, int64_t count) {
    if (dim == 1)
        return 1;
    const double height = dim == 3 ? ((double)spoke + 0.5) / (double)count : 0;
    const double angle = (dim == 3 ? 2 * PI : PI) * (double)spoke / GOLDEN_RATIO;
    return axis == 2 ? height : sqrt(1 - height * height) * (axis ? sin(angle) : cos(angle));
}

static double radial_coordinate(const void *state, int64_t index) {
    const spokes *star = state;
    const int64_t spoke = index / star->length, sample = index % star->length;
    return PI * (2 * (double)sample / (double)star->length - 1) * star->direction[spoke];
}

static void fill_radial(array *coordinates, const workload *load, int axis) {
    const int64_t length = workload_spoke_length(load);
    const int64_t count = (load->points + length - 1) / length;
    const spokes star = {length, allocate((size_t)count, sizeof(double))};
    for (int64_t spoke = 0; spoke < count; spoke++)
        star.direction[spoke] = spoke_direction(workload_dim(load), axis, spoke, count);
    array_fill(coordinates, radial_coordinate, &star);
    free(star.direction);
}

static void create_axis(problem *task, int axis) {
    const workload *load = &task->load;
    const double modes = (double)load->modes[axis];
    array *points = &task->points[axis];
    *points = array_create(task->device, load->precision, load->points);
    if (load->distribution == RADIAL)
        fill_radial(points, load, axis);
    else if (load->distribution == CLUSTER)
        array_fill_uniform(points, POINT_SEED + axis, 0, 8 * PI / modes);
    else if (load->distribution == GAUSS)
        array_fill_normal(points, POINT_SEED + axis, 0.6, PI);
    else
        array_fill_uniform(points, POINT_SEED + axis, -PI, PI);

    if (task->type == 3) {
        task->frequencies[axis] = array_create(task->device, load->precision, load->points);
        array_fill_uniform(&task->frequencies[axis], FREQUENCY_SEED + axis, -modes / 2, modes / 2);
    }
}

problem problem_create(const workload *load, int type, gw_device device) {
    const int64_t modes = workload_mode_count(load);
    problem task = {.load = *load,
                    .type = type,
                    .dim = workload_dim(load),
                    .sign = type == 2 || type == UNIFORM ? -1 : 1,
                    .device = device,
                    .inputs = type == 2 || type == UNIFORM ? modes : load->points,
                    .outputs = type == 1 || type == UNIFORM ? modes : load->points};
    for (int axis = 0; axis < task.dim && type != UNIFORM; axis++)
        create_axis(&task, axis);
    task.input = array_create(device, load->precision, 2 * task.inputs * load->batch);
    task.output = array_create(device, load->precision, 2 * task.outputs * load->batch);
    array_fill_uniform(&task.input, INPUT_SEED, -1, 1);
    return task;
}

void problem_destroy(problem *task) {
    for (int axis = 0; axis < task->dim; axis++) {
        array_destroy(&task->points[axis]);
        array_destroy(&task->frequencies[axis]);
    }
    array_destroy(&task->input);
    array_destroy(&task->output);
}
