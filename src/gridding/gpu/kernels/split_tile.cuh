/* A tile of floats that the tensor cores sum (kernels/split_product.cuh).
 *
 * As a matrix a patch (kernels/patch.cuh) is 16 by 8, the real parts above the imaginary. Spreading
 * adds to it the product (column weights times strengths, 16 by 8 points) x (row weights, 8 points
 * by 8); interpolation multiplies it by (row weights, 8 by 8 points), and applies the other weights
 * after. A block may hold the tiles of several transforms, which then share the row weights.
 *
 * Lane 4 * quad + member holds column `quad` of each of its warp's patches, and two of its rows. Of
 * each 8 points it takes numbers member and member + 4. In a real patch, column quad + 8 stands in
 * for the imaginary part. */
#ifndef GW_GRIDDING_GPU_KERNELS_SPLIT_TILE_CUH
#define GW_GRIDDING_GPU_KERNELS_SPLIT_TILE_CUH

#include "gridding/gpu/kernels/patch.cuh"
#include "gridding/gpu/kernels/split_product.cuh"

/* The most blocks that a processor holds. The compiler ignores a request for more, and warns. */
#if __CUDA_ARCH__ == 750 || __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870 || __CUDA_ARCH__ == 880
constexpr int resident_blocks = 16;
#else
constexpr int resident_blocks = 24; /* or more */
#endif

template <int Dim, int Width, int Row, bool Spreads>
class SplitTile : public Patch<float, Dim, Width, Row, Spreads> {
    using Base = Patch<float, Dim, Width, Row, Spreads>;
    using Base::member, Base::patches, Base::planes, Base::quad, Base::row, Base::work;
    static constexpr bool real = Base::shape.real;

  public:
    using Base::depth, Base::transforms, Base::warps;
    static constexpr int step_size = 8, terms = 8 * warps;
    static constexpr bool terms_by_point = false;

    /* This lane's share of one slice: a Pair for each transform, plane and patch. */
    static constexpr int in_slice = transforms * planes * patches;
    struct Slice {
        Pair pairs[in_slice];

        GW_DEVICE Split<4> factor(int n) const {
            return split(pairs[n], false);
        }
    };

    /* A slice serves many interpolations, so it is split only once where the registers allow. */
    struct SplitSlice {
        Split<4> factors[in_slice];

        SplitSlice() = default;

        GW_DEVICE SplitSlice(const Slice &slice) {
            GW_UNROLL
            for (int n = 0; n < in_slice; n++)
                factors[n] = slice.factor(n);
        }

        GW_DEVICE Split<4> factor(int n) const {
            return factors[n];
        }
    };

    static constexpr int most_split = warps > 1 ? 16 : patches == 1 ? 14 : 10;
    using Operand = std::conditional_t<depth * in_slice <= most_split, SplitSlice, Slice>;

    /* Left to itself, the compiler saves registers in 3D by waiting for each product in turn.
     * These counts of warps let it use 96, 128, 168 and 255 registers a thread. */
    static constexpr int held = depth * (Spreads ? sizeof(Slice) : sizeof(Operand)) / sizeof(float);
    static constexpr int least_warps = held <= 20 && resident_blocks >= 20          ? 20
                                       : held <= 20 || (held <= 64 && patches == 1) ? 16
                                       : held <= 96 || warps == 1                   ? 12
                                                                                    : 8;
    static constexpr int least_blocks = Dim == 2 ? 0 : least_warps / warps;

    GW_DEVICE explicit SplitTile(const Work<float> &work) : Base(work) {}

    GW_DEVICE void enter(uint32_t number) {
        const auto pencil = Base::enter_rows(number);
        GW_UNROLL
        for (int n = 0; n < patches * halves; n++)
            columns[n / halves][n % halves] =
                pencil.grid +
                wrap(pencil.x + column(n / halves, n % halves), work.binning.cells[0]);
    }

    GW_DEVICE Slice load() {
        Slice slice = {};
        for_next_cells([&](int n, int side, float2 *upper, float2 *lower) {
            slice.pairs[n].at[side] =
                real ? float2{__ldg(&upper->x), __ldg(&lower->x)} : __ldg(upper);
        });
        return slice;
    }

    template <class Add>
    GW_DEVICE void flush(const Slice &slice, Add add_to_grid) {
        for_next_cells([&](int n, int side, float2 *upper, float2 *lower) {
            const float2 sums = slice.pairs[n].at[side];
            if constexpr (real) {
                add_to_grid(&upper->x, sums.x);
                add_to_grid(&lower->x, sums.y);
            } else {
                add_to_grid(upper, sums);
            }
        });
    }

