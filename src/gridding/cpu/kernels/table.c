/* One variant's table of kernels. */
#include "gridding/cpu/kernels/entries.h"

#define TABLE_ENTRY(name) .name = KERNEL(name),

const gw_gridding_kernels KERNEL(gridding_kernels) = {EACH_KERNEL(TABLE_ENTRY)};
