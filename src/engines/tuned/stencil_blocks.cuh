// How a block finds its threads' jobs and brings them their data.
#pragma once

#include "engines/tuned/slide.cuh"

namespace dnnshim::impl::tuned {

DNNSHIM_SHARED Job job_at(const StencilArgs& a, int sample, int channel, int slice, int run,
                          int strip) {
  return {sample, channel, slice, run * a.run, least((run + 1) * a.run, a.units), strip};
}

template <class T, int kLanes, bool kDeep>
struct DirectBlock {
  using Data = Volume<T, kLanes, false, kDeep>;

  DNNSHIM_SHARED explicit DirectBlock(const StencilArgs& a) : part(block_index()) {
    first_channel = a.tiles.peel(part) * a.width.value * kLanes;
    int down = thread_index();
    job.channel = first_channel + a.width.peel(down) * kLanes;
    take(a, job.channel < a.channels.value ? part * a.group + down : a.total);
  }

  DNNSHIM_SHARED void take(const StencilArgs& a, int next) {
    int sample = index = next;
    works = index < a.total;
    const int strip = a.strips.peel(sample);
    const int run = a.runs.peel(sample);
    const int slice = kDeep ? a.slices.peel(sample) : 0;
    job = job_at(a, sample, job.channel, slice, run, strip);
  }

  DNNSHIM_SHARED Data view(const Tensor& t) const {
    return {settled(static_cast<T*>(t.data) + job.sample * t.n + job.channel * t.c), 0, 0, t};
  }

  int part, first_channel, index;
  bool works;
  Job job;
};

template <class T, bool kDeep>
struct StagedBlock {
  using Data = Volume<T, 1, true, kDeep>;
  static constexpr int kSize = sizeof(T);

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
    first_slice = kDeep ? a.slices.peel(first_volume) : 0;
    last_slice = kDeep ? a.slices.peel(last_volume) : 0;
    const int slice = kDeep ? a.slices.peel(volume) : 0;
    rest = volume;
    const int channel = a.channels.peel(rest);
    job = job_at(a, rest, channel, slice, run, strip);
  }

  // The rows of one tensor that the block needs, placed in shared memory at the alignment that they
  // have in the tensor. All in bytes.
  struct Stretch {
    char* global;
    int shared, size;
    int skipped;  // of the first volume
  };
  DNNSHIM_SHARED Stretch stretch(const Tensor& t) const {
    const int units = a.runs.value * a.run;
    const Span rows = t.rows_for(band * units, (band + 1) * units);
    int begin = rows.first * t.h;
    int end = rows.last * t.h;
    if (kDeep) {
      begin += t.slices_for(a.d, first_slice).first * t.d;
      end += (t.slices_for(a.d, last_slice).last - 1) * t.d;
    }
    char* const global =
        settled(static_cast<T*>(t.data) + sample * t.n + first_volume * t.c + begin);
    const int count = (last_volume - first_volume) * static_cast<int>(t.c) + end - begin;
    return {global, t.shared_offset + static_cast<int>(reinterpret_cast<uintptr_t>(global) % 16),
            most(count, 0) * kSize, begin * kSize};
  }

  DNNSHIM_SHARED Data view(const Tensor& t, const Stretch& s) const {
    const int origin =
        s.shared + (volume - first_volume) * static_cast<int>(t.c) * kSize - s.skipped;
    return {dynamic_shared(), settled(origin), t.blank_offset, t};
  }

  // Whole vectors lie from `head` to `tail`, and the first threads move the elements around them.
  struct Cuts {
    int head, tail, single;
  };
  static DNNSHIM_SHARED Cuts cuts_of(const Stretch& s) {
    const int head = least(-s.shared & 15, s.size);
    const int tail = head + ((s.size - head) & ~15);
    const int single = thread_index() * kSize;
    return {head, tail, single < head ? single : single + tail - head};
  }

  // Missing cells will read as 0, or as -inf if `lowest`. Has to be followed by fetch_ends().
  DNNSHIM_SHARED Stretch fetch(const Tensor& t, bool lowest = false) const {
    const Stretch s = stretch(t);
    const Cuts cuts = cuts_of(s);
    DNNSHIM_ROLLED
    for (int i = cuts.head + thread_index() * 16; i < cuts.tail; i += block_size() * 16) {
      start_copy(dynamic_shared() + (s.shared + i), advanced(s.global, i, 1));
    }
    if (thread_index() == 0) {
      Pack<T, 1>::blank(lowest).put(reinterpret_cast<T*>(dynamic_shared() + t.blank_offset));
    }
    return s;
  }

