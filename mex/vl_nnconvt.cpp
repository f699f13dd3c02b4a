#include "convolution.h"

namespace dnnshim::vl {
namespace {

void nnconvt(Call& call, int count, const mxArray* const* arguments) {
  Pair upsample{1, 1};
  Sides crop{};
  int64_t groups = 1;
  const Convolution layer(
      call, count, arguments,
      {option("Upsample", upsample),
       option("Crop", crop),
       {"NumGroups", true, [&](const Value& value) { groups = value.count(); }}});
  const Shape &x = layer.x().shape(), &f = layer.f().shape();
  expect_cells(x);
  if (layer.f().empty()) fail("wrongShape", "F is empty; give filters");
  if (f.count != x.channels) {
    fail("wrongShape", "F has ", f.count, " on its fourth axis; give ", x.channels,
         ", one for each channel of X");
  }
  if (x.channels % groups != 0) {
    fail("wrongShape", "NumGroups is ", groups, "; it must divide the ", x.channels,
         " channels of X");
  }
  const Pair whole{spread(x.height, upsample.vertical, "Upsample") + f.height - 1,
                   spread(x.width, upsample.horizontal, "Upsample") + f.width - 1};
  const Shape y(whole.vertical - crop.top - crop.bottom, whole.horizontal - crop.left - crop.right,
                f.channels * groups, x.count);
  if (y.height < 1 || y.width < 1) {
    fail("wrongShape", "Crop leaves nothing of the ", whole, " cells of Y; give a smaller one");
  }
  layer.run(DNNSHIM_OP_DECONV, y, crop.options().stride(upsample.dims()).groups(groups));
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::nnconvt(call, nrhs, prhs); });
}
