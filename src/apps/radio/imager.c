/* Sets an imager up. planes.c runs it. */
#include "apps/radio/imager.h"

#include "window/accuracy.h"

enum {
    LONGEST_PIECE = 1 << 22,
    SHORTEST_PIECE = 1 << 10, /* to which a memory limit cuts them */
    LOADED_REALS = 12,        /* the most that a loaded visibility takes, with its scratch */
    SCATTERED_CHANNELS = 4    /* with fewer, a visibility's neighbours belong to other baselines */
};

/* A phase of n turns errs by about n times the first, in radians. It has five roundings or so, and
 * if a few visibilities outweigh the rest, nothing averages those out: the second is for that. */
static const double PHASE_ERROR = 2 * DBL_EPSILON, WORST_PHASE_ERROR = 16 * DBL_EPSILON;

static const double MOST_PHASE = 1e13, MOST_PLANES = 1e6;

/* ---- Geometry ---- */

double gw_find_depths(gw_sky *sky) {
    double least = 0, most = 0;
    for (int axis = 0; axis < 2; axis++) {
        const double low = gw_direction_cosine(sky, axis, 0);
        const double high = gw_direction_cosine(sky, axis, sky->pixels[axis] - 1);
        const double nearest = fmax(fmax(low, -high), 0), farthest = fmax(-low, high);
        least += nearest * nearest * sky->curvature;
        most += farthest * farthest * sky->curvature;
    }
    const double horizon = sky->divides ? 1 : INFINITY;
    const double top = gw_depth_at(fmin(least, horizon)), bottom = gw_depth_at(fmin(most, horizon));
    sky->middle = (top + bottom) / 2;
    return top - bottom;
}

/* A bound, in turns. */
static double largest_phase(const gw_imaging *imaging, const gw_observation *observation) {
    const gw_sky *sky = &imaging->sky;
    double pixels = 0;
    for (int axis = 0; axis < 2; axis++)
        pixels += (double)sky->pixels[axis] / 2 + fabs(sky->center[axis]) / sky->pixel_size[axis];
    return observation->reach * pixels + observation->high * (imaging->depths / 2 - sky->middle);
}

/* In magnitude, and at most 1, among the pixels that count and are not on the horizon. In each
 * line, the least is next to where that crosses it. */
static double least_n(const gw_sky *sky) {
    const int64_t center = sky->pixels[0] / 2, last = sky->pixels[0] - 1;
    double least = 1;
    for (int64_t line = 0; line < sky->pixels[1]; line++) {
        const double m = gw_direction_cosine(sky, 1, line), rim = sqrt(fmax(1 - m * m, 0));
        for (int side = -1; side <= 1; side += 2) {
            const double crossing =
                (side * rim - sky->center[0]) / sky->pixel_size[0] + (double)center;
            const int64_t nearest = (int64_t)rint(fmin(fmax(crossing, 0), (double)last));
            for (int64_t i = gw_max(nearest - 1, 0); i <= gw_min(nearest + 1, last); i++) {
                const double l = gw_direction_cosine(sky, 0, i), inside = 1 - (l * l + m * m);
                const double gap = sky->divides ? inside : fabs(inside);
                least = gap > 1 - GW_HORIZON ? fmin(least, gap) : least;
            }
        }
    }
    return sqrt(least);
}

/* Near the horizon, rounding l^2 + m^2 moves n by up to 3 epsilon / (4 n). This is the error that
 * such a pixel gets in its phase, and from the division by n. */
static double horizon_error(const gw_sky *sky, const gw_observation *observation) {
    if (sky->curvature == 0)
        return 0;
    const double n = least_n(sky);
    return 0.75 * DBL_EPSILON * (1 / n - 1) *
           ((sky->divides ? 1 / n : 0) + 2 * GW_PI * observation->high);
}

static double turns_along_w(const gw_imaging *imaging, const gw_observation *observation) {
    return (observation->high - observation->low) * imaging->depths;
}

static bool is_empty(const gw_imaging *imaging, const gw_observation *observation) {
    return !observation->has_any || imaging->sky.pixels[0] == 0 || imaging->sky.pixels[1] == 0;
}

