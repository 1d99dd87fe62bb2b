/* Gives a public plan its points, with as few waits for a GPU as its contract allows.
 *
 * A plan must have surveyed the points before it chooses, and must have read them before it
 * returns. But points mostly come as many as before, and call for the same choice. So the survey
 * and their sort are queued together, and one wait ends both. Only if the choice then differs are
 * they sorted again. An asynchronous plan has no survey, and so nothing to wait for.
 *
 * If the whole transform does not fit, the points are surveyed where they lie, and it is split. */
#include "nufft/plan.h"

#include "nufft/split/cut.h"

#include <string.h>

typedef struct arrival {
    gw_plan *plan;
    gw_given_points given;
    gw_cloud points, frequencies;
    bool same_items;
    bool may_split;
    bool in_place;   /* the clouds are surveyed where the caller has them */
    bool is_touched; /* the plan's previous points may be gone */
    bool is_done;    /* no work was queued after the survey's wait */
} arrival;

static gw_status check_items(const gw_problem *problem, int64_t items) {
    if (problem->type == 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "type is 3; a ragged batch must have type 1 or 2");
    if (problem->options.keeps_grid)
        return GW_FAIL(GW_ERROR_ARGUMENT, "a plan with keeps_grid takes no ragged batch");
    if (items < 0)
        return GW_FAIL(GW_ERROR_ARGUMENT, "items is %lld; it must be 0 or more", (long long)items);
    if ((double)items * fmax((double)problem->mode_count, 1) > (double)GW_MAX_ELEMENTS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "items is %lld, which is more than an array can hold",
                       (long long)items);
    return GW_OK;
}

static gw_status fetch_set(const arrival *self, const gw_points *points, const char *name,
                           gw_cloud *cloud) {
    return (self->in_place ? gw_cloud_read_in_place : gw_cloud_fetch)(
        self->plan->base.context, self->plan->problem.dim, points, name, cloud);
}

static gw_status fetch(arrival *self) {
    gw_context *context = self->plan->base.context;
    const gw_problem *problem = &self->plan->problem;
    const gw_given_points *given = &self->given;
    if (given->frequencies && problem->type != 3)
        return GW_FAIL(GW_ERROR_ARGUMENT, "frequencies must be null for type %d", problem->type);
    if (given->ragged)
        GW_TRY(check_items(problem, given->items));
    GW_TRY(fetch_set(self, given->points, "points", &self->points));
    self->same_items = self->plan->division.items == 1;
    if (given->ragged)
        GW_TRY(gw_check_counts(context, given->items, given->counts, self->points.points.count,
                               &self->plan->division, &self->same_items));
    if (problem->type != 3)
        return GW_OK;
    return fetch_set(self, given->frequencies, "frequencies", &self->frequencies);
}

static gw_status divide(arrival *self) {
    gw_plan *plan = self->plan;
    gw_cloud *points = &self->points;
    const int64_t items = self->given.ragged ? self->given.items : 1;
    if (!self->same_items || items < 2)
        GW_TRY(gw_divide(items, self->given.counts, points->points.count, &plan->division));
    points->division = plan->division;
    return GW_OK;
}

/* If the points come from the host, so will the values, and a plan that could be split must leave
 * room to stage those. */
static gw_budget budget_for(const arrival *self) {
    const gw_problem *problem = &self->plan->problem;
    const gw_cloud *points = &self->points, *frequencies = &self->frequencies;
    const int64_t values = points->points.count + frequencies->points.count +
                           points->division.items * problem->mode_count;
    gw_budget budget = gw_budget_beside(
        self->plan->base.context, points->staging.bytes + frequencies->staging.bytes,
        (double)(values + 64) * (double)gw_complex_bytes(problem->precision));
    if (points->staging.bytes > 0 && gw_may_split(problem))
        budget.most = budget.wanted;
    return budget;
}

static double name_whole(const arrival *self) {
    const gw_plan *plan = self->plan;
    gw_cloud points = self->points;
    points.surveyed = !gw_takes_points_unseen(plan->base.context, &plan->problem);
    return gw_name_whole(plan->base.context, &plan->problem, &points, &self->frequencies,
                         budget_for(self));
}

/* For points that were accepted. */
static gw_status choose(gw_context *context, void *state) {
    arrival *self = state;
    gw_plan *plan = self->plan;
    GW_TRY(divide(self));
    const gw_status status =
        gw_transform_set_points(context, &plan->problem, &self->points, &self->frequencies,
                                budget_for(self), &plan->transform);
    if (status == GW_ERROR_MEMORY && !self->may_split)
        name_whole(self);
    if (status < GW_OK && context->aside) /* a stream that is being captured cannot free */
        gw_transform_drop_points(context, plan->transform);
    return status;
}

static bool may_move(const arrival *self, bool surveying) {
    const gw_plan *plan = self->plan;
    return self->same_items && gw_transform_may_move(plan->base.context, plan->transform,
                                                     self->points.points.count, surveying);
}

static gw_status take_unseen(arrival *self) {
    gw_context *context = self->plan->base.context;
    if (!may_move(self, false))
        GW_TRY(context->backend->set_up(context, choose, self));
    self->same_items = true;
    return may_move(self, false)
               ? gw_transform_move(context, self->plan->transform, self->points, false)
               : GW_OK;
}

