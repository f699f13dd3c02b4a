// Plans the kernels for space to depth. y is a temporary, and so is packed and aligned.
#include <cstdlib>

#include "core/checked.h"
#include "engines/tuned/fold_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

// Whether offsets within a sample fit 32 bits, as far as the windows of y reach.
bool fits(const Problem& p) {
  const WindowParams& window = window_of(p);
  constexpr double kLongest = 1 << 30;
  for (const Layout* tensor : {&p.input(), &p[kY]}) {
    double span = static_cast<double>(tensor->dims[1] * std::abs(tensor->strides[1]));
    for (const int axis : {1, 2}) {
      if (window.pad_before[axis] < 0) return false;
      const int64_t cells = p[kY].dims[2 + axis] * window.stride[axis] + p.input().dims[2 + axis] +
                            window.pad_before[axis];
      span +=
          static_cast<double>(cells) * static_cast<double>(std::abs(tensor->strides[2 + axis]) + 1);
    }
    if (span > kLongest || tensor->count() > INT32_MAX - kBlockThreads) return false;
  }
  return p[kY].dims[1] <= kMostFolded;
}

FoldArgs::Tensor tensor_of(const Layout& t) {
  return {nullptr,
          t.strides[0],
          narrow(t.strides[1]),
          narrow(t.strides[3]),
          narrow(t.strides[4]),
          narrow(t.dims[3]),
          narrow(t.dims[4])};
}

StepPtr build(const Problem& p, Gpu& gpu) {
  const WindowParams& window = window_of(p);
  const bool back = p.pass == Pass::dx;
  const Layout& result = p[p.result_slot()];
  FoldArgs args{};
  args.x = tensor_of(p.input());
  args.y = tensor_of(p[kY]);
  args.vectors = Divisor::of(back ? 1 : result.dims[1] * size_of(result.type) / kFullAlignment);
  args.across = Divisor::of(result.dims[4]);
  args.down = Divisor::of(result.dims[3]);
  args.count = narrow(result.count() / result.dims[1] * args.vectors.value);
  args.channels = narrow(p.input().dims[1]);
  args.stride_h = Divisor::of(window.stride[1]);
  args.stride_w = Divisor::of(window.stride[2]);
  args.pad_h = narrow(window.pad_before[1]);
  args.pad_w = narrow(window.pad_before[2]);
  for (int c = 0; c < p[kY].dims[1]; ++c) {
    const auto down = static_cast<int16_t>(c / args.channels / window.stride[2]);
    const auto across = static_cast<int16_t>(c / args.channels % window.stride[2]);
    args.sources[c] = {-1, 0, 0};
    if (down >= window.stride[1]) continue;
    args.sources[c] = {down, across,
                       c % args.channels * args.x.c + down * args.x.h + across * args.x.w};
  }
  const Launch launch =
      gpu.prepare(Family::copy, cat(back ? "unfold_" : "fold_", name_of(p.type())),
                  {nullptr, ceil_div(args.count, kBlockThreads), kBlockThreads});
  return make_step("cuda (tuned fold)", 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     FoldArgs bound = args;
                     bound.x.data = data[back ? kDx : kX];
                     bound.y.data = data[kY];
                     bound.beta = static_cast<float>(scalars.scaling.beta);
                     gpu.launch(launch, &bound, stream);
                   });
}

}  // namespace

std::vector<Candidate> fold_candidates(const Problem& p, Gpu& gpu) {
  if (!fits(p)) return {};
  return {{"tuned", [p, &gpu] { return build(p, gpu); }}};
}

}  // namespace dnnshim::impl::tuned
