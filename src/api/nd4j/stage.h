// Moves a call's arrays to and from borrowed memory, in the layouts that sequences need.
#pragma once

#include <list>

#include "api/nd4j/builder.h"
#include "api/nd4j/invocation.h"

namespace dnnshim::impl::nd4j {

enum class Action { check, run };

// A tensor of rank 3 with its address. An absent one has none, nor has any during a check.
struct Block {
  Layout layout;
  char* data = nullptr;

  bool present() const { return layout.present(); }
  Block slice(int axis, int64_t begin, int64_t count, int64_t step = 1) const;
};

// During a check it only prepares the plans. Keep it inside a DeviceScope.
class Stage {
 public:
  // Rejects addresses that are null or out of the device's reach, so that nothing is half written.
  Stage(Context& owner, const Invocation& call, Action action);

  bool runs() const { return action_ == Action::run; }
  // The grouping has three axes, and joins none. A null array is absent.
  Block view(const Array* array, const Grouping& grouping) const;
  Block temporary(Type type, std::array<int64_t, 3> extents);
  void* memory(size_t bytes);
  // These do nothing if a block is absent or empty.
  void copy(const Block& from, const Block& to, double beta = 0);
  void fill(const Block& block, double value);
  // For a block of one element. Unlike a fill it takes infinities, and may wait.
  void set(const Block& cell, double value);

  Context& context;

 private:
  void apply(Op op, const Block& x, const Block& y, Scaling scaling);

  const Invocation& call_;
  Action action_;
  std::list<Loan> loans_;
};

}  // namespace dnnshim::impl::nd4j
