/* How a dialect's small library reaches the core, which all dialects in a process share. */
#pragma once

#include "dropin/generated/entry_points.h"

struct CoreTable {
  /* Says whose calls this thread's next ones are, by that dialect's CUDNN_VERSION. */
  void (*enter)(size_t version);
#define DNNSHIM_MEMBER(name) __typeof__(name)* to_##name;
  DNNSHIM_ENTRY_POINTS(DNNSHIM_MEMBER)
#undef DNNSHIM_MEMBER
};
