// Plans depthwise convolution on tensor cores.
#include <cstdlib>

#include "engines/tuned/depthwise.h"
#include "engines/tuned/depthwise_band_args.h"
#include "engines/tuned/runs.h"

namespace dnnshim::impl::tuned {
namespace {

// Whether all rows of a channel start at the same place in a pack and, unless they may be ragged,
// are whole packs.
bool has_aligned_rows(Layout t, int64_t pack, bool ragged) {
  if (ragged) t.strides[1] = t.dims[4] = 0;
  return has_packs(t, 4, pack);
}

bool has_one_row(const FilterAxis& axis) {
  return axis.source == 1 && axis.result == 1 && axis.size == 1 && axis.pad == 0;
}

// If their offsets fit 32 bits.
void take_samples_as_rows(BandArgs& a) {
  const int64_t apart = std::max(std::abs(a.all.source.n), std::abs(a.all.result.n));
  if (apart > (1 << 30) / (int64_t{a.all.samples} + kBandRows)) return;
  a.axes[1] = {a.all.samples, a.all.samples, 1, 1, 1, 0, {}};
  a.all.source.along[1] = narrow(a.all.source.n);
  a.all.result.along[1] = narrow(a.all.result.n);
  a.all.samples = 1;
}

std::vector<Candidate> filters(const Depthwise& d, BandArgs a, Gpu& gpu) {
  constexpr int64_t kAtOnce = int64_t{kBandThreads} / 32 * kBandSegments;
  const int64_t rounds = ceil_div(a.count, kAtOnce);
  const int rows = a.axes[1].size;
  const std::string kernel = cat("band_filter_",
                                 rows == 1   ? 1
                                 : rows <= 3 ? 3
                                             : 5,
                                 "_", name_of(d.problem.type()));
  std::vector<Candidate> all;
  for (const int64_t waves : {12, 32, 6}) {
    const int64_t wanted = ceil_div(waves * gpu.multiprocessors(), a.all.channels);
    a.per_part = narrow(ceil_div(rounds, wanted) * kAtOnce);
    a.parts = Divisor::of(ceil_div(a.count, a.per_part));
    Launch launch{nullptr, int64_t{a.parts.value} * a.all.channels, kBandThreads, a.table_size * 4};
    launch.needs_ampere = true;
    append_new(all, {depthwise_candidate(d, "bands", cat("bands in ", a.parts.value), kernel,
                                         launch, a, 0, gpu)});
  }
  return all;
}

std::vector<Candidate> gradients(const Depthwise& d, BandArgs a, int64_t steps, Gpu& gpu) {
  // The most jobs that a warp adds up in float.
  constexpr int64_t kMostInFloat = 256;
  constexpr int kWarps = kBandThreads / 32;
  const int down = a.axes[1].size == 1 ? 1 : 3;
  a.steps = Divisor::of(steps);
  a.row_chunks = Divisor::of(ceil_div(a.axes[1].size, down));
  a.filter_slices = Divisor::of(a.axes[0].size);
  a.filter_columns = Divisor::of(a.axes[2].size);
  const int64_t chunks = steps * a.row_chunks.value * a.axes[0].size * a.all.channels;
  const int64_t jobs = ceil_div(a.count, 4);
  std::vector<Candidate> all;
  for (const int64_t warps : {16, 48, 96}) {
    const int64_t wanted = std::max<int64_t>(warps * gpu.multiprocessors() / chunks, 1);
    a.per_part = narrow(std::clamp<int64_t>(ceil_div(jobs, wanted), 2, kMostInFloat) * 4);
    a.parts = Divisor::of(ceil_div(a.count, a.per_part));
    if (chunks > INT32_MAX / 2 / a.parts.value) continue;
    Launch launch{nullptr, ceil_div(chunks * a.parts.value, kWarps), kBandThreads,
                  kWarps * down * kBandMatrixBytes};
    launch.needs_ampere = true;
    append_new(all,
               {depthwise_candidate(d, "bands", cat("bands in ", a.parts.value),
                                    cat("band_filter_dw_", down, "_", name_of(d.problem.type())),
                                    launch, a, steps * a.parts.value, gpu)});
  }
  return all;
}

}  // namespace

std::vector<Candidate> band_candidates(const Depthwise& d, Gpu& gpu) {
  const Problem& p = d.problem;
  BandArgs a{};
  a.all = d.args;
  std::copy_n(d.axes, kMaxSpatial, a.axes);
  if (has_one_row(a.axes[1])) take_samples_as_rows(a);
  const FilterAxis &rows = a.axes[1], &columns = a.axes[2];
  const int down = columns.down.value;
  const bool ragged = rows.size == 1;
  if (!is_half(p.type()) || rows.up * rows.down.value > 1 || kBandPack % down != 0 ||
      !has_aligned_rows(p[d.source], kBandPack, ragged) ||
      !has_aligned_rows(p[d.result], 2, ragged)) {
    return {};
  }
  const int64_t reach =
      (int64_t{kSegment - 1} * columns.up + int64_t{columns.size - 1} * columns.dilation) / down;
  const int64_t steps = (reach + kBandPack) / kSegment + 1;
  const int64_t width = (steps * down + columns.up) * kSegment;
  const int64_t filter_rows = int64_t{a.axes[0].size} * rows.size;
  // With a very wide dilation, most matrices would hold no tap.
  if (steps > int64_t{2} * columns.size + 2 || width > kMostShared / 4 / filter_rows) return {};

  a.segments =
      Divisor::of(ceil_div(columns.result + (ragged ? p[d.result].strides[1] & 1 : 0), kSegment));
  a.phases = Divisor::of(rows.dilation);
  a.groups = Divisor::of(ceil_div(rows.result, int64_t{rows.dilation} * kBandRows));
  a.slices = Divisor::of(a.axes[0].result);
  const double count =
      1.0 * a.all.samples * a.slices.value * a.groups.value * a.phases.value * a.segments.value;
  if (count > INT32_MAX / 2) return {};
  a.count = static_cast<int>(count);
  a.advance = narrow(int64_t{kSegment} * columns.up / down);
  a.table_width = Divisor::of(width);
  a.filter_rows = Divisor::of(rows.size);
  a.dilation = Divisor::of(columns.dilation);
  a.table_size = narrow(width * filter_rows);

  return d.sums ? gradients(d, a, ceil_div(reach + kBandPack, kBandCells), gpu)
                : filters(d, a, gpu);
}

}  // namespace dnnshim::impl::tuned
