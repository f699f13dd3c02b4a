// The C++ layer under its oldest standard, with the sizes that old code has.
#include <array>
#include <cstdio>

#include "dnnshim/dnnshim.hpp"

template class dnnshim::Array<dnnshim::Half>;
template class dnnshim::Rnn<dnnshim::Half>;

int main() try {
  const dnnshim::Handle handle("cpu");
  const std::array<size_t, 3> extents = {{1, 1, 4}};
  const dnnshim::Array<float> x(handle, extents, std::vector<float>{1, 3, 5, 9});
  const dnnshim::Array<float> y(handle, {1, 1L, 2U});
  dnnshim::Plan(handle, dnnshim::avgpool(x, y, dnnshim::Options().window(2))).run();
  const dnnshim::PoolingDescriptor pooling(DNNSHIM_POOLING_MAX, 2, 0, 2);
  const bool same_shape = pooling.output_dims(dnnshim::TensorDescriptor(x.tensor())) == y.dims();
  return same_shape && y.download() == std::vector<float>{2, 7} ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
