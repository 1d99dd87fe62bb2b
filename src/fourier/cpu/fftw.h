/* The library's use of FFTW: the lock around its planner, and shared plans for single lines. */
#ifndef GW_FOURIER_CPU_FFTW_H
#define GW_FOURIER_CPU_FFTW_H

#include "gridwave.h"

#include <fftw3.h>

/* Every FFTW call other than an execute goes between these. A fork waits for the lock. */
void gw_fftw_lock(void);
void gw_fftw_unlock(void);

/* FFTW's calls in either precision. `batch` may be null, and so may the plan to destroy. */
void *gw_fftw_plan(gw_precision precision, int dim, const fftw_iodim64 *axes,
                   const fftw_iodim64 *batch, void *from, void *to, int sign, unsigned flags);
void gw_fftw_execute(gw_precision precision, void *plan, void *from, void *to);
void gw_fftw_destroy(gw_precision precision, void *plan);

/* An FFT of one contiguous line into another. Both are aligned to 16 bytes. */
typedef struct gw_line_fft gw_line_fft;

/* Planning takes longer than a small transform, so plans are shared and the latest few are kept.
 * `from` and `to` are two such lines; they are not touched. */
gw_status gw_line_fft_acquire(gw_precision precision, int64_t length, int sign, void *from,
                              void *to, gw_line_fft **fft);
void gw_line_fft_release(gw_line_fft *fft); /* null is ignored */

/* May be called from many threads at once. Leaves `from` as it is. */
void gw_line_fft_execute(const gw_line_fft *fft, void *from, void *to);

#endif
