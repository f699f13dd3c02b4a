// CTC loss, with the faults that cuDNN 9.19 showed.
#pragma once

#include "values.h"

namespace standin {

struct CtcLoss {
  bool valid = false;
  int type = kFloat, softmax = 0, skips_unfit = 0, longest_label = 0;
};

struct Labels {
  const int *classes, *lengths, *input_lengths;
};

void set_ctc(CtcLoss& loss, int type, int softmax, int skips_unfit, int longest_label);
size_t ctc_workspace(const CtcLoss& loss, const Tensor& input);
void ctc_loss(const CtcLoss& loss, const Input& input, const Labels& labels, void* costs,
              const Output& gradient, const Workspace& workspace);

}  // namespace standin
