// One pass of a recurrent network, as every engine and every cuDNN version is given it.
#pragma once

#include <memory>

#include "core/rnn.h"
#include "runtime/native_handles.h"

namespace dnnshim::impl {

// Shared by its descriptor and the networks that were set with it, which see later changes.
struct Dropout {
  Dropout() = default;
  ~Dropout();
  Dropout(const Dropout&) = delete;
  Dropout& operator=(const Dropout&) = delete;

  // cuDNN's descriptor, made unset at its first use.
  void* native_for(const Cudnn& library);

  float probability = 0;
  void* states = nullptr;   // the caller's, on the device
  void* counter = nullptr;  // among them: the last seed of a dropout outside a network
  unsigned long long seed = 0;
  const Cudnn* cudnn = nullptr;  // null if it was set for the CPU
  Native native{nullptr, nullptr};
};

struct DropoutSetting {
  float probability;
  void* states;  // null keeps the states that it has
  size_t bytes;
  unsigned long long seed;
  bool restores;  // the states have been seeded before
};

// All that sizes depend on.
struct RnnShape {
  Network network;
  std::shared_ptr<Dropout> dropout;  // null if nothing is dropped
  Sequences sequences;
  double fill = 0;  // for the outputs' padding, and the states of an empty sequence
};

enum class RnnPass { infer, train, data, weights };

struct RnnSpaces {
  size_t workspace = 0, reserve = 0;
};

// A null state counts as zeros, or is not written. The weights pass adds to dw.
struct RnnData {
  const void *x = nullptr, *hx = nullptr, *cx = nullptr, *w = nullptr;
  void *y = nullptr, *hy = nullptr, *cy = nullptr;
  const void *dy = nullptr, *dhy = nullptr, *dcy = nullptr;
  void *dx = nullptr, *dhx = nullptr, *dcx = nullptr, *dw = nullptr;
  void *workspace = nullptr, *reserve = nullptr;
  RnnSpaces sizes;
  const int32_t* device_lengths = nullptr;
  bool clears_dw = false;
};

}  // namespace dnnshim::impl
