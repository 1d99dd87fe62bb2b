/* A butterfly of the last stage, whose values are frequencies. In the last pass of an axis, only
 * some at each end are kept. They lie in the grids, or in the last pass of all among the modes. */
#ifndef GW_FOURIER_GPU_KERNELS_BAND_CUH
#define GW_FOURIER_GPU_KERNELS_BAND_CUH

#include "device/gpu/common.cuh"
#include "fourier/gpu/pass.h"

GW_DEVICE int quotient(int number, gw_divisor by) {
    return __umulhi(2 * number, by.inverse);
}

/* Calls work(x[i], i). */
template <class Item, int Count, class Work>
GW_DEVICE void each(Item (&x)[Count], Work work) {
    GW_UNROLL
    for (int i = 0; i < Count; i++)
        work(x[i], i);
}

/* What to add to a negative frequency's index among the modes, whose array lacks the middle of the
 * axis. It is 0 in the grids. */
GW_DEVICE int64_t wrap_of(const gw_pass &pass) {
    const gw_fft_axis &axis = pass.axes[0];
    return !gw_is_last(&pass) ? 0 : (pass.order == GW_ORDER_FFT ? axis.modes : 0) - axis.cells;
}

/* Walks through an array that has a place for each of a butterfly's values that is kept. */
template <class Item>
struct Places {
    Item *positive, *negative;
    const int64_t positive_bytes, negative_bytes;
    const int positive_end, negative_begin;

    /* Calls work(place) if value i is kept. It must be called for each i in turn. */
    template <class Work>
    GW_DEVICE void visit(int i, Work work) {
        if (i < positive_end)
            work(positive);
        if (i >= negative_begin)
            work(negative);
        positive = moved(positive, positive_bytes);
        negative = moved(negative, negative_bytes);
    }

    /* Likewise. The others are zero. */
    GW_DEVICE auto load(int i) {
        std::remove_const_t<Item> item = {};
        visit(i, [&](Item *place) { item = *place; });
        return item;
    }
};

template <class Real>
struct Band {
    using Value = Complex<Real>;
    const gw_pass &pass;
    const gw_line &line;
    const gw_divisor flies;
    const int fly;

    /* With maps, all the grids share one input. */
    template <int Radix>
    GW_DEVICE void load(Value (&x)[Radix]) const {
        const auto *array = static_cast<const Value *>(gw_is_last(&pass) ? pass.input : pass.grids);
        auto places = places_in(array - (pass.maps ? line.grid * pass.modes : 0));
        each(x, [&](Value &value, int i) { value = places.load(i); });
    }

    template <int Radix>
    GW_DEVICE void store(Value (&x)[Radix]) const {
        auto places = places_in(static_cast<Value *>(gw_is_last(&pass) ? pass.output : pass.grids));
        each(x,
             [&](Value &value, int i) { places.visit(i, [&](Value *place) { *place = value; }); });
    }

    /* Deconvolves, scales by the gauge, and conjugates. The table goes by |k|, so the negative
     * frequencies read it backwards. */
    template <int Radix>
    GW_DEVICE void correct(Value (&x)[Radix], bool to_grid) const {
        const int exponent = exponent_of(pass.gauges, line.grid);
        const Real real =
            correction(1) * correction(2) * power_of_two<Real>(to_grid ? exponent : -exponent);
        const Real imaginary = pass.conjugates_modes && !(to_grid && pass.factors) ? -real : real;
        const Real *table = static_cast<const Real *>(pass.corrections[0]);
        const int64_t first = line.frequencies[0] + fly * pass.before;
        auto places = places_from(table + first, pass.before, table + pass.axes[0].cells - first,
                                  -pass.before);
        each(x, [&](Value &value, int i) {
            const Real factor = places.load(i);
            value = {value.x * (real * factor), value.y * (imaginary * factor)};
        });
    }

    template <int Radix>
    GW_DEVICE void apply_maps(Value (&x)[Radix], bool to_grid) const {
        auto places = places_in(static_cast<const Value *>(pass.maps));
        each(x, [&](Value &value, int i) {
            const Value map = places.load(i);
            value = times(value, to_grid ? map : conjugated(map));
        });
    }

  private:
    GW_DEVICE Real correction(int axis) const {
        const Real *table = static_cast<const Real *>(pass.corrections[axis]);
        return table ? __ldg(table + llabs(line.frequencies[axis])) : 1;
    }

    /* How many of the butterfly's values come before value `end` of the line. */
    GW_DEVICE int values_before(int end) const {
        return quotient(end - fly + flies.value - 1, flies);
    }

    /* For each end of the band: where the butterfly's value 0 would be, and the line's stride. */
    template <class Item>
    GW_DEVICE Places<Item> places_from(Item *positive, int64_t stride, Item *negative,
                                       int64_t negative_stride) const {
        const int64_t bytes = flies.value * sizeof(Item);
        return {positive,
                negative,
                stride * bytes,
                negative_stride * bytes,
                values_before(line.positive_end),
                values_before(line.negative_begin)};
    }

    template <class Item>
    GW_DEVICE Places<Item> places_in(Item *array) const {
        const int64_t stride = gw_is_last(&pass) ? pass.before : pass.stride;
        array += (gw_is_last(&pass) ? line.mode : line.cell) + fly * stride;
        return places_from(array, stride, moved(array, wrap_of(pass) * sizeof(Item)), stride);
    }
};

#endif
