/* Both FFTs are the engine's own, and take a few planes or lines at a time. A round sends the modes
 * of its planes with the `across` axis (slabs/slabs.h) slowest, so that each rank's are contiguous.
 * They stay in the order in which they arrive, and a table says where each plane's are. */
#include "slabs/spectrum.h"

#include "fourier/apart.h"
#include "slabs/cuts.h"

#include <stdlib.h>

enum {
    LEAD_UNIT = 32,  /* values, so that the planes are aligned as an allocation is */
    LINES_UNIT = 16, /* lines that a CPU transforms at once */
    LINE_GROUP_BYTES_PER_THREAD = 384 << 10
};

/* ---- Partial FFTs, whose modes are at the head of the scratch ---- */

/* For `dim` axes of the grid from `first` on. */
static gw_band part_of_band(const gw_slabs *slabs, const gw_problem *problem, int first, int dim) {
    const gw_band whole = gw_band_of(problem);
    gw_band part = {{1, 1, 1}, .order = whole.order};
    for (int axis = 0; axis < dim; axis++) {
        const int place = gw_axis_at(problem, slabs->axes.source[first + axis]);
        part.counts[axis] = whole.counts[place];
        part.lowest[axis] = whole.lowest[place];
    }
    return part;
}

static gw_status create_fft(gw_slabs *slabs, const gw_problem *problem, const gw_real_form *form,
                            int first, int dim, int64_t group, gw_partial_fft *fft) {
    const int fastest = gw_axis_at(problem, 0);
    fft->rearranges = problem->options.half_modes && slabs->axes.source[first] == fastest;
    fft->kept = part_of_band(slabs, problem, first, dim);
    fft->computed = fft->rearranges ? part_of_band(slabs, &form->inner, first, dim) : fft->kept;
    if (fft->rearranges && form->halved)
        fft->computed.lowest[0] = 0;
    fft->doubled = problem->type == 2 ? problem->modes[fastest] : 0;

    gw_fourier_job job = {slabs->precision, dim, .group = group, fft->computed.order,
                          .repeatable = slabs->job.repeatable};
    for (int axis = 0; axis < 3; axis++) {
        job.modes[axis] = fft->computed.counts[axis];
        job.cells[axis] = axis < dim ? slabs->job.cells[first + axis] : 1;
    }
    const int64_t modes = gw_product(fft->kept.counts) + fft->rearranges * gw_product(job.modes);
    GW_TRY(gw_need_scratch(slabs, gw_bytes_of(slabs, group * modes)));
    return gw_spectrum_create(slabs->context, &job, &slabs->window, &fft->spectrum);
}

static gw_status copy_either_way(const gw_slabs *slabs, const int64_t counts[3], gw_box a, gw_box b,
                                 bool from_a) {
    return gw_copy_box(slabs, counts, from_a ? a : b, from_a ? b : a, false);
}

/* Between `cells` and the spectrum's own grids, if they are not the same. */
static gw_status copy_cells(const gw_slabs *slabs, const gw_spectrum *fft, const gw_grid *cells,
                            int64_t count, bool inward) {
    const gw_grid *own = &fft->grid;
    if (cells == own)
        return GW_OK;
    return copy_either_way(slabs, (int64_t[]){fft->job.cells[0], fft->job.cells[1], count},
                           (gw_box){cells->data, cells->stride[1], cells->batch_stride},
                           (gw_box){own->data, own->stride[1], own->batch_stride}, inward);
}

/* A GPU's FFT reaches only its own grids. */
static gw_status transform_cells(const gw_slabs *slabs, const gw_spectrum *fft,
                                 const gw_grid *cells, int sign, int64_t count, void *modes,
                                 bool to_modes) {
    gw_context *context = slabs->context;
    if (gw_on_cpu(context))
        return gw_cpu_transform_apart(context, fft->fft, to_modes, sign, count, cells, modes);
    if (to_modes) {
        GW_TRY(copy_cells(slabs, fft, cells, count, true));
        return gw_grid_to_modes(context, fft, sign, count, modes);
    }
    GW_TRY(gw_modes_to_grid(context, fft, sign, count, modes));
    return copy_cells(slabs, fft, cells, count, false);
}

