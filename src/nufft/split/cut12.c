/* Sizes and prices a cut of a type 1 or 2. Every part goes through one pipeline, which is chosen
 * from the survey of all the points. */
#include "nufft/split/sizing.h"
#include "nufft/type12.h"

/* A class keeps so many modes along an axis while another axis can be cut, and at least the second
 * number. The window's width makes thinner grids slow. */
static const int64_t THICK = 32, THIN = 4;

/* Slabs leave about this share of their memory beside their halos and their lines, and their middle
 * arrays take about so many times the modes. */
static const double SLAB_SHARE = 0.82, SLAB_MIDDLES = 1.5;

/* ---- Classes ---- */

/* A real side is taken as complex. Both directions are planned alike, which makes types 1 and 2
 * each other's adjoints. */
gw_problem gw_class_problem(const gw_problem *problem, const int64_t classes[3]) {
    gw_problem inner = *problem;
    gw_options *options = &inner.options;
    if (options->half_modes)
        inner.modes[gw_axis_at(problem, 0)] |= 1;
    for (int axis = 0; axis < problem->dim; axis++) {
        inner.modes[axis] = gw_divide_up(inner.modes[axis], classes[axis]);
        options->period[axis] = gw_problem_period(problem, axis).high / (double)classes[axis];
    }
    inner.mode_count = gw_product(inner.modes);
    inner.type = 1;
    inner.both_ways = true;
    options->batch = 1;
    options->real = GW_COMPLEX;
    options->half_modes = options->asynchronous = 0;
    if (!options->spread_only)
        options->mode_order = GW_ORDER_CENTERED;
    return inner;
}

/* Points so far out are reduced by the period of a class (base/fold.h), which must then be exact.
 * It is if the number of classes is a power of two. */
static bool lie_far_out(const gw_cut_request *request, int axis) {
    const gw_survey *survey = &request->clouds[0].survey;
    const double periods = fmax(-survey->low[axis], survey->high[axis]) /
                           gw_problem_period(request->problem, axis).high;
    return periods * (double)request->problem->modes[axis] > 0x1p46;
}

/* Cuts the slowest axes first, whose classes are whole planes or lines of the caller's array. */
static bool deal_classes(const gw_cut_request *request, int64_t wanted, int64_t thickness,
                         int64_t classes[3]) {
    const gw_problem *problem = request->problem;
    for (int i = problem->dim - 1; i >= 0; i--) {
        const int axis = gw_axis_at(problem, i);
        const int64_t most = problem->options.spread_only ? 1 : problem->modes[axis] / thickness;
        classes[axis] = most >= wanted ? wanted : most > 1 ? gw_even_group(wanted, most) : 1;
        if (lie_far_out(request, axis))
            classes[axis] = (int64_t)exp2(ceil(log2((double)classes[axis])));
        wanted = gw_divide_up(wanted, classes[axis]);
    }
    return wanted == 1;
}

/* ---- Prices ---- */

/* The time to take all the rows of the modes through the lines of one slab. */
static double line_seconds(const gw_context *context, const gw_cut *cut) {
    const gw_fourier_job *lines = &cut->slicing.lines;
    if (!gw_has_slabs(cut))
        return 0;
    const double all = gw_volume(cut->slicing.planes.modes);
    const double grids = all * gw_complex_array_bytes(lines->precision, lines->cells);
    return ceil(all / (double)lines->group) *
               (gw_fourier_seconds(context, lines) + gw_chunk_seconds(context) / 4) +
           gw_packing_seconds(context, grids / 4 + cut->buffers[GW_MIDDLE]);
}

/* The time of a transform towards side `to`, with `chunks` chunks in all. Towards the points, those
 * that go by share one FFT. Their copies go beside the work, and those of the modes do not. */
