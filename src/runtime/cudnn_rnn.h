// cuDNN's recurrent calls with one signature: _v8 from 8 on, and the old ones on 5 to 7.
#pragma once

#include "runtime/cudnn_objects.h"
#include "runtime/rnn_call.h"

namespace dnnshim::impl {

// Refuses what this cuDNN lacks, and names the release that has it.
void require_rnn(const CudnnLevel& level, const RnnShape& shape);
// The persistent algorithm to try for the network's hint, or 0 for the standard one.
int persistent_algorithm(const CudnnLevel& level, const RnnShape& shape);
// Whether this release reads the lengths from the device, and not from their descriptor.
bool reads_device_lengths(const Cudnn& cudnn);

size_t dropout_states_bytes(CudnnHandle& handle);
// `native` is the native handle, on the stream that should seed the states.
void set_native_dropout(const CudnnHandle& handle, void* native, Dropout& dropout,
                        const DropoutSetting& setting);

// The descriptors of one network on one batch of sequences.
class NativeRnn {
 public:
  // `dropout` is a native descriptor that outlives this. Refuses what cuDNN does.
  NativeRnn(CudnnHandle& handle, const RnnShape& shape, void* dropout, int algorithm);

  RnnSpaces spaces(bool training) const { return training ? training_ : inference_; }
  void run(void* handle, RnnPass pass, const RnnData& data) const;

 private:
  void set_v8(void* handle, const RnnShape& shape, void* dropout, int algorithm);
  void set_old(void* handle, const RnnShape& shape, void* dropout, int algorithm);
  void describe_sequences(const RnnShape& shape);
  void describe_steps(const RnnShape& shape);
  void* add_tensor(Type type, int64_t first, int64_t second, int64_t third);
  void run_v8(void* handle, RnnPass pass, const RnnData& d) const;
  void run_padded(void* handle, RnnPass pass, const RnnData& d) const;
  void run_steps(void* handle, RnnPass pass, const RnnData& d) const;

  const Cudnn& cudnn_;
  const bool padded_;
  const size_t weight_bytes_;
  Native rnn_;
  std::vector<Native> owned_;
  void *x_ = nullptr, *y_ = nullptr, *h_ = nullptr, *c_ = nullptr, *w_ = nullptr;
  std::vector<const void*> x_steps_, y_steps_;
  RnnSpaces inference_, training_;
};

}  // namespace dnnshim::impl
