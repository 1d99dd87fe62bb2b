/* Folds the points onto the grid and sorts them by bin: place_points finds each one's bin and
 * position, CUB sorts the bins with the points' indices, and gather_positions puts the positions in
 * that order. The sort is stable, so the strengths of points that lie together are read in runs. */
#include "gridding/gpu/kernels/decks.cuh"
#include "gridding/gpu/kernels/points.cuh"

#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>

struct Folds {
    gw_fold axis[3];
    Divisor boxes[3];
};

/* The item of a ragged batch that a point belongs to. */
GW_DEVICE uint32_t item_of(const gw_sorted &sorted, uint32_t point) {
    uint32_t low = 0, high = sorted.binning.items;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        (__ldg(sorted.starts + middle) <= point ? low : high) = middle;
    }
    return low;
}

/* Returns the point's bin. */
template <class Real, int Dim>
GW_DEVICE uint32_t place_point(const Folds &folds, const gw_binning &binning, uint32_t item,
                               const double (&coordinates)[Dim], Positions<Real, Dim> &position) {
    uint32_t bin[3] = {};
    GW_UNROLL
    for (int axis = 0; axis < Dim; axis++) {
        const int role = gw_axis_role(axis, Dim);
        const gw_place place = gw_fold_coordinate(&folds.axis[axis], coordinates[axis]);
        bin[role] = folds.boxes[role].quotient(place.cell);
        position.axis[axis] =
            Position<Real>::of(uint32_t(place.cell) - bin[role] * binning.box[role], place.offset);
    }
    const uint32_t *counts = binning.counts;
    return ((item * counts[1] + bin[1]) * counts[0] + bin[0]) * counts[2] + bin[2];
}

/* A counting sort of the deck, into buckets that divide its range of bins evenly. */
GW_DEVICE void find_slots(uint32_t count, const uint32_t (&bins)[cards], uint32_t (&slots)[cards]) {
    using Reduce = cub::BlockReduce<uint2, block_size>;
    using Scan = cub::BlockScan<uint32_t, block_size>;
    __shared__ Reduce::TempStorage reduce_storage;
    __shared__ Scan::TempStorage scan_storage;
    __shared__ uint32_t buckets[block_size];
    __shared__ uint2 range;

    const auto widen = [](uint2 a, uint2 b) { return uint2{min(a.x, b.x), max(a.y, b.y)}; };
    uint2 own = {UINT32_MAX, 0};
    for_cards(count, [&](int card, uint32_t, uint32_t) {
        own = widen(own, {bins[card], bins[card]});
    });
    own = Reduce(reduce_storage).Reduce(own, widen);
    if (threadIdx.x == 0)
        range = own;
    buckets[threadIdx.x] = 0;
    __syncthreads();

    const float scale = (block_size - 0.5F) / fmaxf(range.y - range.x, 1);
    const auto bucket = [&](int card) -> uint32_t & {
        return buckets[static_cast<int>((bins[card] - range.x) * scale)];
    };
    for_cards(count,
              [&](int card, uint32_t, uint32_t) { slots[card] = atomicAdd(&bucket(card), 1); });
    __syncthreads();
    Scan(scan_storage).ExclusiveSum(buckets[threadIdx.x], buckets[threadIdx.x]);
    __syncthreads();
    for_cards(count, [&](int card, uint32_t, uint32_t) { slots[card] += bucket(card); });
}

/* Writes a deck's bins and positions in the caller's order or, if `to` has slots, in theirs. */
template <class Placement>
GW_DEVICE void write_deck(const gw_sorted &to, const uint32_t (&bins)[cards],
                          const Placement (&positions)[cards]) {
    uint32_t slots[cards];
    for_cards(to.count, [&](int card, uint32_t place, uint32_t point) {
        slots[card] = place;
        if (to.indices)
            to.indices[point] = point;
    });
    if (to.slots) {
        find_slots(to.count, bins, slots);
        for_cards(to.count,
                  [&](int card, uint32_t, uint32_t point) { to.slots[point] = slots[card]; });
    }
    deal(to.count, bins, slots, to.bins);
    deal(to.count, positions, slots, static_cast<Placement *>(to.positions));
}

/* Loads this thread's coordinates. With no branch between the loads, all are in flight at once. */
template <class Coordinate, int Dim>
GW_DEVICE void read_cards(const gw_points &points, double (&coordinates)[cards][Dim]) {
    GW_UNROLL
    for (int card = 0; card < cards; card++) {
        const int64_t point = gw_min(blockIdx.x * deck_size + place_of(card), points.count - 1);
        GW_UNROLL
        for (int axis = 0; axis < Dim; axis++)
            coordinates[card][axis] = __ldg(static_cast<const Coordinate *>(points.axis[axis]) +
                                            point * points.stride[axis]);
    }
}

