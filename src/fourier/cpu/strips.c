/* Shares out the lines of a pass among threads. */
#include "base/pool.h"
#include "fourier/cpu/passes.h"

enum {
    STRIPS_PER_THREAD = 4,
    MOST_STRIP_CELLS = 1 << 23
};

typedef struct cutting {
    const gw_fourier_call *call;
    gw_strip_task *task;
    int pass;
    int64_t lines, strip_lines, strips; /* of a sheet */
} cutting;

static void run_strip(void *state, int64_t index, int worker) {
    const cutting *cut = state;
    const gw_grid_fft *fft = cut->call->fft;
    char *buffers = (char *)fft->buffers.data + 2 * fft->buffer_bytes * (size_t)worker;
    const int64_t first = index % cut->strips * cut->strip_lines;
    const gw_strip strip = {.pass = cut->pass,
                            .sheet = index / cut->strips,
                            .first = first,
                            .end = gw_min(first + cut->strip_lines, cut->lines),
                            .input = buffers,
                            .output = buffers + fft->buffer_bytes};
    cut->task(cut->call, &strip);
}

static int64_t strips_wanted(const gw_grid_fft *fft) {
    return fft->threads == 1 ? 1 : STRIPS_PER_THREAD * (int64_t)fft->threads;
}

bool gw_cpu_planes_stay_whole(const gw_grid_fft *fft, int64_t planes) {
    return planes >= strips_wanted(fft) && fft->lengths[0] * fft->lengths[1] <= MOST_STRIP_CELLS;
}

gw_status gw_cpu_for_strips(const gw_fourier_call *call, int pass, int64_t sheets, int64_t lines,
                            gw_strip_task *task) {
    const int64_t wanted = gw_max(gw_divide_up(strips_wanted(call->fft), sheets),
                                  gw_divide_up(lines * call->fft->lengths[pass], MOST_STRIP_CELLS));
    const int64_t strip_lines =
        gw_round_up(gw_divide_up(lines, wanted), gw_block_lines(call->fft->job.precision));
    cutting cut = {call, task, pass, lines, strip_lines, gw_divide_up(lines, strip_lines)};
    return gw_parallel_watched(call->watch, call->fft->threads, sheets * cut.strips, run_strip,
                               &cut);
}
