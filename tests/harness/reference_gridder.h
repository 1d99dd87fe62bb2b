/* Spreading and interpolation as their formulas read, to check the kernels against. */
#ifndef TESTS_REFERENCE_GRIDDER_H
#define TESTS_REFERENCE_GRIDDER_H

#include "window/window.h"

#include <complex.h>
#include <stdbool.h>

/* Coordinate a of point j is coordinates[3 * j + a], in periods. The grid is packed. */
typedef struct reference_gridder {
    int dim;
    int64_t cells[3];
    const gw_window *window;
    const double *coordinates;
    int64_t points;
} reference_gridder;

/* Adds to the grid, or else to the strengths. */
void reference_run(const reference_gridder *self, bool spreads, double complex *strengths,
                   double complex *grid);

#endif
