/* A point at p cells gives cell n the weight window(n - p), on each axis. */
#include "reference_gridder.h"

#include <math.h>

/* The window at `distance` cells from its middle, where it is not zero. */
static double window_at(const gw_window *window, long double distance) {
    const long double from_edge = distance + window->width / 2.0L;
    const int piece = (int)ceill(from_edge) - 1;
    const long double offset = 1 - 2 * (from_edge - piece);
    long double sum = 0;
    for (int degree = GW_WINDOW_DEGREE(window->width); degree >= 0; degree--)
        sum = sum * offset + window->coefficients[degree][piece];
    return (double)sum;
}

/* The cells that a point touches along one axis. */
typedef struct line {
    int count;
    int64_t cells[GW_MAX_WIDTH];
    double weights[GW_MAX_WIDTH];
} line;

static line line_of(const reference_gridder *self, int64_t point, int axis) {
    if (axis >= self->dim)
        return (line){1, {0}, {1}};
    const int64_t cells = self->cells[axis];
    const long double place = (long double)self->coordinates[3 * point + axis] * cells;
    line found = {.count = self->window->width};
    const int64_t first = (int64_t)floorl(place - found.count / 2.0L) + 1;
    for (int i = 0; i < found.count; i++) {
        found.cells[i] = ((first + i) % cells + cells) % cells;
        found.weights[i] = window_at(self->window, first + i - place);
    }
    return found;
}

void reference_run(const reference_gridder *self, bool spreads, double complex *strengths,
                   double complex *grid) {
    for (int64_t point = 0; point < self->points; point++) {
        const line x = line_of(self, point, 0), y = line_of(self, point, 1),
                   z = line_of(self, point, 2);
        for (int k = 0; k < z.count; k++)
            for (int j = 0; j < y.count; j++)
                for (int i = 0; i < x.count; i++) {
                    const double weight = x.weights[i] * y.weights[j] * z.weights[k];
                    double complex *cell =
                        grid + (z.cells[k] * self->cells[1] + y.cells[j]) * self->cells[0] +
                        x.cells[i];
                    if (spreads)
                        *cell += weight * strengths[point];
                    else
                        strengths[point] += weight * *cell;
                }
    }
}
