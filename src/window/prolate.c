/* psi0 is the lowest eigenfunction of -d/dx (1 - x^2) d/dx + c^2 x^2. Over the orthonormal even
 * Legendre polynomials that operator is a symmetric tridiagonal matrix, whose lowest eigenvector is
 * the series. */
#include "window/prolate.h"

#include <math.h>

enum {
    ITERATIONS = 10, /* each gains a factor of 50 or more */
    BLOCK = 32       /* arguments that go through the recurrence side by side */
};

/* Inverse iteration. The lowest eigenvalue is a little above c - 1 and the next is near 5 c, so the
 * shifted matrix is positive definite and its factors L D L' need no pivoting. `coupling` holds the
 * off-diagonal of multiplication by x^2, whose diagonal is prolate->center. */
static void find_series(gw_prolate *prolate, const double *coupling) {
    const int terms = prolate->terms;
    const double c = prolate->bandwidth;
    double *series = prolate->series;
    double lower[GW_PROLATE_MAX_TERMS], inverse_pivot[GW_PROLATE_MAX_TERMS];

    double eliminated = 0;
    for (int k = 0; k < terms; k++) {
        const double diagonal = 2 * k * (2 * k + 1) + c * c * prolate->center[k] - (c - 1);
        inverse_pivot[k] = 1 / (diagonal - eliminated);
        lower[k] = c * c * coupling[k] * inverse_pivot[k];
        eliminated = c * c * coupling[k] * lower[k];
        series[k] = k == 0;
    }
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        for (int k = 1; k < terms; k++)
            series[k] -= lower[k - 1] * series[k - 1];
        double next = 0;
        for (int k = terms - 1; k >= 0; k--)
            next = series[k] = series[k] * inverse_pivot[k] - lower[k] * next;
    }
}

void gw_prolate_init(gw_prolate *prolate, double bandwidth) {
    prolate->bandwidth = bandwidth;
    /* Later terms are below 1e-17. */
    prolate->terms = (int)gw_min(GW_PROLATE_MAX_TERMS, (int64_t)(3 + 4.7 * sqrt(bandwidth)));

    double coupling[GW_PROLATE_MAX_TERMS];
    for (int k = 0; k < prolate->terms; k++) {
        const double n = 2 * k;
        coupling[k] = (n + 1) * (n + 2) / ((2 * n + 3) * sqrt((2 * n + 1) * (2 * n + 5)));
        prolate->center[k] = (2 * n * (n + 1) - 1) / ((2 * n + 3) * (2 * n - 1));
        prolate->up[k] = 1 / coupling[k];
        prolate->down[k] = k > 0 ? coupling[k - 1] * prolate->up[k] : 0;
    }
    find_series(prolate, coupling);

    const double scale = 1 / gw_prolate_at(prolate, 0);
    for (int k = 0; k < prolate->terms; k++)
        prolate->series[k] *= scale;
    prolate->integral = 2 * prolate->series[0];
}

/* gw_prolate_at with the loops exchanged, so that the inner one vectorises. */
static void evaluate_block(const gw_prolate *prolate, int count, double *values) {
    double square[BLOCK], next[BLOCK], after[BLOCK];
    for (int i = 0; i < count; i++) {
        square[i] = values[i] * values[i];
        next[i] = after[i] = 0;
    }
    for (int k = prolate->terms - 1; k >= 0; k--)
        for (int i = 0; i < count; i++)
            gw_prolate_step(prolate, k, square[i], &next[i], &after[i]);
    for (int i = 0; i < count; i++)
        values[i] = next[i];
}

void gw_prolate_evaluate(const gw_prolate *prolate, int64_t count, double *values) {
    for (int64_t first = 0; first < count; first += BLOCK)
        evaluate_block(prolate, (int)gw_min(BLOCK, count - first), values + first);
}
