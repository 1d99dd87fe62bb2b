/* What the kinds of cut share: their chunks, their buffers and the prices of small steps. */
#ifndef GW_NUFFT_SPLIT_SIZING_H
#define GW_NUFFT_SPLIT_SIZING_H

#include "nufft/split/cut.h"

/* Between a GPU and pinned memory. One machine may be four times as fast as another, but that
 * seldom changes the best cut. */
#define GW_LINK_BYTES_PER_SECOND 4e10

/* What a processor fetches at one time: a line of its cache, and the next. */
#define GW_FETCHED_BYTES 128.0

/* To pack or add up so many bytes on the device. */
static inline double gw_packing_seconds(const gw_context *context, double bytes) {
    return gw_step_seconds(context, 2 * bytes);
}

/* Of a whole group. */
static inline double gw_fourier_seconds(const gw_context *context, const gw_fourier_job *job) {
    return gw_fourier_on(context)->cost(context, job).seconds * (double)job->group;
}

/* Of a choice's transform, the part that does not depend on the points. */
static inline double gw_fft_seconds(const gw_context *context, const gw_choice *choice) {
    const gw_fourier_job job = gw_fourier_job_of(choice, GW_ORDER_CENTERED);
    return choice->job.spread_only ? 0 : gw_fourier_seconds(context, &job);
}

/* What each use of a chunk costs beyond its pipeline and its bytes. */
static inline double gw_chunk_seconds(const gw_context *context) {
    return gw_on_cpu(context) ? 1e-5 : 4e-5;
}

static inline double gw_coordinate_bytes(const gw_cut_request *request, int side) {
    return request->problem->dim * (double)gw_real_bytes(request->clouds[side].points.precision);
}

/* In a region or a slab. */
static inline double gw_mean_count(const gw_cut_request *request, const gw_cut *cut, int side) {
    return (double)request->clouds[side].points.count / gw_volume(cut->groups[side]);
}

/* Sets the chunks of a side that may have regions or slabs. Returns how many there are in all if
 * the points lie evenly. */
static inline double gw_deal_chunks(const gw_cut_request *request, int side, int64_t most,
                                    gw_cut *cut) {
    const double unevenness = 1.02; /* so that even groups need no further chunk */
    const int64_t count = request->clouds[side].points.count;
    const double mean = gw_mean_count(request, cut, side);
    const int64_t usual = gw_min(count, (int64_t)(unevenness * mean + 4 * sqrt(mean)) + 1);
    cut->chunk[side] = gw_even_group(usual, most);
    cut->chunks[side] = gw_divide_up(count, cut->chunk[side]);
    return gw_volume(cut->groups[side]) * ceil(mean / (double)cut->chunk[side]);
}

/* Sets the buffers of a side's chunks. */
static inline void gw_lay_out_chunks(const gw_context *context, const gw_cut_request *request,
                                     int side, gw_cut *cut) {
    const int64_t count = request->clouds[side].points.count;
    const bool is_sorted = gw_product(cut->groups[side]) > 1;
    const double chunk = (double)cut->chunk[side], picks = is_sorted ? sizeof(uint32_t) : 0;
    const double coordinates =
        request->borrows && !is_sorted ? 0 : gw_coordinate_bytes(request, side);
    const double values = chunk * (double)gw_complex_bytes(request->problem->precision);
    double *bytes = cut->buffers;
    bytes[GW_VALUES] = fmax(bytes[GW_VALUES], values);
    cut->has_twin[GW_VALUES] = request->on_host;
    cut->by_chunks[side] = gw_product(cut->groups[!side]) > gw_longest_plain_sum(request->problem);
    if (cut->by_chunks[side])
        bytes[GW_VALUE_CARRIES] = bytes[GW_VALUE_SUMS] = fmax(bytes[GW_VALUE_SUMS], values);
    if (gw_on_cpu(context)) {
        cut->sorting_bytes += (double)count * (picks + (request->borrows ? coordinates : 0));
        return;
    }
    bytes[GW_COORDINATES + side] = chunk * coordinates;
    bytes[GW_PICKS] = fmax(bytes[GW_PICKS], chunk * picks);
    cut->has_twin[GW_COORDINATES + side] = cut->chunk[side] < count || is_sorted;
    cut->has_twin[GW_PICKS] = true;
}

/* For a middle array that sums at most `terms` terms, of which `longest` need no carries. */
static inline void gw_lay_out_middle(double bytes, int64_t terms, int64_t longest, gw_cut *cut) {
    cut->buffers[GW_MIDDLE] = bytes;
    cut->buffers[GW_MIDDLE_TERMS] = terms > 1 ? bytes : 0;
    cut->buffers[GW_MIDDLE_CARRIES] = terms > longest ? bytes : 0;
}

/* The time of a pass through all the chunks of a side, of which the device's `work` is only one
 * part. The link takes values that are on the host, and the coordinates if it `fetches` them. The
 * host launches all that, and picks the values of a region or a slab from among those of the
 * others. */
static inline double gw_pass_seconds(const gw_cut_request *request, const gw_cut *cut, int side,
                                     double chunks, double fetches, double work) {
    const double host_seconds_per_chunk = 1.8e-4;
    const double count = (double)request->clouds[side].points.count;
    const double value =
        request->on_host ? (double)gw_complex_bytes(request->problem->precision) : 0;
    const double coordinates =
        fetches * cut->buffers[GW_COORDINATES + side] / (double)cut->chunk[side];
    const double picked = fmin(gw_volume(cut->groups[side]) * value, GW_FETCHED_BYTES);
    return fmax(work, fmax(count * (coordinates + value) / GW_LINK_BYTES_PER_SECOND,
                           count * picked / GW_LINK_BYTES_PER_SECOND +
                               (request->on_host ? chunks * host_seconds_per_chunk : 0)));
}

/* What a cut holds apart from its pipelines. */
static inline double gw_own_bytes(const gw_cut *cut) {
    double sum = cut->sorting_bytes;
    for (int i = 0; i < GW_CUT_BUFFERS; i++)
        sum += cut->buffers[i] * (i <= GW_VALUES && cut->has_twin[i] ? 2 : 1);
    return sum;
}

#endif
