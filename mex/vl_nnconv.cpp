#include "convolution.h"

namespace dnnshim::vl {
namespace {

int64_t groups_of(const Shape& x, const Shape& f) {
  if (x.channels == 0 || x.channels % f.channels != 0) {
    fail("wrongShape", "F has a depth of ", f.channels, ", but X has ", x.channels,
         " channels; give X that many, or a multiple for groups");
  }
  const int64_t groups = x.channels / f.channels;
  if (f.count % groups != 0) {
    fail("wrongShape", "F has ", f.count, " filters, but its depth splits X into ", groups,
         " groups; give a multiple of that");
  }
  return groups;
}

void nnconv(Call& call, int count, const mxArray* const* arguments) {
  Pair stride{1, 1}, dilate{1, 1};
  Sides pad{};
  const Convolution layer(call, count, arguments,
                          {option("Stride", stride), option("Pad", pad), option("Dilate", dilate)});
  const Shape& x = layer.x().shape();
  const bool identity = layer.f().empty();
  if (identity && (dilate.vertical != 1 || dilate.horizontal != 1)) {
    fail("badValue", "Dilate is ", dilate, ", but F is empty; give filters, or a Dilate of 1");
  }
  const Shape f = identity ? Shape(1, 1, 1, x.channels) : layer.f().shape();
  const int64_t groups = identity ? x.channels : groups_of(x, f);
  const Pair reach{spread(f.height, dilate.vertical, "Dilate"),
                   spread(f.width, dilate.horizontal, "Dilate")};
  layer.run(DNNSHIM_OP_CONV, windowed(x, "F", reach, stride, pad, f.count),
            pad.options().stride(stride.dims()).dilation(dilate.dims()).groups(groups));
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::nnconv(call, nrhs, prhs); });
}
