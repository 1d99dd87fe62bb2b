/* Moves one part between the caller's array and the middle array. */
#include "nufft/split/pass.h"

typedef gw_split_pass pass;

/* ---- The caller's arrays ---- */

/* The lowest frequency of a class along one of the caller's axes. */
static int64_t lowest_of(const gw_split *split, int64_t group, int axis) {
    return gw_group_place(split, GW_AT_MODES, group, axis) - split->problem->modes[axis] / 2;
}

static gw_selection select_class(const pass *self, gw_portion modes) {
    const gw_problem *problem = self->split->problem;
    gw_selection selection = self->arrays[GW_AT_MODES];
    selection.callers =
        (char *)selection.callers + (size_t)(modes.first * problem->mode_count) *
                                        gw_element_bytes(problem->precision, selection.is_real);
    for (int i = 0; i < 3; i++) {
        const int axis = gw_axis_at(problem, i);
        selection.counts[i] = self->split->cut.sizes[i];
        selection.lowest[i] = lowest_of(self->split, modes.group, axis);
        selection.spacing[i] = self->split->cut.groups[GW_AT_MODES][axis];
    }
    return selection;
}

static gw_selection select_chunk(const pass *self, int side, gw_portion chunk) {
    const uint32_t *picks = self->split->sides[side].stock.picks;
    gw_selection selection = self->arrays[side];
    selection.band = (gw_band){.counts = {INT64_MAX / 2, 1, 1}};
    selection.counts[0] = chunk.count;
    selection.counts[1] = selection.counts[2] = 1;
    selection.lowest[0] = chunk.first * selection.spacing[0];
    selection.picks = picks ? picks + chunk.first : NULL;
    return selection;
}

/* Reads a selection of the input into `packed`, or writes one of the output from there. */
static gw_status move(const pass *self, int side, gw_selection selection, void *packed, bool adds) {
    gw_context *context = self->context;
    gw_traffic *traffic = &self->split->traffic;
    const bool inward = side == self->from;
    const int64_t length = gw_product(selection.counts);
    selection.packed = packed;
    selection.adds |= adds;
    if (!self->resident[side])
        return gw_traffic_move(context, traffic, selection, inward,
                               packed == gw_pass_buffer(self, GW_VALUES) &&
                                   self->split->cut.has_twin[GW_VALUES]);
    if (selection.picks && !gw_on_cpu(context)) {
        GW_TRY(gw_traffic_bring(context, traffic, gw_pass_buffer(self, GW_PICKS), selection.picks,
                                (size_t)length * sizeof *selection.picks));
        selection.picks = gw_pass_buffer(self, GW_PICKS);
    }
    const gw_extent extent =
        gw_selection_extent(self->split->problem->precision, &selection, length);
    return inward ? GW_RUN_STEP(split, context, gather, extent, &selection)
                  : GW_RUN_STEP(split, context, scatter, extent, &selection);
}

static gw_status move_chunk(const pass *self, int side, gw_portion chunk, void *packed, bool adds) {
    return move(self, side, select_chunk(self, side, chunk), packed, adds);
}

/* Whether a selection of all the modes would only copy them on the device. */
static bool is_packed(const pass *self, const gw_selection *modes) {
    return self->resident[GW_AT_MODES] && gw_is_plain(modes) &&
           modes->band.order == GW_ORDER_CENTERED && !self->split->problem->options.half_modes;
}

