#include "fourier/gpu/layout.h"

void gw_place_pass(gw_pass *pass, int axis, int digit) {
    const gw_fft_axis *own = &pass->axes[axis];
    pass->axis = axis;
    pass->digit = digit;
    pass->length = own->digits[digit];
    pass->before = 1;
    for (int earlier = 0; earlier < digit; earlier++)
        pass->before *= own->digits[earlier];
    pass->after = own->cells / (pass->before * pass->length);
    pass->step = own->stride * pass->after;
    pass->lines = pass->step * pass->before;
    for (int slower = axis + 1; slower < 3; slower++)
        pass->lines *= pass->axes[slower].modes;
}

/* One access to shared memory takes 128 bytes. The threads of a stage either step through the runs
 * of a line, whose distance is odd, or first through the lines, which then leave gaps for that. */
void gw_shape_pass(gw_pass *pass, gw_block_shape shape) {
    const int value_bytes = (int)gw_complex_bytes(pass->precision), last = shape.stages - 1;
    const bool rows = gw_is_last(pass), across = !rows || pass->before > 1;
    pass->shape = shape;
    pass->lanes = gw_divisor_of(shape.lanes);
    pass->run = pass->length / shape.radices[0] | 1;
    int most_flies = 0;
    for (int i = 0; i <= last; i++) {
        const int radix = shape.radices[i], flies = pass->length / radix;
        const int runs = i == 0 ? 1 : shape.radices[0];
        const bool along = i == last ? !across : rows;
        pass->stages[i] = (gw_stage){radix, gw_divisor_of(flies), along,
                                     .runs = gw_divisor_of(runs),
                                     .spacing = i == last ? radix : 1,
                                     .gap = i == 0 ? pass->run : i == last ? 1 : flies / runs};
        most_flies = (int)gw_max(most_flies, flies);
    }
    pass->threads = (int)gw_round_up((int64_t)most_flies * shape.lanes, 32);
    pass->row = pass->run * shape.radices[0];
    const int gap = (int)gw_max(128 / value_bytes / shape.lanes, 1);
    if (across)
        pass->row = gap * ((int)gw_divide_up(pass->row, gap) | 1);
    const int twists = pass->after > 1 ? shape.radices[last] | 1 : 0;
    pass->shared_bytes = shape.lanes * ((int)sizeof(gw_line) + (pass->row + twists) * value_bytes);
}

static int best_radices(int length, int most, int radices[3]) {
    int best = 99, stages = 0;
    for (int i = 0; i < GW_RADICES; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k <= j; k++) {
                const int a = gw_radices[i], b = gw_radices[j], c = gw_radices[k];
                if (a * b * c == length && a <= most && a + (c > 1 ? 20 : 0) < best) {
                    best = a + (c > 1 ? 20 : 0), stages = c > 1 ? 3 : 2;
                    radices[0] = a, radices[1] = b, radices[2] = c;
                }
            }
    return stages;
}

int gw_lab_longest = 512;
int gw_list_passes(const gw_gpu *gpu, const gw_fourier_job *job, gw_pass passes[GW_MOST_PASSES]) {
    (void)gpu;
    gw_pass pass = {.precision = job->precision, .order = job->order};
    int radices[3], count = 0;
    for (int axis = 0; axis < 3; axis++) {
        gw_fft_axis *own = &pass.axes[axis];
        *own = (gw_fft_axis){job->modes[axis], job->cells[axis],
                             axis ? own[-1].stride * own[-1].cells : 1, 0, {0}};
        for (int64_t rest = own->cells; rest > 1; rest /= own->digits[own->count++]) {
            int digit = gw_lab_longest;
            while (rest % digit || !best_radices(digit, 16, radices))
                digit--;
            own->digits[own->count] = digit;
        }
    }
    for (int axis = job->dim - 1; axis >= 0; axis--)
        for (int digit = 0; digit < pass.axes[axis].count; digit++) {
            gw_place_pass(&pass, axis, digit);
            gw_block_shape shape = {job->precision == GW_SINGLE ? 0 : 4, .lanes = 4};
            shape.stages = best_radices(pass.length, 16, shape.radices);
            gw_shape_pass(&pass, shape);
            passes[count++] = pass;
        }
    return count;
}

double gw_passes_bytes(const gw_fourier_job *job, const gw_pass *passes, int count) {
    double values = gw_volume(job->cells) * (double)job->group;
    for (const gw_pass *pass = passes; pass < passes + count; pass++) {
        const int64_t corrections = pass->after == 1 ? job->modes[pass->axis] / 2 + 1 : 0;
        values += gw_root_count(pass, 0) + gw_root_count(pass, 1) + (double)corrections / 2;
    }
    return values * (double)gw_complex_bytes(job->precision) + (double)job->group * sizeof(gw_gauge);
}
