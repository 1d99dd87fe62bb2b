/* Takes one block through a pass: finds the stretches of memory on each of its sides, copies them
 * in, runs the stages, and copies out. */
#include "fourier/cpu/kernels/copies.h"

/* Each run has whole bundles, and at either end one that it may fill only in part. */
typedef struct side {
    stretch at[6];
    int count;
} side;

static strided whole_lines(const gw_pass *pass, const gw_block *block, int view) {
    return (strided){block->at[view], pass->views[view].along, pass->views[view].across[0]};
}

/* With no factors. The fields are set one by one, as clearing all first is slow for short lines. */
static void start_stretch(const gw_pass *pass, const gw_block *block, int view, stretch *made) {
    made->count = pass->stages->length;
    made->first_lane = 0;
    made->lines = block->lines;
    made->slots = NULL;
    made->values = whole_lines(pass, block, view);
    made->corrections.first = made->maps.first = NULL;
    made->twiddles = NULL;
    made->conjugates = made->adds = false;
}

static const int32_t *slots_of(const gw_pass *pass, int view) {
    const bool turned_back = pass->way == GW_THERE_AND_BACK && view == GW_OUTPUT;
    return pass->stages->slots[(pass->sign > 0) != turned_back];
}

/* Places `place` to `end` - 1 of a run, in lanes `low` to `high` - 1. The first of these values is
 * number `index` of the run. */
typedef struct span {
    int64_t index, place, end;
    int low, high;
} span;

SPECIALIZED void add_modes(const gw_pass *pass, const gw_block *block, int view, const gw_run *run,
                           bool interleaved, span part, side *list) {
    if (part.place >= part.end || part.low >= part.high)
        return;
    const bool in = view == GW_INPUT;
    stretch *made = &list->at[list->count++];
    start_stretch(pass, block, view, made);
    made->count = part.end - part.place;
    made->first_lane = part.low;
    made->lines = part.high - part.low;
    made->slots = slots_of(pass, view) + part.place;
    made->adds = in ? made->lines < block->lines : pass->factors.adds;
    const int64_t mode = run->mode + part.index - (interleaved ? block->first : 0);
    made->values.first += mode * (interleaved ? made->values.across : made->values.along);
    if (block->at[GW_MAPS]) {
        made->maps = whole_lines(pass, block, GW_MAPS);
        made->maps.first += mode * (interleaved ? made->maps.across : made->maps.along);
        made->conjugates = in ? pass->factors.conjugates_in : pass->factors.conjugates_out;
    }
    if (run->corrections) {
        const int64_t size = sizeof(real);
        char *first = (char *)run->corrections + part.index * size;
        made->corrections =
            interleaved ? (strided){first, pass->lines[0] * size, size} : (strided){first, size, 0};
    }
    if (pass->twiddles) {
        made->twiddles =
            (const bundle *)pass->twiddles->data + block->first / LANES * pass->twiddles->entries;
        made->twiddle_shift = pass->twiddles->shift;
        made->conjugates = slots_of(pass, view) == pass->stages->slots[1];
    }
}

/* The places at which all lines of the block have modes of the run, and the one before and after,
 * at which some may. */
static void add_interleaved(const gw_pass *pass, const gw_block *block, int view, const gw_run *run,
                            side *list) {
    const int64_t step = pass->lines[0], ahead = run->frequency - block->first;
    const int64_t start = gw_divide_up(ahead, step);
    const int64_t end = gw_max(start, gw_divide_up(ahead + run->count - (block->lines - 1), step));
    const int64_t places[] = {start - 1, start, end, end + 1};
    GW_UNROLL
    for (int i = 0; i < 3; i++) {
        const int64_t index = places[i] * step - ahead;
        const int low = (int)gw_min(gw_max(-index, 0), LANES);
        const int high = (int)gw_max(gw_min(run->count - index, block->lines), 0);
        add_modes(pass, block, view, run, true,
                  (span){index + low, places[i], places[i + 1], low, high}, list);
    }
}

static void list_side(const gw_pass *pass, const gw_block *block, int view, side *list) {
    list->count = 0;
    if (pass->way == (view == GW_INPUT ? GW_TO_MODES : GW_TO_CELLS)) {
        start_stretch(pass, block, view, &list->at[list->count++]);
        return;
    }
    for (const gw_run *run = pass->runs; run < pass->runs + 2 && run->count > 0; run++)
        if (pass->interleaved)
            add_interleaved(pass, block, view, run, list);
        else
            add_modes(pass, block, view, run, false,
                      (span){0, run->frequency, run->frequency + run->count, 0, block->lines},
                      list);
}

