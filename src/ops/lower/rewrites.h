// Lowering: each rewrite turns a normalised problem that an engine cannot take into ones that are
// a step closer. The planner applies them again to the results.
#pragma once

#include <algorithm>
#include <optional>

#include "core/checked.h"
#include "ops/lower/program.h"
#include "runtime/capabilities.h"

namespace dnnshim::impl {

struct Rewrite {
  const char* name;
  std::initializer_list<Op> ops;  // empty: any, since it goes by roles and axes alone
  bool (*applies)(const Problem& problem, const Capabilities& caps);
  // May refuse.
  void (*expand)(const Call& whole, const Capabilities& caps, Program& program);
};

inline int64_t size_limit(const Capabilities& caps, Type type) {
  return std::min(caps.max_elements, caps.max_bytes / size_of(caps.takes(type) ? type : Type::f32));
}

// One file each.
extern const Rewrite kEmpty, kEpilogue, kBiasAsCopies, kSplitWindows, kSplit, kGroups, kDilation,
    kPadding, kPoolEdges, kFlatten, kFoldBatch, kStatistics, kRepack, kSpaceToDepth, kResidual,
    kAcross, kScatter, kFlatAxis;

// Whether a convolution is strided, and of so few channels that space to depth may speed it up.
bool is_thin_strided(const Problem& problem);

// A 3D convolution whose window is flat on an axis, as the 2D one that it equals.
struct Folding {
  Problem problem;
  bool into_batch;  // or else two spatial axes become one
};
std::optional<Folding> folding_of(const Problem& problem);

// Null if the engine takes the problem as it is.
inline const Rewrite* next_rewrite(const Problem& problem, const Capabilities& caps) {
  // Splitting comes before whatever copies, so that the copies are the size of a piece.
  for (const Rewrite* rewrite :
       {&kAcross, &kResidual, &kEmpty, &kScatter, &kEpilogue, &kBiasAsCopies, &kSplitWindows,
        &kSplit, &kFlatAxis, &kGroups, &kDilation, &kSpaceToDepth, &kPadding, &kPoolEdges,
        &kFlatten, &kFoldBatch, &kStatistics, &kRepack}) {
    const auto& ops = rewrite->ops;
    if (ops.size() > 0 && std::find(ops.begin(), ops.end(), problem.op) == ops.end()) continue;
    if (rewrite->applies(problem, caps)) return rewrite;
  }
  return nullptr;
}

}  // namespace dnnshim::impl
