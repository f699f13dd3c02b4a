// MatConvNet's way of calling: the required arguments, DZDY if the call is a backward one, then
// options by name.
#pragma once

#include <array>
#include <functional>
#include <sstream>

#include "dnnshim/mex.hpp"

namespace dnnshim::vl {

using mex::Array;
using mex::Call;
using mex::Shape;

template <class... Parts>
[[noreturn]] void fail(const char* problem, const Parts&... parts) {
  std::ostringstream sentence;
  (sentence << ... << parts);
  throw mex::Error(std::string("dnnshim:") + problem, sentence.str());
}

struct Pair {
  int64_t vertical, horizontal;
  Dims dims() const { return column_major::axes(vertical, horizontal); }
};
std::ostream& operator<<(std::ostream& out, const Pair& pair);

struct Sides {
  int64_t top, bottom, left, right;
  Options options() const { return column_major::padded(top, bottom, left, right); }
};

// An option's value. Numbers are real doubles, and counts lose their fractions.
class Value {
 public:
  Value(const mxArray* array, const char* name) : array_(array), name_(name) {}

  const mxArray* array() const { return array_; }
  std::string text() const;
  // Not negative, and finite unless allowed otherwise.
  double number(bool may_be_infinite = false) const;
  // One number of either sign, which may be single.
  double factor() const;
  // Numbers of either sign, in one of those counts.
  std::vector<double> finite(std::initializer_list<size_t> counts, const char* form) const;
  int64_t count() const { return counts(1, 1, "one number")[0]; }
  Pair pair() const;
  Sides sides() const;

 private:
  const double* doubles() const;
  const double* numbers(size_t most, const char* form) const;
  std::array<int64_t, 4> counts(size_t most, int64_t least, const char* form) const;

  const mxArray* array_;
  const char* name_;
};

struct Option {
  const char* name;
  bool has_value;
  std::function<void(const Value&)> apply;
};

Option flag(const char* name, bool& set);
Option option(const char* name, Pair& value);
Option option(const char* name, Sides& value);
Option pooling_method(bool& average);

struct Signature {
  std::vector<const char*> required;
  int forward_outputs, backward_outputs;
  std::vector<Option> options;  // besides those that every function has
};

// Checks the counts and applies the options. Returns DZDY, or null for a forward call.
const mxArray* read_arguments(Call& call, int count, const mxArray* const* arguments,
                              Signature signature);

bool same_word(const std::string& given, const char* word);

void expect_count(const Array& array, const char* name, int64_t count, const char* meaning);
void expect_cells(const Shape& x);
void expect_gradient(const Array& dy, const Shape& result);
// The result of a window that stretches over `reach` cells, with `channels` channels.
Shape windowed(const Shape& x, const char* name, Pair reach, Pair stride, Sides pad,
               int64_t channels);

}  // namespace dnnshim::vl
