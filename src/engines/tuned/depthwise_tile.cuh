// Moves a block's tiles between a tensor and shared memory.
#pragma once

#include "engines/tuned/depthwise_tiled_args.h"
#include "engines/tuned/epilogue.cuh"

namespace dnnshim::impl::tuned {

// Lane i of the result is lane i ^ flip of the pack.
template <class T, int kLanes>
DNNSHIM_SHARED Floats<kLanes> permuted(Pack<T, kLanes> pack, int flip) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof pack == 8) {
    const unsigned bytes = flip * 0x2222;
    pack = {{__byte_perm(pack.word[0], pack.word[1], 0x3210 ^ bytes),
             __byte_perm(pack.word[0], pack.word[1], 0x7654 ^ bytes)}};
    return pack.floats();
  }
#endif
  Floats<kLanes> values = pack.floats();
  DNNSHIM_UNROLL
  for (int bit = 1; bit < kLanes; bit *= 2) {
    const Floats<kLanes> old = values;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) values[i] = (flip & bit) != 0 ? old[i ^ bit] : old[i];
  }
  return values;
}

// Where a block works.
struct TilePlace {
  int tile[3];
  int channel, part;

  DNNSHIM_SHARED explicit TilePlace(const TiledArgs& a) : part(block_index()) {
    DNNSHIM_UNROLL
    for (int axis = 2; axis >= 0; --axis) tile[axis] = a.tiles[axis].peel(part);
    channel = a.channels.peel(part);
  }
};

