// From the arguments of either family of calls to one pass of a network.
#pragma once

#include "api/rnn_descriptors.h"

namespace dnnshim::impl {

// A descriptor for each step, as the old calls have them.
struct Steps {
  int64_t count;
  const dnnshimTensorDescriptor_t* descriptors;
};

// The network for inputs of this type and width, which the old calls choose for themselves.
Network network_of(dnnshimRNNDescriptor_t desc, Type type, int64_t input);
// The same for one step's descriptor.
Network network_of(dnnshimRNNDescriptor_t desc, dnnshimTensorDescriptor_t x);
// The same for the _v8 calls that have no x.
Network network_of(dnnshimRNNDescriptor_t desc);

void check_weights(const Network& network, size_t bytes);
void check_weights(dnnshimRNNDescriptor_t desc, const Network& network, const char* name,
                   dnnshimFilterDescriptor_t filter);

// Each method checks one argument against the first, which is x or its gradient.
class RnnRequest {
 public:
  RnnRequest(dnnshimRNNDescriptor_t desc, const char* name, const Steps& x);
  RnnRequest(dnnshimRNNDescriptor_t desc, const char* name, dnnshimRNNDataDescriptor_t x);

  // For the _v8 calls, whose descriptor decides the type and the width.
  void hold_to_descriptor() const;
  void like_y(const char* name, const Steps& y) const;
  void like_y(const char* name, dnnshimRNNDataDescriptor_t y) const;
  // These return the address, or null for a state that the cell does not have.
  template <class Pointer>
  Pointer h(const char* name, dnnshimTensorDescriptor_t desc, Pointer address) const {
    if (address != nullptr) check_state(name, desc, shape.network.output);
    return address;
  }
  template <class Pointer>
  Pointer c(const char* name, dnnshimTensorDescriptor_t desc, Pointer address) const {
    if (shape.network.cell != RnnCell::lstm) return nullptr;
    if (address != nullptr) check_state(name, desc, shape.network.hidden);
    return address;
  }

  void spaces(const void* workspace, size_t workspace_size, const void* reserve,
              size_t reserve_size) {
    data.workspace = const_cast<void*>(workspace);
    data.reserve = const_cast<void*>(reserve);
    data.sizes = {workspace_size, reserve_size};
  }
  void run(dnnshimHandle_t handle, RnnPass pass) const {
    run_rnn(context_of(handle), shape, pass, data);
  }

  RnnShape shape;
  RnnData data;

 private:
  void take_dropout();
  void check_state(const char* name, dnnshimTensorDescriptor_t desc, int64_t width) const;
  void check_steps(const char* name, const Steps& steps, int64_t width) const;

  dnnshimRNNDescriptor_t desc_;
  const char* x_name_;
  std::vector<int64_t> batches_;  // of each step, for the old calls
};

}  // namespace dnnshim::impl
