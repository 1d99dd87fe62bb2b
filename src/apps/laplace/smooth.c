/* A type 1 from the sources, a product with the kernel's transform, and a type 2 to the targets.
 *
 * The period is more than twice any distance between a source and a target, so a periodic kernel
 * that is right up to that distance gives the sum in free space. Its Fourier series comes from its
 * values on the fine grid, by the FFT that the transforms have anyway. */
#include "apps/laplace/sum.h"

#include <stdlib.h>

static gw_laplace_step filtering(const gw_smooth_part *part, gw_laplace_step_kind kind) {
    const gw_fourier_job *job = &part->spectrum.job;
    gw_laplace_step step = {.kind = kind,
                            .filter = {.precision = job->precision,
                                       .modes = part->modes.data,
                                       .multipliers = part->multipliers.data,
                                       .scale = 1 / gw_volume(job->cells)}};
    for (int axis = 0; axis < 3; axis++) {
        step.filter.half[axis] = (int)(job->modes[axis] / 2);
        step.counts[axis] = kind == GW_STEP_FILTER ? job->modes[axis] : job->modes[axis] / 2 + 1;
    }
    return step;
}

static gw_status send_corrections(gw_context *context, gw_smooth_part *part,
                                  gw_laplace_step *extract) {
    const int64_t *counts = extract->counts;
    const size_t bytes = (size_t)(counts[0] + counts[1] + counts[2]) * sizeof(double);
    GW_TRY(gw_buffer_reserve(context, &part->corrections, bytes));
    double *corrections = malloc(bytes);
    if (!corrections)
        return GW_OUT_OF_HOST_MEMORY;
    int64_t first = 0;
    for (int axis = 0; axis < 3; first += counts[axis++]) {
        gw_window_corrections(&part->window, part->spectrum.job.cells[axis], counts[axis],
                              GW_DOUBLE, context->threads, corrections + first);
        extract->filter.corrections[axis] = (double *)part->corrections.data + first;
    }
    const gw_status status =
        gw_await(context, gw_copy(context, part->corrections.data, corrections, bytes));
    free(corrections);
    return status;
}

static gw_status find_multipliers(gw_context *context, gw_smooth_part *part, const gw_split *split,
                                  double spacing) {
    const gw_fourier_job *job = &part->spectrum.job;
    gw_laplace_step extract = filtering(part, GW_STEP_EXTRACT);
    GW_TRY(gw_buffer_reserve(context, &part->multipliers,
                             (size_t)gw_product(extract.counts) * gw_real_bytes(job->precision)));
    extract.filter.multipliers = part->multipliers.data;
    GW_TRY(send_corrections(context, part, &extract));

    const int64_t *cells = job->cells;
    const gw_laplace_step tabulate = {GW_STEP_TABULATE,
                                      {cells[0] / 2 + 1, cells[1] / 2 + 1, cells[2] / 2 + 1},
                                      .tabulate = {.precision = job->precision,
                                                   .split = *split,
                                                   .spacing = spacing,
                                                   .cells = {cells[0], cells[1], cells[2]},
                                                   .grid = part->spectrum.grid}};
    GW_TRY(gw_laplace_on(context)->run_step(context, &tabulate));
    GW_TRY(gw_grid_to_modes(context, &part->spectrum, -1, 1, part->modes.data));
    return gw_laplace_on(context)->run_step(context, &extract);
}

gw_status gw_smooth_prepare(gw_context *context, gw_smooth_part *part,
                            const gw_laplace_problem *problem, const gw_laplace_choice *choice,
                            const gw_pairs *pairs) {
    const gw_fourier_job *job = &choice->fourier;
    gw_window_init_plain(&part->window, choice->job.width, choice->oversampling);
    gw_spectrum_keep_for(context, job, &part->window, &part->spectrum);
    gw_frame frame = {0};
    for (int axis = 0; axis < 3; axis++) {
        frame.origin[axis] = problem->low[axis];
        frame.period[axis] =
            gw_twofold_product(choice->spacing * choice->cutoff, (double)job->cells[axis]);
    }
    if (problem->same)
        gw_gridder_release(context, &part->gridders[GW_TARGETS]);
    for (int set = GW_SOURCES; set <= (problem->same ? GW_SOURCES : GW_TARGETS); set++) {
        const gw_job gridding = gw_laplace_job(problem, choice, set);
        const gw_points *points = set == GW_SOURCES ? &pairs->sources : &pairs->targets;
        gw_candidate best[2];
        gw_choose_methods(context, &gridding, best);
        GW_TRY(gw_gridder_prepare(context, &gridding, best[gridding.spreads].method, &part->window,
                                  &frame, points, NULL, &part->gridders[set]));
    }
    GW_TRY(gw_spectrum_create(context, job, &part->window, &part->spectrum));

    const size_t value = gw_complex_bytes(job->precision);
    GW_TRY(gw_buffer_reserve(context, &part->values,
                             (size_t)gw_max(pairs->sources.count, pairs->targets.count) * value));
    GW_TRY(gw_buffer_reserve(context, &part->modes, (size_t)gw_product(job->modes) * value));
    return find_multipliers(context, part, &pairs->split, choice->spacing);
}

gw_status gw_smooth_sum(gw_context *context, gw_smooth_part *part, const gw_pairs *pairs,
                        int vector, gw_finishing *finishing) {
    const gw_gridding_table *gridding = gw_gridding_on(context);
    const gw_spectrum *spectrum = &part->spectrum;
    const gw_points *sources = &pairs->sources;
    const size_t vector_bytes = (size_t)sources->count * gw_real_bytes(sources->precision);
    gw_real_map widen =
        gw_real_copy(sources->precision, sources->count,
                     (const char *)pairs->charges + vector * vector_bytes, part->values.data);
    widen.output_precision = spectrum->job.precision;
    widen.to_complex = true;
    const gw_laplace_step filter = filtering(part, GW_STEP_FILTER);
    GW_TRY(context->backend->map_reals(context, &widen));
    GW_TRY(gw_checkpoint(context, gw_fourier_on(context)->cost(context, &spectrum->job).seconds));
    GW_TRY(gridding->spread(context, part->gridders[GW_SOURCES], 0, 1, part->values.data,
                            &spectrum->grid));
    GW_TRY(gw_grid_to_modes(context, spectrum, -1, 1, part->modes.data));
    GW_TRY(gw_laplace_on(context)->run_step(context, &filter));
    GW_TRY(gw_modes_to_grid(context, spectrum, 1, 1, part->modes.data));

    finishing->smooth = part->values.data;
    finishing->smooth_precision = spectrum->job.precision;
    finishing->smooth_scale = 1 / pairs->split.cutoff;
    gw_gridder *targets = part->gridders[part->gridders[GW_TARGETS] ? GW_TARGETS : GW_SOURCES];
    return gridding->interpolate(context, targets, 0, 1, &spectrum->grid, part->values.data);
}

void gw_smooth_release(gw_context *context, gw_smooth_part *part) {
    gw_spectrum_release(context, &part->spectrum);
    gw_gridder_release(context, &part->gridders[GW_SOURCES]);
    gw_gridder_release(context, &part->gridders[GW_TARGETS]);
    gw_buffer_release(context, &part->values);
    gw_buffer_release(context, &part->modes);
    gw_buffer_release(context, &part->multipliers);
    gw_buffer_release(context, &part->corrections);
}
