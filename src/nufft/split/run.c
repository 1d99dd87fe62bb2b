/* Runs a split transform: the loops over its parts, its items and its batch. */
#include "nufft/real.h"
#include "nufft/split/pass.h"

typedef gw_split_pass pass;

enum {
    FIRST_REALS = 4096 /* of an input, which mostly show its magnitude */
};

/* ---- The loops ---- */

static gw_portion portion_of(const pass *self, int side, int64_t item, int64_t group,
                             int64_t index) {
    return gw_has_points(self->split, side) ? gw_chunk_of(self->split, side, group, index)
                                            : (gw_portion){group, item, 0};
}

/* Fills `middle` from the pile of a group of the input that begins with portion `first`. */
static gw_status take_pile(pass *self, int64_t item, int64_t group, int64_t first, int64_t other,
                           void *middle) {
    const int64_t end =
        gw_min(first + self->split->cut.pile, gw_portions_in(self->split, self->from, group));
    for (int64_t i = first; i < end; i++)
        GW_TRY(gw_split_take(self, portion_of(self, self->from, item, group, i), other,
                             i + 1 == end ? middle : NULL));
    return GW_OK;
}

/* Fills the middle array from a whole group of the input. */
static gw_status take_group(pass *self, int64_t item, int64_t group, int64_t other) {
    const int64_t portions = gw_portions_in(self->split, self->from, group);
    const int64_t pile = self->split->cut.pile;
    const size_t bytes = (size_t)self->split->cut.buffers[GW_MIDDLE];
    const gw_extent extent = gw_pass_extent(
        self, (int64_t)(bytes / gw_complex_bytes(self->split->problem->precision)), 3);
    gw_adding sum = {gw_pass_buffer(self, GW_MIDDLE_TERMS), gw_pass_buffer(self, GW_MIDDLE),
                     .carries = gw_pass_buffer(self, GW_MIDDLE_CARRIES)};
    if (portions == 0)
        return gw_clear(self->context, sum.sums, bytes);
    for (int64_t i = 0; i < portions; i += pile) {
        GW_TRY(take_pile(self, item, group, i, other, i == 0 ? sum.sums : (void *)sum.terms));
        sum.begins = i == pile;
        if (i > 0)
            GW_TRY(GW_RUN_STEP(split, self->context, add, extent, &sum));
    }
    return GW_OK;
}

/* The groups of a side that belong to an item. */
typedef struct range {
    int64_t first, end;
} range;

static range groups_of(const pass *self, int side, int64_t item) {
    if (side == GW_AT_POINTS && !gw_has_regions(self->split))
        return (range){item, item + 1};
    return (range){0, gw_product(self->split->cut.groups[side])};
}

/* Completes some portions of a group of the output. */
static gw_status complete(pass *self, int64_t item, int64_t group, range portions) {
    const bool has_regions = gw_has_regions(self->split);
    const range inputs = groups_of(self, self->from, item);
    const int64_t terms =
        has_regions ? self->split->sides[self->from].groups : inputs.end - inputs.first;
    for (int64_t input = inputs.first, term = 0; input < inputs.end; input++) {
        if (has_regions && gw_portions_in(self->split, self->from, input) == 0)
            continue;
        GW_TRY(take_group(self, item, input, group));
        for (int64_t i = portions.first; i < portions.end; i++)
            GW_TRY(gw_split_give(self, portion_of(self, !self->from, item, group, i), input, term,
                                 terms));
        term++;
    }
    return GW_OK;
}

/* Adds each pile in turn to all the classes of the caller's modes. */
static gw_status add_piles(pass *self, int64_t item) {
    const gw_split *split = self->split;
    const range inputs = groups_of(self, GW_AT_POINTS, item);
    for (int64_t input = inputs.first, term = 0; input < inputs.end; input++) {
        const int64_t chunks = gw_portions_in(split, GW_AT_POINTS, input);
        for (int64_t first = 0; first < chunks; first += split->cut.pile, term++)
            for (int64_t group = 0; group < split->sides[GW_AT_MODES].groups; group++) {
                GW_TRY(take_pile(self, item, input, first, group, gw_pass_buffer(self, GW_MIDDLE)));
                GW_TRY(gw_split_give(self, (gw_portion){group, item, 0}, input, term, 0));
            }
    }
    return GW_OK;
}

static gw_status run_item(pass *self, int64_t item) {
    const int to = !self->from;
    const bool by_chunks = self->split->cut.by_chunks[to];
    if (by_chunks && !gw_has_points(self->split, to) &&
        (gw_has_regions(self->split) || gw_portions_in(self->split, GW_AT_POINTS, item) > 0))
        return add_piles(self, item);
    const range groups = groups_of(self, to, item);
    for (int64_t group = groups.first; group < groups.end; group++) {
        const int64_t portions = gw_portions_in(self->split, to, group);
        const int64_t together = by_chunks ? 1 : portions;
        for (int64_t first = 0; first < portions; first += together)
            GW_TRY(complete(self, item, group, (range){first, first + together}));
    }
    return GW_OK;
}