static double seconds_of(const gw_context *context, const gw_cut_request *request,
                         const gw_cut *cut, double chunks, int to) {
    const gw_cloud *cloud = &request->clouds[0];
    const gw_choice *choice = &cut->choices[0];
    const bool by_chunks = cut->by_chunks[to];
    const double classes = gw_volume(cut->groups[1]), points = (double)cloud->points.count;
    const double groups = gw_volume(cut->groups[0]) * (double)cloud->division.items;
    const double piles = to == GW_AT_MODES && cut->pile > 1
                             ? groups * ceil(chunks / groups / (double)cut->pile)
                             : chunks;
    const double loads = chunks == 1 ? 0 : by_chunks && piles == chunks ? 1 : classes; /* of each */
    const double middles = classes * (by_chunks ? piles : groups);
    const double ffts = to == GW_AT_POINTS ? middles : classes * piles;
    const double value = (double)gw_complex_bytes(request->problem->precision);
    const double fft = gw_has_slabs(cut) ? gw_fourier_seconds(context, &cut->slicing.planes)
                                         : gw_fft_seconds(context, choice);

    /* Classes along the fastest axis share their lines of the cache. */
    const double modes =
        middles * gw_volume(cut->sizes) *
        fmin((double)cut->groups[1][gw_axis_at(request->problem, 0)] * value, GW_FETCHED_BYTES);
    const double packed =
        2 * classes * points * value + modes + (ffts - middles) * cut->buffers[GW_MIDDLE];
    const double work = classes * chunks * (choice->round_trip / 2 + gw_chunk_seconds(context)) +
                        ffts * fft + loads * chunks * choice->set_up +
                        gw_packing_seconds(context, packed);
    return classes * gw_pass_seconds(request, cut, GW_AT_POINTS, chunks, loads / classes,
                                     work / classes) +
           middles * line_seconds(context, cut) +
           (request->on_host ? modes / GW_LINK_BYTES_PER_SECOND : 0);
}

/* Leaves the choice with the times of its gridding alone, and the bytes of that and of its FFTs. */
static void price_choice(const gw_context *context, gw_cut *cut) {
    gw_choice *choice = &cut->choices[0];
    const gw_fourier_table *fourier = gw_fourier_on(context);
    const gw_fourier_job whole = gw_fourier_job_of(choice, GW_ORDER_CENTERED);
    const bool has_fft = !choice->job.spread_only;
    choice->job.spread_only = true;
    gw_price(context, choice);
    choice->job.spread_only = !has_fft;
    if (gw_has_slabs(cut))
        choice->cost.bytes += fourier->cost(context, &cut->slicing.planes).bytes +
                              fourier->cost(context, &cut->slicing.lines).bytes;
    else if (has_fft)
        choice->cost.bytes += fourier->cost(context, &whole).bytes;
}

/* Completes a cut that has its choice, its chunks and its pile. The piles' terms are added up in
 * the caller's modes if `by_chunks` and if they are few enough. Towards the points it takes the
 * quicker order. The slower direction counts. */
static void price(const gw_context *context, const gw_cut_request *request, double chunks,
                  bool by_chunks, gw_cut *cut) {
    gw_choice *choice = &cut->choices[0];
    const int64_t longest = gw_longest_plain_sum(request->problem);
    const int64_t piles = gw_divide_up(cut->chunks[0], cut->pile);
    cut->by_chunks[GW_AT_MODES] = by_chunks && piles + gw_product(cut->groups[0]) - 1 <= longest;
    gw_lay_out_middle(gw_complex_array_bytes(choice->job.precision, choice->modes),
                      cut->by_chunks[GW_AT_MODES] ? 1 : piles,
                      gw_has_slabs(cut) ? choice->job.chain : longest, cut);
    choice->job.points = cut->chunk[0];
    choice->job.chain /= cut->pile;
    price_choice(context, cut);

    const double usual = seconds_of(context, request, cut, chunks, GW_AT_POINTS);
    const bool must = cut->by_chunks[GW_AT_POINTS];
    cut->by_chunks[GW_AT_POINTS] = true;
    const double other = seconds_of(context, request, cut, chunks, GW_AT_POINTS);
    cut->by_chunks[GW_AT_POINTS] = must || other < usual;
    cut->error = choice->error;
    /* A split would meet a crowded chunk only in the middle of a call, so it leaves room. */
    cut->cost =
        (gw_cost){fmax(fmin(usual, other), seconds_of(context, request, cut, chunks, GW_AT_MODES)),
                  gw_own_bytes(cut) + choice->cost.bytes + gw_crowd_bytes(context, choice)};
}

/* ---- Sizing ---- */

/* As gw_deal_chunks, for a ragged batch too. */
static double deal_chunks(const gw_cut_request *request, int64_t most, gw_cut *cut) {
    const gw_division *division = &request->clouds[0].division;
    if (!division->starts)
        return gw_deal_chunks(request, GW_AT_POINTS, most, cut);
    double chunks = 0;
    cut->chunk[0] = most;
    for (int64_t item = 0; item < division->items; item++) {
        const int64_t own = gw_divide_up(division->starts[item + 1] - division->starts[item], most);
        cut->chunks[0] = gw_max(cut->chunks[0], own);
        chunks += (double)own;
    }
    return chunks;
}

