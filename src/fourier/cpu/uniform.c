/* The CPU's FFT of whole arrays, as one FFTW plan. Planning needs the arrays, so each plan is made
 * on the first call of its kind; estimating leaves them untouched. */
#include "base/pool.h"
#include "device/cpu/context.h"
#include "fourier/cpu/fftw.h"
#include "fourier/fourier.h"

#include <stdatomic.h>
#include <stdlib.h>

static const double seconds_per_value = 2e-9;

/* FFTW can be stopped only between the jobs of its threads, so a large transform is planned for
 * more threads than it gets. */
static const int64_t values_per_job = 1 << 22;

struct gw_uniform {
    gw_precision precision;
    int dim;
    fftw_iodim64 axes[3], batch; /* the slowest first */
    int threads, jobs;
    void *plans[8]; /* at 4 * inverse + 2 * in place + aligned for FFTW's vectors */
};

/* The threads and the watch for FFTW's jobs on this thread. Planning has no watch: it runs
 * transforms too, to fill tables that must be complete. */
typedef struct allowance {
    int threads;
    gw_watch *watch;
    atomic_bool *interrupted;
} allowance;

static _Thread_local allowance allowed;

/* FFTW's threads run on the pool, which survives a fork. That is a global setting, so it is made
 * only in an FFTW that is private to the library. */
#ifdef GW_FFTW_THREADS
typedef struct fftw_jobs {
    void *(*work)(char *);
    char *data;
    size_t size;
    allowance each; /* a job may start jobs of its own */
} fftw_jobs;

static void run_job(void *state, int64_t index, int worker) {
    (void)worker;
    const fftw_jobs *jobs = state;
    const allowance outer = allowed;
    allowed = jobs->each;
    jobs->work(jobs->data + (size_t)index * jobs->size);
    allowed = outer;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): FFTW fixes the type */
static void run_jobs(void *(*work)(char *), char *data, size_t size, int count, void *unused) {
    (void)unused;
    fftw_jobs jobs = {work, data, size, allowed};
    jobs.each.threads = (int)gw_divide_up(allowed.threads, count);
    if (!allowed.watch)
        gw_parallel(allowed.threads, count, run_job, &jobs);
    else if (!*allowed.interrupted &&
             !gw_parallel_until(allowed.watch, allowed.threads, count, run_job, &jobs))
        *allowed.interrupted = true;
}

/* Needs the lock. */
static void plan_with_threads(int threads) {
    static bool started;
    if (!started && threads > 1 && fftw_init_threads() && fftwf_init_threads()) {
        fftw_threads_set_callback(run_jobs, NULL);
        fftwf_threads_set_callback(run_jobs, NULL);
        started = true;
    }
    if (started) {
        fftw_plan_with_nthreads(threads);
        fftwf_plan_with_nthreads(threads);
    }
}
#else
static void plan_with_threads(int threads) {
    (void)threads;
}
#endif

static gw_status create(gw_context *context, gw_precision precision, int dim,
                        const int64_t sizes[3], int64_t count, gw_uniform **fft) {
    gw_uniform *made = *fft = calloc(1, sizeof *made);
    if (!made)
        return GW_OUT_OF_HOST_MEMORY;
    made->precision = precision;
    made->dim = dim;
    int64_t stride = 1;
    for (int axis = 0; axis < dim; axis++) {
        made->axes[dim - 1 - axis] = (fftw_iodim64){sizes[axis], stride, stride};
        stride *= sizes[axis];
    }
    made->batch = (fftw_iodim64){count, stride, stride};
    made->threads = gw_cpu_threads_for(context, seconds_per_value * (double)(count * stride));
    made->jobs = made->threads * (int)(1 + count * stride / (made->threads * values_per_job));
    return GW_OK;
}

static void destroy(gw_context *context, gw_uniform *fft) {
    (void)context;
    gw_fftw_lock();
    for (int kind = 0; kind < 8; kind++)
        gw_fftw_destroy(fft->precision, fft->plans[kind]);
    gw_fftw_unlock();
    free(fft);
}

static int plans(const gw_uniform *fft) {
    int count = 0;
    for (int kind = 0; kind < 8; kind++)
        count += fft->plans[kind] != NULL;
    return count;
}

static void *make_plan(const gw_uniform *fft, int sign, bool aligned, void *input, void *output) {
    const unsigned flags = FFTW_ESTIMATE | (aligned ? 0 : FFTW_UNALIGNED);
    gw_fftw_lock();
    plan_with_threads(fft->jobs);
    void *plan =
        gw_fftw_plan(fft->precision, fft->dim, fft->axes, &fft->batch, input, output, sign, flags);
    plan_with_threads(1);
    gw_fftw_unlock();
    return plan;
}

static gw_status execute(gw_context *context, gw_uniform *fft, int sign, const void *input,
                         void *output) {
    void *source = (void *)input; /* a complex transform out of place does not write to it */
    const bool aligned = fftwf_alignment_of(source) == 0 && fftwf_alignment_of(output) == 0;
    void **plan = &fft->plans[4 * (sign > 0) + 2 * (input == output) + aligned];
    const allowance outer = allowed; /* a monitor may run an FFT of its own */
    allowed = (allowance){.threads = fft->threads};
    if (!*plan)
        *plan = make_plan(fft, sign, aligned, source, output);
    atomic_bool interrupted = false;
    allowed = (allowance){fft->threads, &context->watch, &interrupted};
    if (*plan)
        gw_fftw_execute(fft->precision, *plan, source, output);
    allowed = outer;
    if (!*plan)
        return GW_FAIL(GW_ERROR_DEVICE, "FFTW cannot plan a transform of these sizes");
    return interrupted ? gw_interrupted() : GW_OK;
}

const gw_uniform_table gw_cpu_uniform = {create, destroy, plans, execute};
