/* gridwave.laplace, gridwave.LaplacePlan and mexGPUlapslp. */
#include <gridwave/laplace.h>
#include <stdlib.h>

#include "commands.h"
#include "handles.h"
#include "plan.h"
#include "rounding.h"
#include "values.h"

static const char *const methods[] = {"auto", "direct", "fast", NULL};

typedef struct laplace {
    settings settings;
    gw_laplace_method method;
    int features; /* of a LaplacePlan */
    int64_t sources, targets;
    bool has_points, points_on_gpu;
    gw_laplace_plan *core; /* of a LaplacePlan, from its first points on */
    residence residence;
} laplace;

typedef struct point_sets {
    gw_points sources, targets;
    bool on_gpu;
} point_sets;

/* What one call sums. Either array may be absent, and then has no name. */
typedef struct strengths {
    array charges, dipoles;
    bool gradients;
} strengths;

/* The options of a plan that stand for each gw_laplace_feature. */
static const char *const feature_names[] = {"Dipoles", "Gradient"};

static laplace read_options(arguments in, int first, bool of_plan, gw_precision precision) {
    own_option own[] = {{.name = "Method"},
                        {.name = of_plan ? feature_names[0] : NULL},
                        {.name = feature_names[1]},
                        {0}};
    const int shared =
        OPTION_TOLERANCE | RESOURCE_OPTIONS | (of_plan ? OPTION_BATCH | OPTION_PRECISION : 0);
    laplace self = {.settings.precision = precision};
    settings_read_options(&self.settings, in, first, shared, own);
    if (own->value)
        self.method =
            (gw_laplace_method)read_choice(own->value, own->name, INVALID_OPTION, methods);
    for (int bit = 0; bit < 2; bit++)
        if (own[1 + bit].value && read_switch(own[1 + bit].value, feature_names[bit]))
            self.features |= 1 << bit;
    return self;
}

/* [] stands for no dipoles, or beside dipoles for no charges. */
static strengths read_strengths(const mxArray **values) {
    strengths given = {array_open(values[0], "charges"), array_open(values[1], "dipoles"),
                       read_switch(values[2], "gradients")};
    if (shape_is_empty_matrix(&given.dipoles.size))
        given.dipoles = (array){0};
    else if (shape_is_empty_matrix(&given.charges.size))
        given.charges = (array){0};
    return given;
}

static gw_precision precision_of(const strengths *given) {
    const bool single = (given->charges.name && array_precision(&given->charges) == GW_SINGLE) ||
                        (given->dipoles.name && array_precision(&given->dipoles) == GW_SINGLE);
    return single ? GW_SINGLE : GW_DOUBLE;
}

static bool on_gpu(const strengths *given) {
    return given->charges.gpu || given->dipoles.gpu;
}

static point_sets read_sets(const laplace *self, const mxArray *sources, const mxArray *targets) {
    const point_argument from = points_open(sources, "sources"),
                         to = points_open(targets, "targets");
    point_sets sets = {.on_gpu = points_on_gpu(&from) || points_on_gpu(&to)};
    sets.sources = points_read(&from, 3);
    sets.targets = points_read(&to, 3);
    check_laplace_rounding(&self->settings, &from, &to);
    return sets;
}

static void count_points(laplace *self, const point_sets *sets) {
    self->sources = sets->sources.count;
    self->targets = sets->targets.count;
    self->points_on_gpu = sets->on_gpu;
}

/* The axes that count the vectors of strengths. */
static shape batch_of(const laplace *self, const strengths *given) {
    const shape *size = &given->dipoles.size;
    if (given->dipoles.name &&
        (shape_extent(size, 0) != self->sources || shape_extent(size, 1) != 3))
        fail(SIZE_MISMATCH, "dipoles is %s, but must be %lld-by-3, with a page for each vector",
             shape_format(size).text, (long long)self->sources);
    const shape pages = given->dipoles.name ? shape_tail(size, 2) : (shape){0};
    if (!given->charges.name)
        return pages;
    const shape columns = batch_over_points(&given->charges, self->sources, "sources");
    if (given->dipoles.name && shape_count(&pages) != shape_count(&columns))
        fail(SIZE_MISMATCH,
             "dipoles is %s, but must have a page for each of the %lld vectors of charges",
             shape_format(size).text, (long long)shape_count(&columns));
    return columns;
}

