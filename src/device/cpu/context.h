/* The CPU as a device: its threads, and the choice among compiled variants of its kernels. */
#ifndef GW_DEVICE_CPU_CONTEXT_H
#define GW_DEVICE_CPU_CONTEXT_H

#include "base/probe.h"
#include "device/buffer.h"

typedef struct gw_cpu_context {
    gw_context base;
    gw_isa isa;
} gw_cpu_context;

static inline gw_isa gw_cpu_isa(const gw_context *context) {
    return ((const gw_cpu_context *)context)->isa;
}

static inline int gw_cpu_vector_bytes(const gw_context *context) {
    return 16 << gw_cpu_isa(context);
}

/* How many of the context's threads are worth waking for work that takes one thread `seconds`. */
static inline int gw_cpu_threads_for(const gw_context *context, double seconds) {
    const double least_seconds_per_thread = 25e-6;
    return (int)fmax(1, fmin(context->threads, seconds / least_seconds_per_thread));
}

/* A file of kernels is compiled as several variants, one for each precision and instruction set,
 * and defines an object KERNEL(name) (device/cpu/simd.h). GW_VARIANTS gathers these in an array,
 * from which GW_VARIANT_FOR takes a pointer to the right one. */
#define GW_BOTH_PRECISIONS(prefix, name, isa)                                                      \
    prefix gw_##name##_single_##isa, prefix gw_##name##_double_##isa
#ifdef __x86_64__
#define GW_EACH_VARIANT(prefix, name)                                                              \
    GW_BOTH_PRECISIONS(prefix, name, baseline), GW_BOTH_PRECISIONS(prefix, name, avx2),            \
        GW_BOTH_PRECISIONS(prefix, name, avx512)
#else
#define GW_EACH_VARIANT(prefix, name) GW_BOTH_PRECISIONS(prefix, name, baseline)
#endif
#define GW_VARIANTS(type, name)                                                                    \
    extern const type GW_EACH_VARIANT(, name);                                                     \
    static const type *const name##_variants[] = {GW_EACH_VARIANT(&, name)}
#define GW_VARIANT_FOR(name, context, precision)                                                   \
    name##_variants[2 * gw_cpu_isa(context) + ((precision) == GW_DOUBLE)]

#endif
