// The three families of ops. Each checks its inputs and arguments, then says what comes out and
// how.
#pragma once

#include <memory>

#include "api/nd4j/builder.h"
#include "api/nd4j/invocation.h"

namespace dnnshim::impl::nd4j {

class Family {
 public:
  virtual ~Family() = default;
  virtual std::vector<Array> output_shapes() const = 0;
  // Once the call's outputs have been read, and all its arrays have one type.
  virtual void build(Builder& builder) const = 0;
};

std::unique_ptr<Family> make_convolution(const Invocation& call);
std::unique_ptr<Family> make_pooling(const Invocation& call);
std::unique_ptr<Family> make_batchnorm(const Invocation& call);

inline std::unique_ptr<Family> family_of(const Invocation& call) {
  if (call.op.kind == Kind::batchnorm) return make_batchnorm(call);
  return call.op.pools() ? make_pooling(call) : make_convolution(call);
}

}  // namespace dnnshim::impl::nd4j
