// The C boundary: no exception crosses it, and each failure leaves a sentence behind.
#pragma once

#include <new>

#include "dnnshim/dnnshim.h"
#include "ops/context.h"
#include "ops/tenant.h"

struct dnnshimContext {
  std::shared_ptr<dnnshim::impl::Context> context;
  std::string device_name;
  std::string routine_key{};  // kept between calls for its memory
  // Null in the drop-in, whose handles have it.
  std::unique_ptr<dnnshim::impl::Tenant> tenant = nullptr;
};

namespace dnnshim::impl {

// Allocates nothing.
dnnshimStatus_t record_failure(const char* function, Status status, const char* sentence) noexcept;
const char* last_failure() noexcept;

template <class Body>
dnnshimStatus_t guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return DNNSHIM_STATUS_SUCCESS;
  } catch (const Error& error) {
    return record_failure(function, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record_failure(function, Status::alloc_failed, "out of host memory");
  } catch (const std::exception& error) {
    return record_failure(function, Status::internal_error, error.what());
  } catch (...) {
    return record_failure(function, Status::internal_error, "a callback threw an exception");
  }
}

template <class T>
T& need(T* pointer, const char* name) {
  if (pointer == nullptr) reject(name, " is null");
  return *pointer;
}

inline int checked_choice(const char* name, int value, int last) {
  if (value < 0 || value > last) reject(name, " is ", value, "; it must be from 0 to ", last);
  return value;
}

// For the outputs of a getter, each of which the caller may leave out.
template <class T, class Value>
void give(T* out, const Value& value) {
  if (out != nullptr) *out = value;
}

inline Context& context_of(dnnshimHandle_t handle) { return *need(handle, "the handle").context; }

// Also lets tests put a handle on a stand-in.
dnnshimHandle_t make_handle(std::shared_ptr<Context> context);

}  // namespace dnnshim::impl
