/* Makes the library's operator from the parts of a gridwave.Operator, and keeps it current. */
#include "operator.h"

#include <stdlib.h>

#include "commands.h"
#include "handles.h"
#include "plan.h"
#include "values.h"

/* In the order of the cell that the object passes. */
static const char *const part_names[] = {"points", "Weights",  "Maps", "Counts",
                                         "Basis",  "FieldMap", "Times"};

enum {
    PARTS = sizeof part_names / sizeof *part_names
};

typedef struct named_parts {
    own_option list[PARTS + 1];
} named_parts;

static bool is_alive(const imaging *self) {
    return self->core && residence_is_intact(self->residence);
}

void imaging_forget(imaging *self) {
    gw_operator_destroy(self->core);
    self->core = NULL;
    self->has_points = self->has_maps = false;
}

void imaging_destroy(void *object) {
    imaging *self = object;
    self->released = true;
    if (self->solving)
        return;
    imaging_forget(self);
    free(self);
}

imaging *imaging_find(const mxArray *handle) {
    imaging *self = handle_find(handle, imaging_destroy);
    if (!self)
        fail(STALE_HANDLE, "the operator has been deleted; make a new one");
    if (self->solving)
        fail(UNSUPPORTED,
             "the operator cannot be used from its solver's Progress or Proximal function");
    return self;
}

static gw_plan_info describe(const imaging *self) {
    gw_plan_info info = {.size = sizeof info};
    check(gw_operator_describe(self->core, &info));
    return info;
}

static named_parts name_parts(const mxArray *parts) {
    const size_t count = mxIsCell(parts) ? mxGetNumberOfElements(parts) : 0;
    if (count < 1 || count > PARTS)
        fail(INVALID_ARGUMENT, "an operator is made of points and at most %d other arrays",
             PARTS - 1);
    named_parts named = {0};
    for (int i = 0; i < (int)count; i++)
        named.list[i] = (own_option){part_names[i], cell_element(parts, i)};
    return named;
}

static void create_core(imaging *self) {
    const settings *wanted = &self->settings;
    const gw_options options = settings_library_options(wanted);
    imaging_forget(self);
    const gw_status status = gw_operator_create(&self->core, wanted->precision, wanted->dim,
                                                wanted->modes, self->coils, &options);
    check(status);
    self->residence = residence_on(describe(self).device);
    check_and_warn(&self->settings, status);
}

/* A gpuArray that the library can read as it is costs no memory, and is lent anew for each call. */
static void set_maps(imaging *self, const mxArray *parts) {
    if (self->coils == 0 || self->has_maps)
        return;
    const named_parts named = name_parts(parts);
    const array maps = scan_open_option(named.list, "Maps");
    if (scan_count_coils(&self->settings, &maps) != self->coils)
        fail(SIZE_MISMATCH, "the operator was made for %lld maps", (long long)self->coils);
    const gw_precision precision = self->settings.precision;
    const bool lent = maps.gpu && maps.is_complex && maps.class_id == class_of(precision);
    check(gw_operator_set_maps(self->core, array_complex_values_as(&maps, precision),
                               lent ? GW_BORROW : GW_COPY));
    self->has_maps = !lent;
}

static void set_points(imaging *self, const mxArray *parts) {
    const named_parts named = name_parts(parts);
    const point_argument points = trajectory_open(named.list[0].value);
    scan given = scan_read(&self->settings, &points, named.list);
    given.outline.on_gpu |= scan_open_option(named.list, "Maps").gpu != NULL;
    if (given.outline.on_gpu)
        admit_gpu_arrays("operator", self->core, self->residence, &self->settings);
    if (!is_alive(self))
        create_core(self);
    set_maps(self, parts);

    const gw_status status = gw_operator_set_scan(self->core, &given.points, &given.facts);
    self->has_points &= status >= GW_OK || status == GW_ERROR_POINTS || status == GW_ERROR_ARGUMENT;
    check(status);
    self->has_points = self->is_counted = true;
    self->scan = given.outline;
    check_and_warn(&self->settings, status);
}

