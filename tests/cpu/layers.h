// A pass of each op, large enough to be shared between threads.
#pragma once

#include <cmath>

#include "dnnshim/dnnshim.hpp"

namespace dnnshim::test {

// Returns every result, one after another.
template <class T>
std::vector<T> run_layers(const Handle& handle,
                          dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW) {
  const auto filled = [&](const Dims& dims) {
    Array<T> array(handle, dims, dims.size() > 1 ? format : DNNSHIM_TENSOR_NCHW);
    for (size_t i = 0; i < array.size(); ++i)
      array.data()[i] = std::sin(static_cast<T>(i * i % 1009));
    return array;
  };
  const Dims shape{4, 32, 45, 43};
  const Array<T> x = filled(shape), y = filled(shape), dx = filled(shape), b = filled(32),
                 db = filled(32);
  const Array<T> w = filled({32, 32, 3, 3}), dw = filled(w.dims());
  const Options same = Options().pad(1), pool = Options().window(3).stride(1).pad(1);
  std::vector<T> results;
  const auto run = [&](const Op& op, const Array<T>& result) {
    handle.run(op);
    results.insert(results.end(), result.data(), result.data() + result.size());
  };
  run(conv(x, w, y, same).blend(0.3, 0.7).bias(b), y);
  run(conv_dx(y, w, dx, same), dx);
  run(conv_dw(x, y, dw, same), dw);
  run(batchnorm_train(dx, b, b, y), y);
  run(batchnorm_backward(x, y, b, dx, {}, db), dx);
  run(bias_db(y, db), db);
  run(maxpool_dx(x, y, dx, pool), dx);
  run(avgpool(x, y, pool).blend(1, 2), y);
  run(relu(x, y).blend(0.3, 0.7), y);
  return results;
}

}  // namespace dnnshim::test
