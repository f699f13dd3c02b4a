/// @file
/// Between Tensor and DLPack's DLTensor, without a copy. dnnshim/dlpack.h has the rules.
#ifndef DNNSHIM_DLPACK_HPP
#define DNNSHIM_DLPACK_HPP

#include "dnnshim/dlpack.h"
#include "dnnshim/handle.hpp"

namespace dnnshim {

/// Views a DLTensor as a Tensor.
inline Tensor from_dlpack(dnnshimHandle_t handle, const DLTensor& from) {
  dnnshimTensor_t tensor;
  check(dnnshimTensorFromDLPack(handle, &from, &tensor));
  return tensor;
}

/// Views a Tensor as a DLTensor. The result's shape and strides point into `from`, so that cannot
/// be a temporary.
inline DLTensor to_dlpack(dnnshimHandle_t handle, const Tensor& from) {
  DLTensor tensor;
  check(dnnshimTensorToDLPack(handle, &from.c(), &tensor));
  return tensor;
}
DLTensor to_dlpack(dnnshimHandle_t handle, const Tensor&& from) = delete;

}  // namespace dnnshim

#endif
