#pragma once

#include "core/problem.h"

namespace dnnshim::impl {

// One call. Its problem finds the plan, and has the scalars to run that with.
struct Request {
  Problem problem;
  Pointers data{};
  // The DETERMINISTIC setting: for want of memory the call fails, and runs no other plan.
  bool must_repeat = false;
  // As in cuDNN's calls, an output among these may be in the place of any other of them.
  SlotSet aliasable{};
};

}  // namespace dnnshim::impl
