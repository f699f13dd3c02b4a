// For tests that hold random calls against results that they work out themselves.
#pragma once

#include <functional>
#include <numeric>

#include "arrays.h"

namespace dnnshim::test {

class Trials : public OnEveryDevice {
 protected:
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % static_cast<uint32_t>(most - least + 1));
  }
  bool one_in(int64_t n) { return between(1, n) == 1; }
  // Eighths from -1 to 1, which every type holds.
  Values values(const Longs& dims) {
    Values made(dims);
    for (double& value : made.all) value = static_cast<double>(between(-8, 8)) / 8;
    return made;
  }

  // With its arrays in random layouts.
  std::vector<Values> results(const Nd4jCase& c, const Element& element) {
    const Staged staged(handle(), c, element, &random_);
    std::string why;
    EXPECT_TRUE(staged.call.can_run(handle(), &why)) << why;
    staged.call.run(handle());
    return staged.results();
  }
  void expect_gives(const Nd4jCase& c, const std::vector<Values>& wanted,
                    const Element& element = kF32) {
    SCOPED_TRACE(c.op + testing::PrintToString(c.iargs) + testing::PrintToString(c.bargs));
    EXPECT_TRUE(agree(results(c, element), wanted, element));
  }

  // By central differences. `at` is put back as it was.
  static Values slopes(Values& at, const std::function<double()>& loss) {
    constexpr double kStep = 1e-5;
    Values found(at.dims);
    for (size_t i = 0; i < at.all.size(); ++i) {
      const double kept = at.all[i];
      for (const double sign : {1, -1}) {
        at.all[i] = kept + sign * kStep;
        found.all[i] += sign * loss() / (2 * kStep);
      }
      at.all[i] = kept;
    }
    return found;
  }
  static double dot(const Values& a, const Values& b) {
    return std::inner_product(a.all.begin(), a.all.end(), b.all.begin(), 0.0);
  }

 private:
  std::mt19937 random_{static_cast<uint32_t>(GetParam()[0] + GetParam()[1])};
};

}  // namespace dnnshim::test
