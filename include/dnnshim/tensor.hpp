/// @file
/// Errors, checked sizes and tensor views.
#ifndef DNNSHIM_TENSOR_HPP
#define DNNSHIM_TENSOR_HPP

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "dnnshim/ops.h"

namespace dnnshim {

/// What a failure throws. what() is a sentence that says why.
class Error : public std::runtime_error {
 public:
  /// From a status and its sentence.
  Error(dnnshimStatus_t status, const std::string& sentence)
      : std::runtime_error(sentence), status_(status) {}
  /// The status that the C call returned.
  dnnshimStatus_t status() const { return status_; }

 private:
  dnnshimStatus_t status_;
};

/// Turns a status of the C API into an exception.
inline void check(dnnshimStatus_t status) {
  if (status != DNNSHIM_STATUS_SUCCESS) throw Error(status, dnnshimGetLastError());
}

/// A value of any integer type. Throws if it does not fit int64_t.
class Int {
 public:
  /// Converts and checks.
  template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
  Int(T value) : value_(static_cast<int64_t>(value)) {
    if (static_cast<T>(value_) != value || (value > 0) != (value_ > 0)) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM,
                  "a size is too large; the most is " + std::to_string(INT64_MAX));
    }
  }
  /// The checked value.
  int64_t value() const { return value_; }

 private:
  int64_t value_;
};

/// Up to DNNSHIM_DIM_MAX extents or strides: {n, c, h, w}, one number, or any range of integers.
class Dims {
 public:
  Dims() = default;
  /// From a list in braces.
  Dims(std::initializer_list<Int> values) { assign(values.begin(), values.end()); }
  /// From one number.
  template <class T, typename std::enable_if<std::is_integral<T>::value, int>::type = 0>
  Dims(T value) : Dims({Int(value)}) {}
  /// From a range of integers. Text is excluded, so that pad("same") does not compile.
  template <
      class Range,
      class Value = typename std::decay<decltype(*std::begin(std::declval<const Range&>()))>::type,
      class = decltype(Int(std::declval<Value>())),
      class = typename std::enable_if<!std::is_same<Value, char>::value>::type>
  Dims(const Range& range) {
    assign(std::begin(range), std::end(range));
  }
  /// From a pair of iterators.
  template <class Iterator, class = decltype(Int(*std::declval<Iterator>()))>
  Dims(Iterator first, Iterator last) {
    assign(first, last);
  }

  /// The number of values.
  int size() const { return size_; }
  /// The values.
  const int64_t* data() const { return values_; }
  /// The first value.
  const int64_t* begin() const { return values_; }
  /// One past the last value.
  const int64_t* end() const { return values_ + size_; }
  /// One value; the axis is not checked.
  int64_t operator[](int axis) const { return values_[axis]; }

  /// Whether the two lists are the same.
  friend bool operator==(const Dims& a, const Dims& b) {
    return a.size_ == b.size_ && std::equal(a.begin(), a.end(), b.begin());
  }
  /// Whether the two lists differ.
  friend bool operator!=(const Dims& a, const Dims& b) { return !(a == b); }

  /// Fills one value per axis from a list of that length, or from a single value.
  void spread(int axes, int64_t* out, const char* name) const {
    if (size_ != 1 && size_ != axes) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM, std::string(name) + " has " + std::to_string(size_) +
                                                " values; give one, or " + std::to_string(axes));
    }
    for (int axis = 0; axis < axes; ++axis) out[axis] = values_[size_ == 1 ? 0 : axis];
  }

 private:
  template <class Iterator>
  void assign(Iterator first, Iterator last) {
    for (; first != last; ++first) {
      if (size_ == DNNSHIM_DIM_MAX) {
        throw Error(DNNSHIM_STATUS_BAD_PARAM,
                    "too many axes; the most is " + std::to_string(DNNSHIM_DIM_MAX));
      }
      values_[size_++] = Int(*first).value();
    }
  }

  int size_ = 0;
  int64_t values_[DNNSHIM_DIM_MAX] = {};
};

