/* Gives a transform its points: chooses between a direct sum and a grid, and keeps what a CUDA
 * graph still uses. */
#include "nufft/parts.h"

#include <stdlib.h>

/* A plan adapts to a batch only if more than this many of its transforms can then go together. That
 * keeps large plans as they are. */
static const int64_t FEW_TRANSFORMS = 4;

/* Where no grid fits, a sum that is quicker than this is taken without a search for parts. */
static const double QUICK_SECONDS = 0.01;

/* ---- Freeing ---- */

static void release_split(gw_context *context, gw_transform *self) {
    gw_split_destroy(context, self->split);
    self->split = NULL;
}

static void release_sum(gw_context *context, gw_transform *self) {
    gw_sum_destroy(context, self->sum);
    self->sum = NULL;
}

static void release_grids(gw_context *context, gw_transform *self) {
    gw_pipeline_release(context, &self->pipeline);
    gw_buffer_release(context, &self->kept.totals);
    gw_real_release(context, &self->real);
    gw_buffer_release(context, &self->sloped_modes);
    gw_buffer_release(context, &self->derivatives);
    gw_type3_destroy(context, self->type3);
    self->type3 = NULL;
}

/* Frees the first of a list, and returns the rest. */
static gw_transform *free_first(gw_context *context, gw_transform *self) {
    gw_transform *older = self->older;
    release_split(context, self);
    release_sum(context, self);
    release_grids(context, self);
    gw_drop_claim(self->claims);
    free(self);
    return older;
}

void gw_transform_destroy(gw_context *context, gw_transform *transform) {
    while (transform)
        transform = free_first(context, transform);
}

/* Kept grids stay if they hold anything, or if an older transform's graph may use them. */
void gw_transform_drop_points(gw_context *context, gw_transform *transform) {
    if (!transform)
        return;
    transform->error = 0;
    transform->motion = GW_STILL;
    release_split(context, transform);
    if (gw_is_claimed(transform->claims))
        return;
    release_sum(context, transform);
    if (gw_transform_holds_grid(transform) ||
        (transform->problem->options.keeps_grid && transform->older))
        gw_gridder_release(context, &transform->pipeline.gridder);
    else
        release_grids(context, transform);
}

/* ---- Choosing ---- */

typedef struct arrival {
    const gw_cloud *points, *frequencies;
    gw_budget budget;
    const gw_split_terms *terms; /* null for the whole transform */
} arrival;

static gw_status prepare_sum(gw_context *context, gw_transform *self, arrival given) {
    release_grids(context, self);
    self->error = gw_direct_error(self->problem);
    GW_TRY(gw_direct_reserve(context, self->problem, given.points, given.frequencies, &self->sum));
    return given.points->surveyed
               ? gw_direct_load(context, self->problem, *given.points, given.frequencies, self->sum)
               : GW_OK;
}

/* It lacks its bytes. */
static gw_cut_request request_for(const gw_problem *problem, const gw_cloud *points,
                                  const gw_cloud *frequencies, gw_split_terms terms) {
    gw_cut_request request = {
        problem, {*points}, .on_host = terms.on_host, .borrows = terms.borrows};
    if (problem->type == 3)
        request.clouds[GW_AT_MODES] = *frequencies;
    return request;
}

static double split_seconds(const gw_context *context, const gw_transform *self, arrival given) {
    gw_cut_request request =
        request_for(self->problem, given.points, given.frequencies, (gw_split_terms){0});
    request.bytes = fmin(given.budget.most, gw_usual_room(context, 0));
    gw_cut cut;
    return !context->aside && gw_find_cut(context, &request, &cut) ? cut.cost.seconds : INFINITY;
}

static bool beats(const gw_context *context, const gw_transform *self, arrival given,
                  gw_rival rival) {
    return gw_prefers_sum(context, self->problem, given.points, given.frequencies, given.budget,
                          rival);
}

/* Takes the status of the search for a grid, and its times. If none fits, the sum's rival is a
 * transform in parts. */
static bool prefers_sum(const gw_context *context, const gw_transform *self, arrival given,
                        gw_status found, double round_trip, double set_up) {
    if (found >= GW_OK)
        return beats(context, self, given, (gw_rival){round_trip / 2, set_up});
    return beats(context, self, given, (gw_rival){QUICK_SECONDS, 0}) ||
           (beats(context, self, given, (gw_rival){INFINITY, 0}) &&
            beats(context, self, given, (gw_rival){split_seconds(context, self, given), 0}));
}

static gw_status prepare_type3(gw_context *context, gw_transform *self, arrival given) {
    gw_type3_design design = {0};
    const gw_status found =
        gw_type3_design_for(context, self->problem, given.points, given.frequencies, given.budget,
                            self->type3, &design);
    const gw_choice *outer = &design.choice.outer, *inner = &design.choice.inner;
    if (prefers_sum(context, self, given, found, outer->round_trip + inner->round_trip,
                    outer->set_up + inner->set_up))
        return prepare_sum(context, self, given);
    GW_TRY(found);
    GW_TRY(gw_type3_prepare(context, self->problem, given.points, given.frequencies, &design,
                            &self->pipeline, &self->type3));
    release_sum(context, self);
    self->axes = gw_type3_axes(self->type3);
    self->error = gw_type3_error(self->type3);
    return GW_OK;
}

