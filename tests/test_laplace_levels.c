/* The Laplace sum on uneven points, which take several levels. */
#include "harness/laplace_scene.h"
#include "harness/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BOTH = GW_LAPLACE_DIPOLES | GW_LAPLACE_GRADIENTS
};

/* A GPU sums far more pairs before a level pays. */
static int64_t enough_for(gw_device device) {
    return device == GW_DEVICE_CPU ? 16000 : 200000;
}

/* On one thread, so that the choice does not depend on the machine's. */
static gw_laplace_plan *fast_plan(gw_device device, scene_spec spec, double tolerance,
                                  size_t limit) {
    const gw_options options = {.size = sizeof options,
                                .tolerance = tolerance,
                                .batch = spec.batch,
                                .device = device,
                                .threads = 1,
                                .memory_limit = limit};
    gw_laplace_plan *plan;
    expect_ok(
        gw_laplace_create_with(&plan, spec.precision, GW_LAPLACE_FAST, spec.features, &options));
    return plan;
}

static gw_laplace_info check_levels(gw_device device, scene_spec spec, double tolerance) {
    gw_laplace_plan *plan = fast_plan(device, spec, tolerance, 0);
    const gw_laplace_info info = check_scene_on(plan, spec);
    gw_laplace_destroy(plan);
    expect(info.levels > 1, "shape %d has one level", (int)spec.sources.shape);
    return info;
}

static void *potentials_by(gw_laplace_plan *plan, const scene *made, gw_laplace_info *info) {
    expect_ok(gw_laplace_set_points(plan, &made->sources, scene_targets(made)));
    expect_ok(gw_laplace_describe(plan, info));
    void *potentials = scene_results(plan, info->device, made).potentials;
    gw_laplace_destroy(plan);
    return potentials;
}

/* Charges are positive, so a source that one region misses or counts twice shows at its targets.
 * The reference is the direct method, as a sample could pass over those. The tolerance is for all
 * targets together, so one may pass it. */
static void every_target(gw_device device) {
    const double tolerance = 1e-5;
    int64_t extra_regions = 0;
    for (cloud_shape shape = PLUMMER; shape <= CORNER; shape++) {
        const cloud_spec cloud = {enough_for(device) * (shape == DIAGONAL ? 3 : 2) / 2,
                                  .shape = shape};
        scene made = scene_create((scene_spec){GW_DOUBLE, .sources = cloud, .targets = cloud,
                                               .same = shape % 2, .positive = true, .seed = shape});
        gw_laplace_info info = {.size = sizeof info};
        double *exact = potentials_by(scene_plan(device, made.spec, GW_LAPLACE_DIRECT, tolerance),
                                      &made, &info);
        double *found = potentials_by(fast_plan(device, made.spec, tolerance, 0), &made, &info);
        double worst = 0, squares = 0;
        for (int64_t i = 0; i < cloud.count; i++) {
            worst = fmax(worst, fabs(found[i] / exact[i] - 1));
            squares += pow(found[i] / exact[i] - 1, 2);
        }
        expect(sqrt(squares / (double)cloud.count) <= tolerance && worst <= 3 * tolerance &&
                   info.levels > 1,
               "shape %d: a target is off by %.2g, with %lld levels", (int)shape, worst,
               (long long)info.levels);
        extra_regions += info.regions - info.levels;
        free(exact);
        free(found);
        scene_destroy(&made);
    }
    expect_true(extra_regions >= 8);
}

static void features_and_precisions(gw_device device) {
    static const struct {
        scene_spec spec;
        cloud_shape shape;
        double tolerance;
    } cases[] = {{{GW_DOUBLE, .features = BOTH}, STRAY, 1e-4},
                 {{GW_DOUBLE, .same = true, .features = GW_LAPLACE_DIPOLES}, CORNER, 1e-2},
                 {{GW_SINGLE, .same = true, .features = GW_LAPLACE_GRADIENTS}, NESTED, 1e-2},
                 {{GW_SINGLE, .batch = 3}, NESTED, 1e-4},
                 {{GW_SINGLE, GW_DOUBLE, .same = true}, STRAY, 1e-6},
                 {{GW_DOUBLE, .same = true}, STRAY, 1e-11}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        scene_spec spec = cases[i].spec;
        spec.sources = spec.targets = (cloud_spec){enough_for(device), .shape = cases[i].shape};
        check_levels(device, spec, cases[i].tolerance);
    }
}

