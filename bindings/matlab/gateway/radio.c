/* The package gridwave.radio. */
#include <gridwave/radio.h>
#include <stdlib.h>

#include "commands.h"
#include "gpu.h"
#include "handles.h"
#include "plan.h"

typedef struct radio {
    settings settings;
    gw_radio_field field;
    shape visibilities; /* of one correlation */
    shape flag_sets;    /* the axes of the flags that count correlations */
    bool has_observation, observation_on_gpu;
    gw_radio_plan *core; /* of a Plan, from its first observation on */
    residence residence;
} radio;

/* ---- The field ---- */

/* A scalar stands for both axes. */
static void read_angles(const mxArray *value, const char *name, const char *id, double pair[2]) {
    if (read_numbers(value, name, id, 2, pair) == 1)
        pair[1] = pair[0];
}

static bool is_off(const own_option *own, const char *name) {
    const mxArray *value = own_value(own, name);
    return value && !read_switch(value, name);
}

#define FIELD_OPTIONS                                                                              \
    {.name = "Center"}, {.name = "DivideByN"}, {                                                   \
        .name = "WTerm"                                                                            \
    }

/* The pixel size is argument `first`, and the options follow it. */
static radio read_field(arguments in, int first, int shared, gw_precision precision,
                        own_option *own) {
    radio self = {.settings.precision = precision, .field.size = sizeof self.field};
    settings_read_options(&self.settings, in, first + 1,
                          OPTION_TOLERANCE | RESOURCE_OPTIONS | shared, own);
    read_angles(in.value[first], "pixelSize", INVALID_ARGUMENT, self.field.pixel_size);
    if (self.field.pixel_size[0] <= 0 || self.field.pixel_size[1] <= 0)
        fail(INVALID_ARGUMENT, "pixelSize must be positive");
    if (own_value(own, "Center"))
        read_angles(own_value(own, "Center"), "Center", INVALID_OPTION, self.field.center);
    self.field.without_division = is_off(own, "DivideByN");
    self.field.without_w = is_off(own, "WTerm");
    return self;
}

static void read_pixels(const mxArray *value, radio *self) {
    if (read_integers(value, "pixels", INVALID_ARGUMENT, 2, 0, self->field.pixels) == 1)
        self->field.pixels[1] = self->field.pixels[0];
}

static shape image_shape(const radio *self) {
    return (shape){2, {(mwSize)self->field.pixels[0], (mwSize)self->field.pixels[1]}};
}

/* ---- Arrays ---- */

/* The axes that count correlations, after the two of `one`. */
static shape correlations_of(const array *given, const shape *one, const char *axes) {
    if (shape_extent(&given->size, 0) != shape_extent(one, 0) ||
        shape_extent(&given->size, 1) != shape_extent(one, 1))
        fail(SIZE_MISMATCH, "%s is %s, but must start with %s (%s)", given->name,
             shape_format(&given->size).text, shape_format(one).text, axes);
    return shape_tail(&given->size, 2);
}

/* With one channel a row may stand for a column, and with one row the reverse. */
static bool is_whole_vector(const radio *self, const array *given) {
    return shape_is_vector(&given->size) && shape_is_vector(&self->visibilities) &&
           given->count == shape_count(&self->visibilities);
}

static shape sets_of(const radio *self, const array *given) {
    const bool both_empty =
        shape_is_empty_matrix(&given->size) && shape_count(&self->visibilities) == 0;
    if (both_empty || is_whole_vector(self, given))
        return (shape){0};
    return correlations_of(given, &self->visibilities, "rows by channels");
}

/* Gives flags or weights a value for each row and channel. */
static array expand(const radio *self, const array *given) {
    const shape sets = shape_tail(&given->size, 2), whole = shape_join(self->visibilities, &sets);
    array expanded = *given;
    if (!is_whole_vector(self, given) && !array_expand(given, &whole, &expanded))
        fail(SIZE_MISMATCH, "%s is %s, but must expand to %s (rows by channels)", given->name,
             shape_format(&given->size).text, shape_format(&self->visibilities).text);
    return expanded;
}

/* Flags and weights are one set for all correlations, or have the same axes as those. */
static void check_sets(const radio *self, const char *name, const shape *sets, const shape *batch) {
    for (int axis = 0; axis < MAX_RANK && shape_count(sets) != 1; axis++)
        if (shape_extent(sets, axis) != shape_extent(batch, axis)) {
            const shape own = shape_join(self->visibilities, sets);
            const shape whole = shape_join(self->visibilities, batch);
            fail(SIZE_MISMATCH, "%s is %s, but the visibilities are %s", name,
                 shape_format(&own).text, shape_format(&whole).text);
        }
}

/* Whether flags or weights are given. [] stands for none. */
static bool open_optional(const mxArray *value, const char *name, array *opened) {
    *opened = value ? array_open(value, name) : (array){0};
    return value && !shape_is_empty_matrix(&opened->size);
}

