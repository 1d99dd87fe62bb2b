/* The stages of an FFT on a block's buffer. Every lane does the same to a line of its own. */
#include "fourier/cpu/kernels/bundle.h"

/* Where a butterfly applies its twiddle factors. */
typedef enum twiddling {
    NEVER,
    AFTER,
    BEFORE
} twiddling;

/* exp(-2 pi i k / n) at [n][k], for those that the butterflies use. */
static const value ROOTS[GW_MOST_RADIX + 1][10] = {
#define ROOT(cosine, sine)                                                                         \
    { (real)(cosine), (real)(-(sine)) }
    [3] = {[1] = ROOT(-0.5, 0.86602540378443864676)},
    [5] = {[1] = ROOT(0.30901699437494742410, 0.95105651629515357212),
           [2] = ROOT(-0.80901699437494742410, 0.58778525229247312917)},
    [7] = {[1] = ROOT(0.62348980185873353053, 0.78183148246802980871),
           [2] = ROOT(-0.22252093395631440429, 0.97492791218182360702),
           [3] = ROOT(-0.90096886790241912624, 0.43388373911755812047)},
    [9] = {[1] = ROOT(0.76604444311897803520, 0.64278760968653932632),
           [2] = ROOT(0.17364817766693034885, 0.98480775301220805937),
           [4] = ROOT(-0.93969262078590838405, 0.34202014332566873305)},
    [16] = {[1] = ROOT(0.92387953251128675613, 0.38268343236508977173),
            [3] = ROOT(0.38268343236508977173, 0.92387953251128675613),
            [9] = ROOT(-0.92387953251128675613, -0.38268343236508977173)}};

/* ---- Butterflies ---- */

SPECIALIZED bundle times_minus_i(bundle a) {
    return (bundle){a.im, -a.re};
}

SPECIALIZED bundle times_root(bundle a, int k, int n) {
    const vector half_root_2 = splat((real)0.70710678118654752440);
    if (k == 0)
        return a;
    if (4 * k == n)
        return times_minus_i(a);
    if (8 * k == n)
        return scaled((bundle){a.im + a.re, a.im - a.re}, half_root_2);
    if (8 * k == 3 * n)
        return scaled((bundle){a.re - a.im, a.re + a.im}, -half_root_2);
    return times_value(a, ROOTS[n][k]);
}

/* Outputs k and n - k of an odd n are even + i odd and even - i odd, where `even` sums the sums of
 * inputs j and n - j times the real parts of the roots, and `odd` their differences times the
 * imaginary parts. */
SPECIALIZED void join_halves(bundle even, bundle odd, bundle *low, bundle *high) {
    *low = minus(even, times_minus_i(odd));
    *high = plus(even, times_minus_i(odd));
}

SPECIALIZED void odd_dft(int n, bundle x[]) {
    const bundle first = x[0];
    bundle sums[4], differences[4];
    GW_UNROLL
    for (int j = 1; j <= n / 2; j++) {
        sums[j] = plus(x[j], x[n - j]);
        differences[j] = minus(x[j], x[n - j]);
        x[0] = plus(x[0], sums[j]);
    }
    GW_UNROLL
    for (int k = 1; k <= n / 2; k++) {
        bundle even = first, odd = first;
        GW_UNROLL
        for (int j = 1; j <= n / 2; j++) {
            const int turn = j * k % n;
            const value root = ROOTS[n][turn <= n / 2 ? turn : n - turn];
            const bundle term = scaled(differences[j], splat(turn <= n / 2 ? root.im : -root.im));
            even = plus(even, scaled(sums[j], splat(root.re)));
            odd = j == 1 ? term : plus(odd, term);
        }
        join_halves(even, odd, &x[k], &x[n - k]);
    }
}

/* For n of 1 to 5, or 7. */
SPECIALIZED void small_dft(int n, bundle x[]) {
    if (n == 2) {
        const bundle first = x[0];
        x[0] = plus(first, x[1]);
        x[1] = minus(first, x[1]);
    } else if (n == 4) {
        const bundle a = plus(x[0], x[2]), b = minus(x[0], x[2]);
        const bundle c = plus(x[1], x[3]), d = times_minus_i(minus(x[1], x[3]));
        x[0] = plus(a, c);
        x[1] = plus(b, d);
        x[2] = minus(a, c);
        x[3] = minus(b, d);
    } else if (n > 1) {
        odd_dft(n, x);
    }
}

/* A butterfly of radix a b is b small transforms of length a, and then a of length b. Where a and b
 * are coprime, Good's and Thomas's order of the values needs no roots between the two. */
SPECIALIZED void butterfly(int a, int b, twiddling when, bundle *x, int64_t span,
                           const value *twiddles) {
    const int radix = a * b;
    const bool coprime = b == 1 || a % b != 0;
    bundle middle[GW_MOST_RADIX];
    GW_UNROLL
    for (int column = 0; column < b; column++) {
        bundle part[7];
        GW_UNROLL
        for (int row = 0; row < a; row++) {
            const int j = (row * b + column * (coprime ? a : 1)) % radix;
            part[row] = x[j * span];
            if (when == BEFORE && j > 0)
                part[row] = times_value(part[row], twiddles[j - 1]);
        }
        small_dft(a, part);
        GW_UNROLL
        for (int row = 0; row < a; row++)
            middle[row * b + column] = times_root(part[row], coprime ? 0 : row * column, radix);
    }
    GW_UNROLL
    for (int row = 0; row < a; row++) {
        bundle *part = &middle[(ptrdiff_t)row * b];
        small_dft(b, part);
        GW_UNROLL
        for (int column = 0; column < b; column++) {
            const int k = row + a * column;
            const bundle result = part[coprime ? k % b : column];
            x[k * span] = when == AFTER && k > 0 ? times_value(result, twiddles[k - 1]) : result;
        }
    }
}

