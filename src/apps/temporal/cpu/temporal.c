/* Shares the voxels among threads, each with scratch of its own. */
#include "apps/temporal/cpu/temporal.h"

#include "device/cpu/cache_lines.h"
#include "device/cpu/context.h"

GW_VARIANTS(gw_bundle_kernels, bundles);

/* For one pass over one sample, of a voxel or a bundle. */
static const double seconds_per_sample = 1e-8;

typedef struct sharing {
    const gw_temporal_job *job;
    gw_bundle_kernel *kernel;
    int voxels; /* of one task */
    int passes;
    size_t scratch_bytes;
    char *scratch;
} sharing;

static void run_task(void *state, int64_t task, int worker) {
    const sharing *work = state;
    work->kernel(work->job, task * work->voxels, work->scratch + worker * work->scratch_bytes);
}

static gw_status share(gw_context *context, gw_buffer *workspace, sharing work) {
    const int64_t tasks = gw_divide_up(work.job->voxels, work.voxels);
    const double seconds = seconds_per_sample * work.job->samples * work.passes * (double)tasks;
    int threads = (int)gw_min(tasks, gw_cpu_threads_for(context, seconds));
    work.scratch_bytes = (size_t)gw_round_up((int64_t)work.scratch_bytes, GW_LINE_BYTES);
    GW_TRY(gw_reserve_workers(context, workspace, 0, work.scratch_bytes, &threads));
    work.scratch = workspace->data;
    return gw_parallel_watched(&context->watch, threads, tasks, run_task, &work);
}

static gw_status estimate_noise(gw_context *context, const gw_temporal_job *job,
                                gw_buffer *workspace) {
    const size_t bytes = (size_t)gw_detail_count(job->samples) * sizeof(double);
    return share(context, workspace, (sharing){job, gw_cpu_estimate_noise, 1, 2, bytes, NULL});
}

static size_t bundle_bytes(const gw_temporal_job *job) {
    return (size_t)(job->samples + 2 * GW_BUNDLE_MARGIN) * GW_BUNDLE_ARRAYS * GW_LINE_BYTES;
}

static gw_status denoise(gw_context *context, const gw_temporal_job *job, gw_buffer *workspace) {
    const gw_bundle_kernels *kernels = GW_VARIANT_FOR(bundles, context, job->precision);
    return share(
        context, workspace,
        (sharing){job, kernels->denoise, kernels->lanes, job->iterations, bundle_bytes(job), NULL});
}

static gw_status deconvolve(gw_context *context, const gw_temporal_job *job, gw_buffer *workspace) {
    const gw_bundle_kernels *kernels = GW_VARIANT_FOR(bundles, context, GW_DOUBLE);
    return share(context, workspace,
                 (sharing){job, kernels->deconvolve, kernels->lanes, 2, bundle_bytes(job), NULL});
}

const gw_temporal_table gw_cpu_temporal = {estimate_noise, denoise, deconvolve};