/* Zeroes the slots that the modes do not fill in all lines. */
static void clear_padding(const gw_pass *pass, const side *modes, bundle *buffer) {
    const int32_t *next = slots_of(pass, GW_INPUT), *const end = next + pass->stages->length;
    for (int i = 0; i <= modes->count; i++) {
        if (i < modes->count && modes->at[i].adds)
            continue;
        for (const int32_t *gap_end = i < modes->count ? modes->at[i].slots : end; next < gap_end;)
            buffer[*next++] = (bundle){{0}, {0}};
        next += i < modes->count ? modes->at[i].count : 0;
    }
}

/* ---- Fetching ahead ---- */

static void expect_array(forecast *ahead, strided array, int64_t count, int lines, int64_t size) {
    if (!array.first || count < 2 || ahead->count == MOST_STREAMS)
        return;
    const uintptr_t first = (uintptr_t)array.first;
    const int64_t piece = sizeof(bundle);
    if (array.across == size)
        ahead->streams[ahead->count++] =
            (stream){first + (uintptr_t)(LANES * size - piece), array.along, count};
    else if (array.along == size && array.across > 0 && array.across <= 8 * count * size)
        ahead->streams[ahead->count++] =
            (stream){first, piece, ((lines - 1) * array.across + count * size) / piece};
}

static void expect_side(forecast *ahead, const side *list) {
    for (const stretch *part = list->at; part < list->at + list->count; part++) {
        const bool is_rows = part->values.across != sizeof(value);
        if (is_rows && part > list->at)
            break; /* the first stretch has brought whole rows */
        expect_array(ahead, part->values, part->count, part->lines, sizeof(value));
        expect_array(ahead, part->maps, part->count, part->lines, sizeof(value));
        expect_array(ahead, part->corrections, part->count, part->lines, sizeof(real));
    }
}

/* This block's output, and then the next block's input. In place, the larger side covers both. */
static void make_forecast(const gw_pass *pass, const gw_block *block, const side *output,
                          const gw_block *next, forecast *ahead) {
    const bool in_place = block->at[GW_OUTPUT] == block->at[GW_INPUT];
    if (next) {
        side coming;
        list_side(pass, next, in_place && pass->way == GW_TO_CELLS ? GW_OUTPUT : GW_INPUT, &coming);
        expect_side(ahead, &coming);
        expect_array(ahead, whole_lines(pass, next, GW_KERNEL), pass->stages->length, next->lines,
                     pass->factors.complex_kernel ? sizeof(value) : sizeof(real));
    }
    if (!in_place)
        expect_side(ahead, output);
    int64_t pieces = 0;
    for (int i = 0; i < ahead->count; i++)
        pieces += ahead->streams[i].pieces;
    const int64_t butterflies = pass->stages->butterflies << (pass->way == GW_THERE_AND_BACK);
    ahead->pace = (int)gw_divide_up(pieces, gw_max(butterflies, 1));
}

/* ---- A block ---- */

static void transform(const gw_pass *pass, const gw_block *block, const gw_block *next,
                      bool prefetches, void *buffer) {
    side input, output;
    list_side(pass, block, GW_INPUT, &input);
    list_side(pass, block, GW_OUTPUT, &output);
    forecast ahead;
    ahead.count = 0;
    if (prefetches)
        make_forecast(pass, block, &output, next, &ahead);

    if (pass->way != GW_TO_MODES)
        clear_padding(pass, &input, buffer);
    for (int i = 0; i < input.count; i++)
        KERNEL(copy_in)(&input.at[i], buffer);
    if (pass->way != GW_TO_MODES)
        KERNEL(run_stages)(pass->stages, false, buffer, &ahead);
    if (pass->way == GW_THERE_AND_BACK) {
        stretch kernel;
        start_stretch(pass, block, GW_KERNEL, &kernel);
        kernel.conjugates = pass->factors.conjugates_kernel;
        KERNEL(apply_kernel)(&kernel, pass->factors.complex_kernel, buffer);
    }
    if (pass->way != GW_TO_CELLS)
        KERNEL(run_stages)(pass->stages, true, buffer, &ahead);
    for (int i = 0; i < output.count; i++)
        KERNEL(copy_out)(&output.at[i], buffer);
}

const gw_pass_kernels KERNEL(pass_kernels) = {transform};
