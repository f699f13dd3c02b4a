#include <cmath>

#include "arguments.h"

namespace dnnshim::vl {
namespace {

void nnnormalize(Call& call, int count, const mxArray* const* arguments) {
  const mxArray* const gradient =
      read_arguments(call, count, arguments, {{"X", "PARAM"}, 1, 1, {}});
  const Array& x = call.input(arguments[0], "X");
  const std::vector<double> param =
      Value(arguments[1], "PARAM").finite({4}, "[N KAPPA ALPHA BETA]");
  if (param[0] < 1)
    fail("badValue", "PARAM has a window of ", param[0], " channels; give at least 1");
  // A wider window holds no more channels.
  const double window =
      std::min(std::trunc(param[0]), 2 * static_cast<double>(x.shape().channels) + 1);
  // ALPHA multiplies a sum where the op takes a mean, and an even window reaches ahead.
  const LrnConstants constants(static_cast<int64_t>(window), param[2] * window, param[3], param[1]);
  if (gradient == nullptr)
    return call.run(lrn(x, call.output(0, x.shape()), constants, Options().flip()));

  const Array& dy = call.input(gradient, "DZDY");
  expect_gradient(dy, x.shape());
  call.run(lrn_dx(x, dy, call.output(0, x.shape()), constants, Options().flip()));
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::nnnormalize(call, nrhs, prhs); });
}
