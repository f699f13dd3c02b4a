// A Problem holds everything that decides how an op runs, and no addresses. It is the cache key,
// the log entry, the test case and the benchmark row.
#pragma once

#include <array>
#include <cstddef>

#include "core/definition.h"
#include "core/error.h"
#include "core/op.h"
#include "core/scalars.h"

namespace dnnshim::impl {

using Pointers = std::array<void*, kSlotCount>;

constexpr int64_t kDefaultWorkspace = -1;

// How a plan may be chosen.
struct Policy {
  int64_t workspace_limit = kDefaultWorkspace;
  int64_t split = INT64_MAX;  // the most elements that cuDNN is given, for testing the splitting
  bool deterministic = false;
  bool half_sums = false;  // a filter gradient may add its partial sums in the half type
  bool tune = false;       // time the candidates
  bool quick = false;      // tuning takes about as long as cuDNN's Find, and so times fewer
  bool compile = false;    // allow engines that compile kernels at run time
};

// Two problems are equal if their scalars are of one class.
struct Problem : Scalars {
  Problem() = default;
  Problem(Op kind, Pass which) : op(kind), pass(which), params(kind->parameters()) {}

  Op op = Op::fill;
  Pass pass = Pass::fwd;
  std::array<Layout, kSlotCount> tensors;
  Parameters params;
  bool relu = false;
  bool tf32 = false;
  Policy policy;

  void set_scalars(const Scalars& values) { static_cast<Scalars&>(*this) = values; }
  Layout& operator[](int slot) { return tensors[slot]; }
  const Layout& operator[](int slot) const { return tensors[slot]; }
  bool has(int slot) const { return tensors[slot].present(); }

  // The slot whose shape the problem line calls x.
  Slot input_slot() const { return has(kX) ? kX : has(kDx) ? kDx : kY; }
  const Layout& input() const { return tensors[input_slot()]; }
  Type type() const { return input().type; }
  int spatial() const { return input().rank - 2; }

  const Signature& signature() const { return op->signature(pass); }
  // Of a tensor that the problem has.
  const Role& role(int slot) const {
    const Role* const found = signature().by_slot[slot];
    if (found == nullptr) fail(Status::internal_error, op->name, " has no role for slot ", slot);
    return *found;
  }
  bool is_per_channel(int slot) const { return has(slot) && role(slot).kind == Kind::per_channel; }
  // The format of a tensor when the data has `data`.
  Format format_of(int slot, Format data) const {
    const Role* const found = signature().by_slot[slot];
    if (found != nullptr && found->kind == Kind::grid) return Format::channels_last;
    return is_per_channel(slot) ? Format::channels_first : data;
  }
  // The slot that alpha, beta, the bias and the activation apply to.
  Slot result_slot() const { return signature().result; }
  bool reads(int slot) const;
  bool writes(int slot) const { return has(slot) && role(slot).is_output(); }
  Scaling scaling_of(int slot) const;
  bool has_fused_bias() const { return has(kBias) && role(kBias).use == Use::added; }
  // A bias or an activation follows the op proper.
  bool has_epilogue() const { return relu || has_fused_bias(); }
  bool has_residual() const { return has(kZ) && role(kZ).use == Use::residual; }
  // A float bias with half data, and a float gradient of a bias or a filter.
  bool has_wide_bias() const { return is_widened(kBias) && !writes(kBias); }
  bool has_wide_result() const { return is_widened(result_slot()); }
  bool is_widened(int slot) const {
    return has(slot) && tensors[slot].type != type() && role(slot).typing == Typing::same_or_wide;
  }
  // Alpha and beta say that the result stays as it is, so only the other outputs are wanted.
  bool leaves_result() const { return scaling.alpha == 0 && scaling.beta == 1 && !relu; }
  // Neither a half type nor TF32, so tensor cores may not round it.
  bool has_exact_math() const { return !is_half(type()) && !tf32; }
  // The limit in bytes, with the default worked out.
  int64_t workspace_limit() const;
};

inline Span<Role> roles_of(const Problem& problem) { return problem.signature().roles; }
const char* operand_name(const Problem& problem, int slot);
inline double terms_of(const Problem& problem) { return problem.op->terms(problem); }

bool operator==(const Problem& a, const Problem& b);
inline bool operator!=(const Problem& a, const Problem& b) { return !(a == b); }

struct ProblemHash {
  size_t operator()(const Problem& problem) const;
};

inline const char* name_of(Op op) { return op->name; }

// The row of a table that is for the problem's op, or for its op and pass. Null if there is none.
template <class Row, size_t N>
const Row* row_for_op(const Row (&rows)[N], const Problem& problem) {
  for (const Row& row : rows) {
    if (row.op == problem.op) return &row;
  }
  return nullptr;
}
template <class Row, size_t N>
const Row* row_for(const Row (&rows)[N], const Problem& problem) {
  for (const Row& row : rows) {
    if (row.op == problem.op && row.pass == problem.pass) return &row;
  }
  return nullptr;
}

}  // namespace dnnshim::impl
