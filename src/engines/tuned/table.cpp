// What the tuned kernels serve. The cuda engine has a plain kernel behind each.
#include <algorithm>

#include "core/checked.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

std::vector<Candidate> relu_candidates(const Problem& p, Gpu& gpu) {
  return p.scaling.is_default() ? channel_candidates(p, gpu) : std::vector<Candidate>();
}

struct Row {
  Op op;
  Pass pass;
  std::vector<Candidate> (*candidates)(const Problem&, Gpu&);
  bool takes_f64 = false;
  bool (*beats_cudnn)(const Problem&, const Rule&) = nullptr;  // null: always
};

constexpr Row kRows[] = {
    {Op::conv, Pass::fwd, conv_candidates, false, conv_beats_cudnn},
    {Op::conv, Pass::dx, conv_candidates, false, conv_beats_cudnn},
    {Op::conv, Pass::dw, conv_candidates, false, conv_beats_cudnn},
    {Op::avgpool, Pass::fwd, pool_candidates, true, pool_beats_cudnn},
    {Op::avgpool, Pass::dx, pool_candidates, true, pool_beats_cudnn},
    {Op::maxpool, Pass::fwd, pool_candidates, true, pool_beats_cudnn},
    {Op::maxpool, Pass::dx, pool_candidates, true, pool_beats_cudnn},
    {Op::reduce, Pass::fwd, reduce_candidates, true},
    {Op::batchnorm, Pass::infer, channel_candidates},
    {Op::batchnorm, Pass::train, channel_candidates},
    {Op::batchnorm, Pass::bwd, channel_candidates},
    {Op::bias, Pass::fwd, channel_candidates},
    {Op::bias, Pass::db, channel_candidates},
    {Op::relu, Pass::fwd, relu_candidates},
    {Op::activation, Pass::fwd, activation_candidates},
    {Op::activation, Pass::dx, activation_candidates},
    {Op::elementwise, Pass::fwd, arithmetic_candidates},
    {Op::dropout, Pass::fwd, dropout_candidates},
    {Op::dropout, Pass::dx, dropout_candidates},
    {Op::lrn, Pass::fwd, lrn_candidates},
    {Op::lrn, Pass::dx, lrn_candidates},
    {Op::gridsample, Pass::fwd, sampler_candidates},
    {Op::gridsample, Pass::dw, sampler_candidates},
    {Op::scatter, Pass::dx, sampler_candidates},
    {Op::copy, Pass::fwd, copy_candidates},
    {Op::fill, Pass::fwd, copy_candidates},
    {Op::fold, Pass::fwd, fold_candidates},
    {Op::fold, Pass::dx, fold_candidates},
};

}  // namespace

std::vector<Candidate> candidates(const Problem& p, Gpu& gpu) {
  const Row* const row = row_for(kRows, p);
  if (row == nullptr || p.has_wide_bias() || p.has_residual() || p.is_widened(kW)) return {};
  for (const Layout& tensor : p.tensors) {
    if (tensor.present() && ((tensor.type == Type::f64 && !row->takes_f64) || tensor.count() == 0))
      return {};
  }
  return row->candidates(p, gpu);
}

void append_new(std::vector<Candidate>& all, std::vector<Candidate> more) {
  for (Candidate& candidate : more) {
    const auto same = [&](const Candidate& other) { return other.name == candidate.name; };
    if (std::none_of(all.begin(), all.end(), same)) all.push_back(std::move(candidate));
  }
}

Operand operand_of(const Layout& t) {
  return {nullptr,
          t.strides[0],
          t.strides[1],
          {narrow(t.strides[2]), narrow(t.strides[3]), narrow(t.strides[4])}};
}

bool has_narrow_offsets(const Problem& p) {
  return std::all_of(p.tensors.begin(), p.tensors.end(), [](const Layout& tensor) {
    return !tensor.present() || std::max(tensor.count(), tensor.span()) < INT32_MAX - (1 << 16);
  });
}

bool beats_cudnn(const Problem& p, const Rule& rule) {
  const Row* const row = row_for(kRows, p);
  return row != nullptr && (row->beats_cudnn == nullptr || row->beats_cudnn(p, rule));
}

}  // namespace dnnshim::impl::tuned