/* Empty space takes no levels, however wide it is. */
static void strays_at_any_distance(gw_device device) {
    static const double distances[] = {1e3, 1e150};
    const scene_spec spec = {GW_DOUBLE, .sources = {.count = enough_for(device)}, .same = true};
    scene made = scene_create(spec);
    for (size_t i = 0; i < COUNT(distances); i++) {
        *(double *)made.sources.axis[1] = -distances[i];
        gw_laplace_info info = {.size = sizeof info};
        double *found = potentials_by(fast_plan(device, spec, 1e-5, 0), &made, &info);
        expect(info.levels >= 2 && info.levels <= 4 && scene_error(&made, found, NULL) <= 1e-5,
               "at %g, with %lld levels", distances[i], (long long)info.levels);
        free(found);
    }
    scene_destroy(&made);
}

static void unlike_sets(gw_device device) {
    const int64_t count = enough_for(device);
    const cloud_spec sets[][2] = {{{count, .shape = CORNER}, {.count = count / 20}},
                                  {{.count = count / 20}, {count, .shape = CORNER}},
                                  {{count, .shape = STRAY}, {count, STRAY, .center = 3e-4}},
                                  {{count, NESTED, 1, 1e6}, {count, NESTED, 1, 1e6}}};
    gw_laplace_plan *plan = fast_plan(device, (scene_spec){.precision = GW_DOUBLE}, 1e-6, 0);
    for (size_t i = 0; i < COUNT(sets); i++)
        check_scene_on(plan, (scene_spec){GW_DOUBLE, .sources = sets[i][0], .targets = sets[i][1]});
    gw_laplace_destroy(plan);
}

/* The pairs in a pile are all left out, and have far more charge than those that count. */
static void piles(gw_device device) {
    const int64_t count = enough_for(device) / 2;
    scene_spec spec = {GW_DOUBLE, .sources = {count, .shape = PILED}, .same = true, .charge = 0.1};
    expect_true(check_scene(device, spec, GW_LAPLACE_FAST, 1e-13).levels > 0);
    spec = (scene_spec){GW_SINGLE, .sources = {count, .shape = PILED},
                        .targets = {count, .shape = PILED}, .batch = 2};
    check_scene(device, spec, GW_LAPLACE_FAST, 1e-4);
    spec.features = BOTH;
    check_scene(device, spec, GW_LAPLACE_FAST, 1e-3);

    spec = (scene_spec){GW_DOUBLE, .sources = {.count = 4 * count, CROWD}, .same = true,
                        .charge = 0.1};
    expect_true(check_scene(device, spec, GW_LAPLACE_AUTO, 1e-12).levels > 0);
}

/* For a scene whose first `repeats` points coincide, which it destroys. The error is greatest
 * there, and a sample of the targets would not give it its full weight. */
static void check_repeats(gw_device device, scene made, int64_t repeats, double tolerance) {
    gw_laplace_info info = {.size = sizeof info};
    double *found = potentials_by(fast_plan(device, made.spec, tolerance, 0), &made, &info);
    const double *place = made.sources.axis[0], *charges = made.charges;
    double exact = 0, error = 0, norm = 0;
    for (int64_t i = repeats; i < made.sources.count; i++) {
        const double *at = place + 3 * i;
        exact += charges[i] / hypot(hypot(at[0] - place[0], at[1] - place[1]), at[2] - place[2]);
    }
    for (int64_t i = 0; i < made.sources.count; i++) {
        error += i < repeats ? (found[i] - exact) * (found[i] - exact) : 0;
        norm += found[i] * found[i];
    }
    expect(sqrt(error / norm) <= tolerance, "seed %d has an error of %.3g", (int)made.spec.seed,
           sqrt(error / norm));
    expect_true(scene_error(&made, found, NULL) <= tolerance);
    free(found);
    scene_destroy(&made);
}

