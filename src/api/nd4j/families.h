// The families of ops. Each checks its inputs and arguments, then says what comes out and how.
#pragma once

#include <memory>

#include "api/nd4j/builder.h"
#include "api/nd4j/stage.h"

namespace dnnshim::impl::nd4j {

class Family {
 public:
  virtual ~Family() = default;
  virtual std::vector<Array> output_shapes() const = 0;
};

// It is planned once, as a routine.
class RoutineFamily : public Family {
 public:
  // Once the call's outputs have been read, and all its arrays have one type.
  virtual void build(Builder& builder) const = 0;
};

// Its lengths change with every batch, so it is worked out on each call.
class SequenceFamily : public Family {
 public:
  virtual void run(Stage& stage) const = 0;
};

std::unique_ptr<RoutineFamily> make_convolution(const Invocation& call);
std::unique_ptr<RoutineFamily> make_pooling(const Invocation& call);
std::unique_ptr<RoutineFamily> make_batchnorm(const Invocation& call);
std::unique_ptr<RoutineFamily> make_along_axis(const Invocation& call);
std::unique_ptr<SequenceFamily> make_lstm(const Invocation& call);
std::unique_ptr<SequenceFamily> make_ctc(const Invocation& call);

inline bool takes_sequences(const NamedOp& op) {
  return op.kind == Kind::lstm || op.kind == Kind::ctc;
}

inline std::unique_ptr<SequenceFamily> sequence_family(const Invocation& call) {
  return call.op.kind == Kind::lstm ? make_lstm(call) : make_ctc(call);
}

inline std::unique_ptr<RoutineFamily> routine_family(const Invocation& call) {
  if (call.op.kind == Kind::batchnorm) return make_batchnorm(call);
  if (call.op.spatial == 0) return make_along_axis(call);
  return call.op.pools() ? make_pooling(call) : make_convolution(call);
}

}  // namespace dnnshim::impl::nd4j
