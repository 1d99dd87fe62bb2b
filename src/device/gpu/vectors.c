/* Launches the operations on plain arrays. */
#include "device/gpu/launch.h"
#include "device/gpu/operations.h"

enum {
    POINTS_PER_BLOCK = 2048, /* at least */
    BLOCKS_PER_PROCESSOR = 8
};

gw_status gw_cuda_survey(gw_context *context, int dim, const gw_points *points, gw_survey *survey) {
    gw_cuda_context *cuda = gw_cuda(context);
    const int most_blocks = BLOCKS_PER_PROCESSOR * cuda->gpu.processors;
    const int blocks = (int)gw_min(gw_divide_up(points->count, POINTS_PER_BLOCK), most_blocks);
    if (!cuda->surveys)
        GW_TRY(gw_cuda_allocate(context, (size_t)most_blocks * sizeof *survey, &cuda->surveys));
    GW_CUDA_TRY(gw_launch_survey(cuda->stream, dim, points, blocks, cuda->surveys),
                "reading the points");
    GW_TRY(gw_cuda_copy(context, survey, cuda->surveys, sizeof *survey));
    return gw_synchronize(context);
}

gw_status gw_cuda_make_factors(gw_context *context, gw_precision precision,
                               const gw_factor_rule *rule, const gw_points *points, void *factors) {
    return gw_cuda_status(
        gw_launch_factors(gw_cuda(context)->stream, precision, rule, points, factors),
        "computing phases");
}

gw_status gw_cuda_multiply(gw_context *context, const gw_multiplication *product) {
    return gw_cuda_status(gw_launch_multiply(gw_cuda(context)->stream, product), "a product");
}
