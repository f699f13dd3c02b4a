#pragma once

#include <unordered_map>

#include "api/nd4j/routine.h"

namespace dnnshim::impl::nd4j {

// A handle's routines, found by the words that the caller passed, so that a repeated call is not
// read again. They are made for the handle's settings, and go when one changes.
class RoutineCache {
 public:
  // Valid until the next call. Rejects arguments that are wrong.
  Routine& find(Context& context, const Arguments& arguments);

 private:
  std::string key_;  // kept for its memory
  std::unordered_map<std::string, Routine> routines_;
};

}  // namespace dnnshim::impl::nd4j
