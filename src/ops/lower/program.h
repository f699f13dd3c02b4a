// What a rewrite produces: simpler problems, on views of the original's tensors and on workspace.
#pragma once

#include <memory>
#include <vector>

#include "core/problem.h"
#include "ops/lower/terms.h"

namespace dnnshim::impl {

class Step;

// An address that is known only when the program runs.
struct Place {
  static constexpr int kWorkspace = kSlotCount;
  int base = kWorkspace;  // a slot of the problem being rewritten, or the workspace
  int64_t offset = 0;     // in bytes
};

struct Value {
  Layout layout;
  Place place;

  // `count` indices of an axis, from `begin`, `step` apart.
  Value slice(int axis, int64_t begin, int64_t count, int64_t step = 1) const;
};

struct Call {
  Problem problem;  // its scalars are not read: `terms` has them
  std::array<Place, kSlotCount> places;
  Terms terms;

  // The problem on its own tensors.
  static Call whole(const Problem& problem);
  // A pass with no tensors yet.
  static Call of(Op op, Pass pass) { return {Problem(op, pass), {}, {}}; }
  // An op's first pass, from x to y. For a fill, x is absent.
  static Call unary(Op op, const Value& x, const Value& y, const Blend& scaling = {});

  // The problem, with the scalars that follow from the whole's.
  Problem given(const Scalars& whole) const;
  Value get(int slot) const { return {problem[slot], places[slot]}; }
  Value result() const { return get(problem.result_slot()); }
  void set(int slot, const Value& value) {
    problem[slot] = value.layout;
    places[slot] = value.place;
  }
  void drop(int slot) { problem[slot] = Layout(); }
  // Does nothing to an absent tensor.
  void slice(int slot, int axis, int64_t begin, int64_t count, int64_t step = 1) {
    if (problem.has(slot)) set(slot, get(slot).slice(axis, begin, count, step));
  }
};

class Program {
 public:
  struct Entry {
    Call call;
    bool moves_data;  // runs on whichever engine moves data best, not on the one being tried
    std::shared_ptr<Step> step{};  // if set, no engine is asked
  };

  // Past this many pieces, our own kernels are the better way.
  static constexpr int64_t kMaxPieces = 1 << 16;

  Value temporary(const Layout& layout);
  // Packed, with the extents of `like`.
  Value temporary(const Layout& like, Type type, Format format);

  void compute(const Call& call) { entries_.push_back({call, false}); }
  void move(const Call& call) { entries_.push_back({call, true}); }
  void run(const Call& call, std::shared_ptr<Step> step) {
    entries_.push_back({call, false, std::move(step)});
  }
  void copy(const Value& from, const Value& to, const Blend& scaling = {});
  void fill(const Value& tensor, double value);
  // With a factor of 0 the tensor is not read.
  void scale(const Value& tensor, const Term& factor);

  const std::vector<Entry>& entries() const { return entries_; }
  int64_t temporary_bytes() const { return bytes_; }

 private:
  std::vector<Entry> entries_;
  int64_t bytes_ = 0;
};

}  // namespace dnnshim::impl
