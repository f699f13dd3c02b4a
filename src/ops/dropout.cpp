#include "ops/dropout.h"

#include "core/random_bits.h"
#include "ops/buffers.h"
#include "runtime/features.h"

namespace dnnshim::impl {
namespace {

// Null on a GPU whose cuDNN, if it has one, lacks recurrent networks.
SequenceEngine* network_engine(Backend& backend) {
  const CudnnHandle* const cudnn = backend.cudnn();
  const bool exists = cudnn != nullptr
                          ? cudnn->level.offered >= since::kRnn && offers_classic(cudnn->level)
                          : !backend.device().is_gpu();
  return exists ? &backend.sequences() : nullptr;
}

}  // namespace

size_t dropout_bytes(Context& context) {
  const Context::Scope scope(context);
  SequenceEngine* const engine = network_engine(context.backend());
  return (engine != nullptr ? engine->dropout_bytes() : 0) + kSeedRoom;
}

void set_dropout(Context& context, Dropout& dropout, const DropoutSetting& setting) {
  check_probability(setting.probability);
  const size_t bytes = dropout_bytes(context);
  Context::Scope scope(context);
  if (setting.states != nullptr) {
    check_room("states", setting.bytes, bytes);
    scope.begin_work(context);
    check_buffers(context.device(), *scope.in_capture, 1, {{"states", setting.states}});
  }
  if (SequenceEngine* const engine = network_engine(context.backend()))
    engine->set_dropout(dropout, setting, scope.stream);
  dropout.probability = setting.probability;
  dropout.seed = setting.seed;
  if (setting.states == nullptr) return;
  dropout.states = setting.states;
  dropout.counter = seed_in(static_cast<char*>(setting.states) + bytes - kSeedRoom);
  // Mixed, or the next seed would give the same masks, one call earlier.
  const uint64_t start = random_bits(setting.seed, 1);
  for (int i = 0; i < 2 && !setting.restores; ++i) {
    context.device().set_words(static_cast<int32_t*>(dropout.counter) + i,
                               static_cast<int32_t>(start >> 32 * i), 1, scope.stream);
  }
}

void run_dropout(Context& context, const Dropout& dropout, const Request& request) {
  if (dropout.counter == nullptr) reject("dropoutDesc has no states; set it with some");
  const PlanPtr plan = context.prepare_and_check(request);
  Request advance{Problem(Op::advance, Pass::fwd)};
  advance.problem[kX] = advance.problem[kY] = request.problem[kZ];
  advance.data[kX] = dropout.counter;
  advance.data[kY] = request.data[kZ];
  context.run(advance);
  context.run(plan, request);
}

}  // namespace dnnshim::impl
