/* Coil maps: chooses the sizes of the stages in maps.h, and enlarges their result on the device. */
#include "apps/recon/maps.h"

#include "device/object.h"
#include "device/staging.h"

#include <stdlib.h>

/* Sizes along an axis. The frequencies at the rim of those that are found are the least certain. */
typedef struct sizes {
    int64_t found, used, patch, coarse;
} sizes;

static const sizes SIZES = {32, 24, 6, 64}, SIZES_3D = {20, 16, 4, 32};

/* An object that lives for one call. */
typedef struct estimate {
    gw_object base;
    gw_problem problem;
    int64_t coils;
    gw_trajectory scan;
    gw_stack spectra, coarse;
    bool has_gaps;
    gw_buffer uploaded; /* the coarse maps */
} estimate;

static void release(void *object) {
    estimate *self = object;
    gw_trajectory_release(self->base.context, &self->scan);
    free(self->spectra.values);
    free(self->coarse.values);
    gw_buffer_release(self->base.context, &self->uploaded);
}

static gw_status enlarge(void *state, int64_t first, int64_t count, void *const arrays[]) {
    (void)first, (void)count;
    const estimate *self = state;
    const gw_axes axes = gw_problem_axes(&self->problem);
    const int64_t *cells = self->coarse.counts;
    gw_enlarging work = {{axes.dim, {[3] = 1}}, self->problem.options.mode_order,
                         self->coils,           {cells[0], cells[1], cells[2]},
                         self->uploaded.data,   arrays[0]};
    int64_t *counts = work.box.counts;
    gw_select_counts(&axes, self->problem.modes, counts);
    const gw_extent extent = {self->problem.precision, counts[0], counts[1] * counts[2],
                              self->coils << axes.dim};
    return GW_STEP(self->base.context, enlarge, extent, &work);
}

static gw_status find_coarse_maps(estimate *self, const void *samples) {
    gw_context *context = self->base.context;
    const gw_axes axes = gw_problem_axes(&self->problem);
    const sizes most = axes.dim == 3 ? SIZES_3D : SIZES;
    int64_t pixels[3], used[3], patch[3];
    gw_select_counts(&axes, self->problem.modes, pixels);
    self->spectra = (gw_stack){axes.dim, .arrays = self->coils};
    self->coarse = (gw_stack){axes.dim, .arrays = self->coils};
    for (int axis = 0; axis < 3; axis++) {
        self->spectra.counts[axis] = gw_min(pixels[axis], most.found);
        self->coarse.counts[axis] = gw_min(pixels[axis], most.coarse);
        used[axis] = gw_min(pixels[axis], most.used);
        const bool wraps = pixels[axis] <= 2 * most.patch;
        patch[axis] = gw_min(wraps ? pixels[axis] : gw_divide_up(used[axis], 3), most.patch);
    }
    GW_TRY(gw_calibrate(context, &self->problem, &self->scan, samples, &self->spectra,
                        &self->has_gaps));
    GW_TRY(gw_espirit(context, &self->spectra, used, patch, &self->coarse));
    return gw_upload_values(context, self->problem.precision,
                            self->coarse.arrays * gw_product(self->coarse.counts),
                            self->coarse.values, &self->uploaded);
}

static gw_status compute(estimate *self, const gw_points *points, const gw_scan *scan,
                         const void *samples, void *maps) {
    gw_context *context = self->base.context;
    const gw_problem *problem = &self->problem;
    GW_TRY(gw_trajectory_read(context, problem, points, scan, &self->scan));
    GW_TRY(gw_trajectory_read_terms(context, problem, scan, &self->scan));
    const gw_array given = {"samples", samples, .length = self->scan.cloud.points.count};
    const gw_array wanted = {"maps", maps, .length = problem->mode_count};
    GW_TRY(gw_check_array(context, problem->precision, false, (double)self->coils, &given,
                          &(bool){0}));
    GW_TRY(gw_check_array(context, problem->precision, false, (double)self->coils, &wanted,
                          &(bool){0}));
    if (problem->mode_count == 0)
        return GW_OK;
    GW_TRY(find_coarse_maps(self, samples));
    const gw_batch one = {
        .precision = problem->precision,
        .arrays = {{"maps", maps, self->coils * problem->mode_count, .written = true}},
        .count = 1,
        .group = 1,
        .apply = enlarge,
        .state = self};
    GW_TRY(gw_run_batch(context, &self->base.staging, &one));
    return self->has_gaps ? gw_warn_of_gaps(GW_OK) : GW_OK;
}

gw_status gw_estimate_maps(gw_precision precision, int dim, const gw_points *points,
                           const gw_scan *scan, const int64_t *modes, int64_t coils,
                           const void *samples, void *maps, const gw_options *options) {
    static const gw_kind kind = {sizeof(estimate), .release = release};
    estimate draft = {.base.kind = &kind, .coils = coils}, *self;
    GW_TRY(gw_problem_read(2, precision, dim, modes, options, &draft.problem));
    GW_TRY(gw_check_complex(&draft.problem.options));
    GW_TRY(gw_check_coils(coils));
    draft.base.options = draft.problem.options;
    draft.base.options.asynchronous = 0;
    GW_TRY(gw_object_create(&draft, &self));
    GW_RETURN_FROM_LAST_CALL(self, compute(self, points, scan, samples, maps));
}
