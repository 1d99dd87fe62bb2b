/* Chooses the window and the fine grid: the cheapest pair, by the back end's own estimate, that
 * meets the tolerance and fits the memory. */
#ifndef GW_NUFFT_PLANNER_H
#define GW_NUFFT_PLANNER_H

#include "backend/backend.h"
#include "window/accuracy.h"

typedef struct gw_request {
    gw_job job;          /* all but the width, the cells, the group and the batch */
    double target;       /* for the expected error */
    double oversampling; /* 0 leaves it open; a spread-only job has one */
    int64_t batch;
    int64_t most_points; /* of any one item, if the job has items */
    double bytes;        /* the most that the job may hold */
    double edge_share;   /* one value in this many lies at the band's edge; 0 goes by the modes */
    double noise_gain;   /* of its rounding errors, by a later step; 1 if there is none */
} gw_request;

typedef struct gw_choice {
    gw_job job;
    double oversampling; /* that the window is shaped for */
    double error;        /* expected */
    gw_cost cost;
    struct {
        double seconds, target;
    } searched; /* when it was last weighed against the others */
} gw_choice;

/* The least error that a request can be planned for, whatever its memory. */
double gw_least_error(const gw_request *request);

/* A target out of reach is taken as what is in reach. `previous` is null, or a choice for the
 * same modes that stays unless another is clearly better. If nothing fits, returns false with the
 * choice that needs least memory. */
bool gw_choose(const gw_context *context, const gw_request *request, const gw_choice *previous,
               gw_choice *choice);

/* Whether `choice` is to be preferred to `other`, where `bytes` are available. */
bool gw_better_cost(gw_cost choice, gw_cost other, double bytes);

/* The error of a window, which falls as the oversampling grows. */
typedef double gw_error_curve(const void *state, int width, double oversampling);

/* The least oversampling, to a fraction of a percent, at which `error` is at most `target`; or 0.
 */
double gw_least_oversampling(gw_error_curve *error, const void *state, int width, double target);

/* The least error worth planning for, at `oversampling` or, if that is 0, at any. */
double gw_least_of(gw_error_curve *error, const void *state, gw_precision precision,
                   double oversampling);

static inline int gw_max_width(gw_precision precision) {
    return precision == GW_SINGLE ? GW_MAX_WIDTH_SINGLE : GW_MAX_WIDTH;
}

#endif
