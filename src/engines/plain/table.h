// kernel_list.h as a table, for the CPU, the GPU and verification.
#pragma once

#include "engines/engine.h"
#include "engines/plain/kernel_list.h"

namespace dnnshim::impl {

template <class Kernel>
struct MapKernel {
  const char* name;
};
template <class Kernel>
struct ReductionKernel {
  const char* name;
};

inline bool has_plain_kernel(const Problem& p) {
  constexpr struct {
    Op op;
    Pass pass;
  } kRows[] = {
#define DNNSHIM_ROW(Kernel, op, pass) {Op::op, Pass::pass},
      DNNSHIM_MAP_KERNELS(DNNSHIM_ROW) DNNSHIM_REDUCTION_KERNELS(DNNSHIM_ROW)
#undef DNNSHIM_ROW
  };
  return row_for(kRows, p) != nullptr;
}

// Returns visit(kernel), which takes a MapKernel and a ReductionKernel. Refuses if there is none.
template <class Visit>
auto with_plain_kernel(const Problem& p, const Visit& visit) {
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DNNSHIM_TRY(Form, Kernel, op_name, pass_name) \
  if (p.op == Op::op_name && p.pass == Pass::pass_name) return visit(Form<Kernel>{#Kernel});
// NOLINTEND(bugprone-macro-parentheses)
#define DNNSHIM_MAP(...) DNNSHIM_TRY(MapKernel, __VA_ARGS__)
#define DNNSHIM_REDUCTION(...) DNNSHIM_TRY(ReductionKernel, __VA_ARGS__)
  DNNSHIM_MAP_KERNELS(DNNSHIM_MAP)
  DNNSHIM_REDUCTION_KERNELS(DNNSHIM_REDUCTION)
#undef DNNSHIM_TRY
#undef DNNSHIM_MAP
#undef DNNSHIM_REDUCTION
  refuse_op(p);
}

}  // namespace dnnshim::impl
