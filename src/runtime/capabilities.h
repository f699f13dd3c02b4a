// What an engine takes as it is. Lowering knows this table and never a version number.
#pragma once

#include <cstdint>

#include "core/normalise.h"
#include "runtime/blocklist.h"

namespace dnnshim::impl {

// The defaults describe an engine that takes everything.
struct Capabilities {
  // Per tensor.
  int64_t max_elements = INT64_MAX;
  int64_t max_bytes = INT64_MAX;
  int64_t max_batch = INT64_MAX;
  int alignment = 1;

  bool empty_tensors = true;
  bool f16 = true;
  bool bf16 = true;
  bool any_strides = true;     // else all tensors are packed in one format, or as below
  bool channel_slices = true;  // packed samples with gaps between them
  bool channels_first = true;
  bool channels_last = true;

  bool scaling = true;   // alpha and beta
  bool epilogue = true;  // bias and activation after the op
  bool residual = true;
  bool bias_forward = true;
  bool groups = true;
  bool dilation = true;
  bool padding = true;
  bool unequal_padding = true;  // for pooling, ceil mode too
  bool any_extents = true;      // a convolution's input and output need not match its padding
  bool flat_axis = true;        // see folding_of()
  bool thin_strided = true;     // see is_thin_strided()

  bool per_activation = true;
  bool any_statistics = true;      // batch norm's optional tensors in any combination
  bool inverse_deviation = false;  // batch norm's variance is 1 / sqrt(variance + eps)
  double min_eps = 0;

  // These steer the choice of algorithm, not lowering.
  bool deterministic_max_pool = true;
  Avoided avoided;

  bool takes(Type type) const { return type == Type::f16 ? f16 : type != Type::bf16 || bf16; }
};

// What a cuDNN offers on a GPU. The two versions differ under DNNSHIM_MAX_VERSION.
struct CudnnLevel {
  int loaded;            // decides signatures and meanings
  int offered;           // decides what may be used
  int architecture = 0;  // 86 for sm_86; 0 for a stand-in on the host
  Blocklist blocked{};
};

// Refuses `what` unless the level has that release.
void require_release(const CudnnLevel& level, int release, const char* what);

bool offers_classic(const CudnnLevel& level);
bool offers_graph(const CudnnLevel& level);
// Whether an engine's notes tell all that it does to the numbers.
bool notes_are_complete(const CudnnLevel& level);

// Whether the classic call that adds a residual, a bias and ReLU has a tensor core kernel for it.
bool fuses_residual(const Problem& problem);

// For a normalised problem, errata included.
Capabilities classic_capabilities(const CudnnLevel& level, const Problem& problem);
// For a convolution.
Capabilities graph_capabilities(const CudnnLevel& level, const Problem& problem);

}  // namespace dnnshim::impl
