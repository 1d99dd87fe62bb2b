/* The plan calls of one library in one precision. */
#include "variant.h"

#include <stddef.h>

int NAME(_makeplan)(int type, int dim, const int64_t *mode_counts, int sign, int batch,
                    real tolerance, handle *plan, const compat_opts *opts) {
    if (!plan)
        return FINUFFT_ERR_PLAN_NOTVALID;
    compat_plan *made = NULL;
    const int status =
        compat_makeplan((compat_request){type, dim, mode_counts, sign, batch, tolerance, PRECISION},
                        opts, false, &made);
    *plan = (handle)made;
    return status;
}

int NAME(_setpts)(handle plan, int64_t points, const real *x, const real *y, const real *z,
                  compat_target_count targets, const real *s, const real *t, const real *u) {
    return compat_setpts((compat_plan *)plan, points_at(points, x, y, z),
                         points_at(targets, s, t, u));
}

int NAME(_execute)(handle plan, value *strengths, value *modes) {
    return compat_execute((compat_plan *)plan, false, strengths, modes);
}

#if !COMPAT_GPU
int NAME(_execute_adjoint)(handle plan, value *strengths, value *modes) {
    return compat_execute((compat_plan *)plan, true, strengths, modes);
}
#endif

int NAME(_destroy)(handle plan) {
    return compat_destroy((compat_plan *)plan);
}
