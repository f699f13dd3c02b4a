#pragma once

#include "core/op_list.h"

namespace dnnshim::impl {

class Definition;

namespace defs {
#define DNNSHIM_DECLARE(name, unused) extern const Definition* const name;
DNNSHIM_PUBLIC_OPS(DNNSHIM_DECLARE)
DNNSHIM_INTERNAL_OPS(DNNSHIM_DECLARE)
#undef DNNSHIM_DECLARE
}  // namespace defs

// Names an op, and leads to its definition. A constant, so that tables can hold it.
class Op {
 public:
  constexpr explicit Op(const Definition* const* definition) : definition_(definition) {}

  const Definition* operator->() const { return *definition_; }
  constexpr bool operator==(Op other) const { return definition_ == other.definition_; }
  constexpr bool operator!=(Op other) const { return !(*this == other); }

#define DNNSHIM_DECLARE(name, unused) static const Op name;
  DNNSHIM_PUBLIC_OPS(DNNSHIM_DECLARE)
  DNNSHIM_INTERNAL_OPS(DNNSHIM_DECLARE)
#undef DNNSHIM_DECLARE

 private:
  const Definition* const* definition_;
};

#define DNNSHIM_DEFINE(name, unused) inline constexpr Op Op::name{&defs::name};
DNNSHIM_PUBLIC_OPS(DNNSHIM_DEFINE)
DNNSHIM_INTERNAL_OPS(DNNSHIM_DEFINE)
#undef DNNSHIM_DEFINE

#define DNNSHIM_LIST(name, unused) Op::name,
inline constexpr Op kPublicOps[] = {DNNSHIM_PUBLIC_OPS(DNNSHIM_LIST)};
#undef DNNSHIM_LIST

}  // namespace dnnshim::impl
