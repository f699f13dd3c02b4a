// The descriptors of the layers and of arithmetic. Like the others, they are our own values.
#pragma once

#include "api/descriptors.h"
#include "runtime/rnn_call.h"

struct dnnshimActivationStruct {
  dnnshimActivationMode_t mode = DNNSHIM_ACTIVATION_SIGMOID;
  dnnshimNanPropagation_t nan = DNNSHIM_NOT_PROPAGATE_NAN;
  double coefficient = 0;
  double swish_beta = 1;

  dnnshimActivationParams_t params() const {
    return {sizeof(dnnshimActivationParams_t), mode,
            mode == DNNSHIM_ACTIVATION_SWISH ? swish_beta : coefficient};
  }
};

struct dnnshimLRNStruct {
  dnnshimLrnParams_t params{sizeof params, 5, 1e-4, 0.75, 2};  // cuDNN's defaults
};

struct dnnshimDropoutStruct {
  std::shared_ptr<dnnshim::impl::Dropout> shared = std::make_shared<dnnshim::impl::Dropout>();
};

struct dnnshimSpatialTransformerStruct {
  dnnshimTensor_t tensor{};  // the sampler's output
};

struct dnnshimOpTensorStruct {
  dnnshimOpTensorOp_t function = DNNSHIM_OP_TENSOR_ADD;
  dnnshimDataType_t compute_type = DNNSHIM_DATA_FLOAT;
  dnnshimNanPropagation_t nan = DNNSHIM_NOT_PROPAGATE_NAN;
};

struct dnnshimReduceTensorStruct {
  struct {
    dnnshimReduceTensorOp_t function;
    dnnshimDataType_t compute_type;
    dnnshimNanPropagation_t nan;
    dnnshimReduceTensorIndices_t indices;
    dnnshimIndicesType_t index_type;
  } settings{};
  bool has_wide_indices = true;  // cuDNN writes 32 bits whatever it is asked for
};
