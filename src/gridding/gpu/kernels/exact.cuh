/* Spreading whose result does not depend on the order in which blocks reach a cell.
 *
 * Blocks add integers, whose sums are exact. A cell then takes twice its usual bytes, in two planes
 * that are each laid out as the grid. In single precision one plane has the real parts and the
 * other the imaginary ones. In double precision one has each part's whole units, and the other
 * their fractions.
 *
 * The unit comes from a bound on the strengths' summed magnitudes (exact.cu), which their gauge
 * brings to 2^bound_exponent. */
#ifndef GW_GRIDDING_GPU_KERNELS_EXACT_CUH
#define GW_GRIDDING_GPU_KERNELS_EXACT_CUH

#include "device/gpu/common.cuh"
#include "gridding/gpu/launch.h"

/* High enough that the gauge of the largest strengths is still an ordinary number. */
template <class Real>
constexpr int bound_exponent = sizeof(Real) == 4 ? 20 : 40;

constexpr double fractions_in_a_unit = 0x1p30;

template <class Real>
class ExactAdder {
  public:
    GW_DEVICE explicit ExactAdder(const gw_exact &exact)
        : plane_bytes(exact.plane_bytes), scale(power_of_two<Real>(exact.shift)) {}

    GW_DEVICE void operator()(float *real_part, float value) const {
        send(real_part, __float2ll_rn(value * scale));
    }

    GW_DEVICE void operator()(float2 *cell, float2 value) const {
        (*this)(&cell->x, value.x);
        (*this)(&moved(cell, plane_bytes)->x, value.y);
    }

    GW_DEVICE void operator()(double *part, double value) const {
        const double units = value * scale, whole = rint(units);
        send(part, __double2ll_rn(whole));
        send(moved(part, plane_bytes), __double2ll_rn((units - whole) * fractions_in_a_unit));
    }

    GW_DEVICE void operator()(double2 *cell, double2 value) const {
        (*this)(&cell->x, value.x);
        (*this)(&cell->y, value.y);
    }

  private:
    const int64_t plane_bytes;
    const Real scale;

    static GW_DEVICE void send(void *to, long long term) {
        if (term != 0)
            asm volatile("red.global.add.u64 [%0], %1;" ::"l"(to), "l"(term));
    }
};

#endif
