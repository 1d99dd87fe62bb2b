/* Lays out the passes of a job (fourier/gpu/pass.h). */
#ifndef GW_FOURIER_GPU_LAYOUT_H
#define GW_FOURIER_GPU_LAYOUT_H

#include "fourier/fourier.h"
#include "fourier/gpu/pass.h"

enum {
    GW_MOST_PASSES = GW_MOST_DIGITS + 4
};

/* Sets all that does not depend on the shape of the blocks, for one digit of pass->axes. */
void gw_place_pass(gw_pass *pass, int axis, int digit);

/* Sets the rest, but for the pointers. */
void gw_shape_pass(gw_pass *pass, gw_block_shape shape);

/* In the order from the grid to the modes. Returns their number. */
int gw_list_passes(const gw_gpu *gpu, const gw_fourier_job *job, gw_pass passes[GW_MOST_PASSES]);

/* Of the grids, their gauges, and the passes' tables. */
double gw_passes_bytes(const gw_fourier_job *job, const gw_pass *passes, int count);

/* The roots of a stage. */
GW_INLINE int gw_root_count(const gw_pass *pass, int stage) {
    const gw_stage *own = &pass->stages[stage];
    return stage + 1 >= pass->shape.stages ? 0 : own->radix * (int)gw_round_up(own->flies.value / own->runs.value, GW_ROOT_RUN);
}

#endif
