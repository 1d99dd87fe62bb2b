/* What the direct and the near sums share: a source in shared memory, and one pair's arithmetic. */
#ifndef GW_APPS_LAPLACE_GPU_PAIR_CUH
#define GW_APPS_LAPLACE_GPU_PAIR_CUH

#include "apps/laplace/pairs.h"
#include "device/gpu/common.cuh"

/* Warps work alone; a block only gathers a few that read the same sources. */
constexpr int pair_warps = 4;

/* For lanes that take `targets` each. A block's second index is its slice. */
inline LaunchShape pair_shape(const gw_pairs &pairs, int targets) {
    const int block_targets = pair_warps * warp_size * targets;
    return {dim3(gw_divide_up(pairs.targets.count, block_targets), pairs.slices),
            dim3(warp_size, pair_warps)};
}

template <class Real>
struct Point {
    Real at[3];

    static GW_DEVICE Point load(const gw_points &points, uint32_t index) {
        Point point;
        GW_UNROLL
        for (int axis = 0; axis < 3; axis++)
            point.at[axis] = __ldg(static_cast<const Real *>(points.axis[axis]) + index);
        return point;
    }
};

template <class Real, int Vectors>
struct alignas(16) Source {
    Point<Real> point;
    Real charges[Vectors];

    /* From `end` on, a source has no charge. */
    static GW_DEVICE Source load(const gw_pairs &pairs, uint32_t index, uint32_t end) {
        Source source = {Point<Real>::load(pairs.sources, min(index, end - 1)), {}};
        const Real *charges = static_cast<const Real *>(pairs.charges) + index;
        GW_UNROLL
        for (int vector = 0; vector < Vectors; vector++)
            if (index < end && (vector == 0 || vector < pairs.vectors))
                source.charges[vector] = __ldg(charges + vector * pairs.sources.count);
        return source;
    }
};

template <class Real>
GW_DEVICE Real square_distance(const Point<Real> &a, const Point<Real> &b) {
    const Real x = a.at[0] - b.at[0], y = a.at[1] - b.at[1], z = a.at[2] - b.at[2];
    return x * x + y * y + z * z;
}

/* For numbers that are not negative. Doubles compare as integers, off the busy FP64 unit. */
GW_DEVICE bool below(float a, float b) {
    return a < b;
}

GW_DEVICE bool below(double a, double b) {
    return __double_as_longlong(a) < __double_as_longlong(b);
}

template <class Real>
GW_DEVICE bool apart(Real square) {
    return below(Real(GW_LEAST_DISTANCE) * Real(GW_LEAST_DISTANCE), square);
}

/* scaled_inverse(r^2) is 1 / r in units of inverse_unit, or 0 for a pair that is left out. */
template <class Real>
constexpr double inverse_unit = sizeof(Real) == 4 ? 1 : 0.375;

GW_DEVICE float scaled_inverse(float square) {
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(square));
    return apart(square) ? inverse : 0;
}

/* The hardware's guess y has 20 bits. With x = r^2 y^2, Halley's step multiplies it by
 * (15 - 10 x + 3 x^2) / 8 = 3/8 ((x - 5/3)^2 + 20/9), and that form saves an operation. */
GW_DEVICE double scaled_inverse(double square) {
    double guess;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(square));
    guess = __hiloint2double(apart(square) ? __double2hiint(guess) : 0, 0);
    const double shifted = fma(square * guess, guess, -5.0 / 3);
    return guess * fma(shifted, shifted, 20.0 / 9);
}

/* A target's sums. They are kept in double and fed a tile of pairs at a time, so that rounding
 * does not grow with the number of sources. In single precision a tile is summed in runs of at most
 * GW_PAIR_RUN pairs. In double precision it is one run, which starts from the last one's carry. */
template <class Real, int Vectors>
struct Sums {
    static constexpr bool single = sizeof(Real) == 4;
    Real recent[Vectors] = {};
    float runs[Vectors] = {}; /* the tile's finished runs, in single precision */
    double totals[Vectors] = {};

    GW_DEVICE void add(const Source<Real, Vectors> &source, Real kernel) {
        GW_UNROLL
        for (int vector = 0; vector < Vectors; vector++)
            recent[vector] += source.charges[vector] * kernel;
    }

    GW_DEVICE void end_run() {
        if constexpr (single) {
            GW_UNROLL
            for (int vector = 0; vector < Vectors; vector++) {
                runs[vector] += recent[vector];
                recent[vector] = 0;
            }
        }
    }

    /* Follows the end of a tile's last run. */
    GW_DEVICE void settle() {
        GW_UNROLL
        for (int vector = 0; vector < Vectors; vector++) {
            const double sum = totals[vector] + (single ? runs[vector] : recent[vector]);
            if constexpr (single)
                runs[vector] = 0;
            else
                recent[vector] -= sum - totals[vector];
            totals[vector] = sum;
        }
    }

    GW_DEVICE void store(const gw_pairs &pairs, uint32_t target, bool adds = false) const {
        GW_UNROLL
        for (int vector = 0; vector < Vectors; vector++)
            if (vector < pairs.vectors) {
                double &sum =
                    pairs.sums[(vector * pairs.slices + blockIdx.y) * pairs.targets.count + target];
                sum = inverse_unit<Real> * totals[vector] + (adds ? sum : 0);
            }
    }
};

#endif
