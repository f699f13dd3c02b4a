// All that the layers above know of an op. Each has a file in core/defs.
#pragma once

#include "core/layout.h"
#include "core/parameters.h"
#include "core/roles.h"

namespace dnnshim::impl {

struct Problem;
class LineReader;
class LineWriter;

// What an axis of the data means to the result, and so whether the problem may be cut along it.
enum class AxisUse {
  free,      // each index is computed by itself
  summed,    // the result adds up its indices
  weighted,  // the same, with weights that go by the index, so it cannot be cut
  whole,     // every index depends on all the others
  own,       // the op has its own ways to cut it, as with windows
};
using AxisUses = std::array<AxisUse, kMaxRank>;

// The defaults describe an op without parameters, whose output has the shape of its input.
class Definition {
 public:
  template <size_t N>
  constexpr Definition(const char* op, int rank, const Signature (&passes)[N])
      : name(op), least_rank(rank), signatures{passes, passes + N} {
    for (const Signature& signature : passes)
      by_pass_[static_cast<int>(signature.pass)] = &signature;
    for (const char* c = op; *c != '\0'; ++c) hash = hash * 131 + static_cast<unsigned char>(*c);
  }

  const char* name;
  int least_rank;
  Span<Signature> signatures;  // the first is the default
  uint64_t hash = 0;           // of the name

  // Rejects a pass that the op does not have.
  const Signature& signature(Pass pass) const {
    const Signature* const found = by_pass_[static_cast<int>(pass)];
    if (found == nullptr) reject_pass(pass);
    return *found;
  }
  virtual Parameters parameters() const { return {}; }
  // It takes any strides, and so is what lowering repacks with.
  virtual bool moves_data() const { return false; }

  // Its own keys in a problem line. When they are read, x is the only tensor yet.
  virtual void read_keys(LineReader& /*line*/, Problem& /*problem*/) const {}
  virtual void write_keys(const Problem& /*problem*/, LineWriter& /*line*/) const {}

  // Shapes. These reject what is wrong, and may count on the checks before them.
  virtual void check_parameters(const Problem& /*problem*/) const {}
  virtual bool keeps_shape() const { return true; }
  virtual Extents output_dims(const Problem& problem) const;
  virtual Extents per_channel_dims(const Problem& problem) const;
  virtual void check_tensors(const Problem& /*problem*/) const {}

  // The normal form, for a problem whose tensors had `spatial` such axes and now have three.
  virtual void normalise(Problem& /*problem*/, int /*spatial*/) const {}
  virtual Slot normal_slot(Slot slot) const { return slot; }
  // Gives parameters that cannot matter one fixed value.
  virtual void tidy(Problem& /*problem*/) const {}
  virtual void denormalise(Problem& /*problem*/) const {}

  // For a normalised problem. `domain` is the tensor that has the whole length of summed axes.
  virtual Slot domain(const Problem& /*problem*/) const { return kY; }
  virtual AxisUses axes(const Problem& problem) const = 0;
  // Whether an output with nothing to be computed from is 0.
  virtual bool is_zero_on_nothing(const Problem& /*problem*/) const { return true; }

  // For checking results: the most terms that one element of the result takes in, what it costs to
  // compute that element alone, and whether outputs grow with their terms, as means do not.
  virtual double terms(const Problem& /*problem*/) const { return 1; }
  virtual double work(const Problem& problem) const { return terms(problem); }
  virtual bool sums(const Problem& /*problem*/) const { return false; }
  virtual bool must_be_positive(const Problem& /*problem*/, int /*slot*/) const { return false; }

 protected:
  // Trivial, so that definitions are still there while the program exits.
  ~Definition() = default;

  static constexpr AxisUses all(AxisUse use) { return {use, use, use, use, use}; }

 private:
  [[noreturn]] void reject_pass(Pass pass) const;

  std::array<const Signature*, kPassCount> by_pass_{};
};

}  // namespace dnnshim::impl
