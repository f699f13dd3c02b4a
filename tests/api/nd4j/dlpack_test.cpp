// Where DLPack's own header is installed, this is compiled against that.
#if !__has_include(<dlpack/dlpack.h>)
#include "api/dlpack_abi.h"
#endif

#include "arrays.h"
#include "dnnshim/dlpack.hpp"

namespace dnnshim::test {
namespace {

// The real header has enums for these.
void set_device(DLTensor& tensor, int type, int id) {
  tensor.device.device_type = static_cast<decltype(tensor.device.device_type)>(type);
  tensor.device.device_id = id;
}

class DLPack : public OnEveryDevice {};

TEST_P(DLPack, AnOpRunsOnTheMemoryOfATransposedView) {
  const Array<float> memory(handle(), 7, {0, 1, 2, 3, 4, 5, 6}), y(handle(), {3, 2});
  int64_t shape[] = {3, 2}, strides[] = {1, 3};
  DLTensor view{};
  view.data = memory.data();
  set_device(view, handle().info().isGpu != 0 ? 2 : 1, 0);
  view.ndim = 2;
  view.dtype = {2, 32, 1};
  view.shape = shape;
  view.strides = strides;
  view.byte_offset = sizeof(float);

  const Tensor x = from_dlpack(handle(), view);
  EXPECT_EQ(x.data(), memory.data() + 1);
  const DLTensor out = to_dlpack(handle(), y);
  EXPECT_EQ(out.device.device_type, view.device.device_type);
  handle().run(copy(x, from_dlpack(handle(), out)));
  EXPECT_EQ(y.download(), (Floats{1, 4, 2, 5, 3, 6}));

  view.strides = nullptr;
  EXPECT_EQ(from_dlpack(handle(), view).strides(), (Dims{2, 1}));
  view.ndim = 0;
  view.shape = nullptr;
  EXPECT_EQ(from_dlpack(handle(), view).dims(), Dims{1});
  set_device(view, 2, 7);
  EXPECT_THROWS(from_dlpack(handle(), view), BAD_PARAM, "'cuda:7'", "the handle is on");
}

ON_EVERY_DEVICE(DLPack);

TEST(DLPackTypes, GoBothWays) {
  const Handle handle("cpu");
  for (const auto& [type, code, bits] : {std::tuple{DNNSHIM_DATA_FLOAT, 2, 32},
                                         {DNNSHIM_DATA_DOUBLE, 2, 64},
                                         {DNNSHIM_DATA_HALF, 2, 16},
                                         {DNNSHIM_DATA_BFLOAT16, 4, 16}}) {
    const Tensor tensor(nullptr, type, {2, 3, 4}, DNNSHIM_TENSOR_NHWC);
    const DLTensor out = to_dlpack(handle, tensor);
    EXPECT_EQ(out.dtype.code, code);
    EXPECT_EQ(out.dtype.bits, bits);
    EXPECT_EQ(Dims(out.strides, out.strides + out.ndim), (Dims{12, 1, 3}));
    EXPECT_EQ(from_dlpack(handle, out).type(), type);
  }
}

TEST(DLPackErrors, LeaveTheTensorAlone) {
  const Handle handle("cpu");
  const Tensor tensor(nullptr, DNNSHIM_DATA_FLOAT, {2, 3});
  dnnshimTensor_t out{};
  const auto spoilt = [&](const std::function<void(DLTensor&)>& spoil) {
    DLTensor given = to_dlpack(handle, tensor);
    spoil(given);
    return dnnshimTensorFromDLPack(handle, &given, &out);
  };
  EXPECT_FAILS(spoilt([](DLTensor& t) { t.dtype.code = 0; }), NOT_SUPPORTED, "type code 0",
               "kDLFloat");
  EXPECT_FAILS(spoilt([](DLTensor& t) { t.dtype.lanes = 4; }), NOT_SUPPORTED, "4 lanes");
  EXPECT_FAILS(spoilt([](DLTensor& t) { set_device(t, 10, 0); }), NOT_SUPPORTED, "device type 10");
  EXPECT_FAILS(spoilt([](DLTensor& t) { t.ndim = 9; }), BAD_PARAM, "rank is 9");
  EXPECT_FAILS(spoilt([](DLTensor& t) { t.shape = nullptr; }), BAD_PARAM, "extents is null");
  EXPECT_FAILS(spoilt([](DLTensor& t) { t.byte_offset = UINT64_MAX; }), BAD_PARAM, "byte_offset");
  EXPECT_FAILS(dnnshimTensorFromDLPack(handle, nullptr, &out), BAD_PARAM, "DLTensor is null");
  EXPECT_EQ(out.rank, 0);
}

}  // namespace
}  // namespace dnnshim::test