/* The arrays of one call, as the library takes them and as they are returned. */
typedef struct summation {
    int64_t batch;
    gw_laplace_arrays arrays;
    int outputs;
    result results[2];
} summation;

static summation begin_sum(const laplace *self, const strengths *given) {
    const gw_precision precision = self->settings.precision;
    const shape vectors = batch_of(self, given);
    summation sum = {shape_count(&vectors),
                     {.size = sizeof(gw_laplace_arrays)},
                     .outputs = 1 + given->gradients};
    if (given->charges.name)
        sum.arrays.charges = array_real_values(&given->charges, precision);
    if (given->dipoles.name)
        sum.arrays.dipoles = array_real_values(&given->dipoles, precision);
    for (int i = 0; i < sum.outputs; i++)
        sum.results[i] =
            result_create(shape_join((shape){1 + i, {(mwSize)self->targets, 3}}, &vectors),
                          class_of(precision), mxREAL, self->points_on_gpu || on_gpu(given));
    sum.arrays.potentials = sum.results[0].values;
    sum.arrays.gradients = sum.results[1].values;
    return sum;
}

static mxArray *finish_sum(const summation *sum) {
    mxArray *cell = mxCreateCellMatrix(1, (mwSize)sum->outputs);
    for (int i = 0; i < sum->outputs; i++)
        mxSetCell(cell, (mwIndex)i, result_finish(sum->results[i]));
    return cell;
}

static summation sum_once(laplace self, const point_sets *sets, const strengths *given) {
    count_points(&self, sets);
    if (sets->on_gpu || on_gpu(given))
        settings_require_gpu(&self.settings);
    const summation sum = begin_sum(&self, given);
    gw_options options = settings_library_options(&self.settings);
    options.batch = sum.batch;
    if (options.batch > 0)
        check_and_warn(&self.settings,
                       gw_laplace_evaluate(self.settings.precision, self.method, &sets->sources,
                                           &sets->targets, &sum.arrays, &options));
    return sum;
}

mxArray *command_laplace(arguments in) {
    const strengths given = read_strengths(in.value + 2);
    const laplace self = read_options(in, 5, false, precision_of(&given));
    const point_sets sets = read_sets(&self, in.value[0], in.value[1]);
    const summation sum = sum_once(self, &sets, &given);
    return finish_sum(&sum);
}

/* ---- mexGPUlapslp ---- */

/* Each column is a point, even of a 3-by-3 matrix. */
static gw_points read_columns(const array *matrix) {
    if (matrix->size.rank > 2 || shape_extent(&matrix->size, 0) != 3)
        fail(SIZE_MISMATCH, "%s must be 3-by-N, not %s", matrix->name,
             shape_format(&matrix->size).text);
    gw_points points = {matrix->count / 3, array_precision(matrix), {NULL}, {3, 3, 3}};
    const char *values = array_real_values(matrix, points.precision);
    for (int axis = 0; values && axis < 3; axis++)
        points.axis[axis] = values + axis * real_bytes(points.precision);
    return points;
}

mxArray *command_laplace_columns(arguments in) {
    const array sources = array_open(in.value[0], "src"), targets = array_open(in.value[1], "targ");
    const strengths given = {.charges = array_open(in.value[2], "x")};
    point_sets sets = {.on_gpu = sources.gpu || targets.gpu};
    sets.sources = read_columns(&sources);
    sets.targets = read_columns(&targets);
    laplace self = read_options(in, in.count, false, precision_of(&given));
    self.method = GW_LAPLACE_DIRECT;
    check_laplace_rounding(&self.settings, &(point_argument){"src", .part = {sources}},
                           &(point_argument){"targ", .part = {targets}});
    return result_finish(sum_once(self, &sets, &given).results[0]);
}

/* ---- gridwave.LaplacePlan ---- */

static bool is_alive(const laplace *self) {
    return self->core && residence_is_intact(self->residence);
}

static void forget(laplace *self) {
    gw_laplace_destroy(self->core);
    self->core = NULL;
    self->has_points = false;
}

static void destroy(void *object) {
    forget(object);
    free(object);
}

static laplace *find(const mxArray *handle) {
    laplace *self = handle_find(handle, destroy);
    if (!self)
        fail(STALE_HANDLE, "the plan has been deleted; make a new one");
    return self;
}

