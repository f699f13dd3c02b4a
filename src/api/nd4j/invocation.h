// The ops by name, and one call of one of them.
#pragma once

#include "api/nd4j/array.h"
#include "dnnshim/nd4j.h"

namespace dnnshim::impl::nd4j {

enum class Kind { conv, depthwise, deconv, avgpool, maxpool, batchnorm };

struct NamedOp {
  const char* name;
  Kind kind;
  int spatial;
  bool backward;

  bool pools() const { return kind == Kind::avgpool || kind == Kind::maxpool; }
};

// Null past the last op.
const NamedOp* op_at(size_t index);
// Rejects a name that is unknown.
const NamedOp& op_of(const char* name);

template <class T>
struct List {
  const T* data;
  size_t size;
  const T* begin() const { return data; }
  const T* end() const { return data + size; }
};

// What the caller passed, unchecked.
struct Arguments {
  const NamedOp& op;
  List<dnnshimNd4jArray_t> inputs;
  List<dnnshimNd4jArray_t> outputs;
  List<int64_t> integers;
  List<double> reals;
};

// Rejects a list that is null or has the wrong length, so that the lists are then safe to read.
// Batch norm's inputs depend on its integers, so their count is only held to its bounds.
void check_counts(const Arguments& arguments, bool with_outputs);

// The arguments with their arrays read. An array's place is its index among inputs, then outputs.
class Invocation {
 public:
  // Reads the inputs. The counts must have been checked.
  explicit Invocation(const Arguments& arguments);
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
  double real(size_t index) const { return arguments_.reals.data[index]; }

  // The packed outputs, given the type and shape of the forward op's. Rejects a dy of another
  // shape.
  std::vector<Array> outputs_for(Type type, Shape y) const;

  const NamedOp& op;
  std::vector<Array> inputs;
  std::vector<Array> outputs;

 private:
  const Arguments& arguments_;
  std::vector<std::string> names_;  // of the inputs
};

void check_rank(const Array& array, int rank);

}  // namespace dnnshim::impl::nd4j
