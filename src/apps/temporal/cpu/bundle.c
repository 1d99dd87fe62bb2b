/* The iteration of apps/temporal/job.h on a bundle of voxels, one in each lane. An iteration is a
 * sweep backward in time and one forward, so each starts on what the other left in the cache. */
#include "apps/temporal/cpu/temporal.h"
#include "base/pool.h"
#include "device/cpu/simd.h"

#include <limits.h>

enum {
    ITERATIONS_PER_LOOK = 8 /* between two checks for an interrupt */
};

/* The step from one sample to the next. The filter A runs forward, and B is A run backward. Its
 * input has margins of zeros. */
enum {
    FORWARD = 1,
    BACKWARD = -1
};

/* ---- The usual filter, a sample at a time, so that its callers need only one sweep ---- */

typedef struct usual_filter {
    vector taps[GW_USUAL_TAPS];
    vector pole;
    vector latest; /* output */
} usual_filter;

SPECIALIZED usual_filter start_usual(const gw_temporal_filter *filter) {
    usual_filter started = {.pole = splat((real)-filter->causal.values[1])};
    for (int tap = 0; tap < GW_USUAL_TAPS; tap++)
        started.taps[tap] = splat((real)filter->numerator.values[tap]);
    return started;
}

SPECIALIZED vector next_usual(usual_filter *filter, const vector *input, ptrdiff_t step) {
    vector sum = *input;
    GW_UNROLL
    for (int tap = 1; tap < GW_USUAL_TAPS; tap++)
        sum += filter->taps[tap] * input[-tap * step];
    return filter->latest = sum + filter->pole * filter->latest;
}

/* ---- Any filter, in a sweep for each of its parts ---- */

/* Divides in place by a denominator, in a recursion that starts at `values`. */
static inline void recurse(const gw_temporal_taps *taps, int count, ptrdiff_t step,
                           vector *values) {
    for (int i = 1; i < count && taps->count > 1; i++) {
        vector sum = values[i * step];
        for (int tap = (int)gw_min(i, taps->count - 1); tap > 0; tap--)
            sum -= (real)taps->values[tap] * values[(i - tap) * step];
        values[i * step] = sum;
    }
}

/* The recursions run on into the output's margin, which is then cleared again. */
static inline void apply_filter(const gw_temporal_job *job, ptrdiff_t step, const vector *input,
                                vector *output) {
    const gw_temporal_filter *filter = &job->filter;
    const int samples = job->samples, advance = filter->anticausal.count - 1;
    const int extended = samples + advance;
    if (step == BACKWARD) {
        input += samples - 1;
        output += samples - 1;
    }
    for (int i = 0; i < samples; i++) {
        vector sum = {0};
        for (int tap = 0; tap < filter->numerator.count; tap++)
            sum += (real)filter->numerator.values[tap] * input[(i - tap) * step];
        output[i * step] = sum;
    }
    recurse(&filter->causal, extended, step, output);
    if (advance == 0)
        return;
    recurse(&filter->anticausal, extended, -step, output + (extended - 1) * step);
    const real gain = (real)filter->anticausal.values[advance];
    for (int i = 0; i < extended; i++)
        output[i * step] = i < samples ? gain * output[(i + advance) * step] : (vector){0};
}

/* ---- The arrays ---- */

typedef struct bundle {
    const gw_temporal_job *job;
    int64_t first;
    int voxels;   /* the lanes after them hold flat courses */
    vector *pull; /* A y / M */
    vector *dual, *correction, *descent;
    vector *spare;
} bundle;

static bundle open_bundle(const gw_temporal_job *job, int64_t first, void *scratch) {
    const size_t stride = (size_t)job->samples + 2 * (size_t)GW_BUNDLE_MARGIN;
    memset(scratch, 0, GW_BUNDLE_ARRAYS * stride * sizeof(vector));
    vector *arrays = (vector *)scratch + GW_BUNDLE_MARGIN;
    return (bundle){.job = job,
                    .first = first,
                    .voxels = (int)gw_min(LANES, job->voxels - first),
                    .pull = arrays,
                    .dual = arrays + stride,
                    .correction = arrays + 2 * stride,
                    .descent = arrays + 3 * stride,
                    .spare = arrays + 4 * stride};
}

/* Between the job's arrays, of `length` values a voxel, and the lanes. */
static void gather(const bundle *self, const void *array, int length, vector *lanes) {
    for (int i = 0; i < length; i++)
        for (int lane = 0; lane < self->voxels; lane++)
            lanes[i][lane] =
                (real)gw_load_real(self->job->precision, array, (self->first + lane) * length + i);
}

static void scatter(const bundle *self, const vector *lanes, int length, void *array) {
    for (int i = 0; i < length; i++)
        for (int lane = 0; lane < self->voxels; lane++)
            gw_store_real(self->job->precision, array, (self->first + lane) * length + i,
                          lanes[i][lane]);
}

/* ---- The weight ---- */

typedef struct weighting {
    vector noise;
    vector inverse; /* of the weight */
    vector residual;
    bool idle; /* no lane has noise to remove */
} weighting;

