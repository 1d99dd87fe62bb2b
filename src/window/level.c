/* A prolate window leaks about equally at all frequencies, and the deconvolution then amplifies the
 * leak most at the edge of the band: the outermost modes err by 3 to 12 times the mean. Here the
 * prolate is kept for the deconvolution only. The weights w of a point at offset u are solved for,
 * so that
 *
 *     sum_i w[i] exp(i theta m[i]) / psi(theta) = exp(i theta u / 2),   m[i] = i - (width - 1) / 2,
 *
 * holds in the least-squares sense at Chebyshev frequencies theta. That spreads the error nearly
 * evenly. The equation at theta = 0 weighs far more than the others, so the weights sum to one:
 * data of one sign has most of its energy there.
 *
 * The real part involves only the part of w that is even about the middle cell, and the imaginary
 * part only the odd part. Each is a problem of at most eight unknowns. */
#include "window/window.h"

#include <math.h>

enum {
    MAX_UNKNOWNS = GW_MAX_WIDTH / 2,
    MAX_COLUMNS = MAX_UNKNOWNS + GW_WINDOW_DEGREE(GW_MAX_WIDTH) / 2 + 1,
    SPARE_ROWS = 3,
    MAX_ROWS = MAX_UNKNOWNS + SPARE_ROWS
};

static const double EMPHASIS_AT_ZERO = 1e3;

/* The first columns are the matrix, one for each unknown, and the rest are right-hand sides. */
typedef struct equations {
    double at[MAX_ROWS][MAX_COLUMNS];
    double solved[MAX_UNKNOWNS][MAX_COLUMNS]; /* unknown i for side j */
} equations;

/* By modified Gram-Schmidt. */
static void solve(equations *system, int rows, int unknowns, int sides) {
    const int columns = unknowns + sides;
    double upper[MAX_UNKNOWNS][MAX_COLUMNS] = {{0}};
    for (int i = 0; i < unknowns; i++) {
        for (int row = 0; row < rows; row++)
            for (int column = i; column < columns; column++)
                upper[i][column] += system->at[row][i] * system->at[row][column];
        for (int column = i + 1; column < columns; column++)
            upper[i][column] /= upper[i][i];
        for (int row = 0; row < rows; row++)
            for (int column = i + 1; column < columns; column++)
                system->at[row][column] -= system->at[row][i] * upper[i][column];
    }
    for (int i = unknowns - 1; i >= 0; i--)
        for (int side = 0; side < sides; side++) {
            system->solved[i][side] += upper[i][unknowns + side];
            for (int later = i + 1; later < unknowns; later++)
                system->solved[i][side] -= upper[i][later] * system->solved[later][side];
        }
}

void gw_level_weights(const gw_prolate *prolate, int width, double edge, int count,
                      const double *offsets, double *weights) {
    const int half = (width + 1) / 2, sides = (count + 1) / 2, rows = half + SPARE_ROWS;
    double angles[MAX_ROWS], transform[MAX_ROWS];
    for (int row = 0; row < rows; row++) {
        angles[row] = edge * sin(GW_PI / 2 * row / (rows - 1));
        transform[row] = angles[row] * width / (2 * prolate->bandwidth);
    }
    gw_prolate_evaluate(prolate, rows, transform);

    equations even = {0}, odd = {0};
    for (int row = 0; row < rows; row++) {
        const double emphasis = row == 0 ? EMPHASIS_AT_ZERO : row == rows - 1 ? sqrt(0.5) : 1;
        for (int i = 0; i < half; i++) {
            const double phase = angles[row] * (i - (width - 1) / 2.0);
            const double cells = 2 * i + 1 == width ? 1 : 2;
            even.at[row][i] = emphasis * cells * cos(phase) / transform[row];
            odd.at[row][i] = emphasis * cells * sin(phase) / transform[row];
        }
        for (int j = 0; j < sides; j++) {
            const double phase = angles[row] * offsets[j] / 2;
            even.at[row][half + j] = emphasis * cos(phase);
            odd.at[row][width / 2 + j] = emphasis * sin(phase);
        }
    }

    solve(&even, rows, half, sides);
    solve(&odd, rows, width / 2, sides);
    for (int j = 0; j < sides; j++)
        for (int i = 0; i < half; i++) {
            weights[j * half + i] = even.solved[i][j] + odd.solved[i][j];
            weights[(count - 1 - j) * half + i] = even.solved[i][j] - odd.solved[i][j];
        }
}