  // These pass through registers, so a thread waits for them: once, and with all else under way.
  static DNNSHIM_SHARED void fetch_ends(const Stretch& first, const Stretch& second = {}) {
    const Stretch both[] = {first, second};
    Pack<T, 1> ends[2] = {};
    DNNSHIM_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int at = cuts_of(both[i]).single;
      if (at < both[i].size) ends[i] = Pack<T, 1>::at(reinterpret_cast<T*>(both[i].global + at));
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int at = cuts_of(both[i]).single;
      store_shared_if(at < both[i].size, dynamic_shared() + (both[i].shared + at), ends[i]);
    }
  }

  static DNNSHIM_SHARED void write_back(const Stretch& s) {
    char* const shared = dynamic_shared() + s.shared;
    const Cuts cuts = cuts_of(s);
    DNNSHIM_ROLLED
    for (int i = cuts.head + thread_index() * 16; i < cuts.tail; i += block_size() * 16) {
      CacheHint(false).store(reinterpret_cast<T*>(advanced(s.global, i, 1)),
                             Pack<T, 16 / kSize>::at(reinterpret_cast<T*>(shared + i)));
    }
    if (cuts.single >= s.size) return;
    *reinterpret_cast<T*>(s.global + cuts.single) = *reinterpret_cast<T*>(shared + cuts.single);
  }

  const StencilArgs& a;
  int sample, band;
  // A volume is one channel of one sample.
  int first_volume, last_volume, first_slice, last_slice, volume;
  bool works;
  Job job;
};

// Op<kWindow, kStride, Data>::run(a, job, source, second, result) does one job.
template <template <int, int, class> class Op, int kWindow, int kStride, bool kDeep, class T,
          int kLanes>
DNNSHIM_SHARED void direct(const StencilArgs& a) {
  using Block = DirectBlock<T, kLanes, kDeep>;
  using Work = Op<kWindow, kStride, typename Block::Data>;
  const Block block(a);
  if (!block.works) return;
  const auto source = block.view(a.source);
  Work::run(a, block.job, source,
            Work::kStencil == Stencil::maximum_dx && kWindow > 0 ? block.view(a.second) : source,
            block.view(a.result));
}

template <template <int, int, class> class Op, int kWindow, int kStride, bool kDeep, class T>
DNNSHIM_SHARED void staged(const StencilArgs& a) {
  using Block = StagedBlock<T, kDeep>;
  using Work = Op<kWindow, kStride, typename Block::Data>;
  const Block block(a);
  const auto source = block.fetch(a.source, Work::kStencil == Stencil::maximum);
  constexpr bool kTwo = Work::kStencil == Stencil::maximum_dx && kWindow > 0;
  const auto second = kTwo ? block.fetch(a.second, true) : source;
  const auto result = block.stretch(a.result);
  if (a.beta != 0) Block::fetch_ends(block.fetch(a.result));
  Block::fetch_ends(source, kTwo ? second : typename Block::Stretch{});
  finish_copies();
  if (block.works) {
    Work::run(a, block.job, block.view(a.source, source), block.view(a.second, second),
              block.view(a.result, result));
  }
  __syncthreads();
  Block::write_back(result);
}

#define DNNSHIM_STENCIL_KERNEL(name, K, S, D, way, T, ...) \
  DNNSHIM_KERNEL(name##_##K##_##S##_##D##d_##way##_##T, (kBlockThreads), StencilArgs, __VA_ARGS__)
#define DNNSHIM_SINGLE_STENCILS(K, S, D, name, Op, T)                             \
  DNNSHIM_STENCIL_KERNEL(name, K, S, D, staged, T, staged<Op, K, S, (D) == 3, T>) \
  DNNSHIM_STENCIL_KERNEL(name, K, S, D, direct, T, direct<Op, K, S, (D) == 3, T, 1>)
#define DNNSHIM_PAIRED_STENCIL(K, S, D, name, Op, T) \
  DNNSHIM_STENCIL_KERNEL(name, K, S, D, paired, T, direct<Op, K, S, (D) == 3, T, 2>)

}  // namespace dnnshim::impl::tuned
