/* Cuts the FFT of a job into passes (fourier/gpu/pass.h), and shapes their blocks. */
#ifndef GW_FOURIER_GPU_LAYOUT_H
#define GW_FOURIER_GPU_LAYOUT_H

#include "fourier/fourier.h"
#include "fourier/gpu/pass.h"

enum {
    GW_MOST_PASSES = GW_MOST_DIGITS + 4
};

/* In the order from the grid to the modes, with null pointers. Returns their number, or 0 for a job
 * that is too large for any memory. */
int gw_list_passes(const gw_gpu *gpu, const gw_fourier_job *job, gw_pass passes[GW_MOST_PASSES]);

/* Gives a pass's blocks so many lines. Returns whether they fit the GPU's shared memory. */
bool gw_set_block_lines(const gw_gpu *gpu, gw_pass *pass, int lines);

/* Whether neighbouring threads reach for neighbouring lines in the grid or among the modes. */
static inline bool gw_goes_across(const gw_pass *pass) {
    return !gw_is_last(pass) || pass->before > 1;
}

#endif