/* The same sums as odd_dft's, in loops. */
static void large_butterfly(const gw_stage *stage, twiddling when, bundle *x,
                            const value *twiddles) {
    const int radix = stage->radix, half = radix / 2;
    const int64_t span = stage->span;
    for (int j = 1; j < radix && when == BEFORE; j++)
        x[j * span] = times_value(x[j * span], twiddles[j - 1]);
    const bundle first = x[0];
    bundle sums[GW_MOST_PRIME / 2], differences[GW_MOST_PRIME / 2], total = first;
    for (int j = 0; j < half; j++) {
        const bundle low = x[(j + 1) * span], high = x[(radix - 1 - j) * span];
        sums[j] = plus(low, high);
        differences[j] = minus(low, high);
        total = plus(total, sums[j]);
    }
    x[0] = total;
    const value *roots = stage->roots;
    for (int k = 1; k <= half; k += GW_PRIME_OUTPUTS) {
        bundle even[GW_PRIME_OUTPUTS], odd[GW_PRIME_OUTPUTS];
        GW_UNROLL
        for (int i = 0; i < GW_PRIME_OUTPUTS; i++) {
            even[i] = first;
            odd[i] = (bundle){{0}, {0}};
        }
        for (int j = 0; j < half; j++, roots += GW_PRIME_OUTPUTS) {
            GW_UNROLL
            for (int i = 0; i < GW_PRIME_OUTPUTS; i++) {
                even[i] = plus(even[i], scaled(sums[j], splat(roots[i].re)));
                odd[i] = plus(odd[i], scaled(differences[j], splat(roots[i].im)));
            }
        }
        GW_UNROLL
        for (int i = 0; i < GW_PRIME_OUTPUTS; i++)
            if (k + i <= half)
                join_halves(even[i], odd[i], &x[(k + i) * span], &x[(radix - k - i) * span]);
    }
    for (int k = 1; k < radix && when == AFTER; k++)
        x[k * span] = times_value(x[k * span], twiddles[k - 1]);
}

/* ---- Stages ---- */

/* One stage on the part of the buffer from `x` to `end`. */
typedef void stage_kernel(const gw_stage *stage, twiddling when, bundle *x, const bundle *end,
                          forecast *ahead);

/* A large prime has an `a` of 0. */
SPECIALIZED void sweep(int a, int b, const gw_stage *stage, twiddling when, bundle *x,
                       const bundle *end, forecast *ahead) {
    const int radix = a ? a * b : stage->radix;
    const int64_t span = when == NEVER ? 1 : stage->span;
    for (; x < end; x += radix * span) {
        const value *twiddles = stage->twiddles;
        for (int64_t j = 0; j < span; j++, twiddles += when == NEVER ? 0 : radix - 1) {
            fetch_ahead(ahead);
            if (a)
                butterfly(a, b, when, x + j, span, twiddles);
            else
                large_butterfly(stage, when, x + j, twiddles);
        }
    }
}

#define STAGE_KERNEL(a, b)                                                                         \
    static void stage_##a##_by_##b(const gw_stage *stage, twiddling when, bundle *x,               \
                                   const bundle *end, forecast *ahead) {                           \
        if (when == NEVER)                                                                         \
            sweep(a, b, stage, NEVER, x, end, ahead);                                              \
        else if (when == AFTER)                                                                    \
            sweep(a, b, stage, AFTER, x, end, ahead);                                              \
        else                                                                                       \
            sweep(a, b, stage, BEFORE, x, end, ahead);                                             \
    }
#define TABLE_ENTRY(a, b) [(a) * (b)] = stage_##a##_by_##b,
#define EACH_RADIX(f)                                                                              \
    f(2, 1) f(3, 1) f(4, 1) f(5, 1) f(3, 2) f(7, 1) f(4, 2) f(3, 3) f(5, 2) f(4, 3) f(7, 2)        \
        f(5, 3) f(4, 4)

EACH_RADIX(STAGE_KERNEL)

static stage_kernel *const stage_kernels[] = {EACH_RADIX(TABLE_ENTRY)};

static void run_stage(const gw_stage *stage, bool to_slots, bundle *x, int64_t length,
                      forecast *ahead) {
    const twiddling when = stage->span == 1 ? NEVER : to_slots ? AFTER : BEFORE;
    if (gw_is_large_prime(stage->radix))
        sweep(0, 0, stage, when, x, x + length, ahead);
    else
        stage_kernels[stage->radix](stage, when, x, x + length, ahead);
}

/* The stages from `first` on, for one of the independent parts that those before it leave. Taking
 * each part to its end keeps it in the cache. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are stages */
static void run_part(const gw_stage *first, const gw_stage *last, bool to_slots, bundle *x,
                     forecast *ahead) {
    const int64_t length = first->radix * first->span;
    if (first == last || length * (int64_t)sizeof(bundle) <= GW_LEVEL_1_BYTES) {
        for (ptrdiff_t i = 0; i <= last - first; i++)
            run_stage(to_slots ? first + i : last - i, to_slots, x, length, ahead);
        return;
    }
    if (to_slots)
        run_stage(first, true, x, length, ahead);
    for (int64_t start = 0; start < length; start += first->span)
        run_part(first + 1, last, to_slots, x + start, ahead);
    if (!to_slots)
        run_stage(first, false, x, length, ahead);
}

void KERNEL(run_stages)(const gw_stages *stages, bool to_slots, bundle *buffer, forecast *ahead) {
    if (stages->count > 0)
        run_part(stages->at, stages->at + stages->count - 1, to_slots, buffer, ahead);
}
