// libnd4j's ops as plain loops in double, written from its rules and sharing nothing with ours.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dnnshim::test {

using Longs = std::vector<int64_t>;
using Doubles = std::vector<double>;

// In C order.
struct Values {
  Values(Longs extents, Doubles given = {});  // zeros, if none are given
  int64_t count() const { return static_cast<int64_t>(all.size()); }
  Longs index_of(int64_t position) const;
  int64_t position_of(const Longs& index) const;

  Longs dims;
  Doubles all;
};

struct Nd4jCase {
  std::string op;
  std::vector<Values> inputs;
  Longs iargs;
  Doubles targs = {};
  std::vector<bool> bargs = {};
};

// `lowest` is the type's lowest finite value. A pooling gradient's dy has the forward shape.
std::vector<Values> reference_outputs(const Nd4jCase& given, double lowest);

}  // namespace dnnshim::test
