/* gridwave.reconstruct. */
#include <stdlib.h>

#include "commands.h"
#include "plan.h"
#include "scan.h"
#include "solver.h"

static bool names_a_penalty(const own_option *given) {
    return own_value(given, "Regularization") || own_value(given, "TotalVariation") ||
           own_value(given, "TemporalVariation") || own_value(given, "Wavelets") ||
           own_value(given, "Proximal");
}

/* Ctrl-C in a callback passes through the library, which then cannot free its operator. */
static void destroy_operator(void *slot) {
    gw_operator_destroy(*(gw_operator **)slot);
    free(slot);
}

mxArray *command_reconstruct(arguments in) {
    const point_argument points = trajectory_open(in.value[0]);
    const array samples = array_open(in.value[1], "samples");
    settings wanted = trajectory_settings(2, &points, in.value[2]);
    wanted.precision = array_precision(&samples);
    own_option own[] = {
        {"OperatorTolerance", NULL}, {"Maps", NULL}, SCAN_OPTIONS, SOLVER_OPTIONS, {0}};
    settings_read_options(&wanted, in, 3, SCAN_CALL_OPTIONS & ~OPTION_TOLERANCE, own);
    if (own[0].value)
        wanted.options.tolerance = read_positive(own[0].value, own[0].name);

    const scan given = scan_read(&wanted, &points, own);
    const array maps = scan_open_option(own, "Maps");
    int64_t coils = scan_count_coils(&wanted, &maps);
    const shape batch = coils > 0 ? layout_batch(&given.outline.layout, coils, &samples)
                                  : layout_find_coils(&given.outline.layout, &samples, &coils);
    const image_kind kind = {scan_image_shape(&wanted, &given.outline), wanted.precision,
                             given.outline.on_gpu || samples.gpu || maps.gpu};
    if (kind.on_gpu)
        settings_require_gpu(&wanted);
    const gw_options options = settings_library_options(&wanted);

    solver work;
    solver_prepare(&work, own, kind, &batch);
    work.options.usual_penalties = !names_a_penalty(own);
    void *slot = allocate_lasting(sizeof(gw_operator *));
    defer(destroy_operator, slot);
    const gw_status status = gw_reconstruct(
        wanted.precision, wanted.dim, &given.points, &given.facts, wanted.modes, coils,
        array_complex_values(&samples), array_complex_values_as(&maps, wanted.precision),
        work.images.values, &work.options, &work.info, &options, slot);
    if (status == GW_WARNING_TOLERANCE && own[0].value)
        pass_on_warning(TOLERANCE_WARNING);
    if (status == GW_WARNING_MAPS)
        pass_on_warning(MAPS_WARNING);
    return solver_finish(&work, status);
}
