/* Lines that lie side by side need only their real and imaginary parts separated. Lines that are
 * contiguous go by squares, which are transposed. The common cases are compiled apart, and the rest
 * go through a loop that can do everything. */
#include "fourier/cpu/kernels/copies.h"

#include "fourier/cpu/kernels/lanes.h"

/* The factors of a stretch. */
typedef enum form {
    NATURAL,   /* none, and no slots either */
    PLAIN,     /* none */
    CORRECTED, /* a correction for each place, the same in all lines */
    CORRECTED_BY_LANE,
    TWIDDLED,
    ANY
} form;

static form form_of(const stretch *what) {
    if (!what->slots)
        return NATURAL;
    if (what->maps.first || what->adds || what->first_lane > 0)
        return ANY;
    if (what->corrections.first)
        return what->corrections.across == 0 ? CORRECTED : CORRECTED_BY_LANE;
    return what->twiddles ? TWIDDLED : PLAIN;
}

SPECIALIZED bundle *place_of(form kind, const stretch *what, bundle *buffer, int64_t i) {
    return buffer + (kind == NATURAL || (kind == ANY && !what->slots) ? i : what->slots[i]);
}

SPECIALIZED bundle times_either(bundle z, bundle factor, bool conjugates) {
    return times(z, (bundle){factor.re, conjugates ? -factor.im : factor.im});
}

SPECIALIZED bundle with_factors(form kind, const stretch *what, int lines, int64_t i, bundle z) {
    const strided *corrections = &what->corrections, *maps = &what->maps;
    const bool corrects = kind == ANY && corrections->first;
    if (kind == CORRECTED || (corrects && corrections->across == 0))
        z = scaled(z, splat(((const real *)corrections->first)[i]));
    else if (kind == CORRECTED_BY_LANE || corrects)
        z = scaled(z, load_some(corrections->first + i * corrections->along, lines));
    if (kind == TWIDDLED || (kind == ANY && what->twiddles)) {
        const int64_t step = (int64_t)1 << what->twiddle_shift;
        const bundle *fine = what->twiddles, *coarse = fine + step;
        z = times_either(z, times(fine[i & (step - 1)], coarse[i >> what->twiddle_shift]),
                         what->conjugates);
    }
    if (kind == ANY && maps->first)
        z = times_either(z, load_bundle(maps->first + i * maps->along, maps->across, lines),
                         what->conjugates);
    return z;
}

/* ---- Lines side by side, or anywhere ---- */

/* Lane i gets what lane i + by holds, or zero. */
static bundle shifted(bundle z, int by) {
    real parts[2][3 * LANES] = {{0}};
    store(parts[0] + LANES, z.re);
    store(parts[1] + LANES, z.im);
    return (bundle){load(parts[0] + LANES + by), load(parts[1] + LANES + by)};
}

SPECIALIZED void copy_across(form kind, bool in, stretch what, int lines, bundle *buffer) {
    const int64_t across = kind == ANY ? what.values.across : (int64_t)sizeof(value);
    const bool adds = kind == ANY && what.adds, shifts = kind == ANY && what.first_lane > 0;
    for (int64_t i = 0; i < what.count; i++) {
        char *memory = what.values.first + i * what.values.along;
        bundle *place = place_of(kind, &what, buffer, i);
        if (in) {
            bundle z = with_factors(kind, &what, lines, i, load_bundle(memory, across, lines));
            z = shifts ? shifted(z, -what.first_lane) : z;
            *place = adds ? plus(*place, z) : z;
        } else {
            bundle z = shifts ? shifted(*place, what.first_lane) : *place;
            z = with_factors(kind, &what, lines, i, z);
            store_bundle(memory, across, lines,
                         adds ? plus(load_bundle(memory, across, lines), z) : z);
        }
    }
}

/* ---- Contiguous lines ---- */

/* The last square overlaps the one before it, so the stretch must be as long as a square. */
SPECIALIZED void copy_along(form kind, bool in, stretch what, bundle *buffer) {
    for (int64_t done = 0; done < what.count; done += CELLS) {
        const int64_t first = gw_min(done, what.count - CELLS);
        char *memory = what.values.first + first * (int64_t)sizeof(value);
        vector square[LANES];
        if (in)
            load_square(memory, what.values.across, what.lines, square);
        GW_UNROLL
        for (int64_t i = 0; i < CELLS; i++) {
            bundle *place = place_of(kind, &what, buffer, first + i);
            const bundle z = with_factors(kind, &what, what.lines, first + i,
                                          in ? (bundle){square[2 * i], square[2 * i + 1]} : *place);
            if (in)
                *place = z;
            square[2 * i] = z.re;
            square[2 * i + 1] = z.im;
        }
        if (!in)
            store_square(memory, what.values.across, what.lines, square);
    }
}

/* ---- Choosing ---- */

SPECIALIZED bool copy_as(form kind, bool in, const stretch *what, bundle *buffer) {
    if (what->values.across == sizeof(value) && what->lines == LANES)
        copy_across(kind, in, *what, LANES, buffer);
    else if (what->values.across == sizeof(value))
        copy_across(kind, in, *what, what->lines, buffer);
    else if (kind <= CORRECTED && what->values.along == sizeof(value) && what->count >= CELLS)
        copy_along(kind, in, *what, buffer);
    else
        return false;
    return true;
}

SPECIALIZED void copy(bool in, const stretch *what, bundle *buffer) {
    const form kind = form_of(what);
    if (!((kind == NATURAL && copy_as(NATURAL, in, what, buffer)) ||
          (kind == PLAIN && copy_as(PLAIN, in, what, buffer)) ||
          (kind == CORRECTED && copy_as(CORRECTED, in, what, buffer)) ||
          (kind == CORRECTED_BY_LANE && copy_as(CORRECTED_BY_LANE, in, what, buffer)) ||
          (kind == TWIDDLED && copy_as(TWIDDLED, in, what, buffer))))
        copy_across(ANY, in, *what, what->lines, buffer);
}

void KERNEL(copy_in)(const stretch *what, bundle *buffer) {
    copy(true, what, buffer);
}

void KERNEL(copy_out)(const stretch *what, bundle *buffer) {
    copy(false, what, buffer);
}

void KERNEL(apply_kernel)(const stretch *kernel, bool is_complex, bundle *buffer) {
    const strided from = kernel->values;
    const int64_t count = kernel->count;
    int64_t done = 0;
    for (; !is_complex && from.along == sizeof(real) && done + LANES <= count; done += LANES) {
        vector square[LANES];
        load_square(from.first + done * from.along, from.across, kernel->lines, square);
        GW_UNROLL
        for (int i = 0; i < LANES; i++)
            buffer[done + i] = scaled(buffer[done + i], square[i]);
    }
    for (int64_t i = done; i < count; i++) {
        const char *factors = from.first + i * from.along;
        buffer[i] = is_complex
                        ? times_either(buffer[i], load_bundle(factors, from.across, kernel->lines),
                                       kernel->conjugates)
                        : scaled(buffer[i], load_reals(factors, from.across, kernel->lines));
    }
}