static scene cube_of(int64_t count, uint64_t seed) {
    return scene_create(
        (scene_spec){GW_DOUBLE, .sources = {.count = count, CUBE}, .same = true, .seed = seed});
}

/* Moves `count` sources from `first` on to (at, at, at), and gives each a charge of 1. */
static void repeat(scene *made, int64_t first, int64_t count, double at) {
    for (int64_t i = first; i < first + count; i++) {
        double *point = (double *)made->sources.axis[0] + 3 * i;
        point[0] = point[1] = point[2] = at;
        ((double *)made->charges)[i] = 1;
    }
}

/* With one more point beside them, they look like a dense cloud that wants a fine level. */
static void repeated_points_with_a_neighbour(gw_device device) {
    for (uint64_t seed = 0; seed < 2; seed++) {
        scene made = cube_of(20000, seed);
        repeat(&made, 0, 500, 100);
        repeat(&made, 500, 1, 100.001);
        check_repeats(device, made, 500, 1e-4);
    }
}

/* They are too few to make the cube look uneven, but their charge outweighs all the rest. */
static void repeated_points_in_an_even_cloud(gw_device device) {
    for (uint64_t seed = 0; seed < 3; seed++) {
        scene made = cube_of(21000, seed);
        repeat(&made, 0, 1200, 0.1 * (double)(seed % 8));
        check_repeats(device, made, 1200, 1e-4);
    }
}

/* Scatters the first `count` points over a cube at the origin. */
static void blur(const gw_points *points, int64_t count, double side) {
    uint64_t random = 1;
    for (int64_t i = 0; i < 3 * count; i++)
        ((double *)points->axis[0])[i] = random_between(&random, -side / 2, side / 2);
}

/* They differ by rounding, so they are no pile, but all their pairs are left out. At a corner of
 * the cloud they have the least true potential. */
static void blurred_points_in_an_even_cloud(gw_device device) {
    static const double tolerances[] = {1e-3, 1e-7};
    for (size_t i = 0; i < COUNT(tolerances); i++) {
        scene made = scene_create((scene_spec){GW_DOUBLE, .sources = {20000, CUBE, .center = 1},
                                               .same = true, .seed = i});
        repeat(&made, 0, 2500, 0);
        blur(&made.sources, 2500, 5e-16);
        check_repeats(device, made, 2500, tolerances[i]);
    }
}

/* The sources are all within 1e-15 of the targets at the origin, but not of each other. They look
 * like a dense cloud, and add nothing there. */
static void targets_amid_blurred_sources(gw_device device) {
    const int64_t count = 20000, blurred = 5000;
    const cloud_spec cube = {count, CUBE, .center = 3};
    scene made = scene_create((scene_spec){GW_DOUBLE, .sources = cube, .targets = cube});
    repeat(&made, 0, blurred, 0);
    blur(&made.sources, blurred, 1.1e-15);
    blur(&made.targets, blurred, 0);
    gw_laplace_info info = {.size = sizeof info};
    double *found = potentials_by(fast_plan(device, made.spec, 1e-6, 0), &made, &info);
    expect_true(scene_error(&made, found, NULL) <= 1e-6);
    free(found);
    scene_destroy(&made);
}

/* There are too many places for all to be piles, and each has more points than a target may have as
 * neighbours. A level that tried to part them would have so short a cutoff that its error
 * outweighed the sum. */
