#include <cmath>

#include "arguments.h"

namespace dnnshim::vl {
namespace {

// On the host, MatConvNet passes no gradient through a window whose maximum is -Inf.
template <class T>
void spare_lowest(const Array& x, Array& dx) {
  const T* const values = x.read<T>();
  T* const gradient = dx.modify<T>();
  for (std::ptrdiff_t i = 0; i < x.size(); ++i) {
    if (values[i] == -INFINITY) gradient[i] = 0;
  }
}

void nnpool(Call& call, int count, const mxArray* const* arguments) {
  Pair stride{1, 1};
  Sides pad{};
  bool average = false;
  const mxArray* const gradient =
      read_arguments(call, count, arguments,
                     {{"X", "POOL"},
                      1,
                      1,
                      {option("Stride", stride), option("Pad", pad), pooling_method(average)}});
  const Array& x = call.input(arguments[0], "X");
  const Pair window = Value(arguments[1], "POOL").pair();
  const Pair widest{std::max(pad.top, pad.bottom), std::max(pad.left, pad.right)};
  if (widest.vertical >= window.vertical || widest.horizontal >= window.horizontal) {
    fail("badValue", "Pad reaches ", widest, "; keep it smaller than POOL, which is ", window);
  }
  const Shape y = windowed(x.shape(), "POOL", window, stride, pad, x.shape().channels);
  const Options options =
      pad.options().window(window.dims()).stride(stride.dims()).skip_nan(!average);
  if (gradient == nullptr)
    return call.run((average ? avgpool : maxpool)(x, call.output(0, y), options));

  const Array& dy = call.input(gradient, "DZDY");
  expect_gradient(dy, y);
  Array& dx = call.output(0, x.shape());
  if (average) return call.run(avgpool_dx(dy, dx, options));
  call.run(maxpool_dx(x, dy, dx, options));
  if (call.has_gpu_arrays()) return;
  (call.type() == DNNSHIM_DATA_FLOAT ? spare_lowest<float> : spare_lowest<double>)(x, dx);
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::nnpool(call, nrhs, prhs); });
}
