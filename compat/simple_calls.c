/* The simple calls of one library in one precision: each only sorts its arguments into a plan's. */
#include "variant.h"

#include <stddef.h>

static int run(compat_request request, gw_points points, gw_points targets, const value *strengths,
               const value *modes, const compat_opts *opts) {
    compat_plan *plan = NULL;
    const int made = compat_makeplan(request, opts, true, &plan);
    if (!plan)
        return made;
    int status = compat_setpts(plan, points, targets);
    if (status == 0)
        status = compat_execute(plan, false, (value *)strengths, (value *)modes);
    compat_destroy(plan);
    return status ? status : made;
}

static const gw_points no_targets;

/* ---- 1D ---- */

int NAME(1d1many)(int batch, int64_t points, const real *x, const value *strengths, int sign,
                  real tolerance, int64_t n1, value *modes, const compat_opts *opts) {
    const int64_t counts[] = {n1};
    const compat_request request = {1, 1, counts, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, NULL, NULL), no_targets, strengths, modes, opts);
}

int NAME(1d1)(int64_t points, const real *x, const value *strengths, int sign, real tolerance,
              int64_t n1, value *modes, const compat_opts *opts) {
    return NAME(1d1many)(1, points, x, strengths, sign, tolerance, n1, modes, opts);
}

int NAME(1d2many)(int batch, int64_t points, const real *x, value *strengths, int sign,
                  real tolerance, int64_t n1, const value *modes, const compat_opts *opts) {
    const int64_t counts[] = {n1};
    const compat_request request = {2, 1, counts, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, NULL, NULL), no_targets, strengths, modes, opts);
}

int NAME(1d2)(int64_t points, const real *x, value *strengths, int sign, real tolerance, int64_t n1,
              const value *modes, const compat_opts *opts) {
    return NAME(1d2many)(1, points, x, strengths, sign, tolerance, n1, modes, opts);
}

int NAME(1d3many)(int batch, int64_t points, const real *x, const value *strengths, int sign,
                  real tolerance, int64_t targets, const real *s, value *modes,
                  const compat_opts *opts) {
    const compat_request request = {3, 1, NULL, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, NULL, NULL), points_at(targets, s, NULL, NULL),
               strengths, modes, opts);
}

int NAME(1d3)(int64_t points, const real *x, const value *strengths, int sign, real tolerance,
              int64_t targets, const real *s, value *modes, const compat_opts *opts) {
    return NAME(1d3many)(1, points, x, strengths, sign, tolerance, targets, s, modes, opts);
}

/* ---- 2D ---- */

int NAME(2d1many)(int batch, int64_t points, const real *x, const real *y, const value *strengths,
                  int sign, real tolerance, int64_t n1, int64_t n2, value *modes,
                  const compat_opts *opts) {
    const int64_t counts[] = {n1, n2};
    const compat_request request = {1, 2, counts, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, y, NULL), no_targets, strengths, modes, opts);
}

int NAME(2d1)(int64_t points, const real *x, const real *y, const value *strengths, int sign,
              real tolerance, int64_t n1, int64_t n2, value *modes, const compat_opts *opts) {
    return NAME(2d1many)(1, points, x, y, strengths, sign, tolerance, n1, n2, modes, opts);
}

int NAME(2d2many)(int batch, int64_t points, const real *x, const real *y, value *strengths,
                  int sign, real tolerance, int64_t n1, int64_t n2, const value *modes,
                  const compat_opts *opts) {
    const int64_t counts[] = {n1, n2};
    const compat_request request = {2, 2, counts, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, y, NULL), no_targets, strengths, modes, opts);
}

int NAME(2d2)(int64_t points, const real *x, const real *y, value *strengths, int sign,
              real tolerance, int64_t n1, int64_t n2, const value *modes, const compat_opts *opts) {
    return NAME(2d2many)(1, points, x, y, strengths, sign, tolerance, n1, n2, modes, opts);
}

int NAME(2d3many)(int batch, int64_t points, const real *x, const real *y, const value *strengths,
                  int sign, real tolerance, int64_t targets, const real *s, const real *t,
                  value *modes, const compat_opts *opts) {
    const compat_request request = {3, 2, NULL, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, y, NULL), points_at(targets, s, t, NULL), strengths,
               modes, opts);
}

int NAME(2d3)(int64_t points, const real *x, const real *y, const value *strengths, int sign,
              real tolerance, int64_t targets, const real *s, const real *t, value *modes,
              const compat_opts *opts) {
    return NAME(2d3many)(1, points, x, y, strengths, sign, tolerance, targets, s, t, modes, opts);
}

/* ---- 3D ---- */

int NAME(3d1many)(int batch, int64_t points, const real *x, const real *y, const real *z,
                  const value *strengths, int sign, real tolerance, int64_t n1, int64_t n2,
                  int64_t n3, value *modes, const compat_opts *opts) {
    const int64_t counts[] = {n1, n2, n3};
    const compat_request request = {1, 3, counts, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, y, z), no_targets, strengths, modes, opts);
}

int NAME(3d1)(int64_t points, const real *x, const real *y, const real *z, const value *strengths,
              int sign, real tolerance, int64_t n1, int64_t n2, int64_t n3, value *modes,
              const compat_opts *opts) {
    return NAME(3d1many)(1, points, x, y, z, strengths, sign, tolerance, n1, n2, n3, modes, opts);
}

int NAME(3d2many)(int batch, int64_t points, const real *x, const real *y, const real *z,
                  value *strengths, int sign, real tolerance, int64_t n1, int64_t n2, int64_t n3,
                  const value *modes, const compat_opts *opts) {
    const int64_t counts[] = {n1, n2, n3};
    const compat_request request = {2, 3, counts, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, y, z), no_targets, strengths, modes, opts);
}

int NAME(3d2)(int64_t points, const real *x, const real *y, const real *z, value *strengths,
              int sign, real tolerance, int64_t n1, int64_t n2, int64_t n3, const value *modes,
              const compat_opts *opts) {
    return NAME(3d2many)(1, points, x, y, z, strengths, sign, tolerance, n1, n2, n3, modes, opts);
}

int NAME(3d3many)(int batch, int64_t points, const real *x, const real *y, const real *z,
                  const value *strengths, int sign, real tolerance, int64_t targets, const real *s,
                  const real *t, const real *u, value *modes, const compat_opts *opts) {
    const compat_request request = {3, 3, NULL, sign, batch, tolerance, PRECISION};
    return run(request, points_at(points, x, y, z), points_at(targets, s, t, u), strengths, modes,
               opts);
}

int NAME(3d3)(int64_t points, const real *x, const real *y, const real *z, const value *strengths,
              int sign, real tolerance, int64_t targets, const real *s, const real *t,
              const real *u, value *modes, const compat_opts *opts) {
    return NAME(3d3many)(1, points, x, y, z, strengths, sign, tolerance, targets, s, t, u, modes,
                         opts);
}
