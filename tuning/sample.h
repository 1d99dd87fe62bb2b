/* The problems of the sweep: transforms of types 1 and 2, drawn at random. */
#ifndef TUNING_SAMPLE_H
#define TUNING_SAMPLE_H

#include "nufft/type12.h"
#include "summation/summation.h"

typedef enum layout {
    SCATTERED, /* over the whole period, in no order */
    SPOKES,    /* in order along lines through the centre */
    CLUSTER,   /* scattered over a few spacings of the modes */
    LAYOUTS
} layout;

extern const char *const layout_names[LAYOUTS];

typedef struct sample {
    gw_precision precision;
    int dim;
    int64_t modes[3], points, batch;
    double tolerance;
    layout layout;
    bool real; /* its strengths are */
} sample;

/* Any 64 bits are a state of the generator. */
double draw_between(uint64_t *random, double low, double high);

/* One with at most `most_values` strengths, and as many modes, in its batch. */
sample draw_sample(uint64_t *random, int64_t most_values);

/* A direct sum in which one side is short, and neither has over `most_values` values. */
gw_sum_job draw_sum(uint64_t *random, int64_t most_values);

/* What the planner would be asked. If `count` is under the sample's points, it is judged from so
 * many of them, which is quick. Otherwise the cloud holds the points, and is the caller's to
 * release, as it is after a failure. */
gw_status sample_request(gw_context *context, const sample *problem, int64_t count, gw_cloud *cloud,
                         gw_request *request);

typedef struct sample_name {
    char text[128];
} sample_name;

sample_name name_sample(const sample *problem);

#endif
