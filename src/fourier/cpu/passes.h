/* What pruned.c and long_line.c share. Both make an FFT of passes, each along one axis.
 *
 * FFTW only ever sees short contiguous lines. Lines with a stride go in blocks of neighbours, which
 * are transposed into a buffer and back, so that every byte of a fetched cache line is used. */
#ifndef GW_FOURIER_CPU_PASSES_H
#define GW_FOURIER_CPU_PASSES_H

#include "device/cpu/cache_lines.h"
#include "fourier/cpu/fftw.h"
#include "fourier/fourier.h"

/* The inner loops (lines.c). Strides and counts are in complex values. */
typedef struct gw_line_kernels {
    /* to[i] = factors[i] from[i], for real factors. The two may be the same array. */
    void (*scale)(void *to, const void *from, const void *factors, int64_t count);

    /* values[i] *= a[i] b[i], or its conjugate if `sign` is negative. All three are padded to whole
     * cache lines. */
    void (*rotate)(void *values, const void *a, const void *b, int sign, int64_t count);

    /* to[column * to_stride + row] = from[row * from_stride + column]. */
    void (*transpose)(void *to, int64_t to_stride, const void *from, int64_t from_stride,
                      int64_t rows, int64_t columns);
} gw_line_kernels;

/* Modes of one sign, which are consecutive in both a line of cells and a line of modes. */
typedef struct gw_run {
    int64_t cell, mode, count;
    const char *corrections;
} gw_run;

struct gw_grid_fft {
    gw_fourier_job job;
    int threads;
    gw_grid grid;
    gw_run runs[3][2];       /* for each axis, k >= 0 and k < 0 */
    int64_t lengths[3];      /* of the lines of each pass, or 1 */
    gw_line_fft *ffts[2][3]; /* for each sign and pass, from their first use on */
    size_t buffer_bytes;     /* each thread has two */
    gw_buffer cells, corrections, buffers, twiddles;
};

/* One call. */
typedef struct gw_fourier_call {
    const gw_grid_fft *fft;
    gw_watch *watch;
    const gw_line_kernels *kernels;
    gw_line_fft *const *ffts;
    int64_t value_bytes, count;
    int sign;
    bool to_modes;
    char *modes;
} gw_fourier_call;

/* One task: lines `first` to `end` - 1 of a sheet, which is a set of lines that lie side by
 * side. */
typedef struct gw_strip {
    int pass;
    int64_t sheet, first, end;
    char *input, *output; /* the thread's buffers */
} gw_strip;

typedef void gw_strip_task(const gw_fourier_call *call, const gw_strip *strip);

/* Cuts sheets of `lines` lines into enough strips of whole blocks to keep the threads busy, and
 * to let them stop soon. */
gw_status gw_cpu_for_strips(const gw_fourier_call *call, int pass, int64_t sheets, int64_t lines,
                            gw_strip_task *task);

/* Whether that would leave each of so many planes of axes 0 and 1 in one piece. */
bool gw_cpu_planes_stay_whole(const gw_grid_fft *fft, int64_t planes);

gw_status gw_cpu_transform_pruned(const gw_fourier_call *call);

gw_status gw_cpu_transform_long_line(const gw_fourier_call *call);
size_t gw_cpu_twiddle_bytes(gw_precision precision, const int64_t lengths[3]);
void gw_cpu_fill_twiddles(gw_grid_fft *fft);

/* The lines in a block. It is two cache lines across, since processors fetch those in pairs. */
static inline int64_t gw_block_lines(gw_precision precision) {
    return 2 * (int64_t)gw_line_cells(precision);
}

/* Prefetches every `parts`-th of a block's rows, from row `part` on. Each FFT of a block fetches
 * one such part of the next, so that memory and arithmetic overlap. */
GW_PREFETCHER void gw_prefetch_block(const char *block, int64_t stride_bytes, int64_t rows,
                                     int64_t part, int64_t parts) {
    for (int64_t row = part; row < rows; row += parts) {
        gw_prefetch(block + row * stride_bytes);
        gw_prefetch(block + row * stride_bytes + GW_LINE_BYTES);
    }
}

#endif
