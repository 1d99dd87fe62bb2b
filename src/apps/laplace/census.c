/* Counts the pairs of a sample of the sources and targets in classes of distance, eight to an
 * octave. That tells a volume from a surface or a cluster, which a bounding box cannot. */
#include "apps/laplace/planner.h"

#include <string.h>

enum {
    LEAST_SAMPLE = 64,
    MOST_SAMPLE = 1024,
    CLASS_SHIFT = 50 /* keeps a square's exponent and two more bits */
};

/* The sample has a pair for so many points. That finds some dozens at the distances that matter,
 * for a small part of the time that the points take anyway. */
static const double POINTS_PER_PAIR = 8;

/* How far below 1 a number is, in units that are nearly logarithmic. */
static int64_t depth_of(double square) {
    const int64_t one = (int64_t)1023 << 52;
    int64_t bits;
    memcpy(&bits, &square, sizeof bits);
    return gw_min(gw_max(one - bits, 0), ((int64_t)GW_CENSUS_CLASSES << CLASS_SHIFT) - 1);
}

/* At random, since a stride could fall in step with a lattice; but the same every time. */
static void pick(int64_t population, int count, uint64_t *state, uint32_t *picks) {
    for (int i = 0; i < count; i++) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        picks[i] = (uint32_t)((*state >> 32) * (uint64_t)population >> 32);
    }
}

/* `samples` has three rows of `count` coordinates for the sources, and three for the targets. */
static gw_status fetch(gw_context *context, const gw_laplace_problem *problem, gw_buffer *scratch,
                       int count, double *samples) {
    uint32_t picks[2 * MOST_SAMPLE];
    uint64_t state = 1;
    for (int64_t set = 0; set < 2; set++)
        pick(problem->sets[set].count, count, &state, picks + set * count);

    const size_t sample_bytes = 6 * sizeof(double) * count, pick_bytes = 2 * sizeof *picks * count;
    GW_TRY(gw_buffer_reserve(context, scratch, sample_bytes + pick_bytes));
    double *coordinates = scratch->data;
    uint32_t *sent = (uint32_t *)((char *)scratch->data + sample_bytes);
    GW_TRY(gw_copy(context, sent, picks, pick_bytes));
    for (int64_t set = 0; set < 2; set++) {
        gw_points packed = {.count = count, .precision = GW_DOUBLE};
        GW_TRY(gw_pack_points(context, 3, problem->sets[set], sent + set * count,
                              coordinates + 3 * set * count, &packed));
    }
    return gw_await(context, gw_copy(context, samples, coordinates, sample_bytes));
}

static void tally(const double *samples, int64_t count, gw_census *census) {
    const double scale = 1 / (census->diameter * census->diameter);
    const double *sources = samples, *targets = samples + 3 * count;
    int pairs[GW_CENSUS_CLASSES] = {0}, left_out = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            const double x = targets[i] - sources[j], y = targets[count + i] - sources[count + j],
                         z = targets[2 * count + i] - sources[2 * count + j];
            const double square = x * x + y * y + z * z;
            pairs[depth_of(square * scale) >> CLASS_SHIFT]++;
            left_out += square <= GW_LEAST_DISTANCE * GW_LEAST_DISTANCE;
        }
    const double share = 1 / (double)(count * count);
    census->left_out = share * left_out;
    for (int depth = GW_CENSUS_CLASSES - 1; depth >= 0; depth--)
        census->within[depth] = census->within[depth + 1] + share * pairs[depth];
}

gw_status gw_census_take(gw_context *context, const gw_laplace_problem *problem, gw_buffer *scratch,
                         gw_census *census) {
    const double points =
        (double)(problem->sets[GW_SOURCES].count + problem->sets[GW_TARGETS].count);
    const int count = (int)fmin(fmax(sqrt(points / POINTS_PER_PAIR), LEAST_SAMPLE), MOST_SAMPLE);
    double samples[6 * MOST_SAMPLE];
    GW_TRY(fetch(context, problem, scratch, count, samples));
    *census = (gw_census){.diameter = gw_laplace_diameter(problem)};
    tally(samples, count, census);
    return GW_OK;
}

double gw_census_within(const gw_census *census, double distance) {
    const double ratio = distance / census->diameter;
    const int64_t depth = depth_of(ratio * ratio), whole = depth >> CLASS_SHIFT;
    const double part = ldexp((double)depth, -CLASS_SHIFT) - (double)whole;
    /* The last class has no lower bound, so all of it counts. */
    const double closer = census->within[gw_min(whole + 1, GW_CENSUS_CLASSES - 1)];
    return (1 - part) * census->within[whole] + part * closer;
}
