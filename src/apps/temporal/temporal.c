/* Total Activation's temporal step: checks the problem, and takes its voxels through a device. */
#include "apps/temporal/job.h"
#include "base/versioned.h"
#include "device/object.h"
#include "device/staging.h"

#include <stdlib.h>

enum {
    MIN_SAMPLES = 5, /* the wavelet reaches this far past the end */
    MAX_SAMPLES = 1 << 30,
    MAX_ITERATIONS = 1000000,
    DEFAULT_ITERATIONS = 600,
    GROUP_BYTES = 512 << 20, /* of staging; more is no faster */
    GROUP_VOXELS = 1 << 30,
    LEAST_GPU_VOXELS = 4096 /* in a group, to keep the GPU busy */
};

static const double default_noise_scale = 1 / 0.8095;

/* On a GPU, for one iteration on one sample, with the usual filter on an H100. */
static const double gpu_seconds_per_update = 2e-12;

static gw_status check_problem(const gw_temporal_problem *problem) {
    GW_TRY(gw_check_precision_and_dim(problem->precision, 1));
    if (problem->samples < MIN_SAMPLES || problem->samples > MAX_SAMPLES)
        return GW_FAIL(GW_ERROR_ARGUMENT,
                       "series has %lld samples for each voxel; it must have from 5 to 2^30",
                       (long long)problem->samples);
    if (problem->voxels < 0 || problem->voxels > GW_MAX_ELEMENTS / problem->samples)
        return GW_FAIL(GW_ERROR_ARGUMENT, "voxels is %lld; it must be from 0 to 2^52 / samples",
                       (long long)problem->voxels);
    if (problem->iterations < 0 || problem->iterations > MAX_ITERATIONS)
        return GW_FAIL(GW_ERROR_ARGUMENT, "iterations is %d; it must be from 1 to %d",
                       problem->iterations, MAX_ITERATIONS);
    GW_TRY(gw_require(problem->noise_scale >= 0 && isfinite(problem->noise_scale), "noise_scale",
                      problem->noise_scale, "positive and finite"));
    return problem->voxels > 0 ? gw_check_pointer(problem->series, "series") : GW_OK;
}

/* An object that lives for one call. */
typedef struct call {
    gw_object base;
    gw_temporal_problem problem;
    gw_temporal_job job;
    gw_buffer momenta, workspace;
} call;

/* The inputs, then the results. */
enum {
    SERIES,
    WARM_START,
    DENOISED,
    RESIDUAL,
    NOISE,
    DECONVOLVED
};

/* Nesterov's sequence, which is the same for every voxel. */
static gw_status send_momenta(call *self) {
    gw_context *context = self->base.context;
    const size_t bytes = (size_t)self->job.iterations * gw_real_bytes(self->job.precision);
    GW_TRY(gw_buffer_reserve(context, &self->momenta, bytes));
    void *momenta = malloc(bytes);
    if (!momenta)
        return GW_OUT_OF_HOST_MEMORY;
    double t = 1;
    for (int iteration = 0; iteration < self->job.iterations; iteration++) {
        const double next = (1 + sqrt(1 + 4 * t * t)) / 2;
        gw_store_real(self->job.precision, momenta, iteration, (t - 1) / next);
        t = next;
    }
    self->job.momenta = self->momenta.data;
    const gw_status status =
        gw_await(context, gw_copy(context, self->momenta.data, momenta, bytes));
    free(momenta);
    return status;
}

static double gpu_seconds_per_voxel(const gw_temporal_job *job) {
    return gpu_seconds_per_update * job->samples * job->iterations;
}

static gw_status run_group(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first;
    call *self = state;
    gw_context *context = self->base.context;
    const gw_temporal_problem *problem = &self->problem;
    const gw_temporal_table *table = GW_TABLE_ON(context, temporal);
    gw_temporal_job *job = &self->job;
    job->voxels = (int)count;
    job->series = arrays[SERIES];
    job->warm_start = arrays[WARM_START];
    job->denoised = arrays[DENOISED];
    job->residual = arrays[RESIDUAL];
    job->noise = arrays[NOISE];
    job->deconvolved = arrays[DECONVOLVED];
    GW_TRY(gw_checkpoint(context, gpu_seconds_per_voxel(job) * job->voxels));
    GW_TRY(table->estimate_noise(context, job, &self->workspace));
    if (problem->denoised || problem->residual || problem->deconvolved)
        GW_TRY(table->denoise(context, job, &self->workspace));
    return problem->deconvolved ? table->deconvolve(context, job, &self->workspace) : GW_OK;
}

static gw_status run(call *self) {
    gw_context *context = self->base.context;
    const gw_temporal_problem *problem = &self->problem;
    if (problem->voxels == 0)
        return GW_OK;
    GW_TRY(send_momenta(self));
    /* A kernel cannot be stopped, so a GPU's groups are short. */
    const double brief =
        fmax(LEAST_GPU_VOXELS, GW_WATCH_SECONDS / gpu_seconds_per_voxel(&self->job));
    const int64_t samples = problem->samples;
    const gw_batch voxels = {
        .precision = problem->precision,
        .real = true,
        .arrays =
            {
                [SERIES] = {"series", problem->series, .length = samples},
                [WARM_START] = {"warm_start", problem->warm_start, 1, .optional = true},
                [DENOISED] = {"denoised", problem->denoised, samples, .written = true,
                              .optional = true, .needed = true, .may_be = problem->series},
                [RESIDUAL] = {"residual", problem->residual, 1, .written = true, .optional = true,
                              .needed = true, .may_be = problem->warm_start},
                [NOISE] = {"noise", problem->noise, 1, .written = true, .optional = true,
                           .needed = true},
                [DECONVOLVED] = {"deconvolved", problem->deconvolved, samples, .written = true,
                                 .optional = true},
            },
        .count = problem->voxels,
        .group = gw_on_cpu(context) ? GROUP_VOXELS : (int64_t)fmin(brief, GROUP_VOXELS),
        /* Half of the memory limit is left for the workspace. */
        .most_bytes = (size_t)gw_min(GROUP_BYTES, (int64_t)(context->limit / 2)),
        .apply = run_group,
        .state = self};
    return gw_run_batch(context, &self->base.staging, &voxels);
}

static void release(void *object) {
    call *self = object;
    gw_buffer_release(self->base.context, &self->momenta);
    gw_buffer_release(self->base.context, &self->workspace);
}

gw_status gw_temporal(const gw_temporal_filter *filter, const gw_temporal_problem *problem,
                      const gw_options *options) {
    GW_TRY(gw_check_pointer(problem, "problem"));
    static const gw_kind kind = {sizeof(call), .release = release};
    call draft = {.base.kind = &kind}, *self;
    const gw_temporal_problem *asked = &draft.problem;
    GW_TRY(gw_versioned_read(&draft.problem, sizeof *asked, problem, "problem"));
    GW_TRY(check_problem(asked));
    draft.job = (gw_temporal_job){
        .precision = asked->precision,
        .samples = (int)asked->samples,
        .iterations = asked->iterations > 0 ? asked->iterations : DEFAULT_ITERATIONS,
        .noise_scale = asked->noise_scale > 0 ? asked->noise_scale : default_noise_scale,
    };
    GW_TRY(gw_temporal_filter_read(filter, &draft.job.filter));
    GW_TRY(gw_options_read(options, &draft.base.options));
    GW_TRY(gw_object_create(&draft, &self));
    GW_RETURN_FROM_LAST_CALL(self, run(self));
}
