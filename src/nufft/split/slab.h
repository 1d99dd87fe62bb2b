/* A type 1 or 2 that holds one slab of its fine grid at a time, so that each point is gridded once.
 *
 * The grid is cut across the fastest axis of the modes, and a slab is laid out with that axis
 * slowest. In 2D its planes are lines.
 *
 *            gridding        FFT of the planes          FFT of the lines, some at a time
 *     points --------> slab ------------------> middle ---------------------------------> modes
 *
 * A line of the last FFT is zero outside the slab, and gives a row of the caller's modes, which are
 * summed over the slabs. So only that FFT is repeated. The window and the grid are those of the
 * whole transform, and so is the error. */
#ifndef GW_NUFFT_SPLIT_SLAB_H
#define GW_NUFFT_SPLIT_SLAB_H

#include "device/options.h"
#include "nufft/pipeline.h"

/* All zeros is a grid that is not cut. */
typedef struct gw_slicing {
    int64_t thickness; /* planes from the first of one slab to that of the next */
    gw_fourier_job planes, lines;
} gw_slicing;

/* Turns the axes and the choice of a whole grid into those for one of `count` slabs, for a
 * split that has `room` bytes. The choice is left to be priced. Returns false if the slabs would
 * be thinner than the window. */
bool gw_slice(int64_t count, double room, gw_axes *axes, gw_choice *choice, gw_slicing *slicing);

/* Gives the plane that a point counts under, from its coordinate along the axis that is cut. */
gw_fold gw_slicing_fold(const gw_slicing *slicing, int width, gw_twofold period);

/* As gw_pipeline_prepare, for points of one slab and the frame of the whole grid. Only the number
 * of points may differ from an earlier choice. The spectrum is that of the planes. */
gw_status gw_slab_prepare(gw_context *context, const gw_slicing *slicing, int64_t slab,
                          gw_pipeline *pipeline, const gw_choice *choice, gw_setting setting);

/* Between the middle array of a slab, and `count` rows of the modes from row `first` on. */
typedef struct gw_line_call {
    bool to_modes;
    int sign;
    int64_t slab, first, count;
    void *middle, *rows;
} gw_line_call;

gw_status gw_run_lines(gw_context *context, const gw_slicing *slicing, const gw_spectrum *lines,
                       gw_line_call call);

#endif
