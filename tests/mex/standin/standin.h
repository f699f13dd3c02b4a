// The interpreter's side of the stand-in: values, and calling a MEX function on them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/mxGPUArray.h"

namespace dnnshim::standin {

struct Value {
  Value() = default;
  Value(const char* text);
  Value(std::initializer_list<double> row);
  Value(std::vector<mwSize> shape, std::vector<double> cells, mxClassID kind);

  std::vector<mwSize> extents{0, 0};
  std::vector<double> values;
  mxClassID type = mxDOUBLE_CLASS;
  bool on_gpu = false, complex = false, sparse = false;
};

struct Outcome {
  std::vector<Value> outputs;
  std::string identifier, message;  // of the error, if there was one
  std::string printed;
  std::vector<double> changed;  // what the input that may change holds afterwards
};

using Function = void (*)(int, mxArray**, int, const mxArray**);

// Fails the test if the function leaks, changes an input or stores an output that was not asked
// for.
Outcome call(Function function, int outputs, const std::vector<Value>& inputs,
             size_t may_change = SIZE_MAX);
void clear_mex();
// Why there is no GPU; empty if there is one.
std::string gpu_absence();

}  // namespace dnnshim::standin
