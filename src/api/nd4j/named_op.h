// The ops by name, and the lists that each takes.
#pragma once

#include <string>
#include <vector>

#include "dnnshim/nd4j.h"

namespace dnnshim::impl::nd4j {

enum class Kind {
  conv,
  depthwise,
  deconv,
  separable,
  pointwise,
  conv_input,  // conv2d's dx, from the extents of x
  avgpool,
  maxpool,
  batchnorm,
  bias,
  softmax,
  log_softmax,
  lrn,
  lstm,
  ctc
};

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
  List<unsigned char> booleans;
};

// lstmLayer's boolean arguments: its optional inputs, and then its outputs.
enum LstmFlag { kHasB, kHasLengths, kHasH, kHasC, kHasPeepholes, kGivesAll, kGivesH, kGivesC };

// Rejects a list that is null or has the wrong length, so that the lists are then safe to read.
// Inputs that depend on other arguments are only held to their bounds.
void check_counts(const Arguments& arguments, bool with_outputs);

struct Input {
  std::string name;
  bool is_whole = false;  // it holds extents, lengths or labels
};

// For checked counts. Rejects a number of inputs that the other arguments rule out.
std::vector<Input> inputs_of(const Arguments& arguments);

}  // namespace dnnshim::impl::nd4j
