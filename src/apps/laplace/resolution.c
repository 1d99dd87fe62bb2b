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

/* The first derivative multiplies a pair's relative error by at most this times the bandwidth, and
 * the second by this times its cube. That is for a pair at the cutoff, where the smooth kernel has
 * a slight kink. Most pairs lose far less. */
static const double FIRST_GAIN = 1.6, SECOND_GAIN = 0.55;

/* The error at the kernel's peak, relative to that at the cutoff. */
static const double PEAK = 7;

/* The share of coincident pairs from which no level serves. */
static const double MOST_LEFT_OUT = 0.25;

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
    const double oversampling = least_oversampling(bandwidth, width, window_bandwidth);
    return (gw_resolution){.tolerance = tolerance,
                           .bandwidth = bandwidth,
                           .width = width,
                           .shape = 0.5 / (1 - window_bandwidth / (GW_PI * width)),
                           .oversampling = oversampling,
                           .spacing = GW_PI / (bandwidth * oversampling)};
}

double gw_laplace_reach(const gw_laplace_problem *problem, gw_laplace_method method) {
    const int order = gw_order_of(problem->features);
    if (problem->precision == GW_DOUBLE && method == GW_LAPLACE_FAST)
        return order == 0 ? 1e-13 : order == 1 ? 1e-12 : 1e-10;
    return ldexp(problem->precision == GW_SINGLE ? 5e-7 : 2e-15, order);
}

double gw_kernel_tolerance(const gw_laplace_problem *problem) {
    const int order = gw_order_of(problem->features);
    const double bandwidth = -log(fmin(problem->tolerance, LOOSEST_TOLERANCE)) + 4 * order;
    const double gains[] = {1, FIRST_GAIN * bandwidth, SECOND_GAIN * pow(bandwidth, 3)};
    return problem->tolerance / gains[order];
}

/* A pair that is left out still brings the error of the smooth kernel's peak. The m sources of one
 * place all err alike, which with one sign is sqrt(m) times what random signs would give. The
 * tolerance moves in octaves, so that new points of the same kind keep their window. */
double gw_level_tolerance(const gw_laplace_problem *problem, const gw_census *census,
                          double cutoff) {
    const int power = gw_order_of(problem->features) + 1;
    double gain = 1;
    const double left_out = fmax(census->left_out, census->blurred);
    if (left_out > 0) {
        const double farthest = pow(fmin(cutoff / gw_laplace_diameter(problem), 1), 2 * power);
        const double others = fmax(gw_census_moment(census, cutoff, power), farthest);
        gain = sqrt(1 + PEAK * PEAK * left_out / others);
    }
    const double least = power > 1 || census->blurred > 0 ? 1e-15 : 1e-13;
    const double octaves = floor(log2(gain)) + round(log2(1 + census->copies) / 2);
    return fmax(gw_kernel_tolerance(problem) / exp2(octaves), least);
}

/* The grid takes in the pairs that are left out, and the near sum takes them out again. Their
 * errors can outweigh the remaining pairs, sooner where the tolerance has no room to tighten. */
bool gw_too_many_coincide(const gw_laplace_problem *problem, const gw_census *census) {
    gw_laplace_problem in_double = *problem;
    in_double.precision = GW_DOUBLE;
    const bool has_room = problem->tolerance >= 10 * gw_laplace_reach(&in_double, GW_LAPLACE_FAST);
    return census->left_out >= (has_room ? MOST_LEFT_OUT : MOST_LEFT_OUT / 4);
}
