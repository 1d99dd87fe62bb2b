/* Bounds how far the Toeplitz form's error has carried conjugate gradients from the solution.
 *
 * In the direct form, N and b come from the same approximate transform, so its error moves the
 * solution little. The Toeplitz kernel has an error of its own, which leaves a false residual of up
 * to `noise` |b|, also in directions that the samples hardly determine. An iterate is a polynomial
 * in N applied to the residual, so x gathers the false one times that polynomial's value at N = 0.
 * This value and |x| follow from the descent's scalars, with no pass over the vectors. */
#ifndef GW_APPS_RECON_DRIFT_H
#define GW_APPS_RECON_DRIFT_H

#include "base/sizes.h"

#include <math.h>

/* The drift is at most about half of its bound, and on scans of real objects far less. A bound is
 * allowed up to the first of these shares of |x| while the iterate's own error is as large, and up
 * to the second once that has fallen under a quarter of it. */
#define GW_DRIFT_UNDER_WAY 0.1
#define GW_DRIFT_AT_REST 0.01

/* The bound of a well-conditioned problem, in units of the noise. */
#define GW_DRIFT_USUAL 20.0

typedef struct gw_drift {
    double null_x, null_r, null_p; /* x, r and p where N = 0 and b = 1 */
    double xx, xp, pp; /* inner products, taking the first x as orthogonal to the rest */
    double bound;      /* of the drift so far, relative to |x| */
    double remaining;  /* likewise, of the error that the residual stands for */
} gw_drift;

/* `square` is that of the first residual. */
GW_INLINE void gw_drift_start(gw_drift *drift, double square) {
    drift->null_r = drift->null_p = 1;
    drift->pp = square;
}

/* Follows one iteration, which left a residual of this `square`. `noise` is absolute here. */
GW_INLINE void gw_drift_advance(gw_drift *drift, double lambda, double step, double turn,
                                double square, double noise) {
    drift->null_x += step * drift->null_p;
    drift->null_r -= step * lambda * drift->null_p;
    drift->null_p = drift->null_r + turn * drift->null_p;
    drift->xx += step * (2 * drift->xp + step * drift->pp);
    drift->xp = turn * (drift->xp + step * drift->pp);
    drift->pp = square + turn * turn * drift->pp;

    /* The false residual is part of the whole one, so is no larger. */
    const double gain = drift->null_x / sqrt(drift->xx), residual = sqrt(square);
    drift->bound = fmax(drift->bound, gain * fmin(residual, noise));
    drift->remaining = gain * residual;
}

/* `noise` is relative to |b|. */
GW_INLINE bool gw_drift_matters(const gw_drift *drift, double noise) {
    const bool at_rest = drift->remaining < drift->bound / 4;
    return drift->bound >
           fmax(at_rest ? GW_DRIFT_AT_REST : GW_DRIFT_UNDER_WAY, GW_DRIFT_USUAL * noise);
}

#endif
