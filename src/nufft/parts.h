/* What a transform is made of. transform.c gives it points, and run.c and gradient.c use them. */
#ifndef GW_NUFFT_PARTS_H
#define GW_NUFFT_PARTS_H

#include "device/claims.h"
#include "nufft/direct.h"
#include "nufft/kept_grid.h"
#include "nufft/real.h"
#include "nufft/split/split.h"
#include "nufft/transform.h"
#include "nufft/type3.h"

struct gw_transform {
    const gw_problem *problem;
    gw_sizes sizes;
    const int64_t *starts; /* as in gw_division */
    double error;          /* the bound on it; 0 if there is nothing to sum */

    gw_cloud surveyed[2]; /* the points and the frequencies as they came, less their arrays */

    gw_split *split; /* if it goes in parts; it then has no sum and no pipeline of its own */

    gw_sum *sum; /* if it sums directly */

    gw_axes axes;         /* of the pipeline */
    gw_pipeline pipeline; /* for type 3, the inner one */
    gw_type3_state *type3;
    gw_answers answers;
    enum {
        GW_STILL,
        GW_MOVING, /* to points that are being surveyed */
        GW_MOVED   /* to its present ones, whose survey called for the same choice */
    } motion;
    gw_kept_grid kept;
    gw_real_form real;
    gw_buffer sloped_modes, derivatives; /* of a group along one axis, once a gradient needs them */

    /* A CUDA graph replays a call with the points that it was captured with. So while a graph has a
     * claim on a transform, new points get a new one, which keeps the old in this list. */
    gw_claims *claims; /* null until a call is captured */
    gw_transform *older;
};

/* Precedes a call's work. */
static inline gw_status gw_claim_transform(gw_context *context, gw_transform *self) {
    return gw_on_cpu(context) ? GW_OK : context->backend->claim_for_graph(context, &self->claims);
}

#endif