/* Between the caller's modes and the middle array, which is of group `other` of the points. */
static gw_status move_modes(const pass *self, gw_portion modes, int64_t other, bool adds) {
    const gw_split *split = self->split;
    gw_selection part = select_class(self, modes);
    void *middle = gw_pass_buffer(self, GW_MIDDLE);
    if (!gw_has_slabs(&split->cut))
        return move(self, GW_AT_MODES, part, middle, adds);

    const int slowest = split->problem->dim - 1;
    const int64_t all = gw_product(split->cut.slicing.planes.modes),
                  layer = all / part.counts[slowest];
    gw_line_call call = {self->from == GW_AT_POINTS, self->sign, other, .middle = middle,
                         .rows = gw_pass_buffer(self, GW_ROWS)};
    for (; call.first < all; call.first += call.count) {
        call.count = gw_min(split->lines.job.group, all - call.first);
        part.counts[slowest] = call.count / layer;
        GW_TRY(gw_checkpoint(self->context, 0));
        if (!call.to_modes && is_packed(self, &part))
            call.rows = (char *)part.callers + (size_t)(call.first * part.counts[0]) *
                                                   gw_complex_bytes(split->problem->precision);
        else if (!call.to_modes)
            GW_TRY(move(self, GW_AT_MODES, part, call.rows, false));
        GW_TRY(gw_run_lines(self->context, &split->cut.slicing, &split->lines, call));
        GW_TRY(call.to_modes ? move(self, GW_AT_MODES, part, call.rows, adds) : GW_OK);
        part.lowest[slowest] += part.counts[slowest];
    }
    return GW_OK;
}

/* ---- Factors at the points ---- */

/* The middle mode of a class is the pipeline's k = 0. */
static gw_fold class_phase(const pass *self, int64_t group, int axis) {
    const gw_split *split = self->split;
    const int64_t middle = split->cut.sizes[gw_axis_at(split->problem, axis)] / 2;
    const int64_t mode =
        lowest_of(split, group, axis) + middle * split->cut.groups[GW_AT_MODES][axis];
    return gw_fold_make(0, gw_problem_period(split->problem, axis), (double)(self->sign * mode));
}

static gw_fold region_phase(const pass *self, int64_t region, int64_t other, int axis) {
    const gw_type3_geometry shape = gw_pair_geometry(self->split, GW_AT_POINTS, region, other);
    return gw_type3_point_rule(&shape, self->split->problem->dim, self->sign).phases[axis];
}

static gw_status weigh_frequencies(const pass *self, gw_portion chunk, int64_t other) {
    gw_context *context = self->context;
    const gw_split *split = self->split;
    const gw_type3_geometry shape = gw_pair_geometry(split, GW_AT_MODES, chunk.group, other);
    const gw_factor_rule rule =
        gw_type3_frequency_rule(&shape, split->problem->dim, self->sign, split->cut.spacings,
                                &split->sides[GW_AT_POINTS].pipeline.window);
    const gw_multiplication product = {.precision = split->problem->precision,
                                       .count = 1,
                                       .length = chunk.count,
                                       .scale = 1,
                                       .factors = gw_pass_buffer(self, GW_FACTORS),
                                       .input = gw_pass_buffer(self, GW_VALUES),
                                       .input_stride = chunk.count,
                                       .output = gw_pass_buffer(self, GW_VALUES)};
    GW_TRY(context->backend->make_factors(context, product.precision, &rule,
                                          &split->sides[GW_AT_MODES].points,
                                          gw_pass_buffer(self, GW_FACTORS)));
    return gw_multiply(context, &product);
}

/* Multiplies the values of the chunk that is loaded, for group `other` of the other side. */
static gw_status weigh(const pass *self, int side, gw_portion chunk, int64_t other) {
    const gw_split *split = self->split;
    if (side == GW_AT_MODES)
        return weigh_frequencies(self, chunk, other);
    gw_turning work = {split->sides[side].points, .values = gw_pass_buffer(self, GW_VALUES)};
    bool turns = false;
    for (int axis = 0; axis < split->problem->dim; axis++) {
        work.folds[axis] = split->problem->type != 3 ? class_phase(self, other, axis)
                                                     : region_phase(self, chunk.group, other, axis);
        turns |= work.folds[axis].scale != 0;
    }
    return turns ? GW_RUN_STEP(split, self->context, turn, gw_pass_extent(self, chunk.count, 4),
                               &work)
                 : GW_OK;
}

/* ---- The two steps ---- */

/* The chunks of a pile must have one scale, so a GPU does not gauge them. */
static gw_status spread_on_grid(pass *self, const gw_pipeline *pipeline, bool is_last) {
    gw_grid grid = pipeline->spectrum.grid;
    grid.accumulates = self->is_piling;
    if (self->split->cut.pile > 1 && grid.gauges) {
        GW_TRY(is_last ? gw_clear(self->context, grid.gauges, sizeof *grid.gauges) : GW_OK);
        grid.gauges = NULL;
    }
    self->is_piling = !is_last;
    return gw_gridding_on(self->context)
        ->spread(self->context, pipeline->gridder, 0, 1, gw_pass_buffer(self, GW_VALUES), &grid);
}