    GW_DEVICE void spread(RoundWeights<SplitTile> &weights, const Strengths<SplitTile> &strengths,
                          Step<8> step, Slice *slices) const {
        const int points[2] = {step.point(member()), step.point(member() + 4)};
        Split<4> left[transforms][patches];
        for_patches([&](int transform, int i) {
            Pair terms;
            GW_UNROLL
            for (int p = 0; p < 2; p++) {
                const float2 value = step.counts(member() + 4 * p)
                                         ? strengths.values[points[p]][transform]
                                         : float2{};
                terms.at[p] = {value.x * weights.x.at(points[p], column(i, 0)),
                               (real ? value.x : value.y) * weights.x.at(points[p], column(i, 1))};
            }
            left[transform][i] = split(terms, true);
        });
        GW_UNROLL
        for (int plane = 0; plane < depth * planes; plane++) {
            const Split<2> right({Base::weight(weights, points[0], plane, quad()),
                                  Base::weight(weights, points[1], plane, quad())},
                                 false);
            for_patches([&](int transform, int i) {
                const Pair product = multiply(left[transform][i], right);
                Pair &sum = slices[plane / planes].pairs[number_of(transform, plane, i)];
                add_scaled(sum.at[0], product.at[0], 1.0F);
                add_scaled(sum.at[1], product.at[1], 1.0F);
            });
        }
    }

    GW_DEVICE void interpolate(RoundWeights<SplitTile> &weights, Terms<SplitTile> &results,
                               Step<8> step, const Operand *slices) const {
        const int points[2] = {step.point(member()), step.point(member() + 4)};
        const int feeds = step.point(quad() / 2 + quad() % 2 * 4);
        float2 sums[transforms][2] = {};
        for_patches([&](int transform, int i) {
            Pair products[depth * planes];
            GW_UNROLL
            for (int plane = 0; plane < depth * planes; plane++) {
                const Split<2> right({Base::row_weight(weights, feeds, plane, row(0)),
                                      Base::row_weight(weights, feeds, plane, row(1))},
                                     true);
                products[plane] =
                    multiply(slices[plane / planes].factor(number_of(transform, plane, i)), right);
            }
            GW_UNROLL
            for (int p = 0; p < 2; p++) {
                const float2 along_z = dot<depth * planes>(
                    [&](int plane) { return Base::plane_weight(weights, points[p], plane); },
                    [&](int plane) { return products[plane].at[p]; });
                float2 &sum = sums[transform][p];
                sum.x += along_z.x * weights.x.at(points[p], column(i, 0));
                (real ? sum.x : sum.y) += along_z.y * weights.x.at(points[p], column(i, 1));
            }
        });
        GW_UNROLL
        for (int n = 0; n < 2 * transforms; n++)
            if (const int p = n % 2; step.counts(member() + 4 * p))
                results.at(points[p], n / 2 * terms + 8 * Base::warp() + quad()) = sums[n / 2][p];
    }

  private:
    /* The halves of a complex patch are parts of the same cells. */
    static constexpr int halves = real ? 2 : 1;
    float2 *columns[patches][halves];

    static GW_DEVICE int column(int patch, int half) {
        return Base::first_column(patch) + quad() + half % halves * 8;
    }

    /* Among the pairs of the plane's slice. */
    static GW_DEVICE int number_of(int transform, int plane, int patch) {
        return (transform * planes + plane % planes) * patches + patch;
    }

    template <class Body>
    static GW_DEVICE void for_patches(Body body) {
        GW_UNROLL
        for (int n = 0; n < transforms * patches; n++)
            body(n / patches, n % patches);
    }

    /* Calls body(pair, side, cell of the upper half, of the lower) for each transform. */
    template <class Body>
    GW_DEVICE void for_next_cells(Body body) {
        GW_UNROLL
        for (int plane = 0; plane < planes; plane++)
            Base::for_next_rows([&](int side, int64_t bytes) {
                for_patches([&](int transform, int i) {
                    const int64_t own = bytes + transform * work.batch_bytes;
                    if (transform == 0 || blockIdx.y * transforms + transform < work.transforms)
                        body(number_of(transform, plane, i), side, moved(columns[i][0], own),
                             moved(columns[i][halves - 1], own));
                });
            });
    }
};

#endif
