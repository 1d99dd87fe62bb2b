/* Asks the processor for its instruction sets. Compiled for the baseline, like all that runs before
 * the answer is known. */
#include "device/cpu/context.h"

#include <stdlib.h>
#include <string.h>

const char *gw_isa_name(gw_isa isa) {
    static const char *const names[GW_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

static gw_isa best_isa(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return GW_ISA_BASELINE;
    if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw"))
        return GW_ISA_AVX2;
    return GW_ISA_AVX512;
#else
    return GW_ISA_BASELINE;
#endif
}

gw_status gw_probe_isa(gw_isa *isa) {
    *isa = best_isa();
    const char *forced = getenv("GRIDWAVE_ISA");
    if (!forced || !*forced)
        return GW_OK;
    for (gw_isa named = GW_ISA_BASELINE; named < GW_ISA_COUNT; named++) {
        if (strcmp(forced, gw_isa_name(named)) != 0)
            continue;
        if (named > *isa)
            return GW_FAIL(GW_ERROR_ARGUMENT, "GRIDWAVE_ISA is %s, which this processor lacks",
                           forced);
        *isa = named;
        return GW_OK;
    }
    return GW_FAIL(GW_ERROR_ARGUMENT, "GRIDWAVE_ISA is '%s'; it must be baseline, avx2 or avx512",
                   forced);
}
