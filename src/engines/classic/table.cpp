// What cuDNN's classic calls serve.
#include "engines/classic/classic.h"

namespace dnnshim::impl::classic {

std::vector<Candidate> convolution(CudnnHandle& handle, const Problem& problem);
StepPtr pooling(CudnnHandle& handle, const Problem& problem);
StepPtr batchnorm(CudnnHandle& handle, const Problem& problem);
StepPtr bias_gradient(CudnnHandle& handle, const Problem& problem);
StepPtr relu(CudnnHandle& handle, const Problem& problem);
StepPtr softmax(CudnnHandle& handle, const Problem& problem);
StepPtr activation(CudnnHandle& handle, const Problem& problem);
StepPtr lrn(CudnnHandle& handle, const Problem& problem);
StepPtr divnorm(CudnnHandle& handle, const Problem& problem);
StepPtr affinegrid(CudnnHandle& handle, const Problem& problem);
StepPtr gridsample(CudnnHandle& handle, const Problem& problem);
StepPtr elementwise(CudnnHandle& handle, const Problem& problem);
StepPtr reduce(CudnnHandle& handle, const Problem& problem);
StepPtr copy(CudnnHandle& handle, const Problem& problem);
StepPtr fill(CudnnHandle& handle, const Problem& problem);

namespace {

template <StepPtr (*kMake)(CudnnHandle&, const Problem&)>
std::vector<Candidate> one(CudnnHandle& handle, const Problem& p) {
  return {{name_of(p.op), [&handle, p] { return kMake(handle, p); }}};
}

constexpr bool kYields = true;

constexpr Row kRows[] = {
    {Op::conv, Pass::fwd, convolution},
    {Op::conv, Pass::dx, convolution},
    {Op::conv, Pass::dw, convolution},
    {Op::avgpool, Pass::fwd, one<pooling>},
    {Op::avgpool, Pass::dx, one<pooling>},
    // Our max pooling fixes what cuDNN leaves open: ties, NaN and infinity.
    {Op::maxpool, Pass::fwd, one<pooling>, kYields},
    {Op::maxpool, Pass::dx, one<pooling>, kYields},
    {Op::batchnorm, Pass::infer, one<batchnorm>},
    {Op::batchnorm, Pass::train, one<batchnorm>},
    {Op::batchnorm, Pass::bwd, one<batchnorm>},
    {Op::bias, Pass::fwd, nullptr},  // as copies
    {Op::bias, Pass::db, one<bias_gradient>},
    {Op::relu, Pass::fwd, one<relu>},
    {Op::relu, Pass::dx, one<relu>},
    {Op::softmax, Pass::fwd, one<softmax>},
    {Op::softmax, Pass::dx, one<softmax>},
    {Op::logsoftmax, Pass::fwd, one<softmax>},
    {Op::logsoftmax, Pass::dx, one<softmax>},
    {Op::activation, Pass::fwd, one<activation>},
    {Op::activation, Pass::dx, one<activation>},
    {Op::lrn, Pass::fwd, one<lrn>},
    {Op::lrn, Pass::dx, one<lrn>},
    // Our plain kernel is the faster.
    {Op::divnorm, Pass::fwd, one<divnorm>, kYields},
    {Op::divnorm, Pass::dx, one<divnorm>, kYields},
    {Op::affinegrid, Pass::fwd, one<affinegrid>},
    {Op::affinegrid, Pass::dx, one<affinegrid>},
    {Op::gridsample, Pass::fwd, one<gridsample>},
    {Op::elementwise, Pass::fwd, one<elementwise>},
    {Op::reduce, Pass::fwd, one<reduce>},
    {Op::copy, Pass::fwd, one<copy>, kYields},
    {Op::fill, Pass::fwd, one<fill>, kYields},
};

}  // namespace

const Row* row_of(const Problem& p) { return row_for(kRows, p); }

}  // namespace dnnshim::impl::classic
