/* Where a mode stands in the caller's array and on the fine grid, along one axis. */
#ifndef GW_FOURIER_MODES_H
#define GW_FOURIER_MODES_H

#include "base/sizes.h"

/* The frequency k of entry `index` of `modes`. */
GW_INLINE int64_t gw_mode_frequency(int64_t index, int64_t modes, gw_mode_order order) {
    if (order == GW_ORDER_CENTERED)
        return index - modes / 2;
    return index < (modes + 1) / 2 ? index : index - modes;
}

/* The entry that holds frequency k, which must be one of the modes. */
GW_INLINE int64_t gw_mode_index(int64_t frequency, int64_t modes, gw_mode_order order) {
    if (order == GW_ORDER_CENTERED)
        return frequency + modes / 2;
    return frequency < 0 ? frequency + modes : frequency;
}

#endif
