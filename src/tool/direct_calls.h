// What an op's direct calls are made with, and collected in.
#pragma once

#include <deque>

#include "ops/context.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::tool {

// Each step keeps this object, and so its descriptors and memory, alive.
class DirectCalls : public std::enable_shared_from_this<DirectCalls> {
 public:
  using Run = std::function<void(void* native, const impl::Pointers& data, char* workspace)>;

  DirectCalls(impl::Context& owner, const impl::Problem& problem, const impl::Pointers& given);
  // Those that cuDNN refuses drop out when they first run.
  std::vector<impl::StepPtr> all();

  void add(int64_t workspace, Run run);
  // For an op whose step in the classic engine is one call and nothing else.
  void add_classic();
  void add(const impl::StepPtr& step) { steps_->push_back(step); }
  void* keep(impl::Native descriptor) {
    return descriptors_.emplace_back(std::move(descriptor)).get();
  }
  void* describe(int slot);
  char* allocate(size_t bytes) { return memory_.emplace_back(context.device(), bytes).data(); }
  void* native() const { return handle.on(context.stream()); }
  // Adds the bias, if there is one, to the result, and applies the activation.
  void epilogue(void* native, const impl::Pointers& t) const;

  impl::Context& context;
  impl::CudnnHandle& handle;
  const impl::Cudnn& cudnn;
  const impl::Problem p;  // normalised
  const impl::Pointers data;
  const impl::Factors factors, unscaled;
  void *x = nullptr, *y = nullptr, *bias = nullptr, *relu = nullptr;  // descriptors

 private:
  impl::Op stated_;
  std::deque<impl::Native> descriptors_;
  std::deque<impl::Memory> memory_;
  std::vector<impl::StepPtr>* steps_ = nullptr;  // not owned, since each step owns this object
};

}  // namespace dnnshim::tool
