// Plans the repacking kernels.
#include <cstdlib>

#include "core/checked.h"
#include "engines/tuned/copy_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

struct Run {
  int64_t extent, from, to;
};

// In the order of the output, with axes that continue each other in both tensors made one.
std::vector<Run> merged_axes(const Layout& from, const Layout& to) {
  std::vector<Run> axes;
  for (int i = 0; i < kMaxRank; ++i) {
    if (to.dims[i] > 1) axes.push_back({to.dims[i], from.strides[i], to.strides[i]});
  }
  std::sort(axes.begin(), axes.end(),
            [](const Run& a, const Run& b) { return std::abs(a.to) < std::abs(b.to); });
  std::vector<Run> merged;
  for (const Run& axis : axes) {
    Run* const last = merged.empty() ? nullptr : &merged.back();
    if (last != nullptr && axis.from == last->from * last->extent &&
        axis.to == last->to * last->extent) {
      last->extent *= axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  if (merged.empty()) merged.push_back({1, 1, 1});
  return merged;
}

// Whether whole, aligned vectors lie along that axis of the tensor.
bool has_vectors(const Layout& tensor, const std::vector<Run>& axes, int64_t Run::*stride,
                 size_t along, int lanes) {
  for (size_t i = 0; i < axes.size(); ++i) {
    if (i == along ? axes[i].*stride != 1 : axes[i].*stride % lanes != 0) return false;
  }
  return axes[along].extent % lanes == 0 && tensor.alignment >= lanes * size_of(tensor.type);
}

StepPtr build(const Problem& p, Gpu& gpu) {
  constexpr int64_t kLeastSide = 12;  // of a tile that is worth its trip through shared memory
  const Layout& to = p[kY];
  const Layout& from = p.op == Op::copy ? p[kX] : to;
  std::vector<Run> axes = merged_axes(from, to);
  const auto other = std::find_if(axes.begin() + 1, axes.end(), [](const Run& axis) {
    return axis.from == 1 && axis.extent >= kLeastSide;
  });
  const bool transposes = other != axes.end() && axes[0].to == 1 && axes[0].extent >= kLeastSide;
  if (transposes) std::rotate(axes.begin() + 1, other, other + 1);
  int lanes = 4;
  while (lanes > 1 && !(has_vectors(to, axes, &Run::to, 0, lanes) &&
                        has_vectors(from, axes, &Run::from, transposes ? 1 : 0, lanes))) {
    lanes /= 2;
  }

  CopyArgs args{};
  const auto group = [](Run& axis, int64_t size) {
    axis = {ceil_div(axis.extent, size), axis.from * size, axis.to * size};
  };
  if (transposes) {
    args.to_extent = narrow(axes[0].extent);
    args.from_extent = narrow(axes[1].extent);
    args.from_pitch = axes[0].from;
    args.to_pitch = axes[1].to;
    group(axes[0], kTile);
    group(axes[1], kTile);
  } else {
    group(axes[0], lanes);
  }
  constexpr int kPerBlock = kCopiesAtOnce * kBlockThreads;
  int64_t count = 1;
  for (const Run& axis : axes) count *= axis.extent;
  if (count > INT32_MAX - kPerBlock) refuse("it has too many elements for the tuned kernel");
  for (const Run& axis : axes)
    args.axes[args.rank++] = {Divisor::of(axis.extent), axis.from, axis.to};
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