static gw_status run_fft(const gw_slabs *slabs, const gw_partial_fft *fft, const gw_grid *cells,
                         int sign, int64_t count, bool to_modes) {
    gw_context *context = slabs->context;
    void *kept = slabs->scratch.data;
    void *computed =
        gw_value_at(slabs, kept, fft->rearranges * count * gw_product(fft->kept.counts));
    const gw_rearranging work = {.from = to_modes ? fft->computed : fft->kept,
                                 .to = to_modes ? fft->kept : fft->computed,
                                 .doubled = fft->doubled,
                                 .input = to_modes ? computed : kept,
                                 .output = to_modes ? kept : computed};
    const gw_extent extent = gw_band_extent(slabs->precision, &work.to, count);
    if (to_modes)
        GW_TRY(transform_cells(slabs, &fft->spectrum, cells, sign, count, computed, true));
    if (fft->rearranges)
        GW_TRY(GW_RUN_STEP(nufft, context, rearrange, extent, &work));
    return to_modes ? GW_OK
                    : transform_cells(slabs, &fft->spectrum, cells, sign, count, computed, false);
}

/* ---- Rounds ---- */

/* The planes of a rank that go in the rounds before this one. */
static int64_t planes_before(const gw_slabs *slabs, const gw_slab_spectrum *self, int rank,
                             int64_t round) {
    return gw_divide_up(gw_owned_planes(slabs, rank) * round, self->rounds);
}

static int64_t planes_in(const gw_slabs *slabs, const gw_slab_spectrum *self, int rank,
                         int64_t round) {
    return planes_before(slabs, self, rank, round + 1) - planes_before(slabs, self, rank, round);
}

/* The values of this rank's lines that arrive in the rounds before this one. */
static int64_t arrived_before(const gw_slabs *slabs, const gw_slab_spectrum *self, int64_t round) {
    int64_t planes = 0;
    for (int rank = 0; rank < slabs->peers.size; rank++)
        planes += planes_before(slabs, self, rank, round);
    return planes * gw_lines_of(slabs, slabs->peers.rank);
}

/* The others wait in each round for the rank with the most planes. So the count is raised until
 * that rank's planes divide about evenly among the rounds. */
static int64_t count_rounds(const gw_slabs *slabs) {
    int64_t most = 1;
    for (int rank = 0; rank < slabs->peers.size; rank++)
        most = gw_max(most, gw_owned_planes(slabs, rank));
    const int64_t rounds =
        gw_rounds_for(slabs, (double)gw_bytes_of(slabs, most * gw_plane_cells(slabs)));
    return gw_divide_up(most, gw_max(most / rounds, 1));
}

/* ---- Creating ---- */

/* The lead (slabs/spectrum.h) is the least that keeps the lines that have arrived from reaching a
 * plane that has yet to go. */
static gw_status reserve_memory(const gw_slabs *slabs, gw_slab_spectrum *self) {
    const int rank = slabs->peers.rank;
    const int64_t plane = gw_plane_cells(slabs), owned = gw_owned_planes(slabs, rank);
    int64_t lead = 0;
    for (int64_t round = 1; round < self->rounds && owned > 0; round++) {
        const int64_t done = planes_before(slabs, self, rank, round);
        if (done < owned)
            lead = gw_max(lead, arrived_before(slabs, self, round) - done * plane);
    }
    lead = gw_round_up(lead, LEAD_UNIT);
    const int64_t values = gw_max(lead + gw_held_planes(slabs, rank) * plane,
                                  arrived_before(slabs, self, self->rounds));
    GW_TRY(gw_buffer_reserve(slabs->context, &self->memory, gw_bytes_of(slabs, values)));
    self->planes = gw_value_at(slabs, self->memory.data, lead);
    return GW_OK;
}

