/* A device's part in Total Activation's temporal step (gridwave/temporal.h).
 *
 * With B the filter A mirrored in time, M its largest eigenvalue and `dual` starting from 0, the
 * iteration is arranged so that it filters only twice:
 *
 *   correction = B dual
 *   descent    = dual - A correction / M
 *   dual       = clip((1 + momentum) descent - momentum (previous descent) + A y / (M weight))
 *
 * and in the end x = y - weight correction. Between the first line and the last, the weight is set
 * to noise / rms(correction), unless that would change it by less than GW_WEIGHT_BAND.
 *
 * The clip is to [-1, 1] and takes NaN to either end. So the dual stays finite, and a noise level
 * of 0 or NaN reaches x through the weight alone, with no special case. */
#ifndef GW_APPS_TEMPORAL_JOB_H
#define GW_APPS_TEMPORAL_JOB_H

#include "device/buffer.h"
#include "gridwave/temporal.h"

#define GW_WEIGHT_BAND 1e-5

enum {
    GW_USUAL_TAPS = 6,     /* in the numerator of a designed filter, at most */
    GW_IDLE_ITERATIONS = 2 /* are enough for a voxel whose noise level is 0 or NaN */
};

/* Checks a filter, and copies it with its defaults filled in, and with zeros after the taps. */
gw_status gw_temporal_filter_read(const gw_temporal_filter *given, gw_temporal_filter *filter);

/* The caller's problem, or some of its voxels. */
typedef struct gw_temporal_job {
    gw_precision precision;
    int samples;
    int voxels;
    int iterations;
    double noise_scale;
    gw_temporal_filter filter; /* with its defaults filled in, and zeros after the taps */
    const void *momenta;       /* one for each iteration; the first is 0 */
    const void *series;
    const void *warm_start; /* may be null */
    void *noise, *denoised, *residual, *deconvolved;
} gw_temporal_job;

/* Each may resize `workspace`, and keeps nothing in it. */
typedef gw_status gw_temporal_operation(gw_context *context, const gw_temporal_job *job,
                                        gw_buffer *workspace);

typedef struct gw_temporal_table {
    /* Writes `noise`, which is NaN where the course or the warm start is not finite. */
    gw_temporal_operation *estimate_noise;

    /* Reads `noise`, and writes `denoised` and `residual`. */
    gw_temporal_operation *denoise;

    /* Reads `denoised`, and writes `deconvolved`. Computes in double for either precision: taps
     * rounded to single no longer sum to 0, which makes a running sum drift. */
    gw_temporal_operation *deconvolve;
} gw_temporal_table;

/* Whether the filter has the form of the designed ones, for which devices have faster code. */
GW_INLINE bool gw_is_usual_filter(const gw_temporal_filter *filter) {
    return filter->numerator.count <= GW_USUAL_TAPS && filter->numerator.values[0] == 1 &&
           filter->causal.count <= 2 && filter->anticausal.count == 1;
}

GW_INLINE double gw_warm_start(const gw_temporal_job *job, int64_t voxel) {
    return job->warm_start ? fabs(gw_load_real(job->precision, job->warm_start, voxel)) : 0;
}

GW_INLINE int gw_detail_count(int samples) {
    return (samples + 5) / 2;
}

/* One of a course's finest db3 wavelet details. The course is mirrored about both of its ends. */
GW_INLINE double gw_detail(const gw_temporal_job *job, int64_t voxel, int index) {
    const double wavelet[6] = {0.035226291885709537, 0.085441273882026662, -0.13501102001025459,
                               -0.45987750211849157, 0.80689150931109258,  -0.33267055295008262};
    const int64_t samples = job->samples;
    double sum = 0;
    for (int tap = 0; tap < 6; tap++) {
        const int64_t at = 2 * (int64_t)index - 4 + tap;
        const int64_t inside = at < 0 ? -1 - at : gw_min(at, 2 * samples - 1 - at);
        sum += wavelet[tap] * gw_load_real(job->precision, job->series, voxel * samples + inside);
    }
    return sum;
}

/* Reserves `fixed` bytes and then `each` bytes for as many of *workers as the limit allows. */
static inline gw_status gw_reserve_workers(gw_context *context, gw_buffer *workspace, size_t fixed,
                                           size_t each, int *workers) {
    const int64_t room = (int64_t)(context->limit - context->bytes + workspace->bytes - fixed);
    if (each > 0)
        *workers = (int)gw_max(1, gw_min(*workers, room / (int64_t)each));
    const size_t bytes = fixed + (size_t)*workers * each;
    return bytes > workspace->bytes ? gw_buffer_reserve(context, workspace, bytes) : GW_OK;
}

extern const gw_temporal_table gw_cpu_temporal;
GW_API extern const gw_temporal_table gw_cuda_temporal;

#endif
