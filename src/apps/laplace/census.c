/* Counts the sample's pairs in classes of distance. That tells a volume from a surface or a
 * cluster, which a bounding box cannot. */
#include "apps/laplace/census.h"

#include "apps/laplace/memory.h"
#include "device/cloud.h"

enum {
    LEAST_SAMPLE = 64,
    CLASS_SHIFT = 51 /* keeps a square's exponent and one more bit */
};

/* The sample has a pair for so many points. That finds some dozens at the distances that matter,
 * for a small part of the time that the points take anyway. */
static const double POINTS_PER_PAIR = 8;

static const double LEAST_SQUARE = 0x1p-100;

/* How far above the least a square is, in units that are nearly logarithmic. */
static int64_t height_of(double square) {
    return (int64_t)(gw_rank(gw_greater(square, LEAST_SQUARE)) - gw_rank(LEAST_SQUARE));
}

static double middle_square(int index) {
    return gw_of_rank(gw_rank(LEAST_SQUARE) + ((2 * (uint64_t)index + 1) << (CLASS_SHIFT - 1)));
}

uint32_t gw_pick(int64_t population, uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * (uint64_t)population >> 32);
}

static gw_status fetch(gw_context *context, const gw_points *sets, int set_count,
                       const uint32_t *picks, int64_t count, gw_buffer *scratch, double *samples) {
    const size_t picked = (size_t)(set_count * count);
    const size_t sample_bytes = 3 * sizeof(double) * picked, pick_bytes = sizeof *picks * picked;
    GW_TRY(gw_buffer_reserve(context, scratch, sample_bytes + pick_bytes));
    double *coordinates = scratch->data;
    uint32_t *sent = (uint32_t *)((char *)scratch->data + sample_bytes);
    GW_TRY(gw_copy(context, sent, picks, pick_bytes));
    for (int64_t set = 0; set < set_count; set++) {
        gw_points packed = {.count = count, .precision = GW_DOUBLE};
        GW_TRY(gw_pack_points(context, 3, sets[set], sent + set * count,
                              coordinates + 3 * set * count, &packed));
    }
    return gw_copy_now(context, samples, coordinates, sample_bytes);
}

gw_status gw_fetch_picks(gw_context *context, const gw_points *sets, int set_count,
                         const uint32_t *picks, int64_t count, double *samples) {
    gw_buffer scratch = {0};
    const gw_status status = fetch(context, sets, set_count, picks, count, &scratch, samples);
    gw_buffer_release(context, &scratch);
    return status;
}

void gw_census_exclude(gw_census *census, const gw_tree *excluded) {
    const int64_t count = census->count;
    const double *sources = census->samples, *targets = sources + 3 * count;
    int pairs[GW_CENSUS_CLASSES] = {0}, left_out = 0;
    for (int j = 0; j < count; j++) {
        const double at[3] = {sources[j], sources[count + j], sources[2 * count + j]};
        const gw_bounds place = {{at[0], at[1], at[2]}, {at[0], at[1], at[2]}};
        if (gw_tree_clip(excluded, &place).count > 0)
            continue;
        for (int i = 0; i < count; i++) {
            const double x = targets[i] - at[0], y = targets[count + i] - at[1],
                         z = targets[2 * count + i] - at[2];
            const double square = x * x + y * y + z * z;
            if (square > GW_LEAST_DISTANCE * GW_LEAST_DISTANCE)
                pairs[height_of(square) >> CLASS_SHIFT]++;
            else
                left_out++;
        }
    }
    const double share = 1 / (double)(count * count);
    census->left_out = share * left_out;
    census->blurred = census->copies = 0;
    census->repeats = false;
    census->first = census->end = 0;
    for (int index = 0; index < GW_CENSUS_CLASSES; index++) {
        census->shares[index] = share * pairs[index];
        if (pairs[index] > 0) {
            census->first = census->end ? census->first : index;
            census->end = index + 1;
        }
    }
}

gw_status gw_census_take(gw_context *context, const gw_laplace_problem *problem,
                         gw_census *census) {
    const double points = gw_count_of_both(problem);
    census->count = (int)fmin(fmax(sqrt(points / POINTS_PER_PAIR), LEAST_SAMPLE), GW_CENSUS_SAMPLE);
    uint32_t picks[2 * GW_CENSUS_SAMPLE];
    uint64_t state = 1;
    for (int i = 0; i < 2 * census->count; i++)
        picks[i] = gw_pick(problem->sets[i / census->count].count, &state);
    GW_TRY(gw_fetch_picks(context, problem->sets, 2, picks, census->count, census->samples));
    gw_census_exclude(census, &(gw_tree){NULL});
    return GW_OK;
}

double gw_census_within(const gw_census *census, double distance) {
    const double classes = ldexp((double)height_of(distance * distance), -CLASS_SHIFT);
    double share = census->left_out;
    for (int index = census->first; index < census->end && index < classes; index++)
        share += census->shares[index] * gw_lesser(classes - index, 1);
    return share;
}

double gw_census_moment(const gw_census *census, double distance, int power) {
    double mean = 0;
    for (int index = census->first; index < census->end; index++) {
        const double ratio = gw_lesser(1, distance * distance / middle_square(index));
        double term = census->shares[index];
        for (int i = 0; i < power; i++)
            term *= ratio;
        mean += term;
    }
    return mean;
}
