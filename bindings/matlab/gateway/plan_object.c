/* gridwave.Plan. The object keeps its points and passes them with each call, so the library's plan
 * can be made again: for data of the other precision, for a larger batch, or after a GPU reset. */
#include <string.h>

#include "commands.h"
#include "handles.h"
#include "interpreter.h"
#include "plan.h"
#include "values.h"

static plan *find_plan(const mxArray *handle) {
    plan *self = handle_find(handle, plan_destroy);
    if (!self)
        fail(STALE_HANDLE, "the plan has been deleted, or was loaded from a file; make a new one");
    return self;
}

mxArray *command_plan(arguments in) {
    int64_t type = 0;
    read_integers(in.value[0], "type", INVALID_ARGUMENT, 1, 1, &type);
    if (type > 3)
        fail(INVALID_ARGUMENT, "type must be 1, 2 or 3, not %lld", (long long)type);

    const point_argument points = points_open(in.value[1], "points");
    settings wanted = {.type = (int)type, .precision = array_precision(&points.part[0])};
    if (type == 3) {
        const point_argument frequencies = points_open(in.value[2], "frequencies");
        problem_from_frequencies(&wanted, &points, &frequencies, NULL);
    } else {
        problem_from_modes(&wanted, &points, in.value[2]);
    }
    own_option counts[] = {{.name = "Counts"}, {0}}; /* comes again with the points */
    settings_read_options(&wanted, in, 3, PLAN_OPTIONS, type == 3 ? NULL : counts);

    plan *self = allocate_lasting(sizeof *self);
    self->settings = wanted;
    return handle_create(self, plan_destroy);
}

