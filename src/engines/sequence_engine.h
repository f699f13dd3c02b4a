// Recurrent networks and CTC loss, which are not Problems: on cuDNN, or on the CPU. Use an engine
// inside a DeviceScope, with calls that have been validated.
#pragma once

#include "runtime/ctc_call.h"
#include "runtime/rnn_call.h"

namespace dnnshim::impl {

class SequenceEngine {
 public:
  virtual ~SequenceEngine() = default;

  virtual size_t dropout_bytes() = 0;
  // Leaves the probability, the states and the seed for the caller to note.
  virtual void set_dropout(Dropout& dropout, const DropoutSetting& setting, Stream stream) = 0;

  virtual RnnSpaces rnn_spaces(const RnnShape& shape, bool training) = 0;
  // The spaces are large enough. `lender` and `in_capture` are for `stream`.
  virtual void run_rnn(const RnnShape& shape, RnnPass pass, RnnData data, Stream stream,
                       Lender& lender, bool in_capture) = 0;

  virtual size_t ctc_workspace(const CtcCall& call) = 0;
  virtual void run_ctc(const CtcCall& call, Stream stream) = 0;
};

}  // namespace dnnshim::impl
