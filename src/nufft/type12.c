/* Turns a problem and its points into a request to the planner. */
#include "nufft/type12.h"

/* About the span of a window, in spacings of the modes. Even one point covers so much. */
static const double WINDOW_SPAN = 2;

/* The request before the points are known. It has the plain tolerance, with no margin for few
 * points, and the memory of a single point. */
static gw_request request_for(const gw_context *context, const gw_problem *problem) {
    const gw_options *options = &problem->options;
    const gw_axes axes = gw_problem_axes(problem);
    gw_request request = {
        .job = {.precision = problem->precision,
                .dim = axes.dim,
                .points = 1,
                .items = 1,
                .occupancy = 1,
                .spreads = problem->type == 1,
                .one_order = problem->both_ways,
                .spread_only = options->spread_only != 0},
        .target = options->tolerance,
        .oversampling = options->spread_only && !options->oversampling ? 2 : options->oversampling,
        .batch = options->batch,
        .bytes = (double)context->limit,
        .later_gain = GW_NO_GAIN,
        .afresh = gw_chooses_afresh(context, problem),
    };
    gw_select_counts(&axes, problem->modes, request.modes);
    return request;
}

gw_status gw_type12_check(const gw_context *context, const gw_problem *problem,
                          double *least_error) {
    const gw_request request = request_for(context, problem);
    *least_error = gw_least_error(&request);

    /* Most plans have room for the largest grid, and are spared the search. */
    const double largest_grid = gw_complex_array_bytes(problem->precision, request.modes) *
                                pow(GW_MAX_OVERSAMPLING, request.job.dim);
    gw_choice choice;
    if (largest_grid <= request.bytes || gw_choose(context, &request, NULL, &choice))
        return GW_OK;
    return gw_over_limit(context, choice.cost.bytes);
}

static gw_frame frame_of(const gw_problem *problem) {
    const gw_axes axes = gw_problem_axes(problem);
    gw_frame frame = {0};
    for (int axis = 0; axis < 3; axis++)
        frame.period[axis] = gw_problem_period(problem, axes.source[axis]);
    return frame;
}

gw_request gw_type12_request(const gw_context *context, const gw_problem *problem,
                             gw_cloud *points) {
    const gw_axes axes = gw_problem_axes(problem);
    const gw_frame frame = frame_of(problem);
    gw_cloud_select(points, &axes);
    gw_request request = request_for(context, problem);
    gw_job *job = &request.job;
    job->points = points->points.count;
    job->items = points->division.items;
    request.batch = job->items > 1 ? job->items : request.batch;
    double spacings[3] = {0};
    for (int axis = 0; axis < job->dim; axis++) {
        const double period = frame.period[axis].high, modes = (double)request.modes[axis];
        spacings[axis] = period / modes;
        job->occupancy *= fmin(1, 2 * gw_cloud_radius(points, axis) / period + WINDOW_SPAN / modes);
        job->scattered |= gw_cloud_scattered(points, axis, period);
    }
    const double modes = (double)problem->mode_count;
    const double fewest = fmin((double)points->division.fewest, modes * job->occupancy);
    /* A spread-only window does not depend on the points, so that any two plans agree on it. */
    if (!job->spread_only)
        request.target /=
            gw_chance_margin(fmin(fewest, gw_cloud_places(points, job->dim, spacings)));
    const double values = (double)job->points + (double)job->items * modes;
    request.most_gain = gw_most_gain(job->precision, values, request.oversampling, request.bytes);
    return request;
}

/* The factor by which the error grows if the points are a lattice in step with the grid. */
static double lattice_margin(const gw_cloud *points, const gw_frame *frame, const gw_job *job) {
    double sum = 0;
    for (int axis = 0; axis < job->dim; axis++) {
        const double spacing = frame->period[axis].high / (double)job->cells[axis] / GW_CELL_PARTS;
        sum += gw_cloud_on_lattice(points, axis, spacing) ? pow(GW_IN_STEP_MARGIN, 2) : 1;
    }
    return job->spread_only ? 1 : sqrt(sum / job->dim);
}

static gw_status choose(const gw_context *context, gw_request request, gw_budget budget,
                        const gw_pipeline *pipeline, gw_choice *choice) {
    const gw_choice *previous = pipeline->spectrum.fft ? &pipeline->choice : NULL;
    request.bytes = budget.wanted;
    if (gw_choose(context, &request, previous, choice))
        return GW_OK;
    request.bytes = budget.most;
    if (gw_choose(context, &request, previous, choice))
        return GW_OK;
    return gw_over_budget(context, budget, choice->cost.bytes);
}

gw_status gw_type12_prepare(gw_context *context, const gw_problem *problem, gw_cloud points,
                            gw_budget budget, gw_pipeline *pipeline) {
    const gw_options *options = &problem->options;
    gw_request request = gw_type12_request(context, problem, &points);
    const gw_setting setting = {frame_of(problem), options->mode_order,
                                options->spread_only ? options->spread_scale : 0, &points.points,
                                points.division.starts};
    gw_choice choice;
    GW_TRY(choose(context, request, budget, pipeline, &choice));
    const double margin = lattice_margin(&points, &setting.frame, &choice.job);
    if (margin > 1 && margin * choice.error > options->tolerance) {
        request.in_step = true;
        GW_TRY(choose(context, request, budget, pipeline, &choice));
    }
    return gw_pipeline_prepare(context, pipeline, &choice, setting);
}
