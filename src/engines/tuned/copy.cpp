// Plans the repacking kernels.
#include "core/checked.h"
#include "engines/tuned/copy_args.h"
#include "engines/tuned/runs.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

constexpr size_t kFrom = 0, kTo = 1;

StepPtr build(const Problem& p, Gpu& gpu) {
  constexpr int64_t kLeastSide = 12;  // of a tile that is worth its trip through shared memory
  const Layout& to = p[kY];
  const Layout& from = p.op == Op::copy ? p[kX] : to;
  std::vector<Run<2>> axes = merged_axes<2>({from, to});
  const auto other = std::find_if(axes.begin() + 1, axes.end(), [](const Run<2>& axis) {
    return axis.strides[kFrom] == 1 && axis.extent >= kLeastSide;
  });
  const bool transposes =
      other != axes.end() && axes[0].strides[kTo] == 1 && axes[0].extent >= kLeastSide;
  if (transposes) std::rotate(axes.begin() + 1, other, other + 1);
  int lanes = 4;
  while (lanes > 1 && !(has_vectors(to, axes, kTo, 0, lanes) &&
                        has_vectors(from, axes, kFrom, transposes ? 1 : 0, lanes))) {
    lanes /= 2;
  }

  CopyArgs args{};
  if (transposes) {
    args.to_extent = narrow(axes[0].extent);
    args.from_extent = narrow(axes[1].extent);
    args.from_pitch = axes[0].strides[kFrom];
    args.to_pitch = axes[1].strides[kTo];
    axes[0].group(kTile);
    axes[1].group(kTile);
  } else {
    axes[0].group(lanes);
  }
  constexpr int kPerBlock = kCopiesAtOnce * kBlockThreads;
  int64_t count = 1;
  for (const Run<2>& axis : axes) count *= axis.extent;
  if (count > INT32_MAX - kPerBlock) refuse("it has too many elements for the tuned kernel");
  for (const Run<2>& axis : axes)
    args.axes[args.rank++] = {Divisor::of(axis.extent), axis.strides[kFrom], axis.strides[kTo]};
  args.count = static_cast<int>(count);

  const char* const way = transposes ? "transpose" : "rows";
  const Launch launch = gpu.prepare(
      Family::copy, cat(way, "_", lanes, "_", name_of(from.type), "_", name_of(to.type)),
      {nullptr, transposes ? count : ceil_div(count, kPerBlock), kBlockThreads});
  return make_step(cat("cuda (tuned ", name_of(p.op), ", ", way, ")"), 0,
                   [=, fills = p.op == Op::fill, &gpu](const Pointers& data, const Scalars& scalars,
                                                       char*, Stream stream) {
                     CopyArgs bound = args;
                     bound.from = fills ? nullptr : data[kX];
                     bound.to = data[kY];
                     bound.alpha = static_cast<float>(scalars.scaling.alpha);
                     bound.beta = static_cast<float>(scalars.scaling.beta);
                     gpu.launch(launch, &bound, stream);
                   });
}

}  // namespace

std::vector<Candidate> copy_candidates(const Problem& p, Gpu& gpu) {
  const bool two_halves = p.type() != p[kY].type && is_half(p.type()) && is_half(p[kY].type);
  const bool converts = p.op == Op::copy && copy_of(p).function != Function::identity;
  if (converts || two_halves) return {};
  return {{"tuned", [p, &gpu] { return build(p, gpu); }}};
}

}  // namespace dnnshim::impl::tuned
