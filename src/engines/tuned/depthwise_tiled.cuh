// The arithmetic of the tiled depthwise kernels, which is the same for every type.
#pragma once

#include "engines/tuned/depthwise_tile.cuh"
#include "engines/tuned/teams.cuh"

namespace dnnshim::impl::tuned {

// Offsets into shared memory are small, and 64-bit products would cost instructions.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

// Neighbouring floats of shared memory, read as whole packs.
template <int kCount>
struct Stretch {
  static constexpr int kPacks = (kCount + kTilePack - 1) / kTilePack;
  Floats<kTilePack> packs[kPacks];

  DNNSHIM_SHARED void read(const float* from) {
    DNNSHIM_UNROLL
    for (int i = 0; i < kPacks; ++i, from += kTilePack)
      packs[i] = Pack<f32, kTilePack>::at(from).floats();
  }
  DNNSHIM_SHARED float operator[](int i) const { return packs[i / kTilePack][i % kTilePack]; }
};

// Clears the source's tile, which comes first in shared memory, and lists the jobs.
template <int kRows, int kColumns>
DNNSHIM_SHARED void prepare_block(const TiledArgs& a, const TilePlace& place) {
  DNNSHIM_BY_TWO
  for (int i = thread_index() * kTilePack; i < a.samples * a.source.sample_pitch;
       i += block_size() * kTilePack) {
    Pack<f32, kTilePack>{}.put(in_shared<float>(0) + i);
  }
  constexpr int kPatch[] = {1, kRows, kColumns};
  const TileSide& result = a.result;
  DNNSHIM_ROLLED
  for (int i = thread_index(); i < a.samples * a.jobs; i += block_size()) {
    int sample = i;
    int patch[3], left[3];
    DNNSHIM_UNROLL
    for (int axis = 2; axis >= 0; --axis) patch[axis] = a.patches[axis].peel(sample);
    int source = 0, in_tile = 0, in_tensor = 0, list = 0;
    DNNSHIM_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      const Divisor& phases = a.phases[axis];
      const int phase = phases.peel(sample);
      const int local = patch[axis] * kPatch[axis] * phases.value + phase;
      const int at = result.origin[axis] + place.tile[axis] * result.advance[axis] + local;
      source += patch[axis] * a.patch_source[axis] + phase * a.phase_source[axis];
      list += phase * a.phase_list[axis];
      in_tile +=
          axis == 2 ? phase * result.pitch[2] + patch[2] * kColumns : local * result.pitch[axis];
      in_tensor += least(at, result.extent[axis]) * a.all.result.along[axis];
      left[axis] =
          least(phases.divide(most(result.extent[axis] - at, 0) + phases.value - 1), kPatch[axis]);
    }
    in_shared<TileJob>(a.jobs_at)[i] = {
        source + sample * a.source.sample_pitch,
        a.stores_directly ? in_tensor + sample * static_cast<int>(a.all.result.n)
                          : in_tile + sample * result.sample_pitch,
        a.lists[list],
        a.lists[list + 1],
        static_cast<int16_t>(left[0] > 0 && left[2] > 0 ? left[1] : 0),
        static_cast<int16_t>(left[2])};
  }
}

template <int kRows, int kColumns, int kWidest>
struct TiledFilter {
  using Sums = Floats<kTilePack>[kRows][kColumns / kTilePack];

  // Goes down the chunk's rows, with the source rows that they share in a ring of registers.
  template <int kTaps>
  static DNNSHIM_SHARED void add(const TiledArgs& a, const float* cells, const float* weights,
                                 int down, Sums& sums) {
    Stretch<kColumns + kTaps - 1> ring[kRows];
    DNNSHIM_UNROLL
    for (int r = 0; r < kRows - 1; ++r, cells += a.source_row) ring[r].read(cells);
    DNNSHIM_ROLLED
    for (;;) {
      DNNSHIM_UNROLL
      for (int turn = 0; turn < kRows; ++turn, cells += a.source_row, weights += a.weight_row) {
        Stretch<kTaps> taps;
        taps.read(weights);
        ring[(turn + kRows - 1) % kRows].read(cells);
        DNNSHIM_UNROLL
        for (int i = 0; i < kRows * kTaps * kColumns; ++i) {
          const int r = i / (kTaps * kColumns), tap = i / kColumns % kTaps, u = i % kColumns;
          sums[r][u / kTilePack][u % kTilePack] += ring[(turn + r) % kRows][u + tap] * taps[tap];
        }
        if (--down == 0 || kRows == 1) return;
      }
    }
  }

