/* Checks that the coordinates are finite, and finds their range and how far they jump. */
#include "device/cpu/operations.h"

enum {
    MAX_PARTS = 64,
    STEP_SAMPLES = 509 /* a prime, so as not to fall in step with rows or spokes */
};

static const double seconds_per_coordinate = 3e-10;

GW_VARIANTS(gw_range_kernel, range);

typedef struct surveying {
    gw_range_kernel find_range; /* of the coordinates' precision */
    const gw_points *points;
    int dim;
    int64_t parts;
    gw_range ranges[MAX_PARTS][3];
} surveying;

static void survey_part(void *state, int64_t part, int worker) {
    (void)worker;
    surveying *work = state;
    const int64_t first = work->points->count * part / work->parts;
    const int64_t end = work->points->count * (part + 1) / work->parts;
    for (int axis = 0; axis < work->dim; axis++)
        work->ranges[part][axis] = work->find_range(work->points, axis, first, end);
}

static int64_t first_bad_point(int dim, const gw_points *points) {
    for (int64_t point = 0; point < points->count; point++)
        for (int axis = 0; axis < dim; axis++)
            if (!isfinite(gw_coordinate(points, axis, point)))
                return point;
    return -1;
}

static double mean_step(const gw_points *points, int axis) {
    const int64_t steps = points->count - 1, samples = gw_min(steps, STEP_SAMPLES);
    double mean = 0;
    for (int64_t sample = 0; sample < samples; sample++) {
        const int64_t point = steps * sample / samples;
        mean += fabs(gw_coordinate(points, axis, point + 1) - gw_coordinate(points, axis, point)) /
                (double)samples;
    }
    return mean;
}

gw_status gw_cpu_survey(gw_context *context, int dim, const gw_points *points, gw_survey *survey) {
    const int threads =
        gw_cpu_threads_for(context, seconds_per_coordinate * dim * (double)points->count);
    surveying work = {*GW_VARIANT_FOR(range, context, points->precision), points, dim,
                      .parts = threads == 1 ? 1 : MAX_PARTS};
    gw_parallel(threads, work.parts, survey_part, &work);

    *survey = (gw_survey){.first_bad = -1};
    for (int axis = 0; axis < dim; axis++) {
        survey->low[axis] = INFINITY;
        survey->high[axis] = -INFINITY;
        for (int64_t part = 0; part < work.parts; part++) {
            const gw_range *range = &work.ranges[part][axis];
            if (!range->finite) {
                survey->first_bad = first_bad_point(dim, points);
                return GW_OK;
            }
            survey->low[axis] = fmin(survey->low[axis], range->low);
            survey->high[axis] = fmax(survey->high[axis], range->high);
        }
        survey->mean_step[axis] = mean_step(points, axis);
        for (int i = 0; i < GW_SURVEY_SAMPLES; i++)
            survey->samples[axis][i] =
                gw_coordinate(points, axis, gw_sample_index(i, points->count));
    }
    return GW_OK;
}