/* ---- Transforms ---- */

static int64_t items_of(const gw_split *split) {
    return gw_has_regions(split) ? 1 : split->sides[GW_AT_POINTS].stock.groups;
}

/* The values of a side in one transform. */
static int64_t length_of(const gw_split *split, int side) {
    return gw_has_points(split, side) ? split->sides[side].stock.points.count
                                      : items_of(split) * split->problem->mode_count;
}

/* An item of the input, as the coordinates of points. Returns their dimension. */
static int reals_of(const pass *self, int64_t item, gw_points *reals) {
    const gw_split *split = self->split;
    const gw_selection *input = &self->arrays[self->from];
    int64_t first = 0, count = length_of(split, self->from);
    if (!gw_has_regions(split)) {
        const int64_t *starts = split->sides[GW_AT_POINTS].stock.starts;
        const bool at_points = self->from == GW_AT_POINTS;
        first = at_points ? starts[item] : item * split->problem->mode_count;
        count = at_points ? starts[item + 1] - first : split->problem->mode_count;
    }
    const gw_precision precision = split->problem->precision;
    const int64_t parts = input->is_real ? 1 : 2, stride = parts * input->spacing[0];
    const char *start =
        (char *)input->callers + (size_t)(first * stride) * gw_real_bytes(precision);
    if (stride == parts) {
        *reals = (gw_points){parts * count, precision, {start}, {1}};
        return 1;
    }
    *reals =
        (gw_points){count, precision, {start, start + gw_real_bytes(precision)}, {stride, stride}};
    return (int)parts;
}

/* A GPU's pipelines cannot gauge (device/gauge.h) the chunks of a pile, nor the middle array of a
 * type 3 or of a slab, which holds amplified values. */
static bool pipelines_gauge(const pass *self) {
    return !gw_on_cpu(self->context) && !gw_has_regions(self->split) &&
           (self->from == GW_AT_MODES || self->split->cut.pile == 1);
}

static gw_status find_largest(const pass *self, int dim, gw_points reals, double *largest) {
    gw_survey survey;
    GW_TRY(gw_take_survey(self->resident[self->from] ? self->context : self->split->traffic.host,
                          dim, &reals, &survey));
    *largest = 0;
    for (int axis = 0; axis < dim && survey.first_bad < 0; axis++)
        *largest = fmax(*largest, fmax(-survey.low[axis], survey.high[axis]));
    return GW_OK;
}

/* Otherwise an input of extreme magnitude is scaled as it is read. Nothing amplifies the strengths
 * of a type 1 beyond its result, so its first ones settle it if they are ordinary. */
static gw_status gauge(const pass *self, int64_t item, double *scale) {
    gw_points reals;
    const int dim = reals_of(self, item, &reals);
    const double most = ldexp(1, gw_ordinary_range(reals.precision));
    double largest = 0;
    *scale = 1;
    if (reals.count == 0 || pipelines_gauge(self))
        return GW_OK;
    if (!gw_has_points(self->split, !self->from) && reals.count > FIRST_REALS)
        GW_TRY(find_largest(self, dim, gw_some_points(reals, dim, 0, FIRST_REALS), &largest));
    if (largest < 1 / most || largest > most)
        GW_TRY(find_largest(self, dim, reals, &largest));
    *scale = largest > most ? 1 / most : largest > 0 && largest < 1 / most ? most : 1;
    return GW_OK;
}

static gw_status run_transform(pass *self) {
    gw_selection *input = &self->arrays[self->from], *output = &self->arrays[!self->from];
    const double scales[2] = {input->scale, output->scale};
    for (int64_t item = 0; item < items_of(self->split); item++) {
        double scale;
        GW_TRY(gauge(self, item, &scale));
        input->scale = scales[0] * scale;
        output->scale = scales[1] / scale;
        GW_TRY(run_item(self, item));
    }
    return GW_OK;
}

/* Row `row` of the caller's array of a side. */
static gw_selection array_of(const gw_split *split, int side, const void *array, int64_t row) {
    const gw_problem *problem = split->problem;
    gw_selection whole = {.is_real =
                              (side == GW_AT_POINTS ? gw_real_points : gw_real_modes)(problem),
                          .spacing = {1, 1, 1},
                          .scale = 1};
    whole.callers = (char *)array + (size_t)(row * length_of(split, side)) *
                                        gw_element_bytes(problem->precision, whole.is_real);
    if (gw_has_points(split, side))
        return whole;
    whole.band = gw_band_of(problem);
    if (problem->options.spread_only) /* whose pipeline has the caller's order */
        whole.band.order = GW_ORDER_CENTERED;
    if (problem->options.half_modes && problem->type == 2)
        whole.doubled = problem->modes[gw_axis_at(problem, 0)];
    return whole;
}

