#include "arrays.h"

#include <cmath>
#include <numeric>

#include "core/layout.h"
#include "runtime/driver.h"

namespace dnnshim::test {

DeviceValues::DeviceValues(const Handle& handle, const Element& element, const Values& values,
                           std::mt19937* random)
    : element_(element), like_(values), strides_(values.dims.size()) {
  const auto one_in = [&](unsigned n) { return random != nullptr && (*random)() % n == 0; };
  std::vector<size_t> inner_first(strides_.size());
  std::iota(inner_first.rbegin(), inner_first.rend(), 0);
  if (one_in(3)) std::reverse(inner_first.begin(), inner_first.end());
  const bool is_view = one_in(2);
  for (size_t i = 1; is_view && i < inner_first.size(); ++i) {
    if (one_in(3)) std::swap(inner_first[i], inner_first[(*random)() % i]);
  }
  for (const size_t axis : inner_first) {
    const int64_t extent = std::max<int64_t>(values.dims[axis], 1);
    if (is_view && one_in(4)) ++span_;
    strides_[axis] = is_view && one_in(6) ? -span_ : span_;
    if (strides_[axis] < 0) origin_ += (extent - 1) * span_;
    span_ *= extent;
  }
  const int64_t margin = is_view ? 1 : 8;
  origin_ += margin;
  span_ += 2 * margin;

  Doubles words(span_);
  for (int64_t i = 0; i < span_; ++i) store(words.data(), element.inner, i, kNan);
  for (int64_t i = 0; i < values.count(); ++i) {
    store(words.data(), element.inner, offset_of(i), values.all[i]);
  }
  words_.emplace(handle, words.size(), words);
}

int64_t DeviceValues::offset_of(int64_t position) const {
  const Longs index = like_.index_of(position);
  return std::inner_product(index.begin(), index.end(), strides_.begin(), origin_);
}

void* DeviceValues::data() const {
  if (like_.count() == 0 || !words_) return nullptr;
  return reinterpret_cast<char*>(words_->data()) + origin_ * size_of(element_.inner);
}

nd4j::ShapeInfo DeviceValues::shape() const {
  return nd4j::ShapeInfo::strided(element_.type, like_.dims, strides_);
}

Values DeviceValues::read() const {
  Doubles words = words_ ? words_->download() : Doubles();
  Values values(like_.dims);
  for (int64_t i = 0; i < values.count(); ++i) {
    values.all[i] = impl::load<double>(words.data(), element_.inner, offset_of(i));
    store(words.data(), element_.inner, offset_of(i), kNan);
  }
  int64_t touched = 0;
  for (int64_t i = 0; i < span_; ++i) {
    touched += std::isnan(impl::load<double>(words.data(), element_.inner, i)) ? 0 : 1;
  }
  EXPECT_EQ(touched, 0) << "values were written outside the array";
  return values;
}

Staged::Staged(const Handle& handle, const Nd4jCase& given, const Element& element,
               std::mt19937* random)
    : call(given.op) {
  call.iargs(given.iargs).targs(given.targs).bargs(given.bargs);
  for (const Values& values : given.inputs) {
    // The shape of a result is read on the host.
    const bool is_extents = inputs.empty() && values.dims == Longs{4} && given.inputs.size() == 3 &&
                            given.inputs[2].dims.size() == 4;
    const DeviceValues& input =
        inputs.emplace_back(is_extents ? Handle("cpu") : handle, element, values, random);
    call.input(input.data(), input.shape());
  }
  for (const nd4j::ShapeInfo& shape : call.output_shapes()) {
    const nd4j::Ints extents = shape.extents();
    Values blank(Longs(extents.begin(), extents.end()));
    std::fill(blank.all.begin(), blank.all.end(), kNan);
    const DeviceValues& output = outputs.emplace_back(handle, element, blank, random);
    call.output(output.data(), output.shape());
  }
}

std::vector<Values> Staged::results() const {
  std::vector<Values> all;
  all.reserve(outputs.size());
  for (const DeviceValues& output : outputs) all.push_back(output.read());
  return all;
}

testing::AssertionResult agree(const std::vector<Values>& actual, const std::vector<Values>& wanted,
                               const Element& element) {
  if (actual.size() != wanted.size()) return testing::AssertionFailure() << "the counts differ";
  for (size_t o = 0; o < wanted.size(); ++o) {
    if (actual[o].dims != wanted[o].dims) {
      return testing::AssertionFailure()
             << "output " << o << " has shape " << testing::PrintToString(actual[o].dims);
    }
    double largest = 1;
    for (const double value : wanted[o].all) {
      if (value != element.lowest && !std::isinf(value))
        largest = std::max(largest, std::abs(value));
    }
    for (size_t i = 0; i < wanted[o].all.size(); ++i) {
      if (actual[o].all[i] == wanted[o].all[i]) continue;
      if (std::abs(actual[o].all[i] - wanted[o].all[i]) <= element.tolerance * largest) continue;
      return testing::AssertionFailure() << "output " << o << " has " << actual[o].all[i] << " at "
                                         << i << ", for " << wanted[o].all[i];
    }
  }
  return testing::AssertionSuccess();
}

void OnEveryDevice::SetUp() {
  const std::string device = GetParam();
  if (device == "cuda" && impl::Driver::get().gpu_count == 0) {
    GTEST_SKIP() << impl::Driver::get().absence;
  }
  handles_.push_back(device == "cpu" || device == "cuda" ? Handle(device)
                                                         : Standin(device).handle());
}

Doubles OnEveryDevice::run(const Nd4jCase& given) const {
  const Staged staged(handle(), given);
  staged.call.run(handle());
  return staged.outputs[0].read().all;
}

}  // namespace dnnshim::test