static void many_repeated_points(gw_device device) {
    const int64_t places = 66, repeats = 500;
    scene made = cube_of(places * repeats, 0);
    for (int64_t place = 0; place < places; place++)
        repeat(&made, place * repeats, repeats, (double)(place * place));
    gw_laplace_plan *plan = fast_plan(device, made.spec, 1e-3, 0);
    gw_laplace_info info = {.size = sizeof info};
    double *potentials = potentials_by(plan, &made, &info);
    expect_true(scene_error(&made, potentials, NULL) <= 1e-3);
    free(potentials);
    scene_destroy(&made);
}

/* As there, but each place has a neighbour, and gets a fine level. Single precision would round too
 * coarsely on it. The places come first, then their neighbours, and then their other copies. */
static void many_repeated_points_with_neighbours(gw_device device) {
    const int64_t places = 200, repeats = 900, count = places * (repeats + 1);
    const double tolerance = 1e-5;
    scene made = scene_create((scene_spec){GW_SINGLE, .sources = {count, CUBE, .size = 5},
                                           .same = true, .charge = 1, .seed = 6});
    float *x = (float *)made.sources.axis[0];
    for (int64_t i = 3 * places; i < 3 * count; i++)
        x[i] = x[i % (3 * places)] + (i < 6 * places ? 1e-4F + 2e-4F * fabsf(x[i]) : 0);
    gw_laplace_info info = {.size = sizeof info};
    float *found = potentials_by(fast_plan(device, made.spec, tolerance, 0), &made, &info);
    double error = 0, norm = 0;
    for (int64_t i = 0; i < 2 * places; i++) {
        double exact = 0;
        for (int64_t j = 0; j < 2 * places; j++) {
            double distance = 0;
            for (int axis = 0; axis < 3; axis++)
                distance = hypot(distance, (double)x[3 * i + axis] - x[3 * j + axis]);
            exact += i == j ? 0 : (double)(j < places ? repeats : 1) / distance;
        }
        const double copies = (double)(i < places ? repeats : 1);
        error += copies * (found[i] - exact) * (found[i] - exact);
        norm += copies * exact * exact;
    }
    expect(sqrt(error / norm) <= tolerance, "an error of %.3g", sqrt(error / norm));
    free(found);
    scene_destroy(&made);
}

/* Rock salt, with copies of each ion, side by side or a crystal apart. Its potentials nearly
 * cancel, while the errors of an ion's copies add up. */
static void copies_of_one_sign(gw_device device) {
    static const struct {
        gw_precision precision;
        int64_t side, copies;
        double tolerance;
    } cases[] = {{GW_DOUBLE, 5, 100, 1e-5},
                 {GW_DOUBLE, 10, 8, 1e-8},
                 {GW_DOUBLE, 10, 30, 1e-3},
                 {GW_SINGLE, 5, 100, 1e-5}};
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        const gw_precision precision = cases[i / 2].precision;
        const int64_t side = cases[i / 2].side, copies = cases[i / 2].copies;
        const int64_t ions = side * side * side;
        const double tolerance = cases[i / 2].tolerance;
        scene made = scene_create(
            (scene_spec){precision, .sources = {.count = ions * copies}, .same = true});
        for (int64_t j = 0; j < ions * copies; j++) {
            int64_t ion = i % 2 ? j % ions : j / copies, steps = 0;
            for (int axis = 0; axis < 3; axis++, ion /= side) {
                set_real(precision, (void *)made.sources.axis[0], 3 * j + axis,
                         (double)(ion % side) / (double)side);
                steps += ion % side;
            }
            set_real(precision, made.charges, j, steps % 2 ? -1 : 1);
        }
        gw_laplace_info info = {.size = sizeof info};
        void *found = potentials_by(fast_plan(device, made.spec, tolerance, 0), &made, &info);
        const double error = scene_error(&made, found, NULL);
        expect(error <= tolerance, "case %d errs by %.2f of the tolerance", (int)i,
               error / tolerance);
        free(found);
        scene_destroy(&made);
    }
}

/* Two sources are 1 + 4e-9 times the least distance apart, which single precision takes for 1. A
 * tiny cloud lies around them: alone, and in the middle of a far larger one. */
