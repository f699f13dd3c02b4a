#include "engines/tuned/copy_args.h"
#include "engines/tuned/fold.cuh"

namespace dnnshim::impl::tuned {

template <class From, class To, int kLanes>
struct Repack {
  struct Place {
    int64_t from, to;
  };

  static DNNSHIM_SHARED Place place_of(const CopyArgs& a, int index) {
    Place place{0, 0};
    DNNSHIM_UNROLL
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if (axis == a.rank) break;
      const int i = a.axes[axis].extent.peel(index);
      place.from += i * a.axes[axis].from;
      place.to += i * a.axes[axis].to;
    }
    return place;
  }

  static DNNSHIM_SHARED Pack<From, kLanes> read(const CopyArgs& a, int64_t at, bool exists) {
    return exists ? Pack<From, kLanes>::at(static_cast<const From*>(a.from) + at)
                  : Pack<From, kLanes>{};
  }

  static DNNSHIM_SHARED void write(const CopyArgs& a, int64_t at, Floats<kLanes> values) {
    store_blended(static_cast<To*>(a.to) + at, values, a.alpha, a.beta);
  }

  static DNNSHIM_SHARED void rows(const CopyArgs& a) {
    const int first = block_index() * kCopiesAtOnce * kBlockThreads + thread_index();
    Place places[kCopiesAtOnce];
    Pack<From, kLanes> packs[kCopiesAtOnce];
    DNNSHIM_UNROLL
    for (int i = 0; i < kCopiesAtOnce; ++i) {
      const int index = first + i * kBlockThreads;
      places[i] = place_of(a, index);
      packs[i] = read(a, places[i].from, index < a.count && a.from != nullptr);
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kCopiesAtOnce; ++i) {
      if (first + i * kBlockThreads >= a.count) break;
      write(a, places[i].to, a.from != nullptr ? packs[i].floats() : Floats<kLanes>::all(1));
    }
  }

  static DNNSHIM_SHARED void transpose(const CopyArgs& a) {
    constexpr int kAcross = kTile / kLanes;
    constexpr int kDown = kBlockThreads / kAcross;
    __shared__ float tile[kTile][kTile + 1];
    const Place corner = place_of(a, block_index());
    int rest = block_index();
    const int to_left = a.to_extent - a.axes[0].extent.peel(rest) * kTile;
    const int from_left = a.from_extent - a.axes[1].extent.peel(rest) * kTile;
    const int across = thread_index() % kAcross * kLanes;
    const int down = thread_index() / kAcross;

    Pack<From, kLanes> packs[kTile / kDown];
    DNNSHIM_UNROLL
    for (int i = 0; i < kTile / kDown; ++i) {
      const int row = down + i * kDown;
      packs[i] =
          read(a, corner.from + row * a.from_pitch + across, row < to_left && across < from_left);
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kTile / kDown * kLanes; ++i) {
      tile[down + i / kLanes * kDown][across + i % kLanes] = packs[i / kLanes].floats()[i % kLanes];
    }
    __syncthreads();
    DNNSHIM_UNROLL
    for (int i = 0; i < kTile / kDown; ++i) {
      const int row = down + i * kDown;
      if (row >= from_left || across >= to_left) break;
      Floats<kLanes> values;
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) values[lane] = tile[across + lane][row];
      write(a, corner.to + row * a.to_pitch + across, values);
    }
  }
};

#define DNNSHIM_WAY(way, lanes, From, To)                                  \
  DNNSHIM_KERNEL(way##_##lanes##_##From##_##To, (kBlockThreads), CopyArgs, \
                 Repack<From, To, lanes>::way)
#define DNNSHIM_WAYS(lanes, From, To) \
  DNNSHIM_WAY(rows, lanes, From, To) DNNSHIM_WAY(transpose, lanes, From, To)
#define DNNSHIM_COPY(From, To) \
  DNNSHIM_WAYS(1, From, To) DNNSHIM_WAYS(2, From, To) DNNSHIM_WAYS(4, From, To)
#define DNNSHIM_HALF_COPIES(T) DNNSHIM_COPY(T, T) DNNSHIM_COPY(T, f32) DNNSHIM_COPY(f32, T)
DNNSHIM_COPY(f32, f32)
DNNSHIM_HALF_COPIES(f16)
DNNSHIM_HALF_COPIES(bf16)

#define DNNSHIM_FOLDS(T)                                       \
  DNNSHIM_KERNEL(fold_##T, (kBlockThreads), FoldArgs, fold<T>) \
  DNNSHIM_KERNEL(unfold_##T, (kBlockThreads), FoldArgs, unfold<T>)
DNNSHIM_EACH_TYPE(DNNSHIM_FOLDS)

}  // namespace dnnshim::impl::tuned
