#include <cmath>

#include "arguments.h"

namespace dnnshim::vl {
namespace {

constexpr int64_t kRegionValues = 5;

// A 2 x 3 matrix, by columns, that takes [u; v; 1] to cells.
using Transform = std::vector<double>;

Transform transform_of(const Value& value) {
  Transform given = value.finite({1, 2, 6}, "one scale, two, or a 2 x 3 matrix");
  if (given.size() == 6) return given;
  return {given.front(), 0, 0, given.back(), 1 - given.front(), 1 - given.back()};
}

// From [t u0 v0 u1 v1], counted from 1, to the op's regions. Its columns are MATLAB's rows, v.
template <class T>
void translate(const Array& rois, const Transform& t, int64_t images, Array& regions) {
  const T* from = rois.read<T>();
  T* to = regions.modify<T>();
  for (int64_t k = 0; k < rois.size() / kRegionValues;
       ++k, from += kRegionValues, to += kRegionValues) {
    to[0] = std::max<T>(std::min(std::trunc(from[0]), static_cast<T>(images)), 1) - 1;
    for (const int corner : {1, 3}) {
      const double u = from[corner], v = from[corner + 1];
      to[corner] = std::round(static_cast<T>(t[1] * u + t[3] * v + t[5])) - 1;
      to[corner + 1] = std::round(static_cast<T>(t[0] * u + t[2] * v + t[4])) - 1;
    }
    if (!std::all_of(to, to + kRegionValues, [](T value) { return std::isfinite(value); }))
      fail("badValue", "region ", k + 1, " of ROIS has NaN or Inf; give finite numbers");
  }
}

void nnroipool(Call& call, int count, const mxArray* const* arguments) {
  Pair tiles{1, 1};
  bool average = false;
  Transform transform{1, 0, 0, 1, 0, 0};
  const Option mapping{"Transform", true,
                       [&](const Value& value) { transform = transform_of(value); }};
  const mxArray* const gradient = read_arguments(
      call, count, arguments,
      {{"X", "ROIS"}, 1, 1, {pooling_method(average), option("Subdivisions", tiles), mapping}});
  const Array& x = call.input(arguments[0], "X");
  const Array& rois = call.input(arguments[1], "ROIS");
  const Array* const dy = gradient != nullptr ? &call.input(gradient, "DZDY") : nullptr;
  if (rois.empty() || rois.size() % kRegionValues != 0)
    fail("wrongShape", "ROIS is ", rois.shape().text(), "; give 5 x K, with at least one region");
  const Shape y(tiles.vertical, tiles.horizontal, x.shape().channels, rois.size() / kRegionValues);
  if (dy != nullptr) expect_gradient(*dy, y);

  Array& translated = call.temporary(rois.shape());
  (call.type() == DNNSHIM_DATA_FLOAT ? translate<float> : translate<double>)(rois, transform,
                                                                             x.shape().count,
                                                                             translated);
  const Tensor regions(translated.tensor().data(), call.type(), {y.count, kRegionValues});
  call.run(dy == nullptr ? roi_pool(x, regions, call.output(0, y), 1, average)
                         : roi_pool_dx(x, regions, *dy, call.output(0, x.shape()), 1, average));
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs, [&](auto& call) { dnnshim::vl::nnroipool(call, nrhs, prhs); });
}