static gw_status take_surveyed(arrival *self) {
    gw_plan *plan = self->plan;
    gw_context *context = plan->base.context;
    const int dim = plan->problem.dim;
    const bool moves = may_move(self, true);
    GW_TRY(gw_cloud_begin_survey(context, dim, &self->points));
    const gw_status moved =
        moves ? gw_transform_move(context, plan->transform, self->points, true) : GW_OK;
    const gw_status status = gw_cloud_end_survey(context, dim, "points", &self->points);
    GW_TRY(moved);
    if (status < GW_OK && moves)
        gw_transform_move_back(context, plan->transform);
    GW_TRY(status);
    if (plan->problem.type == 3) {
        GW_TRY(gw_cloud_begin_survey(context, dim, &self->frequencies));
        GW_TRY(gw_cloud_end_survey(context, dim, "frequencies", &self->frequencies));
    }
    GW_TRY(choose(context, self));
    self->is_done = moves && gw_transform_has_moved(plan->transform);
    return GW_OK;
}

static gw_status take_whole(arrival *self) {
    gw_plan *plan = self->plan;
    gw_context *context = plan->base.context;
    const bool unseen = gw_takes_points_unseen(context, &plan->problem);
    gw_status status = fetch(self);
    self->is_touched = status == GW_OK;
    if (status == GW_OK)
        status = unseen ? take_unseen(self) : take_surveyed(self);

    /* A cached plan borrows device arrays. The host's have been read once a survey has ended. */
    const bool is_staged = self->points.staging.data || self->frequencies.staging.data;
    const bool must_wait = unseen ? is_staged : !plan->base.options.cached || status < GW_OK;
    if (must_wait && !self->is_done && !gw_is_capturing(context))
        status = gw_await(context, status);
    else if (!unseen && !self->is_done && status == GW_OK && context->backend->suspend)
        status = context->backend->suspend(context); /* so that a capture can wait for the sort */
    gw_cloud_release(context, &self->points);
    gw_cloud_release(context, &self->frequencies);
    return status;
}

/* Follows a whole that has found no room. It may find some once the old points and the cache are
 * gone. A split plan is not cached, since it holds host memory that the cache does not count. */
static gw_status take_in_parts(const arrival *refused) {
    gw_plan *plan = refused->plan;
    gw_context *context = plan->base.context;
    arrival self = {plan, refused->given, .in_place = true};
    gw_status status = fetch(&self);
    if (status < GW_OK && !refused->is_touched)
        return status;
    const size_t held = context->bytes;
    plan->base.ready = false;
    gw_transform_drop_points(context, plan->transform);
    gw_buffer_release(context, &plan->base.staging);
    GW_TRY(status);
    if (gw_make_room() || context->bytes < held) {
        status = take_whole(&(arrival){plan, self.given, .may_split = true});
        if (status != GW_ERROR_MEMORY)
            return status;
        gw_transform_drop_points(context, plan->transform);
    }
    self.same_items = false;
    GW_TRY(divide(&self));
    const bool on_host = self.points.staging.bytes + self.frequencies.staging.bytes > 0;
    const gw_split_terms terms = {0, on_host, self.given.may_borrow && !on_host};
    status = gw_transform_split(context, &plan->problem, &self.points, &self.frequencies, terms,
                                &plan->transform);
    if (status == GW_ERROR_MEMORY) {
        gw_transform_drop_points(context, plan->transform);
        gw_name_parts(context, &plan->problem, &self.points, &self.frequencies, terms,
                      name_whole(&self));
    }
    if (status >= GW_OK)
        plan->base.options.cached = 0;
    return gw_await(context, status);
}

static gw_status take(void *object, const void *state) {
    gw_plan *plan = object;
    arrival self = *(const arrival *)state;
    const gw_options before = plan->problem.options;
    memcpy(plan->problem.options.period, plan->base.options.period, sizeof before.period);
    self.may_split = gw_may_split(&plan->problem) && !gw_is_capturing(plan->base.context);
    gw_status status = take_whole(&self);
    if (status == GW_ERROR_MEMORY && self.may_split)
        status = take_in_parts(&self);
    if (status < GW_OK)
        plan->problem.options = before;
    return status;
}

gw_status gw_plan_check_unseen(gw_plan *plan) {
    gw_context *context = plan->base.context;
    const int64_t index = gw_takes_points_unseen(context, &plan->problem)
                              ? context->backend->take_bad_point(context)
                              : -1;
    if (index < 0)
        return GW_OK;
    plan->base.ready = false;
    return GW_FAIL(
        GW_ERROR_POINTS,
        "points that were given earlier had a coordinate that is not finite at index %lld",
        (long long)index);
}

gw_status gw_plan_take_points(gw_plan *plan, gw_given_points given) {
    GW_TRY(gw_plan_check_unseen(plan));
    GW_TRY(gw_object_set_points(plan, take, &(arrival){plan, .given = given}));
    return gw_transform_verdict(&plan->problem, plan->transform, plan->problem.reachable);
}

static gw_status set_points(gw_plan *plan, gw_given_points given) {
    GW_RETURN_IN_TURN(plan, gw_plan_take_points(plan, given));
}

gw_status gw_plan_set_points(gw_plan *plan, const gw_points *points, const gw_points *frequencies) {
    return set_points(plan, (gw_given_points){points, frequencies, .ragged = false});
}

gw_status gw_plan_set_ragged_points(gw_plan *plan, const gw_points *points, int64_t items,
                                    const int64_t *counts) {
    return set_points(plan, (gw_given_points){points, NULL, true, items, .counts = counts});
}

static gw_status set_period(gw_plan *plan, const double *period) {
    GW_TRY(gw_check_pointer(period, "period"));
    GW_TRY(gw_check_period(plan->problem.dim, period));
    memcpy(plan->base.options.period, period, (size_t)plan->problem.dim * sizeof *period);
    return GW_OK;
}

gw_status gw_plan_set_period(gw_plan *plan, const double *period) {
    GW_TRY(gw_object_lock(plan, "plan"));
    return gw_object_unlock(plan, set_period(plan, period));
}