static gw_status tabulate_places(const gw_slabs *slabs, gw_slab_spectrum *self) {
    const int64_t inner = gw_inner_modes(slabs), lines = gw_lines_of(slabs, slabs->peers.rank);
    const size_t bytes = (size_t)gw_all_planes(slabs) * sizeof(gw_index_place);
    gw_index_place *places = malloc(bytes);
    if (!places)
        return GW_OUT_OF_HOST_MEMORY;
    for (int64_t round = 0, start = 0; round < self->rounds; round++)
        for (int rank = 0; rank < slabs->peers.size; rank++) {
            const int64_t count = planes_in(slabs, self, rank, round);
            const int64_t first =
                gw_first_plane(slabs, rank) + planes_before(slabs, self, rank, round);
            for (int64_t i = 0; i < count; i++)
                places[first + i] = (gw_index_place){start + i * inner, count * inner};
            start += count * lines;
        }
    const gw_status status = gw_upload(slabs->context, &self->places, places, bytes);
    free(places);
    return status;
}

/* As many as stay in the cache, and few enough to take little memory. */
static int64_t line_group(const gw_slabs *slabs, int64_t lines) {
    const gw_context *context = slabs->context;
    const double bytes = (double)gw_bytes_of(slabs, gw_all_planes(slabs));
    const int64_t most = context->backend->best_group(
        context, bytes, (double)LINE_GROUP_BYTES_PER_THREAD * context->threads,
        gw_divide_up(lines, gw_rounds_for(slabs, bytes * (double)lines)));
    return most > LINES_UNIT ? most - most % LINES_UNIT : most;
}

gw_status gw_slab_spectrum_create(gw_slabs *slabs, const gw_problem *problem,
                                  const gw_real_form *form, gw_slab_spectrum *spectrum) {
    const int rank = slabs->peers.rank, last = slabs->dim - 1;
    const int64_t lines = gw_lines_of(slabs, rank);
    spectrum->rounds = count_rounds(slabs);
    GW_TRY(reserve_memory(slabs, spectrum));
    const int64_t planes = planes_in(slabs, spectrum, rank, 0);
    if (planes > 0)
        GW_TRY(create_fft(slabs, problem, form, 0, last, planes, &spectrum->of_planes));
    if (lines == 0)
        return GW_OK;
    GW_TRY(tabulate_places(slabs, spectrum));
    return create_fft(slabs, problem, form, last, 1, line_group(slabs, lines), &spectrum->of_lines);
}

void gw_slab_spectrum_release(gw_context *context, gw_slab_spectrum *spectrum) {
    gw_buffer_release(context, &spectrum->memory);
    gw_buffer_release(context, &spectrum->places);
    gw_spectrum_release(context, &spectrum->of_planes.spectrum);
    gw_spectrum_release(context, &spectrum->of_lines.spectrum);
    *spectrum = (gw_slab_spectrum){0};
}

/* ---- Planes ---- */

static gw_status transform_planes(const gw_slabs *slabs, const gw_slab_spectrum *self,
                                  int64_t round, int sign, bool to_modes) {
    const int rank = slabs->peers.rank;
    const int64_t plane = gw_plane_cells(slabs);
    const gw_grid cells = {
        gw_value_at(slabs, self->planes, planes_before(slabs, self, rank, round) * plane),
        {1, slabs->job.cells[0], plane},
        .batch_stride = plane};
    return run_fft(slabs, &self->of_planes, &cells, sign, planes_in(slabs, self, rank, round),
                   to_modes);
}

/* Where the modes of `count` planes lie in the order in which they travel. Those of one plane have
 * that order already. Those of several are packed in the grids of their FFT, which are then idle.
 */
static void *packed_modes(const gw_slabs *slabs, const gw_slab_spectrum *self, int64_t count) {
    return count == 1 ? slabs->scratch.data : self->of_planes.spectrum.grid.data;
}

/* From the scratch to that place if `to_modes`, and otherwise back. */
static gw_status pack_modes(const gw_slabs *slabs, const gw_slab_spectrum *self, int64_t count,
                            bool to_modes) {
    const int64_t inner = gw_inner_modes(slabs), across = gw_across_modes(slabs);
    void *kept = slabs->scratch.data, *packed = packed_modes(slabs, self, count);
    if (packed == kept)
        return GW_OK;
    if (inner == 1)
        return gw_transpose(slabs->context, slabs->precision, count,
                            &(gw_transposing){packed, count, across, .lines = kept,
                                              .line_stride = across, .scale = 1,
                                              .to_lines = !to_modes});
    return copy_either_way(slabs, (int64_t[]){inner, across, count},
                           (gw_box){kept, inner, inner * across},
                           (gw_box){packed, inner * count, inner}, to_modes);
}