  // No tap is made up, since a weight of 0 times an infinite cell would be NaN.
  template <int kLeast, int kMost>
  static DNNSHIM_SHARED void add_chunk(const TiledArgs& a, const float* cells,
                                       const TileChunk& chunk, Sums& sums) {
    constexpr int kMiddle = (kLeast + kMost) / 2;
    if constexpr (kLeast == kMost) {
      add<kLeast>(a, cells + chunk.source, in_shared<float>(a.weights_at) + chunk.weight,
                  chunk.down, sums);
    } else if (chunk.across <= kMiddle) {
      add_chunk<kLeast, kMiddle>(a, cells, chunk, sums);
    } else {
      add_chunk<kMiddle + 1, kMost>(a, cells, chunk, sums);
    }
  }

  static DNNSHIM_SHARED float weight(const TiledArgs& a, int channel, int index) {
    const Operand& filter = a.all.filter;
    int slice = index;
    const int place = a.weight_columns.peel(slice);
    const int column = place * a.weight_phases.value + a.weight_phases.peel(slice);
    const int row = a.weight_rows.peel(slice);
    if (index >= a.weights || column >= a.filter_columns) return 0;
    const int tap = slice * filter.along[0] + row * filter.along[1] + column * filter.along[2];
    return load<float>(filter.data, a.type, channel * filter.c + tap);
  }

  static DNNSHIM_SHARED void work(const TiledArgs& a, const TileJob& job, const Tile& result,
                                  int sample, float bias) {
    Sums sums = {};
    DNNSHIM_ROLLED
    for (int i = job.first_chunk; i < job.last_chunk; ++i) {
      const TileChunk chunk = a.chunks[i];
      add_chunk<1, kWidest>(a, in_shared<float>(0) + job.source, chunk, sums);
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kRows * kColumns; ++i) {
      float& sum = sums[i / kColumns][i % kColumns / kTilePack][i % kTilePack];
      sum = sum * a.all.alpha + bias;
    }
    const int apart = a.phases[1].value;
    if (kColumns == kTilePack && a.stores_directly) {
      return with_type(a.type, [&](auto zero) {
        auto* to = result.start<decltype(zero)>(sample) + job.result;
        Epilogue{a.all.beta, a.all.floor}.with_store([&](const auto& store) {
          DNNSHIM_UNROLL
          for (int r = 0; r < kRows; ++r, to = next_at(to, apart * a.all.result.along[1])) {
            store(r < job.rows, to, sums[r][0]);
          }
        });
      });
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kRows * kColumns; i += kTilePack) {
      const int r = i / kColumns, u = i % kColumns;
      Pack<f32, kTilePack>::of(sums[r][u / kTilePack])
          .put(result.cells() + job.result + r * apart * a.result.pitch[1] + u);
    }
  }

