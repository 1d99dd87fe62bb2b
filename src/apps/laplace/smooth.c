/* A type 1 from the sources, a product with the kernel's transform, and a type 2 to the targets.
 * The regions are the items of a ragged batch.
 *
 * The period is so long that the periodic kernel is right at every distance between a source and a
 * target of one region. Its Fourier series comes from its values on the fine grid, by the FFT that
 * the transforms have anyway. Derivatives are factors on the modes. */
#include "apps/laplace/smooth.h"

void gw_smooth_begin(gw_context *context, gw_smooth_part *part, const gw_level_choice *choice,
                     bool shares_entries) {
    part->choice = *choice;
    gw_window_init_plain(&part->window, choice->job.width, choice->resolution.shape);
    gw_spectrum_keep_for(context, &choice->fourier, &part->window, &part->spectrum);
    if (shares_entries)
        gw_gridder_release(context, &part->gridders[GW_TARGETS]);
}

static gw_status fetch_region_starts(gw_context *context, const gw_level_choice *choice,
                                     const uint32_t *starts, gw_buffer *scratch, gw_list *found) {
    const int64_t count = choice->job.items + 1;
    GW_TRY(gw_list_resize(found, count, sizeof(int64_t)));
    GW_TRY(gw_buffer_reserve(context, scratch, (size_t)count * sizeof(int64_t)));
    const gw_delimiting work = {starts, gw_part_count(&choice->bins.lattice), scratch->data};
    GW_TRY(GW_LAPLACE_STEP(context, delimit, GW_DOUBLE, count, 1, &work));
    return gw_copy_now(context, found->items, scratch->data, (size_t)count * sizeof(int64_t));
}

gw_status gw_smooth_place(gw_context *context, gw_smooth_part *part, int set,
                          const gw_points *points, const double origin[3], const uint32_t *starts) {
    const gw_level_choice *choice = &part->choice;
    const gw_job job = gw_level_job(choice, set, points->count);
    if (job.items > 1) {
        gw_buffer scratch = {0};
        const gw_status status =
            fetch_region_starts(context, choice, starts, &scratch, &part->region_starts[set]);
        gw_buffer_release(context, &scratch);
        GW_TRY(status);
    }
    gw_frame frame = {0};
    for (int axis = 0; axis < 3; axis++) {
        frame.origin[axis] = origin[axis];
        frame.period[axis] = gw_twofold_product(choice->resolution.spacing * choice->cutoff,
                                                (double)job.cells[axis]);
    }
    gw_candidate best[2];
    gw_choose_methods(context, &job, best);
    return gw_gridder_prepare(context, &job, best[job.spreads].method, &part->window, &frame,
                              points, job.items > 1 ? part->region_starts[set].items : NULL,
                              &part->gridders[set]);
}

/* ---- The kernel ---- */

static gw_status tabulate(gw_context *context, gw_smooth_part *part, const gw_split *split,
                          const gw_split *outer, void *modes) {
    const gw_level_choice *choice = &part->choice;
    const int64_t *cells = choice->job.cells;
    const gw_tabulating work = {*split,
                                outer ? *outer : (gw_split){.cutoff = INFINITY},
                                choice->resolution.spacing,
                                {cells[0], cells[1], cells[2]},
                                {choice->blends[0], choice->blends[1], choice->blends[2]},
                                part->spectrum.grid};
    GW_TRY(GW_LAPLACE_STEP(context, tabulate, choice->job.precision, cells[0] / 2 + 1,
                           (cells[1] / 2 + 1) * (cells[2] / 2 + 1), &work));
    return gw_grid_to_modes(context, &part->spectrum, -1, 1, modes);
}

static gw_status extract(gw_context *context, gw_smooth_part *part, const void *modes,
                         gw_list *corrections, gw_buffer *sent) {
    const gw_fourier_job *job = &part->spectrum.job;
    const int64_t counts[3] = {job->modes[0] / 2 + 1, job->modes[1] / 2 + 1, job->modes[2] / 2 + 1};
    const int64_t firsts[4] = {0, counts[0], counts[0] + counts[1],
                               counts[0] + counts[1] + counts[2]};
    GW_TRY(gw_list_resize(corrections, firsts[3], sizeof(double)));
    for (int axis = 0; axis < 3; axis++)
        gw_window_corrections(&part->window, job->cells[axis], counts[axis], GW_DOUBLE,
                              context->threads, (double *)corrections->items + firsts[axis]);
    GW_TRY(gw_send(context, sent, corrections->items, (size_t)firsts[3] * sizeof(double)));
    GW_TRY(gw_buffer_reserve(context, &part->multipliers,
                             (size_t)gw_product(counts) * gw_real_bytes(job->precision)));

    gw_extracting work = {
        .modes = modes, .scale = 1 / gw_volume(job->cells), .multipliers = part->multipliers.data};
    for (int axis = 0; axis < 3; axis++) {
        work.half[axis] = (int)counts[axis] - 1;
        work.corrections[axis] = (const double *)sent->data + firsts[axis];
    }
    return GW_LAPLACE_STEP(context, extract, job->precision, counts[0], counts[1] * counts[2],
                           &work);
}

