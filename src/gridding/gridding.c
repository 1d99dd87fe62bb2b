/* The part of gridding that is the same on every device. */
#include "gridding/gridding.h"

#include "window/accuracy.h"

/* The share of the other direction's time, which breaks ties. */
static const double OTHER_DIRECTION = 1.0 / 16;

/* Tensor cores bias a sum of floats by about 3e-7. Under this bound, that is too large a part. */
static const double TIGHT_BOUND = 7e-7;

bool gw_same_job(const gw_job *a, const gw_job *b) {
    return a->precision == b->precision && a->dim == b->dim && a->width == b->width &&
           gw_same_counts(a->cells, b->cells) && a->points == b->points && a->items == b->items &&
           a->group == b->group && a->batch == b->batch && a->occupancy == b->occupancy &&
           a->chain == b->chain && a->every_bit == b->every_bit && a->scattered == b->scattered &&
           a->spreads == b->spreads && a->one_order == b->one_order && a->lean == b->lean &&
           a->spread_only == b->spread_only && a->repeatable == b->repeatable &&
           a->replayed == b->replayed && a->real == b->real;
}

bool gw_same_method(gw_method a, gw_method b) {
    return a.tile == b.tile && a.interpolation == b.interpolation && a.presorts == b.presorts &&
           a.gathers == b.gathers;
}

void gw_limit_rounding(gw_job *job, double gain, double bound) {
    job->chain = gw_longest_chain(job->precision, gain, bound);
    job->every_bit = bound < TIGHT_BOUND;
}

double gw_call_seconds(const gw_job *job, const gw_candidate *candidate, bool spreads) {
    const double calls = (job->replayed && !job->repeatable ? 1 : GW_CALLS_FOR_POINTS) *
                         (double)(job->items > 1 ? job->items : job->group);
    return spreads ? candidate->spread : candidate->interpolate + candidate->set_up / calls;
}

/* A plan that mainly spreads has its points sorted anyway, and would only hold them twice. */
static double score_of(const gw_job *job, const gw_candidate *candidate, bool spreads) {
    if (spreads && candidate->method.interpolation == GW_UNSORTED)
        return INFINITY;
    return gw_call_seconds(job, candidate, spreads) +
           OTHER_DIRECTION * gw_call_seconds(job, candidate, !spreads);
}

void gw_choose_methods(const gw_context *context, const gw_job *job, gw_candidate best[2]) {
    gw_candidate candidates[GW_MOST_CANDIDATES];
    const int count = gw_gridding_on(context)->list(context, job, candidates);
    for (int spreads = 0; spreads < 2; spreads++) {
        double least = INFINITY;
        best[spreads] = (gw_candidate){.spread = INFINITY, .interpolate = INFINITY};
        for (int i = 0; i < count; i++) {
            const double score = score_of(job, &candidates[i], spreads);
            if (score < least) {
                least = score;
                best[spreads] = candidates[i];
            }
        }
    }
}

/* A point at p cells touches those from floor(p - width / 2 + 1) on. */
gw_placement gw_place_in(const gw_job *job, const gw_frame *frame, const gw_points *points,
                         const int64_t *starts) {
    gw_placement where = {.points = points, .starts = starts};
    for (int axis = 0; axis < 3; axis++) {
        const double cells = (double)job->cells[axis];
        gw_fold *fold = &where.folds[axis];
        *fold = gw_fold_make(frame->origin[axis], frame->period[axis], cells);
        fold->shift = 1 - job->width / 2.0 + (frame->centered ? cells / 2 : 0);
        fold->cells = job->cells[axis];
    }
    return where;
}

gw_status gw_gridder_prepare(gw_context *context, const gw_job *job, gw_method method,
                             const gw_window *window, const gw_frame *frame,
                             const gw_points *points, const int64_t *starts, gw_gridder **gridder) {
    const gw_placement where = gw_place_in(job, frame, points, starts);
    return gw_gridding_on(context)->prepare(context, job, method, window, &where, gridder);
}

void gw_gridder_release(gw_context *context, gw_gridder **gridder) {
    gw_gridding_on(context)->destroy(context, *gridder);
    *gridder = NULL;
}
