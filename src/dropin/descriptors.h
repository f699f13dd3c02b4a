// The descriptors that our ops need are our own values. Each gets a native twin only when it goes
// into a call that is passed on. Those of RNNs, dropout and CTC are the wrappers'. All others are
// the installed cuDNN's own.
#pragma once

#include <mutex>

#include "api/layer_descriptors.h"
#include "dropin/dialect.h"

namespace dnnshim::dropin {

class Twinned {
 public:
  virtual ~Twinned();
  // Threads may share a descriptor that none of them sets.
  void* native();

 protected:
  void changed() { stale_ = true; }

 private:
  virtual Native make_native(const Cudnn& cudnn) const = 0;
  template <class Descriptor>
  friend Descriptor& to_change(void* descriptor);

  std::mutex mutex_;
  Native native_{nullptr, nullptr};
  bool stale_ = true;
};

constexpr int kVectorFormat = 2;  // CUDNN_TENSOR_NCHW_VECT_C

// The type may be one that ops lack, such as int8.
struct Tensor final : Twinned, dnnshimTensorStruct {
  bool vectorised = false;
  Native make_native(const Cudnn& cudnn) const override;
};

struct Filter final : Twinned, dnnshimFilterStruct {
  bool vectorised = false;
  Native make_native(const Cudnn& cudnn) const override;
};

struct Convolution final : Twinned, dnnshimConvolutionStruct {
  int reorder = 0;
  Native make_native(const Cudnn& cudnn) const override;
};

struct Pooling final : Twinned, dnnshimPoolingStruct {
  Native make_native(const Cudnn& cudnn) const override;
};

struct Activation final : Twinned, dnnshimActivationStruct {
  Native make_native(const Cudnn& cudnn) const override;
};

struct LRN final : Twinned, dnnshimLRNStruct {
  Native make_native(const Cudnn& cudnn) const override;
};

struct OpTensor final : Twinned, dnnshimOpTensorStruct {
  Native make_native(const Cudnn& cudnn) const override;
};

struct ReduceTensor final : Twinned, dnnshimReduceTensorStruct {
  ReduceTensor() { has_wide_indices = false; }
  Native make_native(const Cudnn& cudnn) const override;
};

struct SpatialTransformer final : Twinned, dnnshimSpatialTransformerStruct {
  Native make_native(const Cudnn& cudnn) const override;
};

template <class Descriptor>
Descriptor& as(void* descriptor) {
  return need(static_cast<Descriptor*>(descriptor), "a descriptor");
}

template <class Descriptor>
Descriptor& to_change(void* descriptor) {
  Descriptor& own = as<Descriptor>(descriptor);
  own.changed();
  return own;
}

inline bool is_floating(int type) {
  return type == dnn::DATA_FLOAT || type == dnn::DATA_DOUBLE || type == dnn::DATA_HALF ||
         type == dnn::DATA_BFLOAT16;
}

// A tensor or filter descriptor for an op. Passes the call on if ops cannot take it.
template <class Descriptor = Tensor>
Descriptor* computable(void* descriptor) {
  Descriptor& own = as<Descriptor>(descriptor);
  if (own.vectorised || !is_floating(own.tensor.type)) throw PassOn();
  return &own;
}

// Its extents, as a packed float tensor.
template <class Descriptor>
dnnshimTensorStruct shape_of(void* descriptor) {
  const dnnshimTensor_t& tensor = tensor_of(&as<Descriptor>(descriptor), "a tensor");
  return {packed_tensor(DNNSHIM_DATA_FLOAT, DNNSHIM_TENSOR_NCHW, tensor.rank, tensor.dims)};
}

// Up to CUDNN_DIM_MAX of cuDNN's int values, as ours.
struct Wide {
  Wide(const int* from, int count, const char* name);
  int64_t values[DNNSHIM_DIM_MAX] = {};
};

// For getters: the values that fit. Refuses one that an int cannot hold.
void give_ints(int* out, int capacity, const int64_t* values, int count);
void give_ints(std::initializer_list<int*> outs, const int64_t* values);

template <class Descriptor>
int create_descriptor(const char* function, void** descriptor) {
  return entry(function, [&] {
    void*& out = need(descriptor, "the place for the descriptor");
    out = new Descriptor();
  });
}

template <class Descriptor>
int destroy_descriptor(void* descriptor) {
  delete static_cast<Descriptor*>(descriptor);
  return 0;
}

}  // namespace dnnshim::dropin
