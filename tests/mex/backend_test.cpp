// dnnshim/column_major.hpp and dnnshim/mex.hpp, as the author of a MEX file meets them.
#include <numeric>

#include "dnnshim/mex.hpp"
#include "places.h"

namespace dnnshim::standin {
namespace {

using column_major::Shape;
using Body = std::function<void(mex::Call&, const mxArray**)>;
using Doubles = std::vector<double>;

Outcome call(int outputs, const std::vector<Value>& inputs, const Body& body) {
  static const Body* current = nullptr;
  current = &body;
  const Function function = [](int nlhs, mxArray** plhs, int, const mxArray** prhs) {
    mex::invoke(nlhs, plhs, [&](mex::Call& call) { (*current)(call, prhs); });
  };
  return standin::call(function, outputs, inputs);
}

TEST(Shapes, FoldAndAreChecked) {
  const std::ptrdiff_t extents[] = {5, 4, 3, 2, 7}, huge[] = {1LL << 40, 0, 1LL << 40},
                       negative[] = {2, -1};
  EXPECT_EQ(Shape::of(extents, 1).text(), "5x1x1x1");
  EXPECT_EQ(Shape::of(extents, 5).text(), "5x4x3x14");
  EXPECT_EQ(Shape(1LL << 33, 2, 3).size(), 6LL << 33);
  EXPECT_EQ(Shape::of(Shape(5, 4, 3, 2).dims()), Shape(5, 4, 3, 2));
  EXPECT_THROW(Shape::of(huge, 3), Error);
  EXPECT_THROW(Shape::of(negative, 2), Error);
  EXPECT_THROW(Shape::of(Dims{1, 2, 3}), Error);
}

class Backend : public Places {};
DNNSHIM_IN_EVERY_PLACE(Backend);

// x is [1 4; 2 5; 3 6] and the filter [1; 10]. With a row of zeros on top and a column on the
// right, every second row of the result is [10 40 0; 32 65 0].
template <class T>
void convolve_in_place(const Handle& handle) {
  const Shape x_shape(3, 2), f_shape(2, 1);
  const Array<T> x(handle, 6, {1, 2, 3, 4, 5, 6}), f(handle, 2, {1, 10}), y(handle, 6);
  const Tensor input = column_major::tensor(x.data(), x_shape),
               filter = column_major::tensor(f.data(), f_shape);
  EXPECT_EQ(input.data(), x.data());
  const Options options = column_major::padded(1, 0, 0, 1).stride(column_major::axes(2, 1));
  const Shape y_shape = Shape::of(output_dims(DNNSHIM_OP_CONV, input, filter, options));
  ASSERT_EQ(y_shape.text(), "2x3x1x1");
  handle.run(conv(input, filter, column_major::tensor(y.data(), y_shape), options));
  EXPECT_EQ(y.download(), (std::vector<T>{10, 32, 40, 65, 0, 0}));
}

TEST_P(Backend, ViewsPointersAsColumnMajor) {
  (is_single() ? convolve_in_place<float>
               : convolve_in_place<double>)(Handle(place() == "cpu" ? "cpu" : "cuda"));
}

TEST_P(Backend, RunsWhereTheArraysAreWithoutACopy) {
  const Outcome outcome =
      call(2, {array({2, 1, 2}, {-1, 2, 3, -4})}, [](mex::Call& call, const mxArray** in) {
        const mex::Array& x = call.input(in[0], "X");
        EXPECT_EQ(call.handle().info().isGpu != 0, place() != "cpu");
        if (place() == "cpu") {
          EXPECT_EQ(x.tensor().data(), mxGetData(in[0]));
        } else if (place() == "gpuArray") {
          const mxGPUArray* const on_gpu = mxGPUCreateFromMxArray(in[0]);
          EXPECT_EQ(x.tensor().data(), mxGPUGetDataReadOnly(on_gpu));
          mxGPUDestroyGPUArray(on_gpu);
        }
        call.run(copy(x, call.output(0, x.shape())).blend(2, 0));
        call.run(copy(x, call.output(2, x.shape())));
      });
  ASSERT_EQ(outcome.outputs.size(), 2U) << outcome.message;
  EXPECT_EQ(outcome.outputs[0].values, (Doubles{-2, 4, 6, -8}));
  EXPECT_EQ(outcome.outputs[0].on_gpu, place() == "gpuArray");
  EXPECT_EQ(outcome.outputs[1].extents, (std::vector<mwSize>{0, 0}));
  EXPECT_EQ(outcome.outputs[1].type, outcome.outputs[0].type);
}

template <class T>
void take_turns(mex::Call& call, const mxArray** in) {
  const mex::Array& x = call.input(in[0], "X");
  mex::Array& y = call.output(0, x.shape());
  call.run(copy(x, y));
  y.modify<T>()[0] += x.read<T>()[1];
  call.run(copy(x, y).blend(100, 1));
  y.modify<T>()[1] += 5;
}

TEST_P(Backend, KeepsTheHostAndTheDeviceInStep) {
  const Outcome outcome =
      call(1, {array({2, 1}, {1, 2})}, is_single() ? take_turns<float> : take_turns<double>);
  ASSERT_EQ(outcome.identifier, "") << outcome.message;
  EXPECT_EQ(outcome.outputs[0].values, (Doubles{103, 207}));
}

// The stand-in leaves by longjmp and counts what is still alive.
TEST_P(Backend, RaisesErrorsAfterTheDestructors) {
  const auto raised = [](const std::function<void(mex::Call&, const mex::Array&)>& fault) {
    const auto witness = std::make_shared<int>();
    const Outcome outcome =
        call(1, {array({2, 1}, {1, 2})}, [&](mex::Call& call, const mxArray** in) {
          const std::vector<std::shared_ptr<int>> held{witness};
          const mex::Array& x = call.input(in[0], "X");
          call.run(copy(x, call.output(0, x.shape())));
          fault(call, x);
        });
    EXPECT_EQ(witness.use_count(), 1);
    return outcome.identifier + " " + outcome.message.substr(0, 10);
  };
  EXPECT_EQ(raised([](auto&, auto&) { throw mex::Error("my:own", "100%s"); }), "my:own 100%s");
  EXPECT_EQ(raised([](auto&, auto&) { throw std::bad_alloc(); }), "dnnshim:outOfMemory out of mem");
  EXPECT_EQ(raised([](auto&, auto&) { throw std::logic_error("oh"); }), "dnnshim:failed oh");
  EXPECT_EQ(raised([](auto&, auto& x) { x.vector(1, 2); }), "dnnshim:wrongShape 2 elements");
  EXPECT_EQ(raised([](auto& call, auto& x) {
              call.run(copy(x, call.temporary({3, 3})));
            }),
            "dnnshim:badArgument dnnshimRun");
}

TEST_P(Backend, NamesABadInput) {
  const Value good = array({1, 1}, {1});
  const auto complaint = [&](const std::function<void(Value&)>& spoil) {
    Value bad = good;
    spoil(bad);
    const Outcome outcome = call(1, {good, bad}, [](mex::Call& call, const mxArray** in) {
      call.input(in[0], "X");
      call.input(in[1], "F");
    });
    EXPECT_EQ(outcome.message.substr(0, 5), "F is ");
    return outcome.identifier;
  };
  EXPECT_EQ(complaint([](Value& v) { v.complex = true; }), "dnnshim:complex");
  EXPECT_EQ(complaint([](Value& v) { v.sparse = true; }), "dnnshim:sparse");
  EXPECT_EQ(complaint([](Value& v) { v.type = mxINT32_CLASS; }), "dnnshim:wrongClass");
  EXPECT_EQ(complaint([](Value& v) { v.type = is_single() ? mxDOUBLE_CLASS : mxSINGLE_CLASS; }),
            "dnnshim:wrongClass");
  if (place() == "cpu") return;
  EXPECT_EQ(complaint([](Value& v) { v.on_gpu = !v.on_gpu; }), "dnnshim:wrongClass");
}

// Notes a mark in the handle, and returns the one that was there.
int64_t exchange_mark(const Value& x, int64_t mark) {
  int64_t found = -1;
  const Outcome outcome = call(1, {x}, [&](mex::Call& call, const mxArray** in) {
    call.input(in[0], "X");
    check(dnnshimGetSetting(call.handle(), DNNSHIM_SETTING_PLAN_CACHE_SIZE, &found));
    call.handle().set(DNNSHIM_SETTING_PLAN_CACHE_SIZE, mark);
  });
  EXPECT_EQ(outcome.message, "");
  return found;
}

TEST_P(Backend, KeepsItsHandleUntilCleared) {
  const Value x = array({1, 1}, {1});
  const int64_t fresh = exchange_mark(x, 7);
  EXPECT_EQ(exchange_mark(x, 8), 7);
  clear_mex();
  EXPECT_EQ(exchange_mark(x, 9), fresh);
}

TEST(Backend_on_gpu, TakesANewHandleAfterAReset) {
  if (!gpu_absence().empty()) GTEST_SKIP() << gpu_absence();
  Value x{1};
  x.on_gpu = true;
  const int64_t fresh = exchange_mark(x, 7);
  void* const reset = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDevicePrimaryCtxReset");
  ASSERT_EQ(reinterpret_cast<int (*)(int)>(reset)(0), 0);
  EXPECT_EQ(exchange_mark(x, 8), fresh);
  EXPECT_EQ(exchange_mark(x, 9), 8);
  clear_mex();
}

}  // namespace
}  // namespace dnnshim::standin