void imaging_prepare(imaging *self, const mxArray *parts, const array *data, int64_t batch) {
    settings *wanted = &self->settings;
    if (data && data->gpu)
        admit_gpu_arrays("operator", self->core, self->residence, &self->settings);
    const gw_precision precision = data ? array_precision(data) : wanted->precision;
    if (precision != wanted->precision || (self->coils == 0 && batch > wanted->options.batch)) {
        imaging_forget(self);
        wanted->precision = precision;
        wanted->options.batch = batch > 0 ? batch : 1;
    }
    if (!is_alive(self) || !self->has_points)
        set_points(self, parts);
    set_maps(self, parts);
}

imaging *imaging_open(arguments in) {
    imaging *self = imaging_find(in.value[0]);
    if (!self->is_counted)
        set_points(self, in.value[1]);
    return self;
}

mxArray *command_operator(arguments in) {
    const point_argument points = trajectory_open(in.value[0]);
    settings wanted = trajectory_settings(2, &points, in.value[1]);
    own_option own[] = {{"Maps", NULL}, SCAN_OPTIONS, {0}};
    settings_read_options(&wanted, in, 2, OPERATOR_OPTIONS, own);
    const array maps = scan_open_option(own, "Maps");
    const int64_t coils = scan_count_coils(&wanted, &maps);
    if (coils > 0) {
        /* The maps give the default precision, which the options may then overrule. */
        wanted.precision = array_precision(&maps);
        settings_read_options(&wanted, in, 2, OPERATOR_OPTIONS, own);
    }
    imaging *self = allocate_lasting(sizeof *self);
    *self = (imaging){.settings = wanted, .coils = coils};
    return handle_create(self, imaging_destroy);
}

mxArray *command_set_operator(arguments in) {
    imaging *self = imaging_find(in.value[0]);
    own_option own[] = {SCAN_OPTIONS, {0}};
    settings_read_options(&(settings){0}, in, 2, 0, own);
    set_points(self, in.value[1]);
    const shape image = scan_image_shape(&self->settings, &self->scan);
    shape size = {0};
    shape_append(&size, self->scan.layout.count * (self->coils > 0 ? self->coils : 1));
    shape_append(&size, shape_count(&image));
    return shape_to_row(&size);
}

mxArray *command_outline_operator(arguments in) {
    const settings *wanted = &imaging_find(in.value[0])->settings;
    const shape modes = problem_modes(wanted);
    const field fields[] = {
        {"Modes", shape_to_row(&modes)}, {"Options", settings_write_options(wanted, NULL)}, {0}};
    return create_struct(fields);
}

mxArray *command_describe_operator(arguments in) {
    imaging *self = imaging_find(in.value[0]);
    imaging_prepare(self, in.value[1], NULL, 1);
    const settings *wanted = &self->settings;
    const gw_plan_info info = describe(self);
    const shape modes = problem_modes(wanted);
    const field fields[] = {
        {"Modes", shape_to_row(&modes)},
        {"Points", mxCreateDoubleScalar((double)self->scan.layout.count)},
        {"Coils", mxCreateDoubleScalar((double)self->coils)},
        {"Precision", mxCreateString(precision_name(wanted->precision))},
        {"Device", mxCreateString(self->residence.on_gpu ? "gpu" : "cpu")},
        {"Tolerance", mxCreateDoubleScalar(info.tolerance)},
        {"Parts", mxCreateDoubleScalar((double)info.parts)},
        {"Bytes", mxCreateDoubleScalar((double)info.bytes)},
        /* A null name ends the struct. */
        {self->scan.frames ? "Frames" : NULL, mxCreateDoubleScalar((double)self->scan.frames)},
        {self->scan.rank ? "Rank" : NULL, mxCreateDoubleScalar((double)self->scan.rank)},
        {0}};
    return create_struct(fields);
}
