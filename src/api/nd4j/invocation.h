// One call of one of the ops.
#pragma once

#include "api/nd4j/array.h"
#include "api/nd4j/named_op.h"
#include "ops/context.h"

namespace dnnshim::impl::nd4j {

// The arguments with their arrays read. An array's place is its index among inputs, then outputs.
class Invocation {
 public:
  // Reads the inputs, and puts a gradient's dy last. The counts must have been checked.
  Invocation(const Arguments& arguments, Context* context);
  // Rejects outputs that do not have the shapes of `wanted`.
  void read_outputs(const std::vector<Array>& wanted);

  const Array& x() const { return inputs.front(); }
  const Array& dy() const { return inputs.back(); }
  // The inputs of the forward op.
  size_t operands() const { return inputs.size() - (op.backward ? 1 : 0); }

  size_t integer_count() const { return arguments_.integers.size; }
  // Rejects a value out of range. An optional argument that was left off is 0.
  int64_t integer(size_t index, const std::string& name, int64_t least, int64_t most,
                  const char* meaning = nullptr) const;
  // Unchecked.
  int64_t integer(size_t index) const { return arguments_.integers.data[index]; }
  bool boolean(size_t index) const {
    return index < arguments_.booleans.size && arguments_.booleans.data[index] != 0;
  }
  double real(size_t index) const { return arguments_.reals.data[index]; }

  void* address(const Array& array) const;
  // The values of an array that `is_whole`, in C order. It may be on the host or, with a context,
  // on the device. Rejects a null address, a fraction, and a value outside the bounds.
  Shape whole_numbers(const Array& array, int64_t least, int64_t most) const;
  // Refuses arrays of several types, those of whole numbers apart.
  void check_one_type() const;

  // The packed outputs, given the type and shape of the forward op's. Rejects a dy of another
  // shape.
  std::vector<Array> outputs_for(Type type, Shape y) const;

  const NamedOp& op;
  std::vector<Array> inputs;
  std::vector<Array> outputs;

 private:
  const Arguments& arguments_;
  Context* context_;
  std::vector<Input> roles_;
};

void check_rank(const Array& array, int rank);
void check_shape(const Array& array, const Shape& wanted);

}  // namespace dnnshim::impl::nd4j