static weighting first_weights(const bundle *self) {
    weighting weights = {.idle = true};
    gather(self, self->job->noise, 1, &weights.noise);
    for (int lane = 0; lane < self->voxels; lane++) {
        const real noise = weights.noise[lane];
        const real warm = (real)gw_warm_start(self->job, self->first + lane);
        weights.inverse[lane] = 1 / (warm == 0 || isnan(noise) ? noise : warm);
        weights.idle = weights.idle && !(noise > 0);
    }
    return weights;
}

static void steer(weighting *weights, vector mean_square) {
    for (int lane = 0; lane < LANES; lane++) {
        const real rms = (real)sqrt(mean_square[lane]), noise = weights->noise[lane];
        const real wanted = noise * weights->inverse[lane];
        weights->residual[lane] = rms / weights->inverse[lane];
        if (rms > 0 && fabs((double)rms - wanted) > GW_WEIGHT_BAND * wanted)
            weights->inverse[lane] = rms / noise;
    }
}

/* ---- The sweeps ---- */

/* x86's minimum and maximum give their second argument for a NaN, and no C expression compiles to
 * them. */
#if VECTOR_BYTES == 64
#define X86(name) (_Generic((real)0, float : _mm512_##name##_ps, double : _mm512_##name##_pd))
#elif VECTOR_BYTES == 32
#define X86(name) (_Generic((real)0, float : _mm256_##name##_ps, double : _mm256_##name##_pd))
#endif

SPECIALIZED vector clip(vector dual) {
#ifdef X86
    return X86(min)(X86(max)(dual, splat(-1)), splat(1));
#else
    const mask sign = (mask)splat(-0.0F), one = (mask)splat(1);
    const mask inside = (vector)((mask)dual & ~sign) < 1;
    return (vector)((inside & (mask)dual) | (~inside & (((mask)dual & sign) | one)));
#endif
}

/* Finds the correction, and returns its mean square. */
SPECIALIZED vector correct(const bundle *self, bool usual) {
    const int samples = self->job->samples;
    const vector *dual = self->dual;
    usual_filter filter = start_usual(&self->job->filter);
    if (!usual)
        apply_filter(self->job, BACKWARD, dual, self->correction);
    vector *correction = self->correction;
    vector squares = {0};
    for (int i = samples - 1; i >= 0; i--) {
        if (usual)
            correction[i] = next_usual(&filter, dual + i, BACKWARD);
        squares += correction[i] * correction[i];
    }
    return squares / (real)samples;
}

SPECIALIZED void advance_dual(const bundle *self, bool usual, real momentum,
                              vector inverse_weight) {
    const int samples = self->job->samples;
    const real step = (real)(1 / self->job->filter.max_eigenvalue);
    usual_filter filter = start_usual(&self->job->filter);
    if (!usual)
        apply_filter(self->job, FORWARD, self->correction, self->spare);
    const vector *correction = self->correction, *pull = self->pull;
    vector *dual = self->dual, *descents = self->descent;
    for (int i = 0; i < samples; i++) {
        const vector slope = usual ? next_usual(&filter, correction + i, FORWARD) : self->spare[i];
        const vector descent = dual[i] - step * slope;
        dual[i] =
            clip(inverse_weight * pull[i] - momentum * descents[i] + (1 + momentum) * descent);
        descents[i] = descent;
    }
}

SPECIALIZED void iterate(const bundle *self, bool usual, weighting *weights) {
    const gw_temporal_job *job = self->job;
    const real *momenta = job->momenta;
    const int64_t count = gw_min(job->iterations, weights->idle ? GW_IDLE_ITERATIONS : INT_MAX);
    for (int iteration = 0; iteration < count; iteration++) {
        if (iteration % ITERATIONS_PER_LOOK == 0 && gw_parallel_is_stopping())
            return;
        advance_dual(self, usual, iteration > 0 ? momenta[iteration - 1] : 0, weights->inverse);
        steer(weights, correct(self, usual));
    }
}

static void denoise(const gw_temporal_job *job, int64_t first, void *scratch) {
    const bundle self = open_bundle(job, first, scratch);
    weighting weights = first_weights(&self);
    gather(&self, job->series, job->samples, self.spare);
    apply_filter(job, FORWARD, self.spare, self.pull);
    for (int i = 0; i < job->samples; i++)
        self.pull[i] *= (real)(1 / job->filter.max_eigenvalue);

    if (gw_is_usual_filter(&job->filter))
        iterate(&self, true, &weights);
    else
        iterate(&self, false, &weights);

    const vector weight = 1 / weights.inverse;
    gather(&self, job->series, job->samples, self.spare);
    for (int i = 0; i < job->samples; i++)
        self.spare[i] -= weight * self.correction[i];
    scatter(&self, self.spare, job->samples, job->denoised);
    scatter(&self, &weights.residual, 1, job->residual);
}

static void deconvolve(const gw_temporal_job *job, int64_t first, void *scratch) {
    static const gw_temporal_taps difference = {2, {1, -1}};
    const bundle self = open_bundle(job, first, scratch);
    vector *denoised = self.dual, *activity = self.spare;
    gather(&self, job->denoised, job->samples, denoised);
    apply_filter(job, FORWARD, denoised, activity);
    if (job->filter.condition == GW_TEMPORAL_BLOCK)
        recurse(&difference, job->samples, FORWARD, activity);
    scatter(&self, activity, job->samples, job->deconvolved);
}

const gw_bundle_kernels KERNEL(bundles) = {LANES, denoise, deconvolve};
