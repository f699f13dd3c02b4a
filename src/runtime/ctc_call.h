// One CTC loss, as every engine and every cuDNN version is given it. Class 0 is the blank.
#pragma once

#include "core/layout.h"

namespace dnnshim::impl {

enum class CtcMeaning {
  probabilities,  // the input, and what the gradient is with respect to
  activations,    // the same, before a softmax
  // Probabilities in, and the gradient of the activations that they came from: cuDNN before 7.6.
  through_softmax
};

struct CtcCall {
  CtcMeaning meaning = CtcMeaning::probabilities;
  bool deterministic = true;
  bool skips_unfit = false;  // a label that cannot fit its input leaves its gradient unwritten
  Layout input, gradient;    // steps, samples, classes. The gradient may be absent

  bool labels_on_device = false;
  int longest_label = 0;
  const int32_t *labels = nullptr, *label_lengths = nullptr, *input_lengths = nullptr;

  const void* input_data = nullptr;
  void *costs = nullptr, *gradient_data = nullptr, *workspace = nullptr;
  size_t workspace_bytes = 0;

  int64_t steps() const { return input.dims[0]; }
  int64_t batch() const { return input.dims[1]; }
  int64_t classes() const { return input.dims[2]; }
};

}  // namespace dnnshim::impl
