// A plug-in that holds the static library, with a handle that goes only when it is unloaded.
#include "layers.h"

extern "C" DNNSHIM_API size_t compute() {
  static const dnnshim::Handle handle("cpu");
  return dnnshim::test::run_layers<double>(handle).size();
}