template <class Real, int Dim>
__global__ void place_points(const __grid_constant__ gw_points points,
                             const __grid_constant__ Folds folds,
                             const __grid_constant__ gw_sorted to) {
    double coordinates[cards][Dim];
    if (points.precision == GW_SINGLE)
        read_cards<float>(points, coordinates);
    else
        read_cards<double>(points, coordinates);
    uint32_t bins[cards];
    Positions<Real, Dim> positions[cards];
    for_cards(to.count, [&](int card, uint32_t, uint32_t point) {
        bins[card] =
            place_point(folds, to.binning, item_of(to, point), coordinates[card], positions[card]);
    });
    write_deck(to, bins, positions);
}

template <class Placement>
__global__ void copy_placed(const uint32_t *placed_bins, const Placement *placed_positions,
                            const __grid_constant__ gw_sorted to) {
    uint32_t bins[cards];
    Placement positions[cards];
    for_cards(to.count, [&](int card, uint32_t, uint32_t point) {
        bins[card] = placed_bins[point];
        positions[card] = placed_positions[point];
    });
    write_deck(to, bins, positions);
}

template <class Real, int Dim>
static cudaError_t place(cudaStream_t stream, const gw_source &source, const gw_sorted &to) {
    const unsigned decks = decks_for(to.count);
    if (source.placed) {
        copy_placed<<<decks, block_size, 0, stream>>>(
            source.placed->bins,
            static_cast<const Positions<Real, Dim> *>(source.placed->positions), to);
    } else {
        Folds folds = {};
        std::copy_n(source.folds, Dim, folds.axis);
        for (int role = 0; role < 3; role++)
            folds.boxes[role] = Divisor(to.binning.box[role]);
        place_points<Real, Dim><<<decks, block_size, 0, stream>>>(*source.points, folds, to);
    }
    return cudaGetLastError();
}

template <class Placement>
__global__ void gather_positions(uint32_t count, const uint32_t *indices,
                                 const Placement *__restrict__ from, Placement *to) {
    const uint32_t point = blockIdx.x * block_size + threadIdx.x;
    if (point < count)
        to[point] = from[indices[point]];
}

static int bin_bits(const gw_binning &binning) {
    const uint32_t *counts = binning.counts;
    const uint32_t last = binning.items * counts[0] * counts[1] * counts[2] - 1;
    return 32 - __builtin_clz(last | 1);
}

cudaError_t gw_sort_workspace(const gw_sorted *sorted, size_t *bytes) {
    cub::DoubleBuffer<uint32_t> bins, indices;
    return cub::DeviceRadixSort::SortPairs(nullptr, *bytes, bins, indices, sorted->count, 0,
                                           bin_bits(sorted->binning));
}

template <class Real, int Dim>
static cudaError_t sort(cudaStream_t stream, const gw_source &source, const gw_sorted &sorted,
                        void *scratch, void *workspace, size_t bytes) {
    using Placement = Positions<Real, Dim>;
    const int bits = bin_bits(sorted.binning);

    /* CUB's second buffers borrow the memory of the positions. As a rule it swaps buffers once for
     * every 8 bits, so it starts in the one that saves a copy at the end. */
    uint32_t *spare = static_cast<uint32_t *>(sorted.positions);
    cub::DoubleBuffer<uint32_t> bins(sorted.bins, spare);
    cub::DoubleBuffer<uint32_t> indices(sorted.indices, spare + sorted.count);
    bins.selector = indices.selector = gw_divide_up(bits, 8) % 2;

    gw_sorted placed = sorted;
    placed.bins = bins.Current();
    placed.indices = indices.Current();
    placed.positions = scratch;
    GW_LAUNCHED((place<Real, Dim>(stream, source, placed)));
    GW_LAUNCHED(cub::DeviceRadixSort::SortPairs(workspace, bytes, bins, indices, sorted.count, 0,
                                                bits, stream));
    for (auto *buffer : {&bins, &indices})
        if (buffer->selector != 0)
            GW_LAUNCHED(cudaMemcpyAsync(buffer->Alternate(), buffer->Current(),
                                        sorted.count * sizeof(uint32_t), cudaMemcpyDeviceToDevice,
                                        stream));
    gather_positions<<<blocks_for(sorted.count), block_size, 0, stream>>>(
        sorted.count, sorted.indices, static_cast<const Placement *>(scratch),
        static_cast<Placement *>(sorted.positions));
    return cudaGetLastError();
}

cudaError_t gw_launch_place(cudaStream_t stream, const gw_source *source, const gw_sorted *placed) {
    return with_kind(placed->precision, placed->dim, [&](auto real, auto dim) {
        return place<decltype(real), decltype(dim)::value>(stream, *source, *placed);
    });
}

cudaError_t gw_launch_sort(cudaStream_t stream, const gw_source *source, const gw_sorted *sorted,
                           void *scratch, void *workspace, size_t bytes) {
    return with_kind(sorted->precision, sorted->dim, [&](auto real, auto dim) {
        return sort<decltype(real), decltype(dim)::value>(stream, *source, *sorted, scratch,
                                                          workspace, bytes);
    });
}
