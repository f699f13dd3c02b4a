// The plain kernels, with their outputs shared between threads.
#include "core/error.h"
#include "engines/cpu/steps.h"
#include "engines/plain/bind.h"
#include "engines/plain/loops.h"
#include "engines/plain/table.h"

namespace dnnshim::impl::host {
namespace {

// Steps through the outer indices from number `first`, in the order of the result's memory.
class Odometer {
 public:
  Odometer(const KernelArgs& a, int64_t first) : extents_(a.outer) {
    if (a.channels_last) order_ = {&Index::c, &Index::w, &Index::h, &Index::d, &Index::n};
    for (const auto axis : order_) {
      at_.*axis = first % extents_.*axis;
      first /= extents_.*axis;
    }
  }
  const Index& operator*() const { return at_; }
  void advance() {
    for (const auto axis : order_) {
      if (++(at_.*axis) < extents_.*axis) return;
      at_.*axis = 0;
    }
  }

 private:
  std::array<int64_t Index::*, kMaxRank> order_{&Index::w, &Index::h, &Index::d, &Index::c,
                                                &Index::n};
  Index extents_, at_{};
};

template <class Kernel, class Real>
void map(const KernelArgs& a, int64_t first, int64_t last) {
  for (Odometer i(a, first); first < last; ++first, i.advance()) Kernel::template at<Real>(a, *i);
}

template <class Kernel>
void reduce(const KernelArgs& a, int64_t first, int64_t last) {
  for (Odometer outer(a, first); first < last; ++first, outer.advance()) {
    reduce_and_apply<Kernel>(a, *outer);
  }
}

StepPtr loop_step(Cpu& cpu, const Problem& p, const char* name,
                  void (*loop)(const KernelArgs&, int64_t, int64_t)) {
  const double cycles = 16 * static_cast<double>(p[p.result_slot()].count()) * terms_of(p);
  return make_step(cat("cpu (", name, ")"), 0,
                   [&cpu, loop, cycles, unbound = kernel_args(p)](
                       const Pointers& data, const Scalars& scalars, char*, Stream) {
                     const KernelArgs args = bind(unbound, data, scalars);
                     cpu.threads.run_ranges(
                         count_of(args.outer), cycles,
                         [&](int64_t first, int64_t last) { loop(args, first, last); });
                   });
}

template <class Kernel>
StepPtr step_of(Cpu& cpu, const Problem& p, MapKernel<Kernel> kernel) {
  return loop_step(cpu, p, kernel.name, needs_double(p) ? map<Kernel, double> : map<Kernel, float>);
}
template <class Kernel>
StepPtr step_of(Cpu& cpu, const Problem& p, ReductionKernel<Kernel> kernel) {
  return loop_step(cpu, p, kernel.name, reduce<Kernel>);
}

}  // namespace

StepPtr make_plain_loop(Cpu& cpu, const Problem& p) {
  return with_plain_kernel(p, [&](auto kernel) { return step_of(cpu, p, kernel); });
}

}  // namespace dnnshim::impl::host