static const uint8_t *read_flags(const array *given) {
    const array flags = given->class_id == mxLOGICAL_CLASS
                            ? *given
                            : array_open(evaluate("logical", given->source), given->name);
    return flags.gpu ? gpu_values(&flags, mxREAL) : mxGetData(flags.source);
}

/* Notes in *self its shapes, and whether it is on the GPU. */
static gw_radio_observation read_observation(const mxArray *uvw, const mxArray *frequencies,
                                             const mxArray *flags, radio *self) {
    const point_argument baselines = points_open(uvw, "uvw");
    const array channels = array_open(frequencies, "frequencies");
    if (channels.count > 0 && !shape_is_vector(&channels.size))
        fail(SIZE_MISMATCH, "frequencies must be a vector, not %s",
             shape_format(&channels.size).text);
    gw_radio_observation observation = {sizeof observation, points_read(&baselines, 3),
                                        channels.count,
                                        .frequencies = array_real_values(&channels, GW_DOUBLE)};
    self->visibilities = (shape){2, {(mwSize)observation.baselines.count, (mwSize)channels.count}};
    self->flag_sets = (shape){0};
    array given;
    if (open_optional(flags, "Flags", &given)) {
        const array each = expand(self, &given);
        self->flag_sets = sets_of(self, &each);
        observation.flag_sets = shape_count(&self->flag_sets);
        observation.flags = each.count > 0 ? read_flags(&each) : NULL;
    }
    self->observation_on_gpu = points_on_gpu(&baselines) || channels.gpu || given.gpu;
    return observation;
}

/* The arrays of one call, as the library takes them. */
typedef struct data {
    gw_radio_direction direction;
    int64_t batch, weight_sets;
    const void *weights, *input;
    shape result_size;
    bool on_gpu;
} data;

static data read_data(const radio *self, bool predicts, const array *input,
                      const mxArray *weights) {
    const gw_precision precision = self->settings.precision;
    const shape image = image_shape(self);
    const shape batch =
        predicts ? correlations_of(input, &image, "the plan's pixels") : sets_of(self, input);
    check_sets(self, "Flags", &self->flag_sets, &batch);
    data read = {predicts ? GW_RADIO_PREDICT : GW_RADIO_DIRTY, shape_count(&batch),
                 .input = predicts ? array_real_values(input, precision)
                                   : array_complex_values_as(input, precision),
                 .result_size = shape_join(predicts ? self->visibilities : image, &batch)};
    array given;
    if (open_optional(weights, "Weights", &given)) {
        const array each = expand(self, &given);
        const shape sets = sets_of(self, &each);
        check_sets(self, "Weights", &sets, &batch);
        read.weight_sets = shape_count(&sets);
        read.weights = array_real_values(&each, precision);
    }
    read.on_gpu = self->observation_on_gpu || input->gpu || given.gpu;
    return read;
}

static result create_result(const radio *self, const data *given) {
    return result_create(given->result_size, class_of(self->settings.precision),
                         given->direction == GW_RADIO_PREDICT ? mxCOMPLEX : mxREAL, given->on_gpu);
}

/* ---- One-shot calls ---- */

static mxArray *run_once(arguments in, bool predicts) {
    const array input = array_open(in.value[2], predicts ? "image" : "visibilities");
    own_option own[] = {{.name = "Weights"}, {.name = "Flags"}, FIELD_OPTIONS, {0}};
    radio self = read_field(in, predicts ? 3 : 4, 0, array_precision(&input), own);
    for (int axis = 0; axis < 2 && predicts; axis++)
        self.field.pixels[axis] = shape_extent(&input.size, axis);
    if (!predicts)
        read_pixels(in.value[3], &self);
    const gw_radio_observation observation =
        read_observation(in.value[0], in.value[1], own_value(own, "Flags"), &self);
    const data given = read_data(&self, predicts, &input, own_value(own, "Weights"));
    if (given.on_gpu)
        settings_require_gpu(&self.settings);
    gw_options options = settings_library_options(&self.settings);
    options.batch = given.batch;
    const result output = create_result(&self, &given);
    if (given.batch > 0)
        check_and_warn(&self.settings, gw_radio(self.settings.precision, &self.field, &observation,
                                                given.direction, given.weights, given.weight_sets,
                                                given.input, output.values, &options));
    return result_finish(output);
}

mxArray *command_radio_dirty(arguments in) {
    return run_once(in, false);
}

mxArray *command_radio_predict(arguments in) {
    return run_once(in, true);
}

/* ---- gridwave.radio.Plan ---- */

static bool is_alive(const radio *self) {
    return self->core && residence_is_intact(self->residence);
}

static void forget(radio *self) {
    gw_radio_destroy(self->core);
    self->core = NULL;
    self->has_observation = false;
}

static void destroy(void *object) {
    forget(object);
    free(object);
}

static radio *find(const mxArray *handle) {
    radio *self = handle_find(handle, destroy);
    if (!self)
        fail(STALE_HANDLE, "the plan has been deleted; make a new one");
    return self;
}