gw_status gw_imager_check(const gw_imaging *imaging, const gw_observation *observation) {
    if (is_empty(imaging, observation))
        return GW_OK;
    if (!(largest_phase(imaging, observation) <= MOST_PHASE))
        return GW_FAIL(GW_ERROR_POINTS,
                       "the longest baseline gives phases of up to %.3g turns, and the most is %g",
                       largest_phase(imaging, observation), MOST_PHASE);
    if (turns_along_w(imaging, observation) > MOST_PLANES)
        return GW_FAIL(GW_ERROR_POINTS,
                       "baselines with w up to %.3g wavelengths need %.3g planes for this field, "
                       "and the most is %g",
                       observation->high, turns_along_w(imaging, observation), MOST_PLANES);
    return GW_OK;
}

/* ---- Setting up ---- */

static double room_of(const gw_context *context) {
    return (double)(context->limit - context->bytes);
}

static double image_bytes(const gw_sky *sky, gw_precision precision) {
    return (double)sky->pixels[0] * (double)sky->pixels[1] * (double)gw_real_bytes(precision);
}

/* For the arrays of one correlation, should they be in host memory. */
static double staging_bytes(const gw_context *context, const gw_imaging *imaging,
                            int64_t visibilities) {
    if (gw_on_cpu(context))
        return 0;
    return image_bytes(&imaging->sky, imaging->precision) +
           (double)(3 * visibilities + 256) * (double)gw_real_bytes(imaging->precision);
}

static void make_window(gw_window *window, int width, double oversampling) {
    if (width == 1)
        *window = (gw_window){.width = 1, .coefficients = {{1}}};
    else
        gw_window_init_levelled(window, width, oversampling,
                                gw_best_clearance(width, oversampling));
}

/* Of the grid, and of one of the shortest pieces. */
static double least_bytes(const gw_context *context, const gw_radio_choice *choice) {
    return choice->cost.bytes + gw_piece_bytes(context, choice->job, SHORTEST_PIECE);
}

/* Chooses the grid and the windows, and the most visibilities that a piece should have. A limit of
 * *enough bytes is sure to do. */
static gw_status choose(gw_context *context, const gw_imaging *imaging, gw_imager *self,
                        int64_t *longest, double *enough) {
    const gw_observation *observation = &self->pieces.observation;
    const int64_t count = observation->coverage.rows * observation->coverage.channels;
    /* Whatever the grid, there are the order, the input's peaks and gauge, a plane's complex modes
     * and the corrected image. */
    const double beside = (double)count * sizeof(uint32_t) +
                          (double)gw_peak_count(count) * sizeof(double) + sizeof(gw_unit_gauge) +
                          3 * image_bytes(&imaging->sky, imaging->precision);
    const double room = room_of(context) - beside - staging_bytes(context, imaging, count);
    const double side = fmin(fmax(2 * observation->reach, 1e-3), 1);
    const double phase = largest_phase(imaging, observation), worst = WORST_PHASE_ERROR * phase;
    const double tolerance = imaging->tolerance;
    gw_radio_request request = {imaging->precision,
                                sqrt(fmax(tolerance * tolerance - worst * worst, 0)),
                                {imaging->sky.pixels[0], imaging->sky.pixels[1]},
                                count,
                                turns_along_w(imaging, observation),
                                PHASE_ERROR * phase,
                                side * side,
                                observation->coverage.channels < SCATTERED_CHANNELS,
                                0.8 * room};
    self->choice = gw_radio_choose(context, &request);
    if (least_bytes(context, &self->choice) > room) {
        request.bytes = 0;
        self->choice = gw_radio_choose(context, &request);
    }
    const double spare = room - least_bytes(context, &self->choice);
    *enough = (double)context->limit - spare;
    if (beside + self->choice.cost.bytes > room_of(context))
        return gw_over_limit(context, *enough);
    /* The planner's floor has neither, so that other data and pixels keep their accuracy. */
    self->choice.error =
        fmax(hypot(self->choice.error, worst), horizon_error(&imaging->sky, observation));
    const double affordable = spare / LOADED_REALS / (double)gw_real_bytes(imaging->precision);
    *longest = (int64_t)fmin(fmax(affordable / 4, SHORTEST_PIECE), LONGEST_PIECE);
    return GW_OK;
}

static int64_t count_planes(const gw_pieces *pieces, int width) {
    int64_t planes = width;
    for (int64_t i = 1; i < pieces->count; i++)
        planes += gw_min(pieces->list[i].slab - pieces->list[i - 1].slab, width);
    return planes;
}

