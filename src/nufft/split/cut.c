/* Searches the cuts. Larger chunks repeat fewer FFTs, and larger groups less gridding, so the two
 * compete for the memory. For each size of chunk it looks for the fewest groups that fit. */
#include "nufft/split/sizing.h"

#include <string.h>

enum {
    MOST_PARTS = 1 << 16, /* of an item */
    LEAST_BYTES = 1 << 16 /* that are worth a search */
};

/* A transform is absurdly long if it takes more than a minute, and also more than so many times
 * what an ordinary one of as many values would. */
static const double LONGEST_SECONDS = 60, MOST_SLOWDOWN = 1000;
static const double CPU_SECONDS_PER_VALUE = 5e-8, GPU_SECONDS_PER_VALUE = 5e-10;

/* Chunks smaller than this share of the memory leave the groups hardly more. */
static const double SMALL_SHARE = 1.0 / 16;

/* The share of the request's bytes that a cut may plan for. Chunks differ a little, and buffers
 * stay that are a little too large. */
static const double USABLE_SHARE = 0.95;

/* The most that the whole transform holds for each item of a ragged batch. */
static const double ITEM_BYTES = 1024;

/* Without a limit it is half of the device, since the caller's arrays need much of that too. */
double gw_usual_room(const gw_context *context, double held) {
    const double limit = (double)context->limit;
    return (context->limit < context->capacity ? limit : limit / 2) - held;
}

static const gw_cut UNCUT = {.groups = {{1, 1, 1}, {1, 1, 1}}, .pile = 1};

/* The kind of cut that every problem of a type has. */
static gw_cut_sizer *usual_sizer(const gw_cut_request *request) {
    return request->problem->type == 3 ? gw_size_regions : gw_size_classes;
}

static int64_t largest_set(const gw_cut_request *request) {
    const gw_division *division = &request->clouds[0].division;
    int64_t most = 0;
    for (int64_t item = 0; item < division->items && division->starts; item++)
        most = gw_max(most, division->starts[item + 1] - division->starts[item]);
    return most ? most : gw_max(request->clouds[0].points.count, request->clouds[1].points.count);
}

static double all_modes(const gw_cut_request *request) {
    return (double)request->clouds[0].division.items * (double)request->problem->mode_count;
}

/* A finer cut may have room for a grid that meets the tolerance. */
static double score_of(const gw_cut_request *request, const gw_cut *cut) {
    return cut->cost.seconds * fmax(1, cut->error / request->problem->reachable);
}

/* Tries ever more groups, and stops after two tries that gain neither time nor room. */
static void search_groups(const gw_context *context, const gw_cut_request *request,
                          gw_cut_sizer *size, int64_t chunk, int64_t chunks, gw_cut *best) {
    const bool is_cut = chunks > 1 || request->clouds[0].division.items > 1;
    double least = INFINITY, earlier_bytes = INFINITY, divisions = is_cut ? 1 : 2;
    for (int losses = 0; losses < 2 && divisions * (double)chunks <= MOST_PARTS;) {
        gw_cut cut = UNCUT;
        if (!size(context, request, chunk, (int64_t)divisions, &cut))
            return;
        const double excess = cut.cost.bytes / request->bytes;
        const double score = excess <= 1 ? score_of(request, &cut) : INFINITY;
        if (score < score_of(request, best))
            *best = cut;
        losses += excess <= 1 ? !(score < least) : cut.cost.bytes > 0.97 * earlier_bytes;
        least = fmin(least, score);
        earlier_bytes = cut.cost.bytes;
        divisions = gw_volume(cut.groups[0]) * gw_volume(cut.groups[1]);
        divisions = fmax(divisions + 1, floor(divisions * fmax(1.2, 0.8 * excess)));
    }
}

static void search_chunks(const gw_context *context, const gw_cut_request *request,
                          gw_cut_sizer *size, gw_cut *best) {
    const int64_t largest = largest_set(request);
    /* Each point of a chunk has a value and a sorted place, and a GPU's sort needs another. */
    const gw_problem *problem = request->problem;
    const double place = (double)gw_real_bytes(problem->precision) + 2 * sizeof(uint32_t);
    const double least_per_point =
        (double)gw_complex_bytes(problem->precision) + (gw_on_cpu(context) ? 1 : 2) * place;
    const bool is_coarse = problem->type == 3; /* whose cuts are slow to price */
    for (int64_t chunks = 1; chunks <= gw_min(largest, MOST_PARTS);) {
        const int64_t chunk = gw_divide_up(largest, chunks);
        const double bytes = least_per_point * (double)chunk, before = best->cost.seconds;
        if (bytes < request->bytes && chunk <= INT32_MAX)
            search_groups(context, request, size, chunk, chunks, best);
        const bool is_spent = bytes < SMALL_SHARE * request->bytes && best->cost.seconds == before;
        /* Far smaller chunks may yet fit the CPU, as fewer threads then need their own tiles. */
        if (is_spent && (isfinite(before) || !gw_on_cpu(context) || context->threads == 1))
            return;
        chunks += is_spent ? 2 * chunks : is_coarse ? (chunks + 1) / 2 : 1 + chunks / 4;
    }
}

