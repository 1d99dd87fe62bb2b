/* The module's table of apps/recon/vectors.h. */
#include "apps/recon/gpu/launch.h"
#include "device/gpu/context.h"

static gw_status map_reals(gw_context *context, const gw_real_map *map) {
    return gw_cuda_status(gw_launch_real_map(gw_cuda(context)->stream, map), "mapping reals");
}

static gw_status weigh(gw_context *context, const gw_weighing *weighing) {
    return gw_cuda_status(gw_launch_weighing(gw_cuda(context)->stream, weighing), "weighing");
}

static gw_status combine(gw_context *context, const gw_combination *combination) {
    return gw_cuda_status(gw_launch_combination(gw_cuda(context)->stream, combination),
                          "combining coils");
}

static gw_status add_to_kernel(gw_context *context, const gw_kernel_term *term) {
    return gw_cuda_status(gw_launch_kernel_term(gw_cuda(context)->stream, term),
                          "computing the Toeplitz kernel");
}

static gw_status descend(gw_context *context, const gw_descent *descent, gw_descent_pass pass) {
    return gw_cuda_status(gw_launch_descent(gw_cuda(context)->stream, descent, pass),
                          "a step of the solver");
}

const gw_recon_table gw_cuda_recon = {map_reals, weigh, combine, add_to_kernel, descend};