/* `wanted` is the plan's settings, perhaps with a new period. */
static void set_geometry(plan *self, const settings *wanted, const mxArray *pair) {
    const bool type3 = self->settings.type == 3;
    const size_t given = mxIsCell(pair) ? mxGetNumberOfElements(pair) : 0;
    if (given != 2 && (given != 1 || type3))
        fail(INVALID_ARGUMENT, "a plan of type %d takes points and %s", self->settings.type,
             type3 ? "frequencies" : "at most their counts");
    const point_argument points = points_open(cell_element(pair, 0), "points");
    const point_argument frequencies =
        type3 ? points_open(cell_element(pair, 1), "frequencies") : points;
    geometry where = problem_geometry(wanted, &points, &frequencies);
    if (given == 2 && !type3)
        problem_add_counts(wanted, &where, cell_element(pair, 1));
    if (where.on_gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    plan_set_points(self, &where);
}

static mxArray *matrix_size(const plan *self) {
    const shape modes = plan_modes(self);
    const int64_t others = self->settings.type == 3 ? self->frequencies : shape_count(&modes);
    shape size = {0};
    shape_append(&size, self->settings.type == 2 ? self->points : others);
    shape_append(&size, self->settings.type == 2 ? others : self->points);
    return shape_to_row(&size);
}

mxArray *command_set_points(arguments in) {
    plan *self = find_plan(in.value[0]);
    settings wanted = self->settings, given = self->settings;
    settings_read_options(&given, in, 2, OPTION_PERIOD, NULL);
    if (in.count > 2)
        memcpy(wanted.options.period, given.options.period, sizeof given.options.period);
    set_geometry(self, &wanted, in.value[1]);
    return matrix_size(self);
}

mxArray *command_check_tolerance(arguments in) {
    const plan *self = find_plan(in.value[0]);
    if (plan_is_alive(self))
        plan_warn_of_tolerance(self);
    return NULL;
}

/* Makes the library's plan again if it has gone, or does not suit the data. One that keeps its grid
 * would lose it, so there the data is converted. */
static void prepare(plan *self, const mxArray *pair, gw_precision precision, int64_t batch) {
    settings *wanted = &self->settings;
    const bool adapts = !wanted->options.keeps_grid;
    const bool other_precision = adapts && precision != wanted->precision;
    if (other_precision || (adapts && batch > wanted->options.batch)) {
        plan_forget(self);
        wanted->precision = precision;
        if (self->is_counted)
            wanted->options.batch = batch > 0 ? batch : 1;
    }
    if (!plan_is_alive(self) || !self->has_points)
        set_geometry(self, wanted, pair);
    if (other_precision)
        plan_warn_of_tolerance(self);
}

/* Lets the plan check the shape of data, for which a loaded one must first count its points. */
static void admit(plan *self, const mxArray *pair, const array *data) {
    if (data->gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    if (!self->is_counted)
        prepare(self, pair, array_precision(data), 1);
}

mxArray *command_apply(arguments in) {
    plan *self = find_plan(in.value[0]);
    const array data = array_open(in.value[2], "the data");
    const bool adjoint = mxIsLogicalScalarTrue(in.value[3]);
    const bool flat = mxIsLogicalScalarTrue(in.value[4]);
    admit(self, in.value[1], &data);
    const shape batch = plan_batch(self, adjoint, &data);
    prepare(self, in.value[1], array_precision(&data), shape_count(&batch));
    return plan_apply(self, adjoint, flat, &data);
}

static plan *find_plan_with_gradient(const mxArray *handle) {
    plan *self = find_plan(handle);
    if (self->settings.type == 3 || self->settings.options.spread_only)
        fail(UNSUPPORTED, "gradients are for types 1 and 2, without SpreadOnly");
    return self;
}

mxArray *command_gradient(arguments in) {
    plan *self = find_plan_with_gradient(in.value[0]);
    const array modes = array_open(in.value[2], "f");
    admit(self, in.value[1], &modes);
    const shape batch = plan_batch(self, self->settings.type == 1, &modes);
    prepare(self, in.value[1], array_precision(&modes), shape_count(&batch));
    return plan_gradient(self, &modes, mxIsLogicalScalarTrue(in.value[3]));
}

mxArray *command_gradient_adjoint(arguments in) {
    plan *self = find_plan_with_gradient(in.value[0]);
    const array dipoles = array_open(in.value[2], "dipoles");
    const array strengths = in.count > 3 ? array_open(in.value[3], "c") : (array){0};
    if (strengths.gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    admit(self, in.value[1], &dipoles);
    const shape batch = plan_batch_of_dipoles(self, &dipoles);
    prepare(self, in.value[1], array_precision(&dipoles), shape_count(&batch));
    return plan_gradient_adjoint(self, &dipoles, in.count > 3 ? &strengths : NULL);
}

static plan *find_plan_with_grid(arguments in) {
    plan *self = find_plan(in.value[0]);
    if (!self->settings.options.keeps_grid)
        fail(UNSUPPORTED, "the plan was made without the option KeepsGrid");
    prepare(self, in.value[1], self->settings.precision, 1);
    return self;
}

mxArray *command_to_grid(arguments in) {
    plan *self = find_plan_with_grid(in);
    const array data = array_open(in.value[2], "the data");
    if (data.gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    plan_to_grid(self, &data);
    return NULL;
}

mxArray *command_from_grid(arguments in) {
    return plan_from_grid(find_plan_with_grid(in));
}

mxArray *command_describe(arguments in) {
    plan *self = find_plan(in.value[0]);
    const settings *wanted = &self->settings;
    prepare(self, in.value[1], wanted->precision, 1);
    const gw_plan_info info = plan_describe(self);
    const shape modes = wanted->type == 3 ? (shape){0} : problem_modes(wanted);
    shape grid = {0};
    for (int axis = 0; axis < wanted->dim; axis++)
        shape_append(&grid, info.grid[axis]);

    const field fields[] = {{"Type", mxCreateDoubleScalar(wanted->type)},
                            {"Dimension", mxCreateDoubleScalar(wanted->dim)},
                            {"Modes", shape_to_row(&modes)},
                            {"Size", matrix_size(self)},
                            {"Sign", mxCreateDoubleScalar(info.sign)},
                            {"Precision", mxCreateString(precision_name(wanted->precision))},
                            {"Device", mxCreateString(self->residence.on_gpu ? "gpu" : "cpu")},
                            {"Batch", mxCreateDoubleScalar((double)wanted->options.batch)},
                            {"Threads", mxCreateDoubleScalar(info.threads)},
                            {"Tolerance", mxCreateDoubleScalar(info.tolerance)},
                            {"ExpectedError", mxCreateDoubleScalar(info.expected_error)},
                            {"Width", mxCreateDoubleScalar(info.width)},
                            {"FineGrid", shape_to_row(&grid)},
                            {"Oversampling", mxCreateDoubleScalar(info.oversampling)},
                            {"Parts", mxCreateDoubleScalar((double)info.parts)},
                            {"Bytes", mxCreateDoubleScalar((double)info.bytes)},
                            {0}};
    return create_struct(fields);
}

mxArray *command_outline(arguments in) {
    const plan *self = find_plan(in.value[0]);
    const settings *wanted = &self->settings;
    if (wanted->type == 1 && self->grid_is_filled)
        interpreter_warn(UNSUPPORTED, "the strengths on the plan's grid are not saved with it");
    const shape modes = wanted->type == 3 ? (shape){0} : problem_modes(wanted);
    const field fields[] = {{"Type", mxCreateDoubleScalar(wanted->type)},
                            {"Dimension", mxCreateDoubleScalar(wanted->dim)},
                            {"Modes", shape_to_row(&modes)},
                            {"Options", settings_write_options(wanted, NULL)},
                            {0}};
    return create_struct(fields);
}