static gw_radio_info describe(const radio *self) {
    gw_radio_info info = {.size = sizeof info};
    check(gw_radio_describe(self->core, &info));
    return info;
}

mxArray *command_radio_plan(arguments in) {
    const point_argument baselines = points_open(in.value[0], "uvw");
    own_option own[] = {{.name = "Flags"}, FIELD_OPTIONS, {0}};
    radio wanted = read_field(in, 2, OPTION_PRECISION, array_precision(&baselines.part[0]), own);
    read_pixels(in.value[1], &wanted);
    wanted.settings.options.batch = 0; /* which is no option here, and must not be saved */
    radio *self = allocate_lasting(sizeof *self);
    *self = wanted;
    return handle_create(self, destroy);
}

static void set_observation(radio *self, const mxArray *arrays) {
    if (!mxIsCell(arrays) || mxGetNumberOfElements(arrays) != 3)
        fail(INVALID_ARGUMENT, "a radio plan takes baselines, frequencies and flags");
    radio next = *self;
    const gw_radio_observation observation = read_observation(
        cell_element(arrays, 0), cell_element(arrays, 1), cell_element(arrays, 2), &next);
    if (next.observation_on_gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    if (!is_alive(self)) {
        forget(self);
        const gw_options options = settings_library_options(&self->settings);
        check(gw_radio_create(&self->core, self->settings.precision, &self->field, &options));
        self->residence = residence_on(describe(self).device);
    }
    const gw_status status = gw_radio_set_observation(self->core, &observation);
    self->has_observation &= status == GW_ERROR_POINTS || status == GW_ERROR_ARGUMENT;
    /* Should the warning be an error, the next call sets the object's previous arrays again. */
    check_and_warn(&self->settings, status);
    self->has_observation = true;
    self->visibilities = next.visibilities;
    self->flag_sets = next.flag_sets;
    self->observation_on_gpu = next.observation_on_gpu;
}

/* The object passes its arrays with each call, so that the library's plan can be made again. */
static radio *find_ready(arguments in) {
    radio *self = find(in.value[0]);
    if (!is_alive(self) || !self->has_observation)
        set_observation(self, in.value[1]);
    return self;
}

mxArray *command_radio_observe(arguments in) {
    set_observation(find(in.value[0]), in.value[1]);
    return NULL;
}

mxArray *command_radio_apply(arguments in) {
    radio *self = find_ready(in);
    const bool predicts = read_number(in.value[2], "predicts") != 0;
    const array input = array_open(in.value[3], predicts ? "image" : "visibilities");
    own_option own[] = {{.name = "Weights"}, {0}};
    settings_read_options(&(settings){0}, in, 4, 0, own);
    const data given = read_data(self, predicts, &input, own->value);
    if (given.on_gpu)
        admit_gpu_arrays("plan", self->core, self->residence, &self->settings);
    const result output = create_result(self, &given);
    check(gw_radio_execute(self->core, given.direction, given.batch, given.weights,
                           given.weight_sets, given.input, output.values));
    return result_finish(output);
}

static mxArray *create_pair(const double pair[2]) {
    mxArray *row = mxCreateDoubleMatrix(1, 2, mxREAL);
    for (int axis = 0; axis < 2; axis++)
        ((double *)mxGetData(row))[axis] = pair[axis];
    return row;
}

mxArray *command_radio_outline(arguments in) {
    const radio *self = find(in.value[0]);
    const shape pixels = image_shape(self);
    const field own[] = {{"Center", create_pair(self->field.center)}, {0}};
    const field fields[] = {{"Options", settings_write_options(&self->settings, own)},
                            {"Pixels", shape_to_row(&pixels)},
                            {"PixelSize", create_pair(self->field.pixel_size)},
                            {"DivideByN", mxCreateLogicalScalar(!self->field.without_division)},
                            {"WTerm", mxCreateLogicalScalar(!self->field.without_w)},
                            {0}};
    return create_struct(fields);
}

mxArray *command_radio_describe(arguments in) {
    const radio *self = find_ready(in);
    const gw_radio_info info = describe(self);
    const shape pixels = image_shape(self),
                grid = {2, {(mwSize)info.grid[0], (mwSize)info.grid[1]}};
    const field fields[] = {
        {"Visibilities", shape_to_row(&self->visibilities)},
        {"Pixels", shape_to_row(&pixels)},
        {"Precision", mxCreateString(precision_name(self->settings.precision))},
        {"Device", mxCreateString(info.device == GW_DEVICE_CPU ? "cpu" : "gpu")},
        {"Tolerance", mxCreateDoubleScalar(info.tolerance)},
        {"Planes", mxCreateDoubleScalar((double)info.planes)},
        {"Grid", shape_to_row(&grid)},
        {"Width", mxCreateDoubleScalar(info.width)},
        {"WWidth", mxCreateDoubleScalar(info.w_width)},
        {"Bytes", mxCreateDoubleScalar((double)info.bytes)},
        {0}};
    return create_struct(fields);
}
