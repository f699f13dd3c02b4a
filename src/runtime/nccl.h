// The few calls of NCCL 2 that an all-reduce needs.
#pragma once

#include <cstddef>

#include "core/element.h"

namespace dnnshim::impl {

struct Nccl {
  struct Id {
    char bytes[128];
  };
  static constexpr int kSum = 0;

  // Throws if it cannot be opened.
  static const Nccl& get();
  static int type_of(Type type);
  void check(int result, const char* function) const;

  int (*get_id)(Id* id);
  int (*create)(void** communicator, int processes, Id id, int rank);
  int (*destroy)(void* communicator);
  int (*all_reduce)(const void* from, void* to, size_t count, int type, int op, void* communicator,
                    void* stream);
  const char* (*error_string)(int result);
};

}  // namespace dnnshim::impl