/// A float16 value. Convert with the copy op.
struct Half {
  uint16_t bits;  ///< its encoding
};
/// A bfloat16 value. Convert with the copy op.
struct Bfloat16 {
  uint16_t bits;  ///< its encoding
};

/// Maps an element type to its dnnshimDataType_t. Specialise this for another library's half type.
/// CUDA's are known if included first.
template <class T>
struct DataType;
/// float is f32.
template <>
struct DataType<float> : std::integral_constant<dnnshimDataType_t, DNNSHIM_DATA_FLOAT> {};
/// double is f64.
template <>
struct DataType<double> : std::integral_constant<dnnshimDataType_t, DNNSHIM_DATA_DOUBLE> {};
/// Half is f16.
template <>
struct DataType<Half> : std::integral_constant<dnnshimDataType_t, DNNSHIM_DATA_HALF> {};
/// Bfloat16 is bf16.
template <>
struct DataType<Bfloat16> : std::integral_constant<dnnshimDataType_t, DNNSHIM_DATA_BFLOAT16> {};
/// int32_t is i32.
template <>
struct DataType<int32_t> : std::integral_constant<dnnshimDataType_t, DNNSHIM_DATA_INT32> {};
/// int64_t is i64.
template <>
struct DataType<int64_t> : std::integral_constant<dnnshimDataType_t, DNNSHIM_DATA_INT64> {};
#ifdef __CUDA_FP16_TYPES_EXIST__
template <>
struct DataType<__half> : DataType<Half> {};
#endif
#ifdef __CUDA_BF16_TYPES_EXIST__
template <>
struct DataType<__nv_bfloat16> : DataType<Bfloat16> {};
#endif

/// A view of device memory that it does not own. Extents are N, C, then spatial axes, whatever the
/// format. A default-constructed tensor stands for an optional one that is absent.
class Tensor {
 public:
  Tensor() = default;
  /// From the C struct.
  Tensor(const dnnshimTensor_t& tensor) : c_(tensor) {}

  /// A packed tensor of a type that is named at run time.
  Tensor(const void* data, dnnshimDataType_t type, const Dims& dims,
         dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW) {
    check(dnnshimInitTensor(&c_, const_cast<void*>(data), type, format, dims.size(), dims.data()));
  }
  /// A tensor with strides, in elements, of a type that is named at run time.
  Tensor(const void* data, dnnshimDataType_t type, const Dims& dims, const Dims& strides)
      : Tensor(data, type, dims) {
    if (strides.size() != dims.size()) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM, "a tensor has " + std::to_string(dims.size()) +
                                                " extents but " + std::to_string(strides.size()) +
                                                " strides; give one stride for each");
    }
    std::copy(strides.begin(), strides.end(), c_.strides);
  }

  /// A packed tensor of the pointer's type.
  template <class T, class = decltype(DataType<T>::value)>
  Tensor(const T* data, const Dims& dims, dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW)
      : Tensor(data, DataType<T>::value, dims, format) {}
  /// A tensor with strides, in elements, of the pointer's type.
  template <class T, class = decltype(DataType<T>::value)>
  Tensor(const T* data, const Dims& dims, const Dims& strides)
      : Tensor(data, DataType<T>::value, dims, strides) {}

  /// The address of the element whose indices are all 0.
  void* data() const { return c_.data; }
  /// The type of the elements.
  dnnshimDataType_t type() const { return c_.type; }
  /// The number of axes.
  int rank() const { return c_.rank; }
  /// The extents.
  Dims dims() const { return Dims(c_.dims, c_.dims + c_.rank); }
  /// The strides, in elements.
  Dims strides() const { return Dims(c_.strides, c_.strides + c_.rank); }
  /// The C struct.
  const dnnshimTensor_t& c() const { return c_; }

 private:
  dnnshimTensor_t c_ = {};
};

}  // namespace dnnshim

#endif
