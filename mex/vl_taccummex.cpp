#include "arguments.h"

namespace dnnshim::vl {
namespace {

void taccum(Call& call, int count, const mxArray* const* arguments) {
  bool in_place = false;
  if (read_arguments(call, count, arguments,
                     {{"ALPHA", "A", "BETA", "B"}, 1, 1, {flag("InPlace", in_place)}}) != nullptr)
    fail("wrongClass", "argument 5, where an option's name belongs, is not text");
  const double alpha = Value(arguments[0], "ALPHA").factor(),
               beta = Value(arguments[2], "BETA").factor();
  const Array& a = call.input(arguments[1], "A");
  const Array& b = call.input(arguments[3], "B");
  expect_count(b, "B", a.size(), "as A has");
  if (in_place) {
    // A host array may share its memory with other variables.
    if (!call.has_gpu_arrays())
      fail("wrongClass",
           "InPlace is for a gpuArray, and A is not one; leave it out, and take the result");
    return call.run(copy(b.vector(), a.vector()).blend(beta, alpha));
  }
  const Array& sum = call.output_like(0, a);
  call.run(copy(a.vector(), sum.vector()).blend(alpha, 0));
  call.run(copy(b.vector(), sum.vector()).blend(beta, 1));
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::taccum(call, nrhs, prhs); });
}
