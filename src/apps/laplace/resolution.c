/* A transform must be accurate up to the edge of its band. The smooth kernel has died away there,
 * so a narrower window on a coarser grid serves it. Both are prolate functions, whose transforms
 * are near exp(c (sqrt(1 - x^2) - 1)) within their bands and near exp(-c) outside.
 * docs/laplace.md has the model. */
#include "apps/laplace/planner.h"

#include "window/accuracy.h"

/* Added to log(1 / tolerance) to give each bandwidth, and allowed to the aliases, which are few.
 * They are fitted so that the error of one pair is within the tolerance at any distance. */
static const double SPLIT_MARGIN = 1, WINDOW_MARGIN = 4.2, ALIAS_SLACK = 1.2;

/* The range of a window's bandwidth for each cell of its width. */
static const double LEAST_PER_CELL = 1.8, MOST_PER_CELL = 2.6;

static const double LOOSEST_TOLERANCE = 0.03;

enum {
    FREQUENCIES = 32
};

static double semicircle(double x) {
    return sqrt(fmax(0, 1 - x * x));
}

/* At each frequency, as a share of the grid's highest, the kernel must have fallen far enough to
 * hide what the window lets through of the alias there. */
static double least_oversampling(double bandwidth, int width, double window_bandwidth) {
    const double scale = GW_PI * width / (2 * window_bandwidth);
    double oversampling = GW_MIN_OVERSAMPLING;
    for (int i = 1; i <= FREQUENCIES; i++) {
        const double frequency = (double)i / FREQUENCIES;
        const double rejection = window_bandwidth * (semicircle(scale * frequency) -
                                                     semicircle(scale * (2 - frequency)));
        oversampling =
            fmax(oversampling, semicircle((rejection + ALIAS_SLACK) / bandwidth) / frequency);
    }
    return oversampling;
}

gw_resolution gw_resolution_for(double tolerance, int widening) {
    const double digits = -log(fmin(tolerance, LOOSEST_TOLERANCE));
    const double bandwidth = digits + SPLIT_MARGIN, needed = digits + WINDOW_MARGIN;
    const int width = (int)gw_min((int)ceil(needed / MOST_PER_CELL) + widening, GW_MAX_WIDTH);
    const double window_bandwidth = fmax(needed, LEAST_PER_CELL * width);
    return (gw_resolution){.bandwidth = bandwidth,
                           .width = width,
                           .shape = 0.5 / (1 - window_bandwidth / (GW_PI * width)),
                           .oversampling = least_oversampling(bandwidth, width, window_bandwidth)};
}