// All of a block's tiles have one shape, so it lists their rows once. Only cells that the tensor
// has are moved, which leaves the padding as it was cleared.
class Tile {
 public:
  DNNSHIM_SHARED Tile(const TileSide& side, const Operand& tensor, const TilePlace& place,
                      int samples)
      : side_(side), tensor_(tensor), channel_(place.channel) {
    int origin[3], first[3], count[3];
    DNNSHIM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      origin[axis] = side.origin[axis] + place.tile[axis] * side.advance[axis];
      first[axis] = most(origin[axis], 0);
      count[axis] =
          most(least(origin[axis] + side.length[axis], side.extent[axis]) - first[axis], 0);
    }
    origin_ = origin[2];
    first_ = first[2];
    last_ = first[2] + count[2];
    rows_ = count[0] * count[1];
    DNNSHIM_ROLLED
    for (int i = thread_index(); i < samples * rows_; i += block_size()) {
      const int sample = quotient(i, rows_);
      const int down = quotient(i - sample * rows_, count[1]);
      const int slice = first[0] + down;
      const int row = first[1] + i - sample * rows_ - down * count[1];
      in_shared<TileRow>(side.rows)[i] = {
          sample * static_cast<int>(tensor.n) + slice * tensor.along[0] + row * tensor.along[1],
          side.cells + 4 * (sample * side.sample_pitch + (slice - origin[0]) * side.pitch[0] +
                            (row - origin[1]) * side.pitch[1])};
    }
  }

  DNNSHIM_SHARED float* cells() const { return in_shared<float>(side_.cells); }
  template <class T>
  DNNSHIM_SHARED T* start(int sample) const {
    return static_cast<T*>(tensor_.data) + sample * tensor_.n + channel_ * tensor_.c;
  }

  DNNSHIM_SHARED void fetch(Type type, int sample, int samples) const {
    with_type(type, [&](auto zero) {
      if (side_.packs) return fetch_by<decltype(zero), kTilePack>(sample, samples);
      fetch_by<decltype(zero), 1>(sample, samples);
    });
  }
  DNNSHIM_SHARED void store(Type type, int sample, int samples, const Epilogue& epilogue) const {
    with_type(type, [&](auto zero) {
      if (side_.packs) return store_by<decltype(zero), kTilePack>(sample, samples, epilogue);
      store_by<decltype(zero), 1>(sample, samples, epilogue);
    });
  }

 private:
  // Exact for the small numbers that a tile has, and far cheaper than a division of integers.
  static DNNSHIM_SHARED int quotient(int number, int divisor) {
    return static_cast<int>(
        __fdividef(static_cast<float>(number) + 0.5F, static_cast<float>(divisor)));
  }

  // In bytes from the start of a row. Negative if the tile lacks the column.
  DNNSHIM_SHARED int place_of(int column) const {
    int index = most(column - origin_, 0);
    const int phase = side_.phases.peel(index);
    return within(column - first_, last_ - first_) ? 4 * (phase * side_.pitch[2] + index) : -1;
  }

  // Calls visit(first column of a pack, first row) for this thread's share of the tile.
  template <int kLanes, class Visit>
  DNNSHIM_SHARED void over_columns(const Visit& visit) const {
    int row = thread_index();
    int column = (first_ / kLanes + side_.across.peel(row)) * kLanes;
    if (row >= side_.down) return;
    DNNSHIM_ROLLED
    for (; column < last_; column += side_.across.value * kLanes) visit(column, row);
  }

  template <class T, int kLanes>
  DNNSHIM_SHARED void fetch_by(int sample, int samples) const {
    constexpr int kAtOnce = kLanes > 1 ? 4 : 8;
    const int rows = samples * rows_;
    const TileRow* const table = in_shared<TileRow>(side_.rows);
    // Each quarter of a warp starts at another lane of its packs, and so at other banks.
    const int flip = thread_index() / 8 % kLanes;
    over_columns<kLanes>([&](int column, int row) {
      char* const top = settled(start<T>(sample) + column * tensor_.along[2]);
      int places[kLanes];
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) places[lane] = place_of(column + (lane ^ flip));
      struct Batch {
        Pack<T, kLanes> packs[kAtOnce];
        int in_tile[kAtOnce];
      };
      // Past the last row it reads that one again, which costs less than a branch.
      const auto ask = [&](int first) {
        Batch batch{};
        DNNSHIM_UNROLL
        for (int i = 0; i < kAtOnce; ++i) {
          const TileRow entry = table[least(first + i * side_.down, rows - 1)];
          load_if(true, advanced(top, entry.in_tensor, sizeof(T)), batch.packs[i]);
          batch.in_tile[i] = entry.in_tile;
        }
        return batch;
      };
      if (row >= rows) return;
      Batch next = ask(row);
      DNNSHIM_ROLLED
      for (; row < rows; row += kAtOnce * side_.down) {
        const Batch batch = next;
        if (row + kAtOnce * side_.down < rows) next = ask(row + kAtOnce * side_.down);
        DNNSHIM_UNROLL
        for (int i = 0; i < kAtOnce; ++i) {
          const Floats<kLanes> values = permuted(batch.packs[i], flip);
          DNNSHIM_UNROLL
          for (int lane = 0; lane < kLanes; ++lane) {
            if (row + i * side_.down < rows && (kLanes == 1 || places[lane] >= 0))
              *in_shared<float>(batch.in_tile[i] + places[lane]) = values[lane];
          }
        }
      }
    });
  }

  // A result's packs never straddle two tiles.
  template <class T, int kLanes>
  DNNSHIM_SHARED void store_by(int sample, int samples, const Epilogue& epilogue) const {
    const int rows = samples * rows_;
    const TileRow* const table = in_shared<TileRow>(side_.rows);
    over_columns<kLanes>([&](int column, int row) {
      T* const top = start<T>(sample) + column * tensor_.along[2];
      int places[kLanes];
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) places[lane] = place_of(column + lane);
      const auto with_read = [&](const auto& read) {
        epilogue.with_store([&](const auto& store) {
          DNNSHIM_BY_TWO
          for (; row < rows; row += side_.down)
            store(true, top + table[row].in_tensor, read(table[row].in_tile));
        });
      };
      if (kLanes == 1 || side_.phases.value == 1) {
        return with_read([&](int at) {
          return Pack<f32, kLanes>::at(in_shared<float>(at + places[0])).floats();
        });
      }
      with_read([&](int at) {
        Floats<kLanes> values;
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          values[lane] = *in_shared<float>(at + places[lane]);
        return values;
      });
    });
  }

  const TileSide& side_;
  const Operand& tensor_;
  int channel_;
  int origin_, first_, last_;  // columns
  int rows_;                   // of one sample
};

}  // namespace dnnshim::impl::tuned
