/// @file
/// libnd4j's ops for C++11. Sizes may have any integer type; one that does not fit throws Error.
/// @code
/// dnnshim::nd4j::Call("maxpool2d").input(x, x_info).output(y, y_info).iargs(args).run(handle);
/// @endcode
/// dnnshim/nd4j.h lists the ops and their arguments.
#ifndef DNNSHIM_ND4J_HPP
#define DNNSHIM_ND4J_HPP

#include <vector>

#include "dnnshim/handle.hpp"
#include "dnnshim/nd4j.h"

namespace dnnshim {
namespace nd4j {

/// A list of any length: {1, n, c}, or any range of integers.
class Ints {
 public:
  Ints() = default;
  /// From a list in braces.
  Ints(std::initializer_list<Int> values) : Ints(values.begin(), values.end()) {}
  /// From a range of integers.
  template <class Range, class = decltype(Int(*std::begin(std::declval<const Range&>())))>
  Ints(const Range& range) : Ints(std::begin(range), std::end(range)) {}
  /// From a pair of iterators.
  template <class Iterator, class = decltype(Int(*std::declval<Iterator>()))>
  Ints(Iterator first, Iterator last) {
    values_.reserve(static_cast<size_t>(std::distance(first, last)));
    for (; first != last; ++first) values_.push_back(Int(*first).value());
  }

  /// The number of values.
  size_t size() const { return values_.size(); }
  /// The values.
  const int64_t* data() const { return values_.data(); }
  /// The first value.
  const int64_t* begin() const { return data(); }
  /// One past the last value.
  const int64_t* end() const { return data() + size(); }
  /// One value; the index is not checked.
  int64_t operator[](size_t index) const { return values_[index]; }

  /// Whether the two lists are the same.
  friend bool operator==(const Ints& a, const Ints& b) { return a.values_ == b.values_; }
  /// Whether the two lists differ.
  friend bool operator!=(const Ints& a, const Ints& b) { return !(a == b); }

 private:
  std::vector<int64_t> values_;
};

/// A copy of a shape-info buffer. Its contents are checked by the op that gets it.
class ShapeInfo {
 public:
  /// Copies a buffer of any integer type.
  template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
  ShapeInfo(const T* words) : words_(words, words + length(words)) {}

  /// Describes a packed array. `order` is 'c' or 'f'.
  static ShapeInfo packed(dnnshimDataType_t type, const Ints& extents, char order = 'c') {
    return make(type, order, extents, nullptr);
  }
  /// Describes an array with the given strides.
  static ShapeInfo strided(dnnshimDataType_t type, const Ints& extents, const Ints& strides,
                           char order = 'c') {
    if (strides.size() != extents.size()) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM, "an array has " + std::to_string(extents.size()) +
                                                " extents but " + std::to_string(strides.size()) +
                                                " strides; give one stride for each");
    }
    return make(type, order, extents, strides.data());
  }

  /// The buffer, or null if it was made from null.
  const int64_t* data() const { return words_.size() > 0 ? words_.data() : nullptr; }
  /// The buffer as a list.
  const Ints& words() const { return words_; }
  /// The number of axes.
  size_t rank() const { return words_.size() > 1 ? static_cast<size_t>(words_[0]) : 0; }
  /// The extents.
  Ints extents() const { return per_axis(1); }
  /// The strides, in elements.
  Ints strides() const { return per_axis(1 + rank()); }

 private:
  // Of an impossible rank only that word is kept, for the op to report.
  template <class T>
  static size_t length(const T* words) {
    if (words == nullptr) return 0;
    const int64_t rank = Int(words[0]).value();
    if (rank < 0 || rank > DNNSHIM_ND4J_MAX_RANK) return 1;
    // A scalar's longer form has an extent where the shorter has its flags.
    return rank == 0 && Int(words[1]).value() <= 1 ? 6 : 2 * static_cast<size_t>(rank) + 4;
  }

  static ShapeInfo make(dnnshimDataType_t type, char order, const Ints& extents,
                        const int64_t* strides) {
    int64_t words[DNNSHIM_ND4J_SHAPE_WORDS];
    check(dnnshimNd4jInitShapeInfo(words, type, order, extents.size(), extents.data(), strides));
    return ShapeInfo(words);
  }

