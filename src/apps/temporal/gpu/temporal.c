/* Chooses the kernels of the temporal step, and their shapes. */
#include "apps/temporal/gpu/launch.h"
#include "device/gpu/context.h"

enum {
    WARP = 32,
    SHARED_BYTES = 47 << 10,      /* that a block may ask for on any GPU, beside its reductions' */
    THREADS_PER_PROCESSOR = 2048, /* at most */
    BUSY_THREADS = 256,           /* with fewer in teams, a multiprocessor waits on latencies */
    EXCHANGE_COST = 8,            /* of a team's exchanges in one iteration, in samples a thread */
    SAMPLES_PER_THREAD = 4,       /* of a block, where the course is short enough */
    DETAILS_PER_THREAD = 16
};

/* The quickest team that holds a course, or one with no threads if none does. Long chunks do the
 * least work, and short ones spread a few voxels over more of the GPU. */
static gw_team_shape choose_team(const gw_gpu *gpu, const gw_temporal_job *job) {
    gw_team_shape best = {0, 0};
    int64_t least_cost = INT64_MAX;
    for (int chunk = GW_MIN_CHUNK; chunk <= GW_MAX_CHUNK; chunk += GW_CHUNK_STEP) {
        int threads = 1;
        while (threads <= GW_MAX_TEAM && threads * chunk < job->samples)
            threads += (int)gw_min(threads, WARP);
        const int64_t cost =
            gw_max((int64_t)job->voxels * threads, (int64_t)gpu->processors * BUSY_THREADS) *
            (chunk + EXCHANGE_COST);
        if (threads <= GW_MAX_TEAM && cost < least_cost) {
            best = (gw_team_shape){threads, chunk};
            least_cost = cost;
        }
    }
    return best;
}

/* Scratch that shared memory cannot hold goes in the workspace, after its first `fixed` bytes. */
static gw_status shape_blocks(gw_context *context, const gw_temporal_job *job, int threads,
                              size_t bytes, size_t fixed, gw_buffer *workspace,
                              gw_block_shape *shape) {
    *shape = (gw_block_shape){.blocks = job->voxels,
                              .threads = (int)gw_min(gw_round_up(threads, WARP), GW_MAX_BLOCK),
                              .bytes = bytes};
    if (bytes <= SHARED_BYTES)
        return gw_reserve_workers(context, workspace, fixed, 0, &shape->blocks);
    const int resident = gw_gpu_of(context)->processors * (THREADS_PER_PROCESSOR / shape->threads);
    shape->blocks = (int)gw_min(job->voxels, resident);
    GW_TRY(gw_reserve_workers(context, workspace, fixed, bytes, &shape->blocks));
    shape->scratch = (char *)workspace->data + fixed;
    return GW_OK;
}

/* The cascade goes at the start of the workspace. */
static gw_status run_cascade(gw_context *context, const gw_temporal_job *job, bool deconvolves,
                             gw_buffer *workspace) {
    const gw_precision precision = deconvolves ? GW_DOUBLE : job->precision;
    const int arrays = deconvolves ? GW_DECONVOLVE_ARRAYS : GW_DENOISE_ARRAYS;
    gw_cascade cascade;
    gw_cascade_of(job, precision, deconvolves && job->filter.condition == GW_TEMPORAL_BLOCK,
                  &cascade);
    const size_t bytes = (size_t)gw_cascade_length(job) * arrays * gw_real_bytes(precision);
    gw_block_shape shape;
    GW_TRY(shape_blocks(context, job, job->samples / SAMPLES_PER_THREAD, bytes, sizeof cascade,
                        workspace, &shape));
    GW_TRY(gw_await(context, gw_copy(context, workspace->data, &cascade, sizeof cascade)));
    return gw_cuda_run_cascade(context, job, deconvolves, workspace->data, shape);
}

static gw_status estimate_noise(gw_context *context, const gw_temporal_job *job,
                                gw_buffer *workspace) {
    const int details = gw_detail_count(job->samples);
    gw_block_shape shape;
    GW_TRY(shape_blocks(context, job, (int)gw_divide_up(details, DETAILS_PER_THREAD),
                        (size_t)details * sizeof(uint64_t), 0, workspace, &shape));
    return gw_cuda_estimate_noise(context, job, shape);
}

static gw_status denoise(gw_context *context, const gw_temporal_job *job, gw_buffer *workspace) {
    const gw_team_shape team = choose_team(gw_gpu_of(context), job);
    if (team.threads > 0 && gw_is_usual_filter(&job->filter))
        return gw_cuda_team_denoise(context, job, team);
    return run_cascade(context, job, false, workspace);
}

static gw_status deconvolve(gw_context *context, const gw_temporal_job *job, gw_buffer *workspace) {
    return run_cascade(context, job, true, workspace);
}

const gw_temporal_table gw_cuda_temporal = {estimate_noise, denoise, deconvolve};