static bool same_choice(const gw_choice *a, const gw_choice *b) {
    return gw_same_job(&a->job, &b->job) && gw_same_method(a->method, b->method);
}

/* The problem that the pipeline of a type 1 or 2 solves. */
static const gw_problem *gridded(const gw_transform *self) {
    return self->problem->options.real ? &self->real.inner : self->problem;
}

/* With no points, a plan that keeps its grid still needs one. It takes that of one point. */
static gw_status prepare_type12(gw_context *context, gw_transform *self, arrival given) {
    const gw_problem *problem = self->problem;
    gw_cloud points = *given.points;
    const bool is_empty = points.points.count == 0;
    if (is_empty)
        points = gw_one_point();
    gw_choice choice = {0};
    const gw_status found =
        problem->options.real
            ? gw_real_choose(context, problem, points, given.budget, &self->real, &choice)
            : gw_type12_choose(context, problem, points, given.budget, &self->answers, &choice);
    if (prefers_sum(context, self, given, found, choice.round_trip, choice.set_up))
        return prepare_sum(context, self, given);
    GW_TRY(found);
    release_sum(context, self);
    if (problem->options.keeps_grid)
        GW_TRY(gw_kept_adapt(&self->kept, &self->pipeline, &choice));
    self->axes = gw_problem_axes(gridded(self));
    self->error = choice.error;
    if (self->motion == GW_MOVING && same_choice(&choice, &self->pipeline.choice)) {
        self->motion = GW_MOVED;
        return GW_OK;
    }

    if (problem->options.real)
        GW_TRY(gw_real_reserve(context, problem, &points, choice.job.group, &self->real));
    if (problem->options.real && points.surveyed)
        GW_TRY(gw_real_load(context, problem, &self->real, &points));
    gw_setting setting = gw_type12_setting(gridded(self), &points);
    setting.points = points.surveyed ? setting.points : NULL;
    GW_TRY(gw_pipeline_prepare(context, &self->pipeline, &choice, setting));
    gw_buffer_release(context, &self->real.mirrored);
    return problem->options.keeps_grid ? gw_kept_reserve(context, &self->kept, &self->pipeline)
                                       : GW_OK;
}

static gw_status prepare_split(gw_context *context, gw_transform *self, arrival given) {
    GW_TRY(gw_split_create(
        context, request_for(self->problem, given.points, given.frequencies, *given.terms),
        given.terms->beside, &self->split));
    self->axes = self->split->cut.axes;
    self->error = self->split->cut.error;
    return GW_OK;
}

static int64_t group_of(const gw_transform *self) {
    if (self->sum)
        return gw_direct_group(self->problem, self->sizes.points + self->sizes.modes);
    return self->sizes.items > 1 ? 1 : gw_max(self->pipeline.choice.job.group, 1);
}

static gw_status prepare(gw_context *context, gw_transform *self, arrival given) {
    const gw_problem *problem = self->problem;
    const int64_t items = given.points->division.items, count = given.points->points.count;
    const int64_t modes =
        problem->type == 3 ? given.frequencies->points.count : items * problem->mode_count;
    if (modes == 0 || (count == 0 && !problem->options.keeps_grid))
        gw_transform_drop_points(context, self);
    else
        GW_TRY((given.terms          ? prepare_split
                : problem->type == 3 ? prepare_type3
                                     : prepare_type12)(context, self, given));
    if (!given.terms)
        release_split(context, self);
    self->motion = self->motion == GW_MOVED ? GW_MOVED : GW_STILL;
    self->surveyed[0] = *given.points;
    if (given.frequencies)
        self->surveyed[1] = *given.frequencies;
    self->starts = given.points->division.starts;
    const double round_trip = self->split ? 2 * self->split->cut.cost.seconds / (double)items
                                          : self->pipeline.choice.round_trip;
    self->sizes = (gw_sizes){items, count, modes, 1, round_trip, self->split != NULL};
    self->sizes.group = group_of(self);
    return GW_OK;
}

/* ---- New points ---- */

/* Kept grids pass to the newer transform. The older one's graphs go on using them. */
static void pass_grids(gw_transform *from, gw_transform *to) {
    to->kept = from->kept;
    to->pipeline = from->pipeline;
    to->pipeline.gridder = NULL;
    from->kept = (gw_kept_grid){0};
    from->pipeline.spectrum = (gw_spectrum){0};
}

static gw_status receive(gw_context *context, const gw_problem *problem, arrival given,
                         gw_transform **transform) {
    gw_transform *before = *transform;
    for (gw_transform *newer = before; newer && newer->older && !context->aside;) {
        if (gw_is_claimed(newer->older->claims))
            newer = newer->older;
        else
            newer->older = free_first(context, newer->older);
    }
    if (before && !gw_is_claimed(before->claims) && !context->aside)
        return prepare(context, before, given);

    gw_transform *self = calloc(1, sizeof *self);
    if (!self)
        return GW_OUT_OF_HOST_MEMORY;
    self->problem = problem;
    self->older = before;
    if (before && problem->options.keeps_grid)
        pass_grids(before, self);
    const gw_status status = prepare(context, self, given);
    *transform = status == GW_ERROR_ARGUMENT ? free_first(context, self) : self;
    return status;
}

