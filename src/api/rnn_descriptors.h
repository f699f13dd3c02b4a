// The descriptors of recurrent networks. Like the others, they are our own values.
#pragma once

#include "api/layer_descriptors.h"
#include "ops/rnn.h"

namespace dnnshim::impl {

// What the drop-in's dialects do otherwise than the wrappers.
struct RnnConventions {
  // The least math type that allows TF32. FMA_MATH never does.
  dnnshimMathType_t tf32_from = DNNSHIM_TENSOR_OP_MATH;
  bool reads_weight_descriptor = true;
  bool flat_parts = false;  // a matrix or a bias is described as count x 1 x 1
};

// The other way is type_from().
inline dnnshimDataType_t public_type(Type type) {
  return static_cast<dnnshimDataType_t>(native_type(type));
}

}  // namespace dnnshim::impl

struct dnnshimRNNStruct {
  dnnshim::impl::RnnConventions conventions;
  dnnshim::impl::Network network;  // the old setter leaves its input 0. Unset, it has no layers
  dnnshimDataType_t math_precision = DNNSHIM_DATA_FLOAT;
  dnnshimMathType_t math = DNNSHIM_DEFAULT_MATH;
  dnnshimDropoutDescriptor_t dropout_descriptor = nullptr;  // only to be given back
  std::shared_ptr<dnnshim::impl::Dropout> dropout;
};

struct dnnshimRNNDataStruct {
  dnnshim::impl::Sequences sequences;  // unset, it has no lengths
  dnnshim::impl::Type type = dnnshim::impl::Type::f32;
  int64_t width = 0;
  int64_t given_steps = 0;
  double fill = 0;
};

namespace dnnshim::impl {

// These reject one that is null or has not been set.
dnnshimRNNStruct& rnn_of(dnnshimRNNDescriptor_t desc);
const dnnshimRNNDataStruct& sequences_of(dnnshimRNNDataDescriptor_t desc, const char* name);

}  // namespace dnnshim::impl