/* From the values of the chunk that is loaded to `middle`. */
static gw_status spread(pass *self, gw_pipeline *pipeline, void *middle) {
    const gw_spectrum *spectrum = &pipeline->spectrum;
    if (pipeline->choice.job.spread_only)
        return gw_pipeline_run(
            self->context, pipeline,
            (gw_pipeline_call){true, self->sign, 1, gw_pass_buffer(self, GW_VALUES), middle, NULL});
    GW_TRY(spread_on_grid(self, pipeline, middle != NULL));
    return middle
               ? gw_grid_to_modes(self->context, spectrum, self->sign, spectrum->job.group, middle)
               : GW_OK;
}

/* From the middle array to those values. Chunks share the FFT. */
static gw_status interpolate(pass *self, gw_pipeline *pipeline) {
    gw_context *context = self->context;
    const gw_spectrum *spectrum = &pipeline->spectrum;
    void *middle = gw_pass_buffer(self, GW_MIDDLE), *values = gw_pass_buffer(self, GW_VALUES);
    if (pipeline->choice.job.spread_only)
        return gw_pipeline_run(context, pipeline,
                               (gw_pipeline_call){false, self->sign, 1, middle, values, NULL});
    if (!self->is_on_grid)
        GW_TRY(gw_modes_to_grid(context, spectrum, self->sign, spectrum->job.group, middle));
    self->is_on_grid = true;
    return gw_gridding_on(context)->interpolate(context, pipeline->gridder, 0, 1, &spectrum->grid,
                                                values);
}

static gw_status load(pass *self, int side, gw_portion chunk) {
    gw_enter_rounds(self->context, self->share, self->uses++, 1, self->all_uses);
    GW_TRY(gw_checkpoint(self->context, self->split->cut.cost.seconds /
                                            (double)self->split->sides[side].portions /
                                            (double)self->split->sides[!side].groups));
    GW_TRY(gw_traffic_next_round(self->context, &self->split->traffic));
    return gw_split_load(self->context, self->split, side, chunk);
}

gw_status gw_split_take(pass *self, gw_portion portion, int64_t other, void *middle) {
    const int side = self->from;
    self->is_on_grid = false;
    if (!gw_has_points(self->split, side))
        return move_modes(self, portion, other, false);
    GW_TRY(load(self, side, portion));
    GW_TRY(move_chunk(self, side, portion, gw_pass_buffer(self, GW_VALUES), false));
    GW_TRY(weigh(self, side, portion, other));
    return spread(self, &self->split->sides[side].pipeline, middle);
}

gw_status gw_split_give(pass *self, gw_portion portion, int64_t other, int64_t term,
                        int64_t terms) {
    const int side = !self->from;
    if (!gw_has_points(self->split, side))
        return move_modes(self, portion, other, term > 0);
    GW_TRY(load(self, side, portion));
    GW_TRY(interpolate(self, &self->split->sides[side].pipeline));
    GW_TRY(weigh(self, side, portion, other));
    if (terms <= gw_longest_plain_sum(self->split->problem))
        return move_chunk(self, side, portion, gw_pass_buffer(self, GW_VALUES), term > 0);
    const gw_adding sum = {gw_pass_buffer(self, GW_VALUES), gw_pass_buffer(self, GW_VALUE_SUMS),
                           gw_pass_buffer(self, GW_VALUE_CARRIES), term == 1};
    const gw_extent extent = gw_pass_extent(self, portion.count, 3);
    GW_TRY(term == 0 ? gw_copy(self->context, sum.sums, sum.terms,
                               (size_t)portion.count * gw_complex_bytes(extent.precision))
                     : GW_RUN_STEP(split, self->context, add, extent, &sum));
    return term + 1 == terms ? move_chunk(self, side, portion, sum.sums, false) : GW_OK;
}
