/* gridwave.dft and idft, which also serve Octave's gpuArray. */
#include "array.h"
#include "commands.h"
#include "settings.h"
#include "values.h"

static void destroy(void *plan) {
    gw_fft_destroy(plan);
}

/* A plan from the library's cache, to which it returns when the command ends. */
static gw_fft_plan *borrow(settings wanted) {
    wanted.options.cached = 1;
    const gw_options options = settings_library_options(&wanted);
    gw_fft_plan *plan;
    check(gw_fft_create(&plan, wanted.precision, wanted.dim, wanted.modes, wanted.norm, &options));
    defer(destroy, plan);
    return plan;
}

/* The first `rank` axes are transformed and the rest are a batch. An extent of 1 needs no axis. */
static void set_sizes(settings *wanted, const array *x, int64_t rank) {
    for (int axis = 0; axis < x->size.rank; axis++) {
        const int64_t extent = shape_extent(&x->size, axis);
        if (axis >= rank) {
            wanted->options.batch *= extent;
        } else if (extent != 1) {
            if (wanted->dim == 3)
                fail(UNSUPPORTED, "x is %s, but an FFT has at most 3 dimensions; see 'Rank'",
                     shape_format(&x->size).text);
            wanted->modes[wanted->dim++] = extent;
        }
    }
    if (wanted->dim == 0)
        wanted->modes[wanted->dim++] = 1;
}

static settings read_settings(arguments in, const array *x) {
    static const char *const norms[] = {"none", "backward", "forward", "ortho", NULL};
    own_option own[] = {{.name = "Rank"}, {.name = "Normalization"}, {0}};
    const own_option *rank = &own[0], *norm = &own[1];

    settings wanted = {.precision = array_precision(x), .norm = GW_NORM_BACKWARD};
    settings_read_options(&wanted, in, 1, RESOURCE_OPTIONS, own);
    if (norm->value)
        wanted.norm = (gw_norm)read_choice(norm->value, norm->name, INVALID_OPTION, norms);
    if (x->gpu)
        settings_require_gpu(&wanted);
    set_sizes(&wanted, x, rank->value ? read_count(rank->value, rank->name) : MAX_RANK);
    return wanted;
}

static mxArray *transform(arguments in, gw_direction direction) {
    const array x = array_open(in.value[0], "x");
    const settings wanted = read_settings(in, &x);
    const void *input = array_complex_values(&x);
    const result output =
        result_create(x.size, class_of(wanted.precision), mxCOMPLEX, x.gpu != NULL);
    if (x.count > 0)
        check(
            gw_fft_execute(borrow(wanted), direction, wanted.options.batch, input, output.values));
    return result_finish(output);
}

mxArray *command_fft(arguments in) {
    return transform(in, GW_FORWARD);
}

mxArray *command_ifft(arguments in) {
    return transform(in, GW_INVERSE);
}
