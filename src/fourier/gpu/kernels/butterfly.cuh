/* The DFT of a few values in a thread's registers, with the sign -1, and roots of unity. */
#ifndef GW_FOURIER_GPU_KERNELS_BUTTERFLY_CUH
#define GW_FOURIER_GPU_KERNELS_BUTTERFLY_CUH

#include "device/gpu/common.cuh"

#include <numeric>

/* exp(-2 pi i part / whole), for a part from 0 to the whole. Half turns come off exactly. */
template <class Real>
GW_DEVICE Complex<Real> root_of_unity(int64_t part, int64_t whole) {
    const int half_turns = (4 * part > whole) + (4 * part > 3 * whole);
    Complex<Real> root;
    const Real rest = Real(half_turns * whole - 2 * part) / Real(whole);
    if constexpr (sizeof(Real) == 4)
        sincospif(rest, &root.y, &root.x);
    else
        sincospi(rest, &root.y, &root.x);
    return scaled(root, Real(half_turns == 1 ? -1 : 1));
}

/* cos(2 pi part / whole), for the compiler: Taylor's series within an eighth of a turn. */
constexpr double cosine(int part, int whole) {
    const int quarters = (8 * part + whole) / (2 * whole);
    const double angle = GW_PI * (4 * part - quarters * whole) / (2 * whole);
    const int odd = quarters % 2;
    double sum = 1;
    for (int power = 24 + odd; power > 1; power -= 2)
        sum = 1 - angle * angle / (power * (power - 1)) * sum;
    return (odd ? angle : 1) * (quarters % 4 == 1 || quarters % 4 == 2 ? -sum : sum);
}

template <class Value, int Radix>
struct Roots {
    Value of[Radix] = {};

    constexpr Roots() {
        for (int k = 0; k < Radix; k++) {
            of[k].x = cosine(k, Radix);
            of[k].y = cosine(4 * k + Radix, 4 * Radix);
        }
    }
};

template <class Value>
GW_DEVICE Value plus(Value a, Value b) {
    return {a.x + b.x, a.y + b.y};
}

template <class Value>
GW_DEVICE Value minus(Value a, Value b) {
    return {a.x - b.x, a.y - b.y};
}

template <class Value>
GW_DEVICE Value times_minus_i(Value a) {
    return {a.y, -a.x};
}

/* Frequencies k and -k share the sums and the differences of values j and -j. */
template <class Value, int Radix>
GW_DEVICE void odd_butterfly(Value (&x)[Radix]) {
    constexpr Roots<Value, Radix> roots;
    const Value first = x[0];
    Value sums[Radix], differences[Radix];
    GW_UNROLL
    for (int j = 1; j <= Radix / 2; j++) {
        sums[j] = plus(x[j], x[Radix - j]);
        differences[j] = minus(x[Radix - j], x[j]);
        x[0] = plus(x[0], sums[j]);
    }
    GW_UNROLL
    for (int k = 1; k <= Radix / 2; k++) {
        Value even = first, odd = scaled(differences[1], roots.of[k].y);
        GW_UNROLL
        for (int j = 1; j <= Radix / 2; j++) {
            add_scaled(even, sums[j], roots.of[j * k % Radix].x);
            if (j > 1)
                add_scaled(odd, differences[j], roots.of[j * k % Radix].y);
        }
        x[k] = plus(even, times_minus_i(odd));
        x[Radix - k] = minus(even, times_minus_i(odd));
    }
}

/* All the powers of the radix's least prime; or, if that is all of it, a small factor. */
constexpr int first_factor(int radix) {
    int prime = 2, power = 1;
    while (radix % prime != 0)
        prime++;
    while (radix % (power * prime) == 0)
        power *= prime;
    return power < radix ? power : radix % 8 == 0 ? 4 : prime;
}

template <class Value, int Radix>
GW_DEVICE void butterfly(Value (&x)[Radix]);

/* Butterflies of A values and then of B. If A and B have no common factor, the indices of Good and
 * Thomas need no roots between them; otherwise it is a step of Cooley and Tukey. */
template <int A, int B, class Value>
GW_DEVICE void composite_butterfly(Value (&x)[A * B]) {
    constexpr Roots<Value, A * B> roots;
    constexpr bool coprime = std::gcd(A, B) == 1;
    Value between[A][B];
    GW_UNROLL
    for (int b = 0; b < B; b++) {
        Value column[A];
        GW_UNROLL
        for (int a = 0; a < A; a++)
            column[a] = x[(B * a + (coprime ? A * b : b)) % (A * B)];
        butterfly(column);
        GW_UNROLL
        for (int a = 0; a < A; a++)
            between[a][b] = coprime || a * b == 0 ? column[a]
                            : 4 * a * b == A * B  ? times_minus_i(column[a])
                                                  : times(column[a], roots.of[a * b]);
    }
    GW_UNROLL
    for (int a = 0; a < A; a++)
        butterfly(between[a]);
    GW_UNROLL
    for (int k = 0; k < A * B; k++)
        x[k] = between[k % A][coprime ? k % B : k / A];
}

template <class Value, int Radix>
GW_DEVICE void butterfly(Value (&x)[Radix]) {
    if constexpr (Radix == 2) {
        const Value first = x[0];
        x[0] = plus(first, x[1]);
        x[1] = minus(first, x[1]);
    } else if constexpr (Radix > 2) {
        constexpr int factor = first_factor(Radix);
        if constexpr (factor == Radix)
            odd_butterfly(x);
        else
            composite_butterfly<factor, Radix / factor>(x);
    }
}

#endif
