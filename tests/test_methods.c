/* Forces every method that a device lists, at every width, and compares it with the reference
 * gridder. On a GPU that runs every gridding kernel that is compiled, which the test confirms
 * against the table of tiles. On the CPU, GRIDWAVE_ISA picks the kernels. */
#include "gridding/gpu/tiles.h"
#include "gridding/gridding.h"
#include "nufft/planner.h"
#ifdef HAS_CUDA
#include "device/gpu/context.h"
#endif

#include "harness/arrays.h"
#include "harness/random.h"
#include "harness/reference_gridder.h"
#include "harness/runner.h"

#include <stdlib.h>
#include <string.h>

enum {
    GROUP = 4,           /* which teams of two or four divide, and so share their weights over */
    SPARSE_POINTS = 397, /* over the whole grid, and then a clump of the rest */
    POINTS = 2500,
    THREADS = 3
};

static const int64_t shapes[3][3] = {{1300, 1, 1}, {70, 45, 1}, {27, 20, 19}};

/* One job, its data, and what the reference makes of them. Both directions have arrays [0] of
 * strengths and [1] of grids. */
typedef struct scene {
    gw_job job;
    gw_window window;
    int64_t starts[GROUP + 1];
    double coordinates[3 * POINTS];
    int64_t lengths[2];
    void *inputs[2], *expected[2];
} scene;

static bool is_real(const scene *self, int side) {
    return self->job.real && side == 0;
}

static size_t side_bytes(const scene *self, int side) {
    return (size_t)self->lengths[side] * gw_element_bytes(self->job.precision, is_real(self, side));
}

static double complex value_at(const scene *self, int side, const void *values, int64_t i) {
    return is_real(self, side) ? gw_load_real(self->job.precision, values, i)
                               : get_complex(self->job.precision, values, i);
}

static void solve(scene *self, bool spreads) {
    const gw_job *job = &self->job;
    double complex *values[2];
    for (int side = 0; side < 2; side++) {
        values[side] = allocate(self->lengths[side], sizeof(double complex));
        for (int64_t i = 0; i < self->lengths[side] && side != spreads; i++)
            values[side][i] = value_at(self, side, self->inputs[side], i);
    }
    for (int64_t set = 0; set < job->group; set++) {
        const int64_t first = job->items > 1 ? self->starts[set] : 0;
        const reference_gridder reference = {job->dim,
                                             {job->cells[0], job->cells[1], job->cells[2]},
                                             &self->window,
                                             self->coordinates + 3 * first,
                                             job->items > 1 ? self->starts[set + 1] - first
                                                            : POINTS};
        reference_run(&reference, spreads, values[0] + (job->items > 1 ? first : set * POINTS),
                      values[1] + set * gw_product(job->cells));
    }
    self->expected[spreads] = allocate(self->lengths[spreads], complex_size(job->precision));
    for (int64_t i = 0; i < self->lengths[spreads]; i++)
        set_complex(job->precision, self->expected[spreads], i,
                    is_real(self, spreads) ? creal(values[spreads][i]) : values[spreads][i]);
    free(values[0]);
    free(values[1]);
}

/* The clump lies across the grid's corner, and a few of its points on nodes. */
static void make_scene(scene *self, gw_job job) {
    *self = (scene){job, .starts = {0, 60, 60, 61, POINTS}};
    uint64_t random = (uint64_t)job.width;
    gw_window_init_plain(&self->window, job.width, 2);
    for (int i = 0; i < 3 * POINTS; i++) {
        const double reach = i < 3 * SPARSE_POINTS ? 1.5 : 2.0 / (double)job.cells[i % 3];
        self->coordinates[i] = i % 50 == 0 ? 0 : random_between(&random, -reach, reach);
    }
    self->lengths[0] = POINTS * (job.items > 1 ? 1 : job.group);
    self->lengths[1] = gw_product(job.cells) * job.group;
    for (int side = 0; side < 2; side++)
        self->inputs[side] = random_values(job.precision, self->lengths[side], &random);
    solve(self, false);
    solve(self, true);
}

