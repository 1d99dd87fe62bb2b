/* The smooth kernel is S(r / cutoff) / r, where the step S is the integral of the prolate function
 * from 0, scaled to reach 1 at 1. Its Fourier transform is 4 pi psi0(k cutoff / c) / k^2, which
 * ends at k = c / cutoff. Ewald's Gaussian would need nearly twice the product of cutoff and
 * bandwidth. S(x) / x is a smooth function of x^2, so a short polynomial stands for it. */
#include "apps/laplace/pairs.h"

enum {
    NODES = GW_SPLIT_MAX_TERMS
};

/* The polynomial's error, relative to the split's. */
static const double FIT_SHARE = 0.25;

/* The integral of the Legendre polynomial P[n] from 0 is (P[n+1] - P[n-1]) / (2n + 1) for even n.
 */
static double step_at(const gw_prolate *prolate, double x) {
    double before = 0, even = 1, sum = 0;
    for (int k = 0; k < prolate->terms; k++) {
        const double n = 2 * k, after = ((2 * n + 1) * x * even - n * before) / (n + 1);
        sum += prolate->series[k] * (after - before) / sqrt(2 * n + 1);
        even = ((2 * n + 3) * x * after - (n + 1) * even) / (n + 2);
        before = after;
    }
    return sum / prolate->series[0];
}

static void find_chebyshev_series(double bandwidth, double series[NODES]) {
    gw_prolate prolate;
    gw_prolate_init(&prolate, bandwidth);
    for (int j = 0; j < NODES; j++) {
        const double angle = GW_PI * (j + 0.5) / NODES, x = cos(angle / 2);
        const double value = step_at(&prolate, x) / x;
        for (int n = 0; n < NODES; n++)
            series[n] += value * cos(n * angle) * (n > 0 ? 2 : 1) / NODES;
    }
}

gw_split gw_split_make(double bandwidth, double cutoff) {
    double series[NODES] = {0};
    find_chebyshev_series(bandwidth, series);
    gw_split split = {.cutoff = cutoff, .terms = 2};
    while (split.terms < NODES && fabs(series[split.terms]) > FIT_SHARE * exp(-bandwidth))
        split.terms++;

    double monomials[NODES][NODES] = {{1}, {0, 1}};
    for (int n = 0; n < split.terms; n++)
        for (int k = 0; k <= n; k++) {
            if (n > 1)
                monomials[n][k] = (k > 0 ? 2 * monomials[n - 1][k - 1] : 0) - monomials[n - 2][k];
            split.coefficients[k] += series[n] * monomials[n][k];
        }
    return split;
}
