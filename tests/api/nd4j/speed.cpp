// The host time of a repeated libnd4j call, beside that of the plain ops that do its work.
// The arrays are tiny, so that the device keeps up. DNNSHIM_DEVICE chooses the device.
#include <chrono>
#include <cstdio>
#include <functional>

#include "dnnshim/nd4j.hpp"

namespace {

using namespace dnnshim;
using Arrays = std::vector<const Array<float>*>;

// The ways take turns, and each keeps its best batch, so that other work on the machine drops out.
std::vector<double> microseconds(const Handle& handle,
                                 const std::vector<std::function<void()>>& ways) {
  constexpr int kBatches = 200, kCalls = 20;
  std::vector<double> best(ways.size(), 1e30);
  for (int batch = 0; batch < kBatches; ++batch) {
    for (size_t way = 0; way < ways.size(); ++way) {
      handle.synchronize();
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < kCalls; ++i) ways[way]();
      const std::chrono::duration<double, std::micro> took =
          std::chrono::steady_clock::now() - start;
      best[way] = std::min(best[way], took.count() / kCalls);
    }
  }
  return best;
}

void compare(const Handle& handle, const char* op, const Arrays& inputs, const Arrays& outputs,
             const nd4j::Ints& iargs, const std::vector<double>& targs,
             const std::vector<Op>& plain) {
  std::vector<nd4j::ShapeInfo> shapes;
  std::vector<dnnshimNd4jArray_t> arrays;
  shapes.reserve(inputs.size() + outputs.size());
  for (const Arrays* list : {&inputs, &outputs}) {
    for (const Array<float>* array : *list) {
      shapes.push_back(nd4j::ShapeInfo::packed(DNNSHIM_DATA_FLOAT, array->dims()));
      arrays.push_back({array->data(), shapes.back().data()});
    }
  }
  std::vector<dnnshimOp_t> described(plain.size());
  std::transform(plain.begin(), plain.end(), described.begin(), std::mem_fn(&Op::c));

  const auto direct = [&] {
    for (const dnnshimOp_t& one : described) check(dnnshimRun(handle, &one));
  };
  const auto from_c = [&] {
    check(dnnshimNd4jRun(handle, op, arrays.data(), inputs.size(), &arrays[inputs.size()],
                         outputs.size(), iargs.data(), iargs.size(), targs.data(), targs.size()));
  };
  // Described anew each time, as a platform helper does.
  const auto from_cxx = [&] {
    nd4j::Call call(op);
    for (size_t i = 0; i < arrays.size(); ++i) {
      i < inputs.size() ? call.input(arrays[i].data, arrays[i].shapeInfo)
                        : call.output(arrays[i].data, arrays[i].shapeInfo);
    }
    call.iargs(iargs).targs(targs).run(handle);
  };
  const std::vector<double> us = microseconds(handle, {direct, from_c, from_cxx});
  std::printf("%-22s %8.2f %+12.2f %+14.2f\n", op, us[0], us[1] - us[0], us[2] - us[0]);
}

}  // namespace

int main() try {
  const Handle handle;
  const auto ones = [&](const Dims& dims) {
    Array<float> array(handle, dims);
    array.upload(std::vector<float>(array.size(), 1));
    return array;
  };
  const Dims image{1, 2, 2, 2}, cell{1, 2, 1, 1}, filter{2, 2, 2, 2};
  const Array<float> x = ones(image), dx = ones(image), x2 = ones(image), y = ones(cell);
  const Array<float> w = ones(filter), dw = ones(filter);
  const Array<float> a = ones(2), b = ones(2), c = ones(2), d = ones(2);
  const Array<float> da = ones(2), db = ones(2), dc = ones(2), dd = ones(2);
  const nd4j::Ints convolving{2, 2, 1, 1, 0, 0, 1, 1, 0, 0, 1},
      pooling{2, 2, 2, 2, 0, 0, 1, 1, 0, 0};
  const Options window = Options().window(2);

  std::printf("%s, microseconds a call\n%-22s %8s %12s %14s\n", handle.info().name, "op", "plain",
              "added in C", "added in C++");
  compare(handle, "conv2d", {&x, &w, &b}, {&y}, convolving, {}, {conv(x, w, y).bias(b)});
  compare(handle, "conv2d_bp", {&x, &w, &b, &y}, {&dx, &dw, &db}, convolving, {},
          {conv_dx(y, w, dx), conv_dw(x, y, dw), bias_db(y, db)});
  compare(handle, "avgpool2d", {&x}, {&y}, pooling, {}, {avgpool(x, y, window)});
  compare(handle, "maxpool2d_bp", {&x, &y}, {&dx}, pooling, {},
          {maxpool_dx(x, y, dx, Options(window).skip_nan())});
  compare(handle, "batchnorm", {&x, &a, &b, &c, &d}, {&dx}, {1, 1, 1}, {1e-5},
          {batchnorm_infer(x, c, d, a, b, dx)});
  // Copies stand in for inverting the variance and for the two gradients that are zero.
  const Array<float> r = ones(2);
  compare(
      handle, "batchnorm_bp", {&x, &a, &b, &c, &d, &x2}, {&dx, &da, &db, &dc, &dd}, {1, 1, 1},
      {1e-5},
      {copy(b, r), batchnorm_backward(x, x2, c, dx, dc, dd).saved(a, r), copy(a, da), copy(a, db)});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