static void pair_just_past_the_least_distance(gw_device device) {
    for (int64_t clouds = 1; clouds <= 2; clouds++) {
        const int64_t count = enough_for(device);
        scene made = scene_create((scene_spec){
            GW_SINGLE, .sources = {clouds * count, CUBE, .size = 1e-12}, .same = true});
        float *x = (float *)made.sources.axis[0];
        for (int64_t i = 3 * count; i < 3 * clouds * count; i++)
            x[i] *= 1e12F;
        memcpy(x, (float[6]){1e-15F}, sizeof(float[6]));
        gw_laplace_plan *plan =
            scene_plan(device, made.spec, clouds > 1 ? GW_LAPLACE_FAST : GW_LAPLACE_DIRECT, 1e-5);
        void *found =
            potentials_by(plan, &made, &(gw_laplace_info){.size = sizeof(gw_laplace_info)});
        expect_true(scene_error(&made, found, NULL) <= 1e-5);
        free(found);
        scene_destroy(&made);
    }
}

static void memory_limits(gw_device device) {
    const scene_spec spec = {GW_DOUBLE, .sources = {enough_for(device), .shape = CORNER},
                             .same = true};
    const size_t limit = check_levels(device, spec, 1e-4).bytes / 10 * 8;
    gw_laplace_plan *plan = fast_plan(device, spec, 1e-4, limit);
    expect_true(check_scene_on(plan, spec).bytes <= limit);

    /* Other points leave nothing of those behind. */
    expect_true(check_scene_on(plan, (scene_spec){GW_DOUBLE, .sources = {.count = 0}, .same = true})
                    .bytes == 0);
    gw_laplace_destroy(plan);
}

/* One level would take quadratic time. */
static void levels_survive_a_close_limit(gw_device device) {
    static const cloud_shape shapes[] = {PLUMMER, CORNER};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const scene_spec spec = {GW_DOUBLE, .sources = {2 * enough_for(device), .shape = shapes[i]},
                                 .same = true};
        const size_t limit = check_levels(device, spec, 1e-4).bytes;
        gw_laplace_plan *plan = fast_plan(device, spec, 1e-4, limit);
        const gw_laplace_info info = check_scene_on(plan, spec);
        expect(info.levels > 1 && info.bytes <= limit, "shape %d: %lld levels in %zu of %zu bytes",
               (int)shapes[i], (long long)info.levels, info.bytes, limit);
        gw_laplace_destroy(plan);
    }
}

static void small_nested(gw_device device) {
    const scene_spec spec = {GW_DOUBLE, .sources = {enough_for(device) / 2, .shape = NESTED},
                             .targets = {enough_for(device) / 2, .shape = NESTED},
                             .features = BOTH};
    check_levels(device, spec, 1e-2);
}

int main(void) {
    static const test tests[] = {
        TEST(small_nested, ON_BOTH | QUICK),
        TEST(every_target, ON_BOTH),
        TEST(features_and_precisions, ON_BOTH),
        TEST(strays_at_any_distance, ON_BOTH),
        TEST(unlike_sets, ON_BOTH),
        TEST(piles, ON_BOTH),
        TEST(repeated_points_with_a_neighbour, ON_BOTH | QUICK),
        TEST(repeated_points_in_an_even_cloud, ON_BOTH),
        TEST(blurred_points_in_an_even_cloud, ON_BOTH),
        TEST(targets_amid_blurred_sources, ON_BOTH),
        TEST(many_repeated_points, ON_BOTH),
        TEST(many_repeated_points_with_neighbours, ON_BOTH),
        TEST(copies_of_one_sign, ON_BOTH),
        TEST(pair_just_past_the_least_distance, ON_BOTH),
        TEST(memory_limits, ON_BOTH),
        TEST(levels_survive_a_close_limit, ON_CPU),
    };
    return run_suite(tests, COUNT(tests));
}
