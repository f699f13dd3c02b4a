#include "core/definition.h"

#include "core/error.h"
#include "core/problem.h"

namespace dnnshim::impl {

Extents Definition::output_dims(const Problem& p) const { return p.input().dims; }

Extents Definition::per_channel_dims(const Problem& p) const {
  Extents dims = p[kY].dims;
  for (int i = 0; i < p[kY].rank; ++i) dims[i] = i == 1 ? dims[i] : 1;
  return dims;
}

void Definition::reject_pass(Pass pass) const {
  std::vector<std::string> names;
  for (const Signature& known : signatures) names.emplace_back(name_of(known.pass));
  reject(name, " has no pass ", name_of(pass), "; use ", alternatives(names));
}

}  // namespace dnnshim::impl
