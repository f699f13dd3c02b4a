// All that the tool knows of an op. Each has a file in tool/ops.
#pragma once

#include <memory>

#include "core/normalise.h"
#include "tool/direct_calls.h"
#include "tool/random_layer.h"
#include "tool/random_line.h"
#include "tool/reference.h"

namespace dnnshim::tool {

class Harness {
 public:
  virtual ~Harness() = default;

  virtual std::unique_ptr<Formula> formula(const impl::Problem& problem,
                                           const Inputs& inputs) const = 0;
  // Rejects a problem that is too large for the formula, if Definition::work() does not show that.
  virtual void check_feasible(const impl::Problem& /*problem*/) const {}

  // The axes that a per-channel tensor can vary over, and those before them.
  virtual int per_channel_rank(const impl::Problem& /*problem*/) const { return 2; }

  // What the values of an input lie around.
  virtual double centre(int /*slot*/) const { return 0; }
  // Whether small integers give results without rounding.
  virtual bool is_exact_on_integers() const { return true; }
  // The share of an integer input that is not 0, if only `of_terms` of a sum's terms may be.
  virtual double density(const impl::Problem& /*problem*/, int /*slot*/, double of_terms) const {
    return of_terms;
  }

  // What `dnnshim check` runs by itself, in each type and pass.
  virtual std::vector<const char*> built_in_lines() const = 0;
  // How often the op is drawn, in percent or thereabouts.
  struct Odds {
    int line;
    int layer;
  };
  virtual Odds odds() const = 0;
  // These add the keys, which need not make a valid line.
  virtual void draw(RandomLine& line) const {
    line.add_input(line.channels());
    line.add_pass();
  }
  virtual void draw_layer(RandomLayer& /*layer*/) const {}

  // For the benchmark: how often the data must be read, and cuDNN's ways to run the problem.
  virtual int passes_over_data(const impl::Problem& /*problem*/) const { return 1; }
  virtual void add_direct(DirectCalls& /*calls*/) const {}
  virtual bool direct_is_comparable() const { return true; }
  virtual bool direct_may_transform() const { return false; }
  virtual bool direct_is_3d(const impl::Problem& problem) const { return has_depth(problem); }
  // Whether those ways want x in y.
  virtual bool direct_is_in_place(const impl::Problem& /*problem*/) const { return false; }
};

namespace ops {
#define DNNSHIM_DECLARE(name, unused) const Harness& name();
DNNSHIM_PUBLIC_OPS(DNNSHIM_DECLARE)
#undef DNNSHIM_DECLARE
}  // namespace ops

const Harness& harness_of(impl::Op op);
impl::Op draw_op(Random& random, int Harness::Odds::*odds);

}  // namespace dnnshim::tool
