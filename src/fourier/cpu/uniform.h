/* The entries of fourier/fourier.h for the FFT of whole arrays. */
#ifndef GW_FOURIER_CPU_UNIFORM_H
#define GW_FOURIER_CPU_UNIFORM_H

#include "fourier/fourier.h"

gw_status gw_cpu_fft_create(gw_context *context, gw_precision precision, int dim,
                            const int64_t sizes[3], int64_t count, gw_uniform **fft);
void gw_cpu_fft_destroy(gw_context *context, gw_uniform *fft);
int gw_cpu_fft_plans(const gw_uniform *fft);
gw_status gw_cpu_fft_execute(gw_context *context, gw_uniform *fft, int sign, const void *input,
                             void *output);

#endif
