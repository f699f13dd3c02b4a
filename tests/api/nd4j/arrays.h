// Arrays on a device in any layout, and the devices that the tests run on.
#pragma once

#include <optional>
#include <random>

#include "../every_version.h"
#include "core/element.h"
#include "dnnshim/nd4j.hpp"
#include "reference.h"

namespace dnnshim::test {

struct Element {
  dnnshimDataType_t type;
  impl::Type inner;
  double lowest;
  double tolerance;  // of an array's largest value
};
constexpr Element kF32{DNNSHIM_DATA_FLOAT, impl::Type::f32, -0x1.fffffep127, 2e-5};
constexpr Element kF64{DNNSHIM_DATA_DOUBLE, impl::Type::f64, -0x1.fffffffffffffp1023, 1e-12};
constexpr Element kF16{DNNSHIM_DATA_HALF, impl::Type::f16, -65504, 4e-3};
constexpr Element kBf16{DNNSHIM_DATA_BFLOAT16, impl::Type::bf16, -0x1.fep127, 3.2e-2};

// Packed in C order or, given `random`, in any order of axes, perhaps with gaps and backwards. The
// memory that is not an element holds NaN.
class DeviceValues {
 public:
  DeviceValues(const Handle& handle, const Element& element, const Values& values,
               std::mt19937* random = nullptr);
  void* data() const;
  nd4j::ShapeInfo shape() const;
  // Expects the memory between the elements to be untouched.
  Values read() const;

 private:
  int64_t offset_of(int64_t position) const;

  Element element_;
  Values like_;
  Longs strides_;
  int64_t origin_ = 0, span_ = 1;
  std::optional<Array<double>> words_;
};

// A case on the device, with NaN in outputs of the shapes that the library names.
struct Staged {
  Staged(const Handle& handle, const Nd4jCase& given, const Element& element = kF32,
         std::mt19937* random = nullptr);
  std::vector<Values> results() const;

  nd4j::Call call;
  std::vector<DeviceValues> inputs, outputs;
};

testing::AssertionResult agree(const std::vector<Values>& actual, const std::vector<Values>& wanted,
                               const Element& element = kF32);

class OnEveryDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
  const Handle& handle() const { return handles_.front(); }
  // The first output's values.
  Doubles run(const Nd4jCase& given) const;

 private:
  std::vector<Handle> handles_;
};

#define ON_EVERY_DEVICE(Suite) \
  EVERYWHERE(Suite);           \
  INSTANTIATE_TEST_SUITE_P(OnA, Suite, testing::Values("cuda"), version_name)

}  // namespace dnnshim::test
