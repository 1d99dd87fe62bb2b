/* The parts of the iteration of apps/temporal/job.h that do not depend on where the samples are. */
#ifndef GW_APPS_TEMPORAL_GPU_ITERATION_CUH
#define GW_APPS_TEMPORAL_GPU_ITERATION_CUH

#include "apps/temporal/gpu/launch.h"
#include "device/gpu/common.cuh"

/* The step from one sample to the next. A runs forward, and B is A run backward. */
constexpr int forward = 1, backward = -1;

/* Clips to [-1, 1], or to 0 for a sample that does not exist, without a branch. */
template <class Real>
struct Clip;

template <>
struct Clip<float> {
    float limit;

    GW_DEVICE explicit Clip(bool exists = true) : limit(exists ? 1 : 0) {}

    GW_DEVICE float operator()(float value) const {
        return fminf(fmaxf(value, -limit), limit);
    }
};

/* The double-precision units set the pace, so this compares high words as if they were floats. */
template <>
struct Clip<double> {
    int limit; /* its high word */

    GW_DEVICE explicit Clip(bool exists = true) : limit(exists ? 0x3ff00000 : 0) {}

    GW_DEVICE double operator()(double value) const {
        const int high = __double2hiint(value);
        const bool inside = fabsf(__int_as_float(high)) < __int_as_float(limit);
        const double clipped = __hiloint2double((high & INT_MIN) | limit, 0);
        return inside ? value : clipped;
    }
};

/* A voxel's weight, of which each of its threads keeps a copy. It is held as its inverse, so that
 * an iteration divides by nothing. */
template <class Real>
struct Weight {
    Real noise, inverse_noise, inverse;

    GW_DEVICE Weight(const gw_temporal_job &job, int64_t voxel)
        : noise(static_cast<const Real *>(job.noise)[voxel]), inverse_noise(1 / noise) {
        const Real warm = static_cast<Real>(gw_warm_start(&job, voxel));
        inverse = warm == 0 || isnan(noise) ? inverse_noise : 1 / warm;
    }

    /* For the whole block, which must call it together. */
    GW_DEVICE int iterations(const gw_temporal_job &job) const {
        return __syncthreads_or(noise > 0) ? job.iterations
                                           : min(job.iterations, int{GW_IDLE_ITERATIONS});
    }

    GW_DEVICE void steer(Real rms) {
        const Real wanted = noise * inverse;
        if (rms > 0 && fabs(rms - wanted) > static_cast<Real>(GW_WEIGHT_BAND) * wanted)
            inverse = rms * inverse_noise;
    }

    /* Before the clip. */
    GW_DEVICE Real next_dual(Real pull, Real momentum, Real descent, Real previous_descent) const {
        return inverse * pull - momentum * previous_descent + (1 + momentum) * descent;
    }
};

#endif
