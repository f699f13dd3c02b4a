#include "core/roles.h"

namespace dnnshim::impl {

const char* name_of(Pass pass) {
  const char* const names[] = {"fwd", "dx", "dw", "infer", "train", "bwd", "db"};
  return names[static_cast<int>(pass)];
}

const char* name_of(Operand operand) {
  const char* const names[kOperandCount] = {
      "x",           "w",      "b",      "y",    "dx",  "dw",      "db",
      "dy",          "scale",  "shift",  "mean", "var", "invstd",  "running_mean",
      "running_var", "dscale", "dshift", "z",    "dz",  "indices", "seed"};
  return names[static_cast<int>(operand)];
}

}  // namespace dnnshim::impl
