#include "arguments.h"

namespace dnnshim::vl {
namespace {

// The images of `array` that are number `member` in each group of `size`.
Tensor every(const Array& array, int64_t size, int64_t member) {
  const Shape& s = array.shape();
  const int64_t image = s.height * s.width * s.channels;
  const Tensor first = array.vector(member * image, image);
  return Tensor(first.data(), first.type(), {s.count / size, s.channels, s.width, s.height},
                {size * image, s.height * s.width, s.height, 1});
}

// A grid's two coordinates are its channels. The vertical one comes first, and that is the last
// axis.
Tensor every_grid(const Array& grid, int64_t size, int64_t member) {
  const Tensor t = every(grid, size, member);
  const Shape& s = grid.shape();
  return Tensor(t.data(), t.type(), {s.count / size, 2, s.channels, s.width},
                {size * 2 * s.width * s.channels, 1, 2 * s.width, 2});
}

void nnbilinearsampler(Call& call, int count, const mxArray* const* arguments) {
  const mxArray* const gradient = read_arguments(call, count, arguments, {{"X", "GRID"}, 1, 2, {}});
  const Array& x = call.input(arguments[0], "X");
  const Array& grid = call.input(arguments[1], "GRID");
  const Shape& places = grid.shape();
  const int64_t images = x.shape().count;
  if (places.height != 2)
    fail("wrongShape", "GRID is ", places.text(),
         "; give 2 x Ho x Wo x No, with the two coordinates first");
  if (images == 0 ? places.count != 0 : places.count % images != 0)
    fail("wrongShape", "GRID has ", places.count, " grids; give a multiple of the ", images,
         " images of X");
  // Each image has this many grids, one after another.
  const int64_t size = images == 0 ? 0 : places.count / images;
  const Shape result(places.width, places.channels, x.shape().channels, places.count);
  const Options options = Options().align_corners();
  if (gradient == nullptr) {
    const Array& y = call.output(0, result);
    for (int64_t i = 0; i < size; ++i)
      call.run(grid_sample(x, every_grid(grid, size, i), every(y, size, i), options));
    return;
  }

  const Array& dy = call.input(gradient, "DZDY");
  expect_gradient(dy, result);
  const Array& dx = call.output(0, x.shape());
  if (size == 0) call.run(fill(dx, 0));
  for (int64_t i = 0; i < size; ++i)
    call.run(grid_sample_dx(every(dy, size, i), every_grid(grid, size, i), dx, options)
                 .blend(1, i > 0 ? 1 : 0));
  if (!call.wants(1)) return;
  const Array& dgrid = call.output(1, places);
  for (int64_t i = 0; i < size; ++i)
    call.run(grid_sample_dgrid(x, every_grid(grid, size, i), every(dy, size, i),
                               every_grid(dgrid, size, i), options));
}

}  // namespace
}  // namespace dnnshim::vl

extern "C" DNNSHIM_API void mexFunction(int nlhs, mxArray* plhs[], int nrhs,
                                        const mxArray* prhs[]) {
  dnnshim::mex::invoke(nlhs, plhs,
                       [&](auto& call) { dnnshim::vl::nnbilinearsampler(call, nrhs, prhs); });
}
