// The processes that train together: one in alone.cpp, and those of mpirun in mpi.cpp.
#pragma once

#include <memory>

#include "dnnshim/dnnshim.hpp"

namespace digits {

struct Group {
  virtual ~Group() = default;

  dnnshim::Handle handle;
  size_t rank = 0, size = 1;
  dnnshimAllReduce_t all_reduce = {nullptr, nullptr};
  const char* way = "";  // of the all-reduce
};

std::unique_ptr<Group> join_group();

}  // namespace digits
