// What the CPU has faster code for than the plain kernels.
#include "engines/cpu/steps.h"
#include "engines/plain/batchnorm_kernels.h"
#include "engines/plain/pointwise_kernels.h"

namespace dnnshim::impl::host {
namespace {

template <StepPtr (*kMake)(Cpu&, const Problem&)>
std::vector<Candidate> vectorised(Cpu& cpu, const Problem& p) {
  return {{"vectorised", [&cpu, p] { return kMake(cpu, p); }}};
}

constexpr struct {
  Op op;
  Pass pass;
  std::vector<Candidate> (*candidates)(Cpu&, const Problem&);
} kRows[] = {
    {Op::conv, Pass::fwd, conv_candidates},
    {Op::conv, Pass::dx, conv_candidates},
    {Op::conv, Pass::dw, conv_candidates},
    {Op::avgpool, Pass::fwd, vectorised<make_pooling>},
    {Op::avgpool, Pass::dx, vectorised<make_pooling>},
    {Op::maxpool, Pass::fwd, vectorised<make_pooling>},
    {Op::maxpool, Pass::dx, vectorised<make_pooling>},
    {Op::batchnorm, Pass::infer, vectorised<make_pointwise<Pointwise::normalise>>},
    {Op::batchnorm, Pass::train, vectorised<make_channel_sums<BatchNormTraining>>},
    {Op::batchnorm, Pass::bwd, vectorised<make_channel_sums<BatchNormGradient>>},
    {Op::bias, Pass::fwd, vectorised<make_pointwise<Pointwise::add_bias>>},
    {Op::bias, Pass::db, vectorised<make_channel_sums<BiasGradient>>},
    {Op::relu, Pass::fwd, vectorised<make_pointwise<Pointwise::relu>>},
    {Op::relu, Pass::dx, vectorised<make_pointwise<Pointwise::relu>>},
    {Op::lrn, Pass::fwd, vectorised<make_lrn>},
    {Op::lrn, Pass::dx, vectorised<make_lrn>},
    {Op::copy, Pass::fwd, vectorised<make_pointwise<Pointwise::copy>>},
    {Op::fill, Pass::fwd, vectorised<make_pointwise<Pointwise::fill>>},
};

}  // namespace

std::vector<Candidate> fast_candidates(Cpu& cpu, const Problem& p) {
  const auto* const row = row_for(kRows, p);
  return row != nullptr && !p.has_residual() && !p.has_wide_result() ? row->candidates(cpu, p)
                                                                     : std::vector<Candidate>();
}

}  // namespace dnnshim::impl::host