static double error_of(gw_context *context, const scene *self, gw_gridder *gridder, bool spreads) {
    const gw_job *job = &self->job;
    array sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = array_create(context->device, side == spreads ? NULL : self->inputs[side],
                                   side_bytes(self, side), 256);
    const gw_grid grid = {sides[1].data,
                          {1, job->cells[0], job->cells[0] * job->cells[1]},
                          .batch_stride = gw_product(job->cells)};
    const gw_gridding_table *gridding = gw_gridding_on(context);
    expect_ok(spreads
                  ? gridding->spread(context, gridder, 0, job->group, sides[0].data, &grid)
                  : gridding->interpolate(context, gridder, 0, job->group, &grid, sides[0].data));
    expect_ok(gw_synchronize(context));
    void *result = array_take(&sides[spreads]);
    void *found = allocate(self->lengths[spreads], complex_size(job->precision));
    for (int64_t i = 0; i < self->lengths[spreads]; i++)
        set_complex(job->precision, found, i, value_at(self, spreads, result, i));
    free(result);
    array_destroy(&sides[!spreads]);
    const double error =
        relative_difference(job->precision, found, self->expected[spreads], self->lengths[spreads]);
    free(found);
    return error;
}

/* A first interpolation may take another way than later ones. */
static void check_method(gw_context *context, const scene *self, gw_method method,
                         gw_gridder **gridder) {
    const gw_job *job = &self->job;
    array coordinates =
        array_create(context->device, self->coordinates, sizeof self->coordinates, 256);
    const double *first = coordinates.data;
    const gw_points points = {POINTS, GW_DOUBLE, {first, first + 1, first + 2}, {3, 3, 3}};
    const gw_frame frame = {.period = {{1, 0}, {1, 0}, {1, 0}}};
    const gw_status status =
        gw_gridder_prepare(context, job, method, &self->window, &frame, &points,
                           job->items > 1 ? self->starts : NULL, gridder);
    const bool prepared = expect_ok(gw_await(context, status));
    array_destroy(&coordinates);
    for (int call = 0; call < 3 && prepared; call++) {
        const double error = error_of(context, self, *gridder, call == 2);
        expect(error < (job->precision == GW_SINGLE ? 2e-6 : 5e-15),
               "%s %dD, width %d, group %d, %d items, chain %d, %s: call %d has an error of %.1e",
               precision_name(job->precision), job->dim, job->width, (int)job->group,
               (int)job->items, (int)job->chain,
               gw_gridding_on(context)->describe(context, method).text, call, error);
    }
}

/* A GPU of one multiprocessor gives each block many points, even of so few; and one with next to no
 * cache presorts them. Returns whether it has tensor cores for single precision. */
static bool shrink_gpu(gw_context *context, bool small_cache) {
#ifdef HAS_CUDA
    gw_gpu *gpu = &gw_cuda(context)->gpu;
    gpu->processors = 1;
    gpu->cache_bytes = small_cache ? 1024 : gpu->cache_bytes;
    return gpu->has_tensors;
#else
    return context && small_cache;
#endif
}