static gw_laplace_info describe(const laplace *self) {
    gw_laplace_info info = {.size = sizeof info};
    check(gw_laplace_describe(self->core, &info));
    return info;
}

mxArray *command_laplace_plan(arguments in) {
    const point_argument sources = points_open(in.value[0], "sources");
    const laplace wanted = read_options(in, 1, true, array_precision(&sources.part[0]));
    laplace *self = allocate_lasting(sizeof *self);
    *self = wanted;
    return handle_create(self, destroy);
}

static void set_points(laplace *self, const mxArray *pair) {
    if (!mxIsCell(pair) || mxGetNumberOfElements(pair) != 2)
        fail(INVALID_ARGUMENT, "a Laplace plan takes sources and targets");
    const point_sets sets = read_sets(self, cell_element(pair, 0), cell_element(pair, 1));
    if (sets.on_gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    if (!is_alive(self)) {
        forget(self);
        const gw_options options = settings_library_options(&self->settings);
        const gw_status status = gw_laplace_create_with(&self->core, self->settings.precision,
                                                        self->method, self->features, &options);
        check(status);
        self->residence = residence_on(describe(self).device);
        check_and_warn(&self->settings, status);
    }
    const gw_status status = gw_laplace_set_points(self->core, &sets.sources, &sets.targets);
    self->has_points &= status == GW_ERROR_POINTS || status == GW_ERROR_ARGUMENT;
    check(status);
    self->has_points = true;
    count_points(self, &sets);
}

/* The object passes its points with each call, so that the library's plan can be made again. */
static laplace *find_with_points(arguments in) {
    laplace *self = find(in.value[0]);
    if (!is_alive(self) || !self->has_points)
        set_points(self, in.value[1]);
    return self;
}

static mxArray *matrix_size(const laplace *self) {
    return shape_to_row(&(shape){2, {(mwSize)self->targets, (mwSize)self->sources}});
}

mxArray *command_laplace_set_points(arguments in) {
    laplace *self = find(in.value[0]);
    set_points(self, in.value[1]);
    return matrix_size(self);
}

mxArray *command_laplace_outline(arguments in) {
    const laplace *self = find(in.value[0]);
    field own[4] = {{"Method", mxCreateString(methods[self->method])}};
    for (int bit = 0, count = 1; bit < 2; bit++)
        if (self->features >> bit & 1)
            own[count++] = (field){feature_names[bit], mxCreateDoubleScalar(1)};
    const field fields[] = {{"Options", settings_write_options(&self->settings, own)}, {0}};
    return create_struct(fields);
}

mxArray *command_laplace_apply(arguments in) {
    laplace *self = find_with_points(in);
    const strengths given = read_strengths(in.value + 2);
    const bool needed[] = {given.dipoles.name, given.gradients};
    for (int bit = 0; bit < 2; bit++)
        if (needed[bit] && !(self->features >> bit & 1))
            fail(INVALID_ARGUMENT, "this call needs a plan that was made with '%s', true",
                 feature_names[bit]);
    if (on_gpu(&given))
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    const summation sum = begin_sum(self, &given);
    check(gw_laplace_apply(self->core, sum.batch, &sum.arrays));
    return finish_sum(&sum);
}

mxArray *command_laplace_describe(arguments in) {
    const laplace *self = find_with_points(in);
    const gw_laplace_info info = describe(self);
    const shape grid = {3, {(mwSize)info.grid[0], (mwSize)info.grid[1], (mwSize)info.grid[2]}};
    const field fields[] = {
        {"Size", matrix_size(self)},
        {"Precision", mxCreateString(precision_name(self->settings.precision))},
        {"Device", mxCreateString(info.device == GW_DEVICE_CPU ? "cpu" : "gpu")},
        {"Tolerance", mxCreateDoubleScalar(info.tolerance)},
        {"Method", mxCreateString(methods[info.method])},
        {"Cutoff", mxCreateDoubleScalar(info.cutoff)},
        {"Grid", shape_to_row(&grid)},
        {"Levels", mxCreateDoubleScalar((double)info.levels)},
        {"Regions", mxCreateDoubleScalar((double)info.regions)},
        {"Bytes", mxCreateDoubleScalar((double)info.bytes)},
        {0}};
    return create_struct(fields);
}