/* Takes the best way to add up the chunks, for a cut that has its choice. */
static void choose_order(const gw_context *context, const gw_cut_request *request, double chunks,
                         gw_cut *best) {
    const gw_cut chosen = *best;
    const gw_job *job = &chosen.choices[0].job;
    const int64_t usual = gw_min(chosen.chunks[0], (int64_t)(chunks / gw_volume(chosen.groups[0])));
    price(context, request, chunks, true, best);
    for (int by_chunks = 1; by_chunks >= 0 && usual > 1; by_chunks--) {
        gw_cut cut = chosen;
        cut.pile = job->spread_only ? 1 : gw_even_group(usual, job->chain / GW_SHORTEST_CHAIN);
        price(context, request, chunks, by_chunks, &cut);
        *best = gw_better_cost(cut.cost, best->cost, request->bytes) ? cut : *best;
    }
}

/* Asks the planner for the grid of one class, or for that of all the slabs. */
static void choose_grid(const gw_context *context, const gw_cut_request *request, double room,
                        gw_cut *cut) {
    const gw_problem *problem = request->problem;
    const gw_problem inner = gw_class_problem(problem, cut->groups[GW_AT_MODES]);
    const int64_t slabs = gw_product(cut->groups[GW_AT_POINTS]);
    const double modes = gw_complex_array_bytes(problem->precision, inner.modes);
    const double bytes =
        slabs > 1 ? SLAB_SHARE * (double)slabs * room - SLAB_MIDDLES * modes : room - modes;
    gw_cloud cloud = request->clouds[0];
    cloud.points.count = slabs * cut->chunk[0];
    /* A real value counts as half of one, where few of them may all happen to be small. */
    cloud.division =
        (gw_division){1, NULL, gw_divide_up(cloud.division.fewest, 1 + gw_real_points(problem))};
    gw_type12_choose(context, &inner, cloud, (gw_budget){bytes, bytes}, &(gw_answers){0},
                     cut->choices);
    cut->axes = gw_problem_axes(&inner);
    for (int i = 0; i < 3; i++)
        cut->sizes[i] = inner.modes[gw_axis_at(problem, i)];
}

/* For a cut that has its groups. */
static bool size_cut(const gw_context *context, const gw_cut_request *request, int64_t chunk,
                     gw_cut *cut) {
    const int64_t slabs = gw_product(cut->groups[GW_AT_POINTS]);
    const double chunks = deal_chunks(request, chunk, cut);
    gw_lay_out_chunks(context, request, GW_AT_POINTS, cut);
    choose_grid(context, request, request->bytes - gw_own_bytes(cut), cut);
    if (slabs > 1 && !gw_slice(slabs, request->bytes, &cut->axes, cut->choices, &cut->slicing))
        return false;
    const gw_fourier_job *lines = &cut->slicing.lines;
    cut->buffers[GW_ROWS] =
        (double)lines->group * gw_complex_array_bytes(lines->precision, lines->modes);
    choose_order(context, request, chunks, cut);
    return true;
}

bool gw_size_classes(const gw_context *context, const gw_cut_request *request, int64_t chunk,
                     int64_t divisions, gw_cut *cut) {
    int64_t *classes = cut->groups[GW_AT_MODES];
    return (deal_classes(request, divisions, THICK, classes) ||
            deal_classes(request, divisions, THIN, classes)) &&
           size_cut(context, request, chunk, cut);
}

/* The slabs' terms are added up in the caller's modes, with no carries. */
bool gw_size_slabs(const gw_context *context, const gw_cut_request *request, int64_t chunk,
                   int64_t divisions, gw_cut *cut) {
    const gw_problem *problem = request->problem;
    const gw_cloud *cloud = &request->clouds[0];
    cut->groups[GW_AT_POINTS][gw_axis_at(problem, 0)] = gw_max(divisions, 2);
    return problem->dim > 1 && gw_problem_axes(problem).dim == problem->dim &&
           !problem->options.spread_only && cloud->division.items == 1 &&
           cloud->points.count <= UINT32_MAX && divisions <= gw_longest_plain_sum(problem) &&
           size_cut(context, request, chunk, cut);
}
