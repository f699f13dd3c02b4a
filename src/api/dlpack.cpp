// dnnshim/dlpack.h
#include "api/dlpack_abi.h"

#include "api/request.h"
#include "core/checked.h"
#include "dnnshim/dlpack.h"
#include "runtime/driver.h"

using namespace dnnshim::impl;

namespace {

constexpr int32_t kCpu = 1, kCuda = 2, kPinned = 3, kManaged = 13;

struct Encoding {
  dnnshimDataType_t type;
  uint8_t code, bits;
};
constexpr Encoding kEncodings[] = {{DNNSHIM_DATA_FLOAT, 2, 32},
                                   {DNNSHIM_DATA_DOUBLE, 2, 64},
                                   {DNNSHIM_DATA_HALF, 2, 16},
                                   {DNNSHIM_DATA_BFLOAT16, 4, 16}};

decltype(DLTensor::device) device_of(dnnshimHandle_t handle) {
  Device& device = context_of(handle).device();
  if (!device.is_gpu()) return {kCpu, 0};
  const DeviceScope scope(device);
  const Driver& driver = Driver::get();
  int index = 0;
  driver.check(driver.context_device(&index), "asking for the handle's GPU");
  return {kCuda, index};
}

std::string device_text(const decltype(DLTensor::device)& device) {
  return device.device_type == kCpu ? "'cpu'" : cat("'cuda:", device.device_id, "'");
}

void check_device(dnnshimHandle_t handle, const decltype(DLTensor::device)& given) {
  const auto own = device_of(handle);
  if (given.device_type == kPinned || given.device_type == kManaged) return;
  if (given.device_type != kCpu && given.device_type != kCuda) {
    refuse("the DLTensor has device type ", given.device_type, "; it must be kDLCPU, kDLCUDA, ",
           "kDLCUDAHost or kDLCUDAManaged");
  }
  if (given.device_type != own.device_type ||
      (given.device_type == kCuda && given.device_id != own.device_id)) {
    reject("the DLTensor is on ", device_text(given), ", but the handle is on ", device_text(own),
           "; move it, or create a handle on its device");
  }
}

dnnshimDataType_t type_of(const decltype(DLTensor::dtype)& dtype) {
  for (const Encoding& known : kEncodings) {
    if (dtype.code == known.code && dtype.bits == known.bits && dtype.lanes == 1) return known.type;
  }
  refuse("the DLTensor has type code ", dtype.code, ", ", dtype.bits, " bits and ", dtype.lanes,
         " lanes; it must be one lane of kDLFloat with 16, 32 or 64 bits, or of kDLBfloat with 16");
}

}  // namespace

dnnshimStatus_t dnnshimTensorFromDLPack(dnnshimHandle_t handle, const DLTensor* from,
                                        dnnshimTensor_t* to) {
  return guarded(__func__, [&] {
    const DLTensor& given = need(from, "the DLTensor");
    dnnshimTensor_t& out = need(to, "the place for the tensor");
    check_device(handle, given.device);
    const int64_t one = 1;
    const bool scalar = given.ndim == 0;
    dnnshimTensor_t tensor = packed_tensor(type_of(given.dtype), DNNSHIM_TENSOR_NCHW,
                                           scalar ? 1 : given.ndim, scalar ? &one : given.shape);
    if (given.strides != nullptr) std::copy_n(given.strides, given.ndim, tensor.strides);
    check_tensor(tensor);
    if (given.byte_offset > static_cast<uint64_t>(kMaxBytes)) {
      reject("the DLTensor has byte_offset ", given.byte_offset, "; the most is ", kMaxBytes);
    }
    if (given.data != nullptr) tensor.data = static_cast<char*>(given.data) + given.byte_offset;
    out = tensor;
  });
}

dnnshimStatus_t dnnshimTensorToDLPack(dnnshimHandle_t handle, const dnnshimTensor_t* from,
                                      DLTensor* to) {
  return guarded(__func__, [&] {
    const dnnshimTensor_t& given = need(from, "the tensor");
    DLTensor& out = need(to, "the place for the DLTensor");
    check_tensor(given);
    DLTensor tensor{};
    tensor.data = given.data;
    tensor.device = device_of(handle);
    tensor.ndim = given.rank;
    type_from(given.type);
    for (const Encoding& known : kEncodings) {
      if (known.type == given.type) tensor.dtype = {known.code, known.bits, 1};
    }
    tensor.shape = const_cast<int64_t*>(given.dims);
    tensor.strides = const_cast<int64_t*>(given.strides);
    out = tensor;
  });
}
