#include "api/boundary.h"

#include <cstdio>

namespace dnnshim::impl {
namespace {

// A char array, so that it has no destructor to outlive.
thread_local char last_sentence[2048];

}  // namespace

dnnshimStatus_t record_failure(const char* function, Status status, const char* sentence) noexcept {
  std::snprintf(last_sentence, sizeof last_sentence, "%s: %s", function, sentence);
  return static_cast<dnnshimStatus_t>(status);
}

const char* last_failure() noexcept { return last_sentence; }

dnnshimHandle_t make_handle(std::shared_ptr<Context> context) {
  std::string name = context->device().name();
  Backend& backend = context->backend();
  const bool adopted = backend.cudnn() != nullptr && backend.cudnn()->shared();
  auto tenant = std::make_unique<Tenant>(backend, !adopted);
  return new dnnshimContext{std::move(context), std::move(name), {}, std::move(tenant)};
}

}  // namespace dnnshim::impl