static void check_job(gw_context *context, gw_job job, bool has_tensors) {
    scene *self = allocate(1, sizeof *self);
    make_scene(self, job);
    gw_candidate candidates[GW_MOST_CANDIDATES];
    const int count = gw_gridding_on(context)->list(context, &job, candidates);
    expect_true(count > 0);
    gw_gridder *gridder = NULL;
    bool reached[GW_TILE_COUNT] = {0};
    for (int i = 0; i < count; i++) {
        const gw_method method = candidates[i].method;
        expect_true(candidates[i].spread > 0 && candidates[i].interpolate > 0);
        reached[method.tile] |= method.presorts == (job.scattered && job.items == 1) &&
                                method.interpolation == (job.dim > 1 ? GW_THROUGH_TILE : GW_DIRECT);
        check_method(context, self, method, &gridder);
    }
    for (int row = 0; row < GW_TILE_COUNT && !gw_on_cpu(context); row++) {
        const gw_tile tile = gw_tiles[row];
        const bool has_batch = job.group > 1 && job.items == 1 && !job.repeatable;
        const bool runs = gw_tile_serves(tile, job.precision, job.dim, job.width) &&
                          (job.real || !tile.real) &&
                          (!tile.tensor || job.precision == GW_DOUBLE ||
                           (has_tensors && (tile.teams == 1 || has_batch)));
        expect(reached[row] == runs, "width %d: tile %d is listed wrongly", job.width, row);
    }
    gw_gridder_release(context, &gridder);
    for (int side = 0; side < 2; side++) {
        free(self->inputs[side]);
        free(self->expected[side]);
    }
    free(self);
}

static void check_every_width(gw_device device, gw_job job) {
    gw_context *context;
    if (!expect_ok(gw_context_open(&(gw_options){.device = device, .threads = THREADS}, &context)))
        return;
    expect_ok(context->backend->enter(context));
    const bool has_tensors = !gw_on_cpu(context) && shrink_gpu(context, job.scattered);
    job.points = POINTS;
    job.occupancy = 1;
    job.chain = job.chain ? job.chain : POINTS;
    for (job.precision = GW_SINGLE; job.precision <= GW_DOUBLE; job.precision++)
        for (job.dim = 1; job.dim <= 3; job.dim++)
            for (job.width = GW_MIN_WIDTH; job.width <= gw_max_width(job.precision); job.width++) {
                memcpy(job.cells, shapes[job.dim - 1], sizeof job.cells);
                check_job(context, job, has_tensors);
            }
    context->backend->leave(context);
    context->backend->close(context);
}

static void one_transform(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = 1});
}

static void transforms_that_share_weights(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = GROUP, .spreads = true});
}

/* The last block's last team has no transform. */
static void transforms_that_leave_a_team_idle(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = 2 * GROUP - 1, .spreads = true});
}

static void scattered_strengths(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = 1, .scattered = true});
}

static void ragged_items(gw_device device) {
    check_every_width(device, (gw_job){.items = GROUP, .group = GROUP, .spread_only = true});
}

/* With so short a chain, the clump's sums are pooled or compensated. */
static void crowded_points(gw_device device) {
    check_every_width(
        device, (gw_job){.items = 1, .group = 1, .chain = GW_SHORTEST_CHAIN, .spreads = true});
}

static void real_strengths(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = 1, .real = true});
}

/* Each of the threads takes a grid of its own. */
static void crowds_of_real_strengths(gw_device device) {
    check_every_width(
        device, (gw_job){.items = 1, .group = THREADS, .chain = GW_SHORTEST_CHAIN, .real = true});
}

static void real_strengths_in_other_ways(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = 1, .scattered = true, .real = true});
    check_every_width(device,
                      (gw_job){.items = GROUP, .group = GROUP, .repeatable = true, .real = true});
}

static void exact_sums(gw_device device) {
    check_every_width(device, (gw_job){.items = 1, .group = GROUP, .repeatable = true});
}

int main(void) {
    static const test tests[] = {
        TEST(one_transform, ON_BOTH | QUICK),
        TEST(transforms_that_share_weights, ON_BOTH | QUICK),
        TEST(transforms_that_leave_a_team_idle, ON_GPU | QUICK),
        TEST(scattered_strengths, ON_GPU | QUICK),
        TEST(ragged_items, ON_BOTH),
        TEST(exact_sums, ON_GPU | QUICK),
        TEST(crowded_points, ON_BOTH | QUICK),
        TEST(real_strengths, ON_BOTH | QUICK),
        TEST(real_strengths_in_other_ways, ON_GPU),
        TEST(crowds_of_real_strengths, ON_BOTH),
    };
    return run_suite(tests, COUNT(tests));
}