  Ints per_axis(size_t first) const {
    return rank() > 0 ? Ints(data() + first, data() + first + rank()) : Ints();
  }

  Ints words_;
};

/// One op with its arrays and arguments, each in libnd4j's order. Release 0.1.0's was smaller, and
/// the tag keeps a plug-in that was built with it apart from a newer host.
class DNNSHIM_OP_TAG Call {
 public:
  /// Begins a call of the op with this name.
  explicit Call(std::string op) : op_(std::move(op)) {}

  /// Appends an input.
  Call& input(const void* data, ShapeInfo shape) {
    inputs_.push_back(Operand{const_cast<void*>(data), std::move(shape)});
    return *this;
  }
  /// Appends an output.
  Call& output(void* data, ShapeInfo shape) {
    outputs_.push_back(Operand{data, std::move(shape)});
    return *this;
  }
  /// Sets the integer arguments.
  Call& iargs(Ints values) {
    iargs_ = std::move(values);
    return *this;
  }
  /// Sets the real arguments.
  Call& targs(std::vector<double> values) {
    targs_ = std::move(values);
    return *this;
  }
  /// Sets the boolean arguments.
  Call& bargs(const std::vector<bool>& values) {
    bargs_.assign(values.begin(), values.end());
    return *this;
  }

  /// The shapes of packed outputs. It needs no outputs, and no address but that of extents.
  std::vector<ShapeInfo> output_shapes() const {
    int64_t words[DNNSHIM_ND4J_MAX_CALL_OUTPUTS * DNNSHIM_ND4J_SHAPE_WORDS];
    size_t count = 0;
    const std::vector<dnnshimNd4jArray_t> all = arrays();
    const dnnshimNd4jCall_t call = describe(all);
    check(dnnshimNd4jGetCallOutputShapes(&call, words, DNNSHIM_ND4J_MAX_CALL_OUTPUTS, &count));
    std::vector<ShapeInfo> shapes;
    shapes.reserve(count);
    for (size_t i = 0; i < count; ++i) shapes.emplace_back(&words[i * DNNSHIM_ND4J_SHAPE_WORDS]);
    return shapes;
  }

  /// Whether run() can run this call. If it cannot, `why` gets a sentence.
  bool can_run(dnnshimHandle_t handle, std::string* why = nullptr) const {
    const bool can = invoke(dnnshimNd4jCheckCall, handle) == DNNSHIM_STATUS_SUCCESS;
    if (why != nullptr) *why = can ? "" : dnnshimGetLastError();
    return can;
  }

  /// Queues the op on the handle's stream.
  void run(dnnshimHandle_t handle) const { check(invoke(dnnshimNd4jRunCall, handle)); }

 private:
  struct Operand {
    void* data;
    ShapeInfo shape;
  };

  // The inputs, then the outputs.
  std::vector<dnnshimNd4jArray_t> arrays() const {
    std::vector<dnnshimNd4jArray_t> all;
    all.reserve(inputs_.size() + outputs_.size());
    for (const Operand& array : inputs_) all.push_back({array.data, array.shape.data()});
    for (const Operand& array : outputs_) all.push_back({array.data, array.shape.data()});
    return all;
  }

  dnnshimNd4jCall_t describe(const std::vector<dnnshimNd4jArray_t>& all) const {
    return {sizeof(dnnshimNd4jCall_t),
            op_.c_str(),
            all.data(),
            inputs_.size(),
            all.data() + inputs_.size(),
            outputs_.size(),
            iargs_.data(),
            iargs_.size(),
            targs_.data(),
            targs_.size(),
            bargs_.data(),
            bargs_.size()};
  }

  dnnshimStatus_t invoke(decltype(dnnshimNd4jRunCall)* function, dnnshimHandle_t handle) const {
    const std::vector<dnnshimNd4jArray_t> all = arrays();
    const dnnshimNd4jCall_t call = describe(all);
    return function(handle, &call);
  }

  std::string op_;
  std::vector<Operand> inputs_, outputs_;
  Ints iargs_;
  std::vector<double> targs_;
  std::vector<unsigned char> bargs_;
};

}  // namespace nd4j
}  // namespace dnnshim

#endif
