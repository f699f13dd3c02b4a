// Which of the pooling kernels comes first.
#include "engines/tuned/stencil_problem.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {

namespace {

double product(const Axes& values) {
  return static_cast<double>(values[0]) * static_cast<double>(values[1]) *
         static_cast<double>(values[2]);
}

bool is_compiled_in(const Problem& p) {
  const std::vector<StencilProblem> stencils = as_stencils(p);
  return !stencils.empty() && stencils[0].window > 0;
}

// A thread for each window would also be too few, if the windows are large.
bool separating_pays(const Problem& p, const Rule& rule) {
  constexpr double kLarge = 100;
  const double taps = product(window_of(p).size);
  const int64_t least = p.pass == Pass::fwd ? rule.separable_overlap
                        : nearest_format(p.input()) == Format::channels_last
                            ? rule.separable_gradient_overlap
                            : 0;
  return taps > kLarge || taps / product(window_of(p).stride) >= static_cast<double>(least);
}

// cuDNN is up to twice as fast for a small window that takes no neighbours from within a row.
bool is_across_rows(const Problem& p) {
  return p.pass == Pass::fwd && nearest_format(p[kX]) == Format::channels_first &&
         p[kX].dims[4] > 1 && window_of(p).size[2] == 1 && product(window_of(p).size) <= 2;
}

}  // namespace

bool is_global(const Problem& p) {
  const PoolParams& pool = pool_of(p);
  const Layout& x = p.input();
  return pool.size == Axes{x.dims[2], x.dims[3], x.dims[4]} && pool.pad_before == Axes{} &&
         pool.dilation == Axes{1, 1, 1} && p[kY].count() == x.dims[0] * x.dims[1];
}

std::vector<Candidate> pool_candidates(const Problem& p, Gpu& gpu) {
  const auto of = [&](decltype(pool_candidates)* list) {
    return deferred([list, p, &gpu] { return list(p, gpu); });
  };
  const bool in_float = p.type() != Type::f64;
  std::vector<Candidate> all{of(global_pool_candidates)};
  if (in_float && p.op == Op::avgpool) all.push_back(of(global_average_candidates));
  const bool compiled = in_float && is_compiled_in(p);
  const bool separates = !compiled && separating_pays(p, gpu.rule());
  if (!compiled) all.push_back(of(disjoint_candidates));
  const Candidate direct = of(in_float ? stencil_candidates : double_pool_candidates);
  all.push_back(of(separable_candidates));
  all.insert(separates ? all.end() : all.end() - 1, direct);
  return all;
}

bool pool_beats_cudnn(const Problem& p, const Rule& rule) {
  if (is_across_rows(p)) return false;
  return (p.op == Op::maxpool && p.pass == Pass::dx) || is_global(p) || is_compiled_in(p) ||
         product(window_of(p).size) >= static_cast<double>(rule.own_pool_taps);
}

}  // namespace dnnshim::impl::tuned
