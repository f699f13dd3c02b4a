// Plans pooling with a thread for each window.
#include "core/checked.h"
#include "engines/tuned/pool_direct_args.h"
#include "engines/tuned/stencil_problem.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

bool has_few_windows(const Problem& p) {
  return has_narrow_windows(p) && p[kY].count() <= INT32_MAX - kBlockThreads;
}

WindowArgs window_args(const Problem& p) {
  const bool channels_last = nearest_format(p[kX]) == Format::channels_last;
  WindowArgs a{};
  a.x = operand_of(p[kX]);
  a.y = operand_of(p[kY]);
  for (int i = 0; i < kMaxSpatial; ++i) {
    a.axes[i] = windows_along(p, i);
    a.outputs[i] = Divisor::of(a.axes[i].output);
  }
  (channels_last ? a.inner : a.outer) = Divisor::of(p[kY].dims[1]);
  a.count = narrow(p[kY].count());
  a.skip_nan = pool_of(p).skip_nan;
  return a;
}

StepPtr build_by_thread(const Problem& p, Gpu& gpu) {
  const WindowArgs a = window_args(p);
  const Launch launch = gpu.prepare(Family::any_pool, cat(name_of(p.op), "_by_thread"),
                                    {nullptr, ceil_div(a.count, kBlockThreads), kBlockThreads});
  return make_step(cat("cuda (tuned ", name_of(p.op), ", direct)"), 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     WindowArgs bound = a;
                     bound.x.data = data[kX];
                     bound.y.data = data[kY];
                     bound.alpha = scalars.scaling.alpha;
                     bound.beta = scalars.scaling.beta;
                     gpu.launch(launch, &bound, stream);
                   });
}

bool is_row_of_windows(const Problem& p) {
  const Axes& size = pool_of(p).size;
  const auto suits = [](const Layout& t) {
    return is_packed(t, Format::channels_first) && t.alignment >= kDisjointBytes;
  };
  return (size == Axes{1, 1, 2} || size == Axes{1, 1, 4}) &&
         p[kX].count() == p[kY].count() * size[2] && p[kX].dims[4] == p[kY].dims[4] * size[2] &&
         p[kX].bytes() % kDisjointBytes == 0 && suits(p[kX]) && suits(p[kY]) && suits(p[kDx]);
}

StepPtr build_disjoint(const Problem& p, Gpu& gpu) {
  DisjointArgs a{window_args(p), operand_of(p[kDx]), 0, 0};
  std::string kernel = "maxpool_disjoint_";
  if (is_row_of_windows(p)) {
    a.windows.count = narrow(p[kX].bytes() / kDisjointBytes);
    kernel = cat("maxpool_packed_", pool_of(p).size[2], "_");
  }
  const Launch launch =
      gpu.prepare(Family::any_pool, kernel + name_of(p.type()),
                  {nullptr, ceil_div(a.windows.count, kBlockThreads), kBlockThreads});
  return make_step("cuda (tuned maxpool, disjoint)", 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     DisjointArgs bound = a;
                     bound.windows.x.data = data[kX];
                     bound.windows.y.data = data[kY];
                     bound.dx.data = data[kDx];
                     bound.alpha = static_cast<float>(scalars.scaling.alpha);
                     bound.beta = static_cast<float>(scalars.scaling.beta);
                     gpu.launch(launch, &bound, stream);
                   });
}

}  // namespace

std::vector<Candidate> disjoint_candidates(const Problem& p, Gpu& gpu) {
  const PoolParams& pool = pool_of(p);
  if (p.op != Op::maxpool || p.pass != Pass::dx || p.type() == Type::f64 ||
      nearest_format(p[kX]) == Format::channels_last || !has_few_windows(p) ||
      pool.size != pool.stride || pool.pad_before != Axes{}) {
    return {};
  }
  for (int i = 0; i < kMaxSpatial; ++i) {
    // Each window has a cell, and less than one more would fit.
    const int64_t left = p[kX].dims[2 + i] - (p[kY].dims[2 + i] - 1) * pool.size[i];
    if (pool.size[i] > kWidestDisjoint || left < 1 || left >= 2 * pool.size[i]) return {};
  }
  // Two cells are too little work for a thread.
  if (pool.size[0] * pool.size[1] * pool.size[2] <= 2 && !is_row_of_windows(p)) return {};
  return {{"disjoint", [p, &gpu] { return build_disjoint(p, gpu); }}};
}

std::vector<Candidate> double_pool_candidates(const Problem& p, Gpu& gpu) {
  if (p.pass != Pass::fwd || !has_few_windows(p)) return {};
  return {{"direct", [p, &gpu] { return build_by_thread(p, gpu); }}};
}

}  // namespace dnnshim::impl::tuned
