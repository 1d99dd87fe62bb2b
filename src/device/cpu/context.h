/* The CPU as a device: its threads, and the choice among compiled variants of its kernels. */
#ifndef GW_DEVICE_CPU_CONTEXT_H
#define GW_DEVICE_CPU_CONTEXT_H

#include "base/pool.h"
#include "device/buffer.h"

/* Each includes those before it. The baseline is SSE2 on x86-64 and NEON on Arm. */
typedef enum gw_isa {
    GW_ISA_BASELINE,
    GW_ISA_AVX2, /* with FMA */
    GW_ISA_AVX512,
    GW_ISA_COUNT
} gw_isa;

/* The best instruction set, or the one that the environment variable GRIDWAVE_ISA names. Fails if
 * that one is unknown or the processor lacks it. */
gw_status gw_probe_isa(gw_isa *isa);

const char *gw_isa_name(gw_isa isa);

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

/* gw_parallel_watched on that many threads. */
static inline gw_status gw_cpu_run(gw_context *context, double seconds, int64_t tasks,
                                   gw_task *task, const void *state) {
    return gw_parallel_watched(&context->watch, gw_cpu_threads_for(context, seconds), tasks, task,
                               (void *)state);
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