size_t gw_smooth_mode_bytes(const gw_smooth_part *part) {
    const gw_fourier_job *job = &part->choice.fourier;
    return (size_t)(job->group * gw_product(job->modes)) * gw_complex_bytes(job->precision);
}

gw_status gw_smooth_complete(gw_context *context, gw_smooth_part *part, const gw_split *split,
                             const gw_split *outer, gw_buffer *modes) {
    GW_TRY(gw_spectrum_create(context, &part->choice.fourier, &part->window, &part->spectrum));
    if (modes->bytes < gw_smooth_mode_bytes(part))
        GW_TRY(gw_buffer_reserve(context, modes, gw_smooth_mode_bytes(part)));
    GW_TRY(tabulate(context, part, split, outer, modes->data));
    gw_list corrections = {0};
    gw_buffer sent = {0};
    const gw_status status = extract(context, part, modes->data, &corrections, &sent);
    gw_list_release(&corrections);
    gw_buffer_release(context, &sent);
    return status;
}

/* ---- Summing ---- */

static gw_filtering filtering_for(const gw_smooth_part *part, gw_pair_form form,
                                  const gw_buffer *room) {
    char *modes = room->data;
    const gw_fourier_job *job = &part->spectrum.job;
    gw_filtering work = {form, .multipliers = part->multipliers.data,
                         .modes = {modes, modes + gw_smooth_mode_bytes(part)}};
    for (int axis = 0; axis < 3; axis++) {
        work.half[axis] = (int)(job->modes[axis] / 2);
        work.wavenumbers[axis] =
            2 * GW_PI / (part->choice.resolution.spacing * (double)job->cells[axis]);
    }
    return work;
}

/* For `count` regions from `first` on. */
static gw_status sum_group(gw_context *context, gw_smooth_part *part, const gw_pairs *pairs,
                           const gw_buffer *rooms, int64_t first, int64_t count) {
    const gw_gridding_table *gridding = gw_gridding_on(context);
    const gw_spectrum *spectrum = &part->spectrum;
    const gw_fourier_job *job = &spectrum->job;
    const gw_filtering filtering = filtering_for(part, pairs->form, &rooms[GW_MODES]);
    const int64_t value = (int64_t)gw_complex_bytes(job->precision);
    const double seconds = (double)count * gw_fourier_on(context)->cost(context, job).seconds;
    for (int grid = 0; grid < gw_grids_for(pairs->form, GW_SOURCES); grid++) {
        const char *values = rooms[GW_SOURCE_VALUES].data;
        GW_TRY(gw_checkpoint(context, 2 * seconds));
        GW_TRY(gridding->spread(context, part->gridders[GW_SOURCES], first, count,
                                values + grid * pairs->sources.count * value, &spectrum->grid));
        GW_TRY(gw_grid_to_modes(context, spectrum, -1, count, filtering.modes[grid]));
    }
    GW_TRY(GW_LAPLACE_STEP(context, filter, job->precision, job->modes[0],
                           count * (job->modes[1] * job->modes[2] / 2 + 1), &filtering));
    gw_gridder *targets = part->gridders[part->gridders[GW_TARGETS] ? GW_TARGETS : GW_SOURCES];
    for (int grid = 0; grid < gw_grids_for(pairs->form, GW_TARGETS); grid++) {
        char *values = rooms[GW_TARGET_VALUES].data;
        GW_TRY(gw_modes_to_grid(context, spectrum, 1, count, filtering.modes[grid]));
        GW_TRY(gridding->interpolate(context, targets, first, count, &spectrum->grid,
                                     values + grid * pairs->targets.count * value));
    }
    return GW_OK;
}

gw_status gw_smooth_sum(gw_context *context, gw_smooth_part *part, const gw_pairs *pairs,
                        int vector, const gw_buffer *rooms) {
    const gw_job *job = &part->choice.job;
    const gw_points *sources = &pairs->sources;
    const size_t row_bytes = (size_t)sources->count * gw_real_bytes(sources->precision);
    const gw_widening widening = {sources->precision,
                                  (const char *)pairs->strengths + vector * row_bytes,
                                  pairs->form & GW_DIPOLES ? 1 / part->choice.cutoff : 0,
                                  rooms[GW_SOURCE_VALUES].data, part->choice.real[GW_SOURCES]};
    GW_TRY(GW_LAPLACE_STEP(context, widen, job->precision, sources->count,
                           gw_grids_for(pairs->form, GW_SOURCES), &widening));
    for (int64_t first = 0; first < job->items; first += job->group)
        GW_TRY(
            sum_group(context, part, pairs, rooms, first, gw_min(job->group, job->items - first)));
    return GW_OK;
}

void gw_smooth_release(gw_context *context, gw_smooth_part *part) {
    gw_spectrum_release(context, &part->spectrum);
    for (int set = GW_SOURCES; set <= GW_TARGETS; set++) {
        gw_gridder_release(context, &part->gridders[set]);
        gw_list_release(&part->region_starts[set]);
    }
    gw_buffer_release(context, &part->multipliers);
}
