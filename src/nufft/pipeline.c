/* Type 1 spreads the points onto the fine grid, then transforms and deconvolves it. Type 2 takes
 * the same steps backwards. */
#include "nufft/pipeline.h"

void gw_make_window(const gw_choice *choice, gw_window *window) {
    const int width = choice->job.width;
    if (choice->levelled)
        gw_window_init_levelled(window, width, choice->oversampling,
                                gw_best_clearance(width, choice->oversampling));
    else
        gw_window_init_plain(window, width, choice->oversampling);
}

static bool same_window(const gw_choice *a, const gw_choice *b) {
    return a->job.width == b->job.width && a->oversampling == b->oversampling &&
           a->levelled == b->levelled;
}

static gw_frame frame_for(const gw_job *job, const gw_setting *setting) {
    gw_frame frame = setting->frame;
    frame.centered = job->spread_only && setting->order == GW_ORDER_CENTERED;
    return frame;
}

gw_status gw_pipeline_prepare(gw_context *context, gw_pipeline *pipeline, const gw_choice *choice,
                              gw_setting setting) {
    const gw_job *job = &choice->job;
    gw_window *window = &pipeline->window;
    if (!same_window(&pipeline->choice, choice)) {
        gw_make_window(choice, window);
        if (setting.scale)
            gw_window_scale(window, pow(setting.scale, 1.0 / job->dim));
    }
    pipeline->choice = *choice;
    const gw_frame frame = frame_for(job, &setting);

    /* Grids that no longer serve go first, and new ones come last, which keeps the peak low. */
    const gw_fourier_job fourier = gw_fourier_job_of(choice, setting.order);
    gw_spectrum_keep_for(context, &fourier, window, &pipeline->spectrum);
    if (setting.points || !gw_on_cpu(context))
        GW_TRY(gw_gridder_prepare(context, job, choice->method, window, &frame, setting.points,
                                  setting.starts, &pipeline->gridder));
    return job->spread_only ? GW_OK
                            : gw_spectrum_create(context, &fourier, window, &pipeline->spectrum);
}

gw_status gw_pipeline_move(gw_context *context, gw_pipeline *pipeline, gw_setting setting,
                           bool surveying) {
    const gw_job *job = &pipeline->choice.job;
    const gw_frame frame = frame_for(job, &setting);
    const gw_placement where = gw_place_in(job, &frame, setting.points, setting.starts);
    return gw_gridding_on(context)->move(context, pipeline->gridder, &where, surveying);
}

gw_status gw_pipeline_regroup(gw_context *context, gw_pipeline *pipeline, int64_t group) {
    gw_spectrum *spectrum = &pipeline->spectrum;
    if (spectrum->fft) {
        GW_TRY(gw_fourier_on(context)->regroup(context, spectrum->fft, group, &spectrum->grid));
        spectrum->job.group = group;
    }
    GW_TRY(gw_gridding_on(context)->regroup(context, pipeline->gridder, group));
    gw_set_group(context, &pipeline->choice, group);
    return GW_OK;
}

void gw_pipeline_release(gw_context *context, gw_pipeline *pipeline) {
    gw_spectrum_release(context, &pipeline->spectrum);
    gw_gridder_release(context, &pipeline->gridder);
    pipeline->choice = (gw_choice){0};
}

/* `count` transforms from `first` on, whose modes start at `modes`. */
static gw_status run_group(gw_context *context, gw_pipeline *pipeline, gw_pipeline_call call,
                           int64_t first, int64_t count, void *modes) {
    const gw_gridding_table *gridding = gw_gridding_on(context);
    const gw_spectrum *spectrum = &pipeline->spectrum;
    const bool has_fft = !pipeline->choice.job.spread_only;
    const int64_t *cells = pipeline->choice.job.cells;
    const gw_grid callers = {
        modes, {1, cells[0], cells[0] * cells[1]}, gw_product(cells), .gauges = call.gauges};
    const gw_grid *grid = has_fft ? &spectrum->grid : &callers;
    if (call.to_modes) {
        GW_TRY(gridding->spread(context, pipeline->gridder, first, count, call.input, grid));
        return has_fft ? gw_grid_to_modes(context, spectrum, call.sign, count, modes) : GW_OK;
    }
    if (has_fft)
        GW_TRY(gw_modes_to_grid(context, spectrum, call.sign, count, modes));
    return gridding->interpolate(context, pipeline->gridder, first, count, grid, call.output);
}

gw_status gw_pipeline_run(gw_context *context, gw_pipeline *pipeline, gw_pipeline_call call) {
    const gw_choice *choice = &pipeline->choice;
    const gw_job *job = &choice->job;
    const int64_t end = job->items > 1 ? job->items : call.count;
    const int64_t length = gw_product(job->spread_only ? job->cells : choice->modes);
    char *modes = call.to_modes ? call.output : (void *)call.input;
    for (int64_t first = 0; first < end; first += job->group) {
        const int64_t count = gw_min(job->group, end - first);
        GW_TRY(gw_checkpoint(context, (double)count * choice->cost.seconds));
        GW_TRY(run_group(context, pipeline, call, first, count, modes));
        modes += (size_t)(count * length) * gw_complex_bytes(job->precision);
    }
    return GW_OK;
}
