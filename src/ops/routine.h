#pragma once

#include <memory>

#include "ops/footprints.h"
#include "ops/lower/program.h"

namespace dnnshim::impl {

// A call that takes several problems, as many of libnd4j's ops do. It is planned, cached and run as
// one problem is. Its slots are its own arrays, and its Problem holds only the policy.
struct Routine {
  std::string key;   // all that it was made from
  const char* name;  // for the log
  Program program;
  Footprints footprints;
};

using RoutinePtr = std::shared_ptr<const Routine>;

}  // namespace dnnshim::impl