static double longest_seconds(const gw_context *context, const gw_cut_request *request) {
    const double values = all_modes(request) + (double)request->clouds[0].points.count +
                          (double)request->clouds[1].points.count;
    const double each =
        gw_on_cpu(context) ? CPU_SECONDS_PER_VALUE / context->threads : GPU_SECONDS_PER_VALUE;
    return fmax(LONGEST_SECONDS, MOST_SLOWDOWN * each * values);
}

/* Whether the caller's array of modes would fit the host or the device. */
static bool modes_can_exist(const gw_context *context, const gw_cut_request *request) {
    const gw_problem *problem = request->problem;
    return all_modes(request) *
               (double)gw_element_bytes(problem->precision, gw_real_modes(problem)) <=
           fmax((double)gw_os_total_bytes(), (double)context->capacity);
}

/* The CPU's copy of the points is the same for every cut, and its bytes are left out of the search.
 */
static double copy_bytes(const gw_context *context, const gw_cut_request *request) {
    double bytes = 0;
    for (int side = 0; side < 2 && gw_on_cpu(context) && !request->borrows; side++)
        bytes += (double)request->clouds[side].points.count * gw_coordinate_bytes(request, side);
    return bytes;
}

bool gw_find_cut(const gw_context *context, const gw_cut_request *request, gw_cut *cut) {
    char message[GW_MESSAGE_BYTES];
    memcpy(message, gw_message_buffer(), sizeof message);
    gw_cut_request usable = *request;
    usable.bytes = USABLE_SHARE * (request->bytes - copy_bytes(context, request));
    *cut = (gw_cut){.cost.seconds = INFINITY};
    if (gw_may_split(request->problem) && usable.bytes > 0 && modes_can_exist(context, request)) {
        search_chunks(context, &usable, usual_sizer(request), cut);
        const bool is_grid_whole = gw_product(cut->groups[GW_AT_MODES]) == 1;
        if (request->problem->type != 3 && !is_grid_whole)
            search_chunks(context, &usable, gw_size_slabs, cut);
    }
    memcpy(gw_message_buffer(), message, sizeof message);
    cut->cost.bytes += copy_bytes(context, request);
    return cut->cost.seconds <= longest_seconds(context, request);
}

bool gw_needs_no_cut(const gw_context *context, const gw_cut_request *request) {
    char message[GW_MESSAGE_BYTES];
    memcpy(message, gw_message_buffer(), sizeof message);
    const int64_t points = gw_max(request->clouds[0].points.count, request->clouds[1].points.count);
    const double items =
        all_modes(request) * (double)gw_complex_bytes(request->problem->precision) +
        ITEM_BYTES * (double)request->clouds[0].division.items;
    gw_cut whole = UNCUT;
    const bool is_sized =
        points <= INT32_MAX && usual_sizer(request)(context, request, points, 1, &whole);
    memcpy(gw_message_buffer(), message, sizeof message);
    return is_sized && isfinite(whole.cost.seconds) &&
           whole.cost.bytes + items < request->bytes / 4;
}

/* Returns 0 if it finds none under `most`. The limit has a margin, and is tried too, since the
 * search may miss a cut in more memory that it finds in less. */
static double limit_for_parts(const gw_context *context, gw_cut_request request, double most) {
    const double beside = fmax(gw_usual_room(context, 0) - request.bytes, 0);
    const double copy = copy_bytes(context, &request);
    gw_problem tried = *request.problem;
    request.problem = &tried;
    for (int64_t parts = 2 * (int64_t)fmax(request.bytes - copy, LEAST_BYTES);; parts *= 2) {
        request.bytes = (double)parts + copy;
        const double limit = gw_round_up_amount((request.bytes + beside) / USABLE_SHARE);
        if (limit >= most)
            return 0;
        tried.options.memory_limit = (size_t)limit;
        gw_cut_request named = request;
        named.bytes = limit - beside;
        gw_cut cut;
        if (gw_find_cut(context, &request, &cut) && gw_find_cut(context, &named, &cut))
            return limit;
    }
}

gw_status gw_refuse_cut(const gw_context *context, gw_cut_request request, double whole) {
    if (context->limit >= context->capacity || gw_find_cut(context, &request, &(gw_cut){0}))
        return GW_ERROR_MEMORY;
    const double most = fmin(whole > 0 ? whole : INFINITY, (double)context->capacity);
    const double limit = limit_for_parts(context, request, most);
    const bool has_points = request.clouds[0].surveyed;
    char cause[GW_MESSAGE_BYTES / 2];
    snprintf(cause, sizeof cause, "%s", gw_message());
    if (limit > 0)
        return GW_FAIL(GW_ERROR_MEMORY, "%s; split into parts, it would fit in %s%s", cause,
                       gw_amount_of(limit).text, has_points ? "" : " before it has points");
    return has_points ? GW_ERROR_MEMORY
                      : GW_FAIL(GW_ERROR_MEMORY, "%s; that is before it has points", cause);
}
