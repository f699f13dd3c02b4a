// From the public structs to a Problem. Ops and wrappers both come through here.
#pragma once

#include "api/boundary.h"

namespace dnnshim::impl {

// Checks only what it must to translate; planning validates the rest.
Request translate(const dnnshimOp_t& op, const Policy& policy);

// The extents of y for a forward op, whose y may be absent.
void forward_dims(const dnnshimOp_t& op, int64_t* dims);

// The first takes only the floating types.
Type type_from(dnnshimDataType_t type);
Type element_type_from(dnnshimDataType_t type);
// Rejects a rank, a type or a size that no op could take.
void check_tensor(const dnnshimTensor_t& tensor);
dnnshimTensor_t packed_tensor(dnnshimDataType_t type, dnnshimTensorFormat_t format, int rank,
                              const int64_t* dims);
// `given` in the shape of `wanted`, if they differ only in axes of extent 1 or if `given` is a
// flat vector of the right length.
Layout as_per_channel(const Layout& given, const Layout& wanted, const char* name);
// The bytes from a checked tensor's lowest element to the end of its highest.
int64_t span_bytes(const dnnshimTensor_t& tensor);

inline int alignment_of(const void* address) {
  return alignment_after(kFullAlignment, reinterpret_cast<intptr_t>(address));
}

}  // namespace dnnshim::impl