gw_status gw_transform_set_points(gw_context *context, const gw_problem *problem,
                                  const gw_cloud *points, const gw_cloud *frequencies,
                                  gw_budget budget, gw_transform **transform) {
    return receive(context, problem, (arrival){points, frequencies, budget, NULL}, transform);
}

gw_status gw_transform_split(gw_context *context, const gw_problem *problem, const gw_cloud *points,
                             const gw_cloud *frequencies, gw_split_terms terms,
                             gw_transform **transform) {
    return receive(context, problem, (arrival){points, frequencies, .terms = &terms}, transform);
}

gw_status gw_name_parts(const gw_context *context, const gw_problem *problem,
                        const gw_cloud *points, const gw_cloud *frequencies, gw_split_terms terms,
                        double whole) {
    gw_cut_request request = request_for(problem, points, frequencies, terms);
    request.bytes = gw_usual_room(context, (double)context->bytes + terms.beside);
    return gw_refuse_cut(context, request, whole);
}

/* Neither a sum nor the phases of a real transform can take points back, and a graph keeps those of
 * a plan that is not asynchronous. */
bool gw_transform_may_move(const gw_context *context, const gw_transform *transform, int64_t count,
                           bool surveying) {
    return !gw_on_cpu(context) && transform && transform->problem->type != 3 && !transform->split &&
           transform->error > 0 && transform->sizes.points == count && count > 0 &&
           !(surveying &&
             (transform->sum || transform->real.halved || gw_is_claimed(transform->claims)));
}

gw_status gw_transform_move(gw_context *context, gw_transform *transform, gw_cloud points,
                            bool surveying) {
    const gw_problem *problem = transform->problem;
    transform->motion = surveying ? GW_MOVING : GW_STILL;
    if (!surveying)
        GW_TRY(context->backend->claim_for_graph(context, &transform->claims));
    if (problem->options.real)
        GW_TRY(gw_real_load(context, problem, &transform->real, &points));
    if (!transform->sum)
        return gw_pipeline_move(context, &transform->pipeline,
                                gw_type12_setting(gridded(transform), &points), surveying);
    /* A survey that nothing waits for notes a bad point. */
    GW_TRY(context->backend->begin_survey(context, problem->dim, &points.points));
    return gw_direct_load(context, problem, points, NULL, transform->sum);
}

void gw_transform_move_back(gw_context *context, gw_transform *transform) {
    transform->motion = GW_STILL;
    gw_gridding_on(context)->move_back(transform->pipeline.gridder);
}

bool gw_transform_has_moved(const gw_transform *transform) {
    return transform->motion == GW_MOVED;
}

/* ---- A larger batch ---- */

/* A grid may now be quicker. It is made from the sum's own copy of the points. */
static void choose_again(gw_context *context, gw_transform **transform, gw_budget budget) {
    gw_transform *self = *transform, *other = NULL;
    const gw_problem *problem = self->problem;
    gw_cloud sets[2] = {self->surveyed[0], self->surveyed[1]};
    for (int set = 0; set < (problem->type == 3 ? 2 : 1); set++)
        sets[set].points = gw_direct_points(problem, self->sum, set);
    gw_status status = gw_transform_set_points(context, problem, sets, sets + 1, budget, &other);
    if (status >= GW_OK && !sets->surveyed && !other->sum)
        status = gw_transform_move(context, other, *sets, false);
    if (status < GW_OK || other->sum) {
        gw_transform_destroy(context, other);
    } else {
        other->older = free_first(context, self);
        *transform = other;
    }
}

bool gw_transform_adapt(gw_context *context, gw_transform **transform) {
    gw_transform *self = *transform;
    const gw_problem *problem = self->problem;
    gw_pipeline *pipeline = &self->pipeline;
    if (self->error == 0 || self->split || self->sizes.items > 1 || gw_is_claimed(self->claims) ||
        problem->options.keeps_grid || problem->options.real || (gw_on_cpu(context) && !self->sum))
        return false;
    const double spare = (double)(context->limit - context->bytes) / 2;
    if (self->sum && !problem->options.repeatable) {
        choose_again(context, transform, (gw_budget){spare, spare});
    } else if (!self->sum) {
        const double beside = self->type3 ? gw_type3_bytes_beside(self->type3) : 0;
        const int64_t group =
            gw_larger_group(context, &pipeline->choice, problem->options.batch, beside, spare);
        if (group <= gw_max(FEW_TRANSFORMS, self->sizes.group))
            return false;
        if (!self->type3 || gw_type3_regroup(context, self->type3, group) == GW_OK)
            gw_pipeline_regroup(context, pipeline, group);
    }
    (*transform)->sizes.group = group_of(*transform);
    return true;
}