static int64_t uses_in_transform(const gw_split *split, int from) {
    const struct gw_split_side *in = &split->sides[from], *out = &split->sides[!from];
    if (split->problem->type != 3)
        return in->portions * out->portions;
    return in->portions * (split->cut.by_chunks[!from] ? out->portions : out->groups) +
           out->portions * in->groups;
}

static pass pass_for(gw_context *context, gw_split *split, int from, int64_t transforms) {
    const gw_problem *problem = split->problem;
    const int sign = gw_sign_from_modes(problem);
    return (pass){context,
                  split,
                  from,
                  from == GW_AT_MODES ? sign : -sign,
                  .share = gw_share_of(context),
                  .all_uses = transforms * uses_in_transform(split, from)};
}

/* Runs one transform between the pass's arrays. On host arrays it is complete on return. */
static gw_status run(pass *self) {
    gw_context *context = self->context;
    gw_split *split = self->split;
    if (gw_is_capturing(context))
        return GW_FAIL(GW_ERROR_STATE, "the plan is split to fit its memory, so a graph cannot "
                                       "capture it");
    int64_t longest = 0; /* of the portions that come from the host */
    for (int side = 0; side < 2; side++) {
        GW_TRY(gw_context_locate(context, self->arrays[side].callers, 1, "an array",
                                 &self->resident[side]));
        longest = gw_max(longest, gw_has_points(split, side) ? split->cut.chunk[side]
                                                             : gw_product(split->cut.sizes));
    }
    const bool uses_host = !self->resident[0] || !self->resident[1];
    if (!gw_on_cpu(context))
        GW_TRY(gw_traffic_begin(context, &split->traffic, split->problem->precision,
                                uses_host ? longest : 0));
    const size_t others = gw_split_wake(context, split);
    const gw_status status = run_transform(self);
    gw_split_rest(context, split, others);
    gw_enter_rounds(context, self->share, 0, 1, 1);
    return gw_traffic_end(context, &split->traffic, uses_host, status);
}

gw_status gw_split_run(gw_context *context, gw_split *split, bool adjoint, int64_t count,
                       const void *input, void *output) {
    const int from = (split->problem->type != 2) != adjoint ? GW_AT_POINTS : GW_AT_MODES;
    pass self = pass_for(context, split, from, count);
    for (int64_t row = 0; row < count; row++) {
        self.arrays[from] = array_of(split, from, input, row);
        self.arrays[!from] = array_of(split, !from, output, row);
        GW_TRY(run(&self));
    }
    return GW_OK;
}

/* The derivative along an axis is the transform of i k f(k). */
static gw_status run_derivative(pass *self, gw_gradient_call call, int64_t row, int axis) {
    const gw_split *split = self->split;
    const gw_problem *problem = split->problem;
    gw_selection *points = &self->arrays[GW_AT_POINTS], *modes = &self->arrays[GW_AT_MODES];
    const bool by_point = problem->options.layout == GW_LAST_AXIS_FASTEST;
    *points =
        array_of(split, GW_AT_POINTS, call.gradient, row * problem->dim + (by_point ? 0 : axis));
    if (by_point) {
        points->callers =
            (char *)points->callers + axis * gw_element_bytes(problem->precision, points->is_real);
        points->spacing[0] = problem->dim;
    }
    *modes = array_of(split, GW_AT_MODES, call.modes, row);
    modes->scale = gw_sign_from_modes(problem) * 2 * GW_PI / gw_problem_period(problem, axis).high;
    modes->sloped = true;
    modes->axis = gw_axis_at(problem, axis);
    modes->adds = call.adjoint && (axis > 0 || call.values);
    return run(self);
}

gw_status gw_split_gradient(gw_context *context, gw_split *split, gw_gradient_call call) {
    const int dim = split->problem->dim;
    pass self = pass_for(context, split, call.adjoint ? GW_AT_POINTS : GW_AT_MODES,
                         call.count * (dim + (call.values != NULL)));
    for (int64_t row = 0; row < call.count; row++) {
        if (call.values) {
            self.arrays[GW_AT_POINTS] = array_of(split, GW_AT_POINTS, call.values, row);
            self.arrays[GW_AT_MODES] = array_of(split, GW_AT_MODES, call.modes, row);
            GW_TRY(run(&self));
        }
        for (int axis = 0; axis < dim; axis++)
            GW_TRY(run_derivative(&self, call, row, axis));
    }
    return GW_OK;
}
