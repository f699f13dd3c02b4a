// The wrappers' descriptors. They are our own values: no native one exists until a plan needs it.
#pragma once

#include "api/request.h"

struct dnnshimTensorStruct {
  dnnshimTensor_t tensor{};
};

struct dnnshimFilterStruct {
  dnnshimTensor_t tensor{};
  dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW;
};

namespace dnnshim::impl {

struct Window {
  int axes = 0;  // 0: not set
  Axes size{}, stride{1, 1, 1}, dilation{1, 1, 1}, pad_before{}, pad_after{};

  // A convolution has null `size`, and null `dilation` means ones. Rejects what no tensor could
  // make valid.
  static Window make(int axes, const int64_t* size, const int64_t* pad, const int64_t* stride,
                     const int64_t* dilation);
  void set_pad_after(int count, const int64_t* pad);
  // Rejects a window that is not set, or not for a tensor of this rank.
  void apply(int rank, dnnshimOp_t& op) const;
  void require_set() const;
  void require_2d() const;
};

// For getters: the values that fit an array of `capacity`, which may be null.
void give_values(int64_t* out, int capacity, const int64_t* values, int count);
void give_each(std::initializer_list<int64_t*> outs, const int64_t* values);

template <class Descriptor>
dnnshimStatus_t create(const char* function, Descriptor** desc) {
  return guarded(function, [&] {
    Descriptor*& out = need(desc, "the place for the descriptor");
    out = new Descriptor();
  });
}

template <class Descriptor>
dnnshimStatus_t destroy(Descriptor* desc) {
  delete desc;
  return DNNSHIM_STATUS_SUCCESS;
}

template <class Descriptor>
const dnnshimTensor_t& tensor_of(const Descriptor* desc, const char* name) {
  if (desc == nullptr) reject("the descriptor of ", name, " is null");
  if (desc->tensor.rank == 0) reject("the descriptor of ", name, " has not been set");
  return desc->tensor;
}

// A wrapper call, built up as the op that it is.
class WrappedOp {
 public:
  WrappedOp(dnnshimOpKind_t kind, dnnshimPass_t pass) { dnnshimInitOp(&op, kind, pass); }
  WrappedOp(const WrappedOp&) = delete;
  WrappedOp& operator=(const WrappedOp&) = delete;

  template <class Descriptor>
  dnnshimTensor_t& set(dnnshimOperand_t operand, const Descriptor* desc, const void* data) {
    dnnshimTensor_t& tensor = tensors_[operand];
    tensor = tensor_of(desc, name_of(static_cast<Operand>(operand)));
    tensor.data = const_cast<void*>(data);
    op.tensors[operand] = &tensor;
    return tensor;
  }
  const dnnshimTensor_t& set_packed(dnnshimOperand_t operand, dnnshimDataType_t type,
                                    dnnshimTensorFormat_t format, int rank, const int64_t* dims,
                                    const void* data) {
    const dnnshimTensorStruct desc{packed_tensor(type, format, rank, dims)};
    return set(operand, &desc, data);
  }
  void skip_nan(dnnshimNanPropagation_t option) {
    if (option == DNNSHIM_NOT_PROPAGATE_NAN) op.flags |= DNNSHIM_FLAG_SKIP_NAN;
  }
  void set_if_given(dnnshimOperand_t operand, const dnnshimTensorStruct* desc, const void* data) {
    if (data != nullptr) set(operand, desc, data);
  }
  // The type of `result` says whether the scalars are floats or doubles.
  void scale(dnnshimOperand_t result, const void* alpha, const void* beta) {
    op.alpha = scalar(result, alpha, "alpha");
    op.beta = scalar(result, beta, "beta");
  }
  double scalar(dnnshimOperand_t result, const void* value, const char* name) const {
    if (value == nullptr) reject(name, " is null");
    return load<double>(value, wide_type(type_from(tensors_[result].type)), 0);
  }

  Request request(const Policy& policy) const {
    Request call = translate(op, policy);
    call.aliasable = aliasable;
    return call;
  }
  void run(dnnshimHandle_t handle) const {
    Context& context = context_of(handle);
    context.run(request(context.policy));
  }

  dnnshimOp_t op;
  SlotSet aliasable = ~SlotSet();

 private:
  dnnshimTensor_t tensors_[kOperandCount];
};

}  // namespace dnnshim::impl

struct dnnshimConvolutionStruct {
  dnnshim::impl::Window window;
  dnnshimConvolutionMode_t mode = DNNSHIM_CROSS_CORRELATION;
  dnnshimDataType_t compute_type = DNNSHIM_DATA_FLOAT;
  dnnshimMathType_t math = DNNSHIM_DEFAULT_MATH;
  int64_t groups = 1;

  void apply(int rank, dnnshimOp_t& op) const;
};

struct dnnshimPoolingStruct {
  dnnshim::impl::Window window;
  dnnshimPoolingMode_t mode = DNNSHIM_POOLING_MAX;
  dnnshimNanPropagation_t nan = DNNSHIM_PROPAGATE_NAN;

  bool is_max() const {
    return mode == DNNSHIM_POOLING_MAX || mode == DNNSHIM_POOLING_MAX_DETERMINISTIC;
  }
};