/* Each gridder has some memory of its own, so very many small pieces are not kept. */
static bool may_keep_pieces(const gw_context *context, const gw_imaging *imaging,
                            const gw_imager *self) {
    const gw_pieces *pieces = &self->pieces;
    const gw_coverage *coverage = &pieces->observation.coverage;
    const double worth = self->choice.cost.bytes + (double)(pieces->visibilities * LOADED_REALS) *
                                                       (double)gw_real_bytes(imaging->precision);
    const double room = room_of(context) - image_bytes(&imaging->sky, imaging->precision) -
                        staging_bytes(context, imaging, coverage->rows * coverage->channels);
    return !imaging->once &&
           (pieces->all_bytes <= worth || pieces->count <= self->choice.w_width) &&
           pieces->all_bytes <= fmin(room, GW_PIECES_SHARE * (double)context->capacity);
}

static gw_status build(gw_context *context, const gw_imaging *imaging, int64_t longest,
                       gw_imager *imager) {
    gw_pieces *pieces = &imager->pieces;
    const gw_observation *observation = &pieces->observation;
    const gw_radio_choice *choice = &imager->choice;
    make_window(&pieces->window, choice->job.width, choice->oversampling);
    make_window(&imager->w_window, choice->w_width, choice->w_oversampling);
    imager->spacing = (observation->high - observation->low) / (double)choice->slabs;
    pieces->slabs =
        (gw_slabs){choice->slabs, observation->low, choice->w_width > 1 ? 1 / imager->spacing : 0};
    pieces->job = choice->job;
    GW_TRY(gw_pieces_cut(context, pieces, longest));
    imager->planes = count_planes(pieces, choice->w_width);

    double scratch = 2 * image_bytes(&imaging->sky, imaging->precision);
    for (int64_t i = 0; i < pieces->count; i++)
        scratch = fmax(scratch, 2 * (double)pieces->list[i].count * sizeof(double));
    scratch = fmax(scratch, (double)gw_peak_count(pieces->visibilities) * sizeof(double));
    GW_TRY(gw_buffer_reserve(context, &imager->scratch, (size_t)scratch));
    GW_TRY(gw_buffer_reserve(context, &imager->gauge, sizeof(gw_unit_gauge)));
    GW_TRY(gw_clear(context, imager->gauge.data, sizeof(gw_unit_gauge)));
    GW_TRY(gw_spectrum_create(context, &choice->fourier, &pieces->window, &imager->spectrum));

    for (int64_t i = 0; i < pieces->count && gw_skips_rows(context); i++)
        GW_TRY(gw_piece_bound(context, pieces, &pieces->list[i], imager->scratch.data));
    imager->keeps_pieces = may_keep_pieces(context, imaging, imager);
    for (int64_t i = 0; i < pieces->count && imager->keeps_pieces; i++)
        GW_TRY(gw_piece_load(context, pieces, &pieces->list[i], imager->scratch.data));
    const double needed = gw_imager_call_bytes(imager);
    return needed <= room_of(context) ? GW_OK
                                      : gw_over_limit(context, (double)context->bytes + needed);
}

gw_status gw_imager_prepare(gw_context *context, const gw_imaging *imaging,
                            gw_observation observation, gw_imager *imager) {
    gw_pieces *pieces = &imager->pieces;
    pieces->observation = observation;
    pieces->sky = imaging->sky;
    pieces->job.precision = imaging->precision;
    if (is_empty(imaging, &observation))
        return GW_OK;
    int64_t longest = 0;
    double enough = 0;
    GW_TRY(choose(context, imaging, imager, &longest, &enough));
    return gw_naming_need(context, build(context, imaging, longest, imager), enough);
}

double gw_imager_call_bytes(const gw_imager *imager) {
    const gw_pieces *pieces = &imager->pieces;
    return (imager->keeps_pieces ? 0 : pieces->most_bytes) +
           (imager->corrected.data ? 0 : image_bytes(&pieces->sky, pieces->job.precision));
}

void gw_imager_release(gw_context *context, gw_imager *imager) {
    gw_pieces_release(context, &imager->pieces);
    gw_spectrum_release(context, &imager->spectrum);
    gw_buffer_release(context, &imager->scratch);
    gw_buffer_release(context, &imager->gauge);
    gw_buffer_release(context, &imager->corrected);
    *imager = (gw_imager){0};
}
