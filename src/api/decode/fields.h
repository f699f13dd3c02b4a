#pragma once

#include "api/request.h"

namespace dnnshim::impl {

// Axes, by their index in the caller's tensors.
using AxisSet = std::bitset<DNNSHIM_DIM_MAX>;

// The fields of a dnnshimOp_t, for a decoder to take. One that is set and not taken is an error.
class Fields {
 public:
  // Without `with_output`, only x, w and z are read.
  Fields(const dnnshimOp_t& op, Request& request, bool with_output)
      : op_(op), request_(request), flags_(op.flags), with_output_(with_output) {}

  // Every decoder calls one of these two. The first rejects ranks above kMaxRank. The second joins
  // neighbouring axes that are not `apart` down to that, and returns where those have gone.
  void tensors();
  AxisSet tensors_joined(AxisSet apart);
  AxisSet tensors_by_channel() { return tensors_joined(0b11); }
  // That of a tensor which is given, before any joining. 0 if it is absent.
  int rank_of(Operand operand) const;

  bool flag(uint64_t bit);
  // The struct, for its window, strides, dilations and pads.
  const dnnshimOp_t& window() { return take(took_window_); }
  int64_t groups() { return take(took_groups_).groups; }
  Scaling param_scaling() { return {take(took_param_scaling_).paramAlpha, op_.paramBeta}; }
  Scaling scaling() const { return {op_.alpha, op_.beta}; }
  double epsilon() const { return op_.epsilon; }
  double momentum() const { return op_.momentum; }
  // The op's own struct, or null.
  template <class Params>
  const Params* params() {
    return static_cast<const Params*>(take_params(sizeof(Params)));
  }

  void reject_untaken() const;

 private:
  using Tensors = std::array<const dnnshimTensor_t*, kSlotCount>;

  const dnnshimOp_t& take(bool& taken) const {
    taken = true;
    return op_;
  }
  // Release 0.1.0's struct ends before it.
  const void* given_params() const { return op_.size >= sizeof op_ ? op_.params : nullptr; }
  const void* take_params(size_t size);
  Tensors by_slot() const;
  void set_layouts(const Tensors& tensors);

  const dnnshimOp_t& op_;
  Request& request_;
  uint64_t flags_;  // those not yet taken
  bool with_output_;
  bool took_window_ = false, took_groups_ = false, took_param_scaling_ = false,
       took_params_ = false;
};

// From the public struct to an op's tensors, parameters and scalars. Each has a file here.
namespace decode {
#define DNNSHIM_DECLARE(name, unused) void name(Fields& fields, Problem& problem);
DNNSHIM_PUBLIC_OPS(DNNSHIM_DECLARE)
#undef DNNSHIM_DECLARE
}  // namespace decode

}  // namespace dnnshim::impl
