/* FFTW's plans are estimated, not measured: that is quick, and gives the same plan, and so the same
 * rounding, in every run. */
#include "fourier/cpu/fftw.h"

#include "base/status.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_IDLE_PLANS = 16,
    MAX_IDLE_LENGTH = 1 << 14 /* a plan's tables are about as large as its line */
};

struct gw_line_fft {
    gw_precision precision;
    int64_t length;
    int sign;
    int64_t users;
    void *plan;
    gw_line_fft *older;
};

static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;
static gw_line_fft *newest; /* by last use; guarded by the lock, as `users` and `older` are */

void gw_fftw_lock(void) {
    pthread_mutex_lock(&planner);
}

void gw_fftw_unlock(void) {
    pthread_mutex_unlock(&planner);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(gw_fftw_lock, gw_fftw_unlock, gw_fftw_unlock);
}

void *gw_fftw_plan(gw_precision precision, int dim, const fftw_iodim64 *axes,
                   const fftw_iodim64 *batch, void *from, void *to, int sign, unsigned flags) {
    if (precision == GW_SINGLE)
        return fftwf_plan_guru64_dft(dim, axes, batch != NULL, batch, from, to, sign, flags);
    return fftw_plan_guru64_dft(dim, axes, batch != NULL, batch, from, to, sign, flags);
}

void gw_fftw_execute(gw_precision precision, void *plan, void *from, void *to) {
    if (precision == GW_SINGLE)
        fftwf_execute_dft(plan, from, to);
    else
        fftw_execute_dft(plan, from, to);
}

void gw_fftw_destroy(gw_precision precision, void *plan) {
    if (precision == GW_SINGLE)
        fftwf_destroy_plan(plan);
    else
        fftw_destroy_plan(plan);
}

static gw_line_fft *create(gw_precision precision, int64_t length, int sign, void *from, void *to) {
    gw_line_fft *fft = malloc(sizeof *fft);
    if (!fft)
        return NULL;
    const fftw_iodim64 line = {length, 1, 1};
    *fft = (gw_line_fft){
        precision, length, sign,
        .plan = gw_fftw_plan(precision, 1, &line, NULL, from, to, sign, FFTW_ESTIMATE)};
    if (fft->plan)
        return fft;
    free(fft);
    return NULL;
}

/* Takes the plan out of the list, if it is there. */
static gw_line_fft *take(gw_precision precision, int64_t length, int sign) {
    for (gw_line_fft **link = &newest; *link; link = &(*link)->older) {
        gw_line_fft *fft = *link;
        if (fft->precision == precision && fft->length == length && fft->sign == sign) {
            *link = fft->older;
            return fft;
        }
    }
    return NULL;
}

static void trim_idle_plans(void) {
    int kept = 0;
    for (gw_line_fft **link = &newest; *link;) {
        gw_line_fft *fft = *link;
        if (fft->users == 0 && (fft->length > MAX_IDLE_LENGTH || ++kept > MAX_IDLE_PLANS)) {
            *link = fft->older;
            gw_fftw_destroy(fft->precision, fft->plan);
            free(fft);
        } else {
            link = &fft->older;
        }
    }
}

gw_status gw_line_fft_acquire(gw_precision precision, int64_t length, int sign, void *from,
                              void *to, gw_line_fft **fft) {
    gw_fftw_lock();
    gw_line_fft *found = take(precision, length, sign);
    if (!found)
        found = create(precision, length, sign, from, to);
    if (found) {
        found->users++;
        found->older = newest;
        newest = found;
    }
    gw_fftw_unlock();
    *fft = found;
    if (!found)
        return GW_FAIL(GW_ERROR_MEMORY, "out of host memory for an FFT of length %" PRId64, length);
    return GW_OK;
}

void gw_line_fft_release(gw_line_fft *fft) {
    if (!fft)
        return;
    gw_fftw_lock();
    fft->users--;
    trim_idle_plans();
    gw_fftw_unlock();
}

void gw_line_fft_execute(const gw_line_fft *fft, void *from, void *to) {
    gw_fftw_execute(fft->precision, fft->plan, from, to);
}
