// Recurrent networks and CTC loss on the CPU.
#include <cstring>

#include "engines/cpu/ctc.h"
#include "engines/cpu/rnn.h"

namespace dnnshim::impl::host {
namespace {

class CpuSequences : public SequenceEngine {
 public:
  explicit CpuSequences(Cpu& cpu) : cpu_(cpu) {}

  size_t dropout_bytes() override { return kDropoutBytes; }
  void set_dropout(Dropout& dropout, const DropoutSetting& setting, Stream /*stream*/) override {
    if (setting.states == nullptr) return;
    if (!setting.restores) std::memcpy(setting.states, &setting.seed, kDropoutBytes);
    dropout.cudnn = nullptr;
  }

  RnnSpaces rnn_spaces(const RnnShape& shape, bool training) override {
    return host::rnn_spaces(shape, training);
  }
  void run_rnn(const RnnShape& shape, RnnPass pass, RnnData data, Stream /*stream*/,
               Lender& /*lender*/, bool /*in_capture*/) override {
    host::run_rnn(cpu_, shape, pass, data);
  }

  size_t ctc_workspace(const CtcCall& call) override { return host::ctc_workspace(call); }
  void run_ctc(const CtcCall& call, Stream /*stream*/) override { host::run_ctc(cpu_, call); }

 private:
  Cpu& cpu_;
};

}  // namespace

std::unique_ptr<SequenceEngine> make_sequences(Cpu& cpu) {
  return std::make_unique<CpuSequences>(cpu);
}

}  // namespace dnnshim::impl::host
