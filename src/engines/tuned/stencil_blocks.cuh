// How a block finds its threads' jobs and brings them their data.
#pragma once

#include "engines/tuned/slide.cuh"

namespace dnnshim::impl::tuned {

DNNSHIM_SHARED Job job_at(const StencilArgs& a, int channel, int slice, int run, int strip) {
  return {channel, slice, run * a.run, least((run + 1) * a.run, a.units), strip};
}

template <class T, int kLanes>
struct DirectBlock {
  using Data = Volume<T, kLanes, false>;

  DNNSHIM_SHARED explicit DirectBlock(const StencilArgs& a) : part(block_index()) {
    first_channel = a.tiles.peel(part) * a.width.value * kLanes;
    int down = thread_index();
    const int channel = first_channel + a.width.peel(down) * kLanes;
    sample = part * a.group + down;
    works = down < a.group && sample < a.total && channel < a.channels.value;
    const int strip = a.strips.peel(sample);
    const int run = a.runs.peel(sample);
    job = job_at(a, channel, a.slices.peel(sample), run, strip);
  }

  DNNSHIM_SHARED Data view(const Tensor& t) const {
    return {static_cast<T*>(t.data) + sample * t.n + job.channel * t.c, 0, t};
  }

  int part, first_channel, sample;
  bool works;
  Job job;
};

template <class T>
struct StagedBlock {
  using Data = Volume<T, 1, true>;
  static constexpr int kPerVector = 16 / sizeof(T);

  DNNSHIM_SHARED explicit StagedBlock(const StencilArgs& args) : a(args), sample(block_index()) {
    band = a.bands.peel(sample);
    first_volume = a.groups.peel(sample) * a.group;
    const int slices = least(a.group, a.total - first_volume);
    int rest = thread_index();
    const int strip = a.strips.peel(rest);
    const int run = band * a.runs.value + a.runs.peel(rest);
    works = rest < slices && run * a.run < a.units;

    volume = first_volume + rest;
    last_volume = first_volume + slices - 1;
    first_slice = a.slices.peel(first_volume);
    last_slice = a.slices.peel(last_volume);
    const int slice = a.slices.peel(volume);
    rest = volume;
    job = job_at(a, a.channels.peel(rest), slice, run, strip);
  }

  // The rows of one tensor that the block needs, placed in shared memory at the alignment that they
  // have in the tensor.
  struct Stretch {
    T* global;
    T* shared;
    int skipped, count;
  };
  DNNSHIM_SHARED Stretch stretch(const Tensor& t) const {
    const int units = a.runs.value * a.run;
    const Span rows = t.rows_for(band * units, (band + 1) * units);
    int begin = rows.first * t.h;
    int end = rows.last * t.h;
    if (t.depth != Depth::same) {
      begin += t.slices_for(a.d, first_slice).first * t.d;
      end += (t.slices_for(a.d, last_slice).last - 1) * t.d;
    } else {
      begin += first_slice * t.d;
      end += last_slice * t.d;
    }
    T* const global = static_cast<T*>(t.data) + sample * t.n + first_volume * t.c + begin;
    const int misalignment = static_cast<int>(reinterpret_cast<uintptr_t>(global) % 16);
    return {global, reinterpret_cast<T*>(dynamic_shared() + t.shared_offset + misalignment), begin,
            (last_volume - first_volume) * static_cast<int>(t.c) + end - begin};
  }

  DNNSHIM_SHARED Data view(const Tensor& t, const Stretch& s) const {
    return {s.shared, (volume - first_volume) * static_cast<int>(t.c) - s.skipped, t};
  }

  template <bool kIn>
  static DNNSHIM_SHARED void move(const Stretch& s) {
    const auto misalignment = static_cast<int>(reinterpret_cast<uintptr_t>(s.global) % 16);
    const int head = least((16 - misalignment) % 16 / static_cast<int>(sizeof(T)), s.count);
    const int tail = head + (s.count - head) / kPerVector * kPerVector;
    DNNSHIM_ROLLED
    for (int i = head + thread_index() * kPerVector; i < tail; i += block_size() * kPerVector) {
      if (kIn) start_copy(s.shared + i, s.global + i);
      if (!kIn) Pack<T, kPerVector>::at(s.shared + i).put(s.global + i);
    }
    const int single = thread_index() < head ? thread_index() : tail + thread_index() - head;
    if (s.count <= 0 || single >= s.count) return;
    (kIn ? s.shared : s.global)[single] = (kIn ? s.global : s.shared)[single];
  }

  const StencilArgs& a;
  int sample, band;
  // A volume is one channel of one sample.
  int first_volume, last_volume, first_slice, last_slice, volume;
  bool works;
  Job job;
};

// Op<kWindow, kStride, Data>::run(a, job, source, second, result) does one job.
template <template <int, int, class> class Op, int kWindow, int kStride, class T, int kLanes>
DNNSHIM_SHARED void direct(const StencilArgs& a) {
  const DirectBlock<T, kLanes> block(a);
  if (!block.works) return;
  Op<kWindow, kStride, Volume<T, kLanes, false>>::run(a, block.job, block.view(a.source),
                                                      block.view(a.second), block.view(a.result));
}

template <template <int, int, class> class Op, int kWindow, int kStride, class T>
DNNSHIM_SHARED void staged(const StencilArgs& a) {
  using Block = StagedBlock<T>;
  using Work = Op<kWindow, kStride, typename Block::Data>;
  const Block block(a);
  const auto source = block.stretch(a.source);
  Block::template move<true>(source);
  const auto second = Work::kHasSecond ? block.stretch(a.second) : source;
  if (Work::kHasSecond) Block::template move<true>(second);
  const auto result = block.stretch(a.result);
  if (a.beta != 0) Block::template move<true>(result);
  finish_copies();
  if (block.works) {
    Work::run(a, block.job, block.view(a.source, source), block.view(a.second, second),
              block.view(a.result, result));
  }
  __syncthreads();
  Block::template move<false>(result);
}

#define DNNSHIM_STENCIL_KERNEL(name, K, S, way, T, ...) \
  DNNSHIM_KERNEL(name##_##K##_##S##_##way##_##T, (kBlockThreads), StencilArgs, __VA_ARGS__)
#define DNNSHIM_SINGLE_STENCILS(K, S, name, Op, T)                \
  DNNSHIM_STENCIL_KERNEL(name, K, S, staged, T, staged<Op, K, S, T>) \
  DNNSHIM_STENCIL_KERNEL(name, K, S, direct, T, direct<Op, K, S, T, 1>)
#define DNNSHIM_PAIRED_STENCIL(K, S, name, Op, T) \
  DNNSHIM_STENCIL_KERNEL(name, K, S, paired, T, direct<Op, K, S, T, 2>)

}  // namespace dnnshim::impl::tuned