static gw_status transpose(const gw_slabs *slabs, const gw_slab_spectrum *self, int64_t round,
                           bool to_modes) {
    const int own = slabs->peers.rank;
    const int64_t count = planes_in(slabs, self, own, round);
    for (int rank = 0; rank < slabs->peers.size; rank++) {
        slabs->counts[0][rank] = count * gw_lines_of(slabs, rank);
        slabs->counts[1][rank] = planes_in(slabs, self, rank, round) * gw_lines_of(slabs, own);
    }
    const gw_parcels planes = {packed_modes(slabs, self, count), slabs->counts[0]};
    const gw_parcels lines = {
        gw_value_at(slabs, self->memory.data, arrived_before(slabs, self, round)),
        slabs->counts[1]};
    return gw_slab_exchange(slabs, gw_bytes_of(slabs, 1), to_modes ? planes : lines,
                            to_modes ? lines : planes);
}

static gw_status round_to_lines(const gw_slabs *slabs, const gw_slab_spectrum *self, int64_t round,
                                int sign) {
    const int64_t count = planes_in(slabs, self, slabs->peers.rank, round);
    if (count > 0) {
        GW_TRY(transform_planes(slabs, self, round, sign, true));
        GW_TRY(pack_modes(slabs, self, count, true));
    }
    return transpose(slabs, self, round, true);
}

static gw_status round_to_planes(const gw_slabs *slabs, const gw_slab_spectrum *self, int64_t round,
                                 int sign) {
    const int64_t count = planes_in(slabs, self, slabs->peers.rank, round);
    GW_TRY(transpose(slabs, self, round, false));
    if (count == 0)
        return GW_OK;
    GW_TRY(pack_modes(slabs, self, count, false));
    return transform_planes(slabs, self, round, sign, false);
}

/* ---- Lines ---- */

static gw_status transform_lines(const gw_slabs *slabs, const gw_slab_spectrum *self,
                                 gw_slab_modes modes, bool to_modes) {
    const gw_spectrum *fft = &self->of_lines.spectrum;
    const int64_t inner = gw_inner_modes(slabs), lines = gw_lines_of(slabs, slabs->peers.rank);
    gw_transposing cells = {self->memory.data,
                            inner,
                            gw_all_planes(slabs),
                            self->places.data,
                            .lines = fft->grid.data,
                            .line_stride = fft->grid.batch_stride,
                            .scale = 1,
                            .to_lines = to_modes};
    gw_transposing kept = {modes.data,
                           inner,
                           gw_along_modes(slabs),
                           .lines = slabs->scratch.data,
                           .line_stride = gw_along_modes(slabs),
                           .scale = modes.scale,
                           .to_lines = !to_modes,
                           .is_real = modes.is_real};
    for (int64_t first = 0; first < lines; first += fft->job.group) {
        const int64_t count = gw_min(fft->job.group, lines - first);
        cells.first = kept.first = first;
        GW_TRY(gw_transpose(slabs->context, slabs->precision, count, to_modes ? &cells : &kept));
        GW_TRY(run_fft(slabs, &self->of_lines, &fft->grid, modes.sign, count, to_modes));
        GW_TRY(gw_transpose(slabs->context, slabs->precision, count, to_modes ? &kept : &cells));
    }
    return GW_OK;
}

/* ---- Both ---- */

gw_status gw_planes_to_modes(const gw_slabs *slabs, const gw_slab_spectrum *spectrum,
                             gw_slab_modes modes) {
    for (int64_t round = 0; round < spectrum->rounds; round++)
        GW_TRY(round_to_lines(slabs, spectrum, round, modes.sign));
    return transform_lines(slabs, spectrum, modes, true);
}

gw_status gw_modes_to_planes(const gw_slabs *slabs, const gw_slab_spectrum *spectrum,
                             gw_slab_modes modes) {
    GW_TRY(transform_lines(slabs, spectrum, modes, false));
    for (int64_t round = spectrum->rounds - 1; round >= 0; round--)
        GW_TRY(round_to_planes(slabs, spectrum, round, modes.sign));
    return GW_OK;
}
