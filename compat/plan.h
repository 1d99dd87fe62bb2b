/* A FINUFFT plan over a Gridwave plan, for either library and either precision. Functions here
 * return FINUFFT's status codes. */
#ifndef COMPAT_PLAN_H
#define COMPAT_PLAN_H

#include <gridwave.h>

#include <math.h>
#include <stdbool.h>

#if COMPAT_GPU
#include <cufinufft.h>
typedef cufinufft_opts compat_opts;
typedef int compat_target_count;
#else
#include <finufft.h>
typedef finufft_opts compat_opts;
typedef int64_t compat_target_count;
#endif

/* The arguments of makeplan, as given. */
typedef struct compat_request {
    int type, dim;
    const int64_t *modes;
    int sign, batch;
    double tolerance;
    gw_precision precision;
} compat_request;

static const double compat_pi = 3.14159265358979323846;

static inline double compat_clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

typedef struct compat_plan compat_plan;

/* Sets *plan only if the status is 0 or a warning. A `cached` plan serves one simple call. */
int compat_makeplan(compat_request request, const compat_opts *opts, bool cached,
                    compat_plan **plan);

/* Only type 3 reads `targets`. */
int compat_setpts(compat_plan *plan, gw_points points, gw_points targets);

int compat_execute(compat_plan *plan, bool adjoint, void *strengths, void *modes);

/* Waits for the plan's work, whether or not the plan is cached. */
int compat_destroy(compat_plan *plan);

/* ---- What each library supplies ---- */

/* The options that have an effect. */
typedef struct compat_settings {
    gw_device device;
    void *stream;
    int threads;
    bool fft_order, spread_only, show_warning;
    bool any_tolerance; /* one that is out of reach gives status 0 */
    double upsampling;
} compat_settings;

/* Checks the request and `opts`, which may be null, in the order that the original does. */
int compat_read_opts(const compat_request *request, const compat_opts *opts,
                     compat_settings *settings);

/* The integral along one axis, in cells, of the window that the original would spread with. It has
 * a peak of 1. The tolerance is at least machine epsilon, and `upsampling` is above 1. */
double compat_window_integral(const compat_request *request, double upsampling);

#endif
