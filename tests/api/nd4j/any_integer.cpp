// One piece of calling code, with no cast, for each type that a library may keep its sizes in.
#include <cstddef>
#include <cstdio>

#pragma GCC diagnostic error "-Wconversion"
#pragma GCC diagnostic error "-Wsign-conversion"

#include "dnnshim/nd4j.hpp"

namespace {

using dnnshim::nd4j::Call;
using dnnshim::nd4j::ShapeInfo;

template <class Size>
bool averages(const dnnshim::Handle& handle, Size stride) {
  const Size height = 2, width = 4;
  const Size x_info[] = {4, 1, 1, height, width, 8, 8, width, 1, 8192, 1, 'c'};
  const std::vector<Size> y_extents = {1, 1, 1, 2};
  const std::vector<Size> arguments = {height, 2, stride, 2, 0, 0, 1, 1, 0, 0};
  const std::vector<float> x = {1, 3, 5, 7, 3, 5, 7, 9};
  std::vector<float> y(2);
  Call("avgpool2d")
      .input(x.data(), x_info)
      .output(y.data(), ShapeInfo::packed(DNNSHIM_DATA_FLOAT, y_extents))
      .iargs(arguments)
      .run(handle);

  const ShapeInfo same =
      ShapeInfo::strided(DNNSHIM_DATA_FLOAT, {1, 1, height, width}, {8, 8, width, 1});
  const std::vector<ShapeInfo> shapes = Call("avgpool2d")
                                            .input(nullptr, same)
                                            .iargs({height, 2, stride, 2, 0, 0, 1, 1, 0, 0})
                                            .output_shapes();
  return y == std::vector<float>{3, 7} && shapes.at(0).extents() == y_extents;
}

template <class Size>
bool rejects(const dnnshim::Handle& handle, Size stride) {
  try {
    averages(handle, stride);
  } catch (const dnnshim::Error& error) {
    return error.status() == DNNSHIM_STATUS_BAD_PARAM;
  }
  return false;
}

}  // namespace

int main() try {
  const dnnshim::Handle handle("cpu");
  const bool right = averages<int>(handle, 2) && averages<long>(handle, 2) &&
                     averages<long long>(handle, 2) && averages<size_t>(handle, 2) &&
                     averages<ptrdiff_t>(handle, 2);
  // Cut down to 32 bits, each of these would be 2.
  const bool checked = rejects(handle, (1L << 32) + 2) && rejects(handle, (1LL << 62) + 2) &&
                       rejects(handle, (size_t{1} << 63) + 2) &&
                       rejects(handle, 2 - (ptrdiff_t{1} << 32));
  return right && checked ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