  static DNNSHIM_SHARED void run(const TiledArgs& a) {
    const TilePlace place(a);
    // Asked for now and stored later, so that the first tile's loads do not wait for it.
    const float first_weight = weight(a, place.channel, thread_index());
    const float bias =
        a.all.bias != nullptr ? load<float>(a.all.bias, a.type, place.channel * a.all.bias_c) : 0;
    prepare_block<kRows, kColumns>(a, place);
    const Tile source(a.source, a.all.source, place, a.samples);
    const Tile result(a.result, a.all.result, place, a.stores_directly ? 0 : a.samples);
    __syncthreads();
    const int first = place.part * a.samples;
    DNNSHIM_ROLLED
    for (int sample = first; sample < a.all.samples; sample += a.sample_step) {
      const int samples = least(a.samples, a.all.samples - sample);
      source.fetch(a.type, sample, samples);
      DNNSHIM_ROLLED
      for (int i = thread_index(); sample == first && i < a.weights; i += block_size()) {
        in_shared<float>(a.weights_at)[i] =
            i < block_size() ? first_weight : weight(a, place.channel, i);
      }
      __syncthreads();
      DNNSHIM_ROLLED
      for (int i = thread_index(); i < samples * a.jobs; i += block_size()) {
        const TileJob job = in_shared<TileJob>(a.jobs_at)[i];
        if (job.rows > 0) work(a, job, result, sample, bias);
      }
      __syncthreads();
      if (!a.stores_directly) result.store(a.type, sample, samples, {a.all.beta, a.all.floor});
    }
  }
};

// A thread keeps one chunk's sums through all of the block's tiles.
template <int kRows, int kColumns, int kDown, int kAcross>
struct TiledFilterGradient {
  static constexpr int kSums = kDown * kAcross;

  static DNNSHIM_SHARED void add(const TiledArgs& a, const float* x, const float* dy,
                                 const TileJob& job, float (&sums)[kSums]) {
    Stretch<kColumns + kAcross - 1> rows[kRows + kDown - 1];
    DNNSHIM_UNROLL
    for (int r = 0; r < kDown - 1; ++r, x += a.source_row) rows[r].read(x);
    DNNSHIM_UNROLL
    for (int r = 0; r < kRows;
         ++r, x += a.source_row, dy += a.phases[1].value * a.result.pitch[1]) {
      rows[r + kDown - 1].read(x);
      Stretch<kColumns> gradients;
      gradients.read(dy);
      const int columns = r < job.rows ? job.columns : 0;
      DNNSHIM_UNROLL
      for (int i = 0; i < kColumns * kSums; ++i) {
        const int u = i / kSums, tap = i % kSums;
        add_product_if(u < columns, rows[r + tap / kAcross][u + tap % kAcross], gradients[u],
                       sums[tap]);
      }
    }
  }

  static DNNSHIM_SHARED void run(const TiledArgs& a) {
    launch_dependents();
    const TilePlace place(a);
    prepare_block<kRows, kColumns>(a, place);
    const Tile x(a.source, a.all.source, place, a.samples);
    const Tile dy(a.result, a.all.result, place, a.samples);
    int owner = thread_index();
    const int member = a.members.peel(owner);
    const float* const corner = x.cells() + a.chunks[least(owner, kMostChunks - 1)].source;
    float sums[kSums] = {};
    DNNSHIM_ROLLED
    for (int sample = place.part * a.samples; sample < a.all.samples; sample += a.sample_step) {
      const int samples = least(a.samples, a.all.samples - sample);
      __syncthreads();
      x.fetch(a.type, sample, samples);
      dy.fetch(a.type, sample, samples);
      __syncthreads();
      DNNSHIM_ROLLED
      for (int i = member; owner < a.teams.owners && i < samples * a.jobs; i += a.members.value) {
        const TileJob job = in_shared<TileJob>(a.jobs_at)[i];
        if (job.rows > 0) add(a, corner + job.source, dy.cells() + job.result, job, sums);
      }
    }
    int64_t part = place.part;
    DNNSHIM_UNROLL
    for (int axis = 0; axis < 3; ++axis) part = part * a.tiles[axis].value + place.tile[axis];
    float* const partials = a.all.partials + (part * a.all.channels + place.channel) * a.all.taps;
    add_up_teams<float>(sums, a.teams, [&](int which, int tap, float total) {
      const TileChunk chunk = a.chunks[which];
      const int row = tap / kAcross, column = tap % kAcross;
      if (row < chunk.down && column < chunk.across)
        partials[chunk.weight + row * a.weight_row + column * a.weight_phases.value] = total;
    });
  }
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace dnnshim::impl::tuned
