/* gridwave.estimateMaps and gridwave.compressCoils. */
#include "commands.h"
#include "scan.h"

mxArray *command_estimate_maps(arguments in) {
    const point_argument points = trajectory_open(in.value[0]);
    const array samples = array_open(in.value[1], "samples");
    settings wanted = trajectory_settings(2, &points, in.value[2]);
    wanted.precision = array_precision(&samples);
    own_option own[] = {{"Weights", NULL}, {0}};
    settings_read_options(&wanted, in, 3, SCAN_CALL_OPTIONS, own);
    const scan given = scan_read(&wanted, &points, own);
    int64_t coils = 0;
    const shape batch = layout_find_coils(&given.outline.layout, &samples, &coils);
    if (shape_count(&batch) != 1)
        fail(SIZE_MISMATCH, "samples is %s, but must have no dimension after the coils",
             shape_format(&samples.size).text);
    const bool on_gpu = given.outline.on_gpu || samples.gpu;
    if (on_gpu)
        settings_require_gpu(&wanted);

    shape size = problem_modes(&wanted);
    shape_append(&size, coils);
    const result maps = result_create(size, class_of(wanted.precision), mxCOMPLEX, on_gpu);
    const gw_options options = settings_library_options(&wanted);
    const gw_status status =
        gw_estimate_maps(wanted.precision, wanted.dim, &given.points, &given.facts, wanted.modes,
                         coils, array_complex_values(&samples), maps.values, &options);
    check(status);
    if (status == GW_WARNING_MAPS)
        pass_on_warning(MAPS_WARNING);
    return result_finish(maps);
}

mxArray *command_compress_coils(arguments in) {
    const array samples = array_open(in.value[0], "samples");
    int64_t kept = 0;
    read_integers(in.value[1], "kept", INVALID_ARGUMENT, 1, 1, &kept);
    settings wanted = {.precision = array_precision(&samples)};
    settings_read_options(&wanted, in, 2, RESOURCE_OPTIONS, NULL);
    if (samples.gpu)
        settings_require_gpu(&wanted);

    shape size = samples.size;
    const int64_t coils = shape_extent(&samples.size, --size.rank), count = shape_count(&size);
    const int64_t columns = kept < coils ? kept : coils; /* the library refuses more */
    shape_append(&size, columns);
    const mxClassID class_id = class_of(wanted.precision);
    const result compressed = result_create(size, class_id, mxCOMPLEX, samples.gpu);
    const result matrix = result_create((shape){2, {(mwSize)coils, (mwSize)columns}}, class_id,
                                        mxCOMPLEX, samples.gpu);
    const gw_options options = settings_library_options(&wanted);
    check(gw_compress_coils(wanted.precision, count, coils, kept, array_complex_values(&samples),
                            compressed.values, matrix.values, &options));
    const field fields[] = {
        {"Compressed", result_finish(compressed)}, {"Matrix", result_finish(matrix)}, {0}};
    return create_struct(fields);
}
