#include "arguments.h"

#include <cmath>
#include <cstring>

namespace dnnshim::vl {
namespace {

std::string listed(const std::vector<const char*>& names) {
  std::string list;
  for (const char* name : names) list += (list.empty() ? "" : ", ") + std::string(name);
  return list;
}

const Option& find(const std::vector<Option>& options, const std::string& name) {
  std::vector<const char*> names;
  for (const Option& option : options) {
    if (same_word(name, option.name)) return option;
    names.push_back(option.name);
  }
  fail("unknownOption", "'", name, "' is not an option; the options are ", listed(names));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Pair& pair) {
  return out << pair.vertical << "x" << pair.horizontal;
}

std::string Value::text() const {
  constexpr size_t kLongest = 63;
  if (!mxIsChar(array_)) fail("wrongClass", name_, " is ", mxGetClassName(array_), "; give text");
  const size_t length = mxGetNumberOfElements(array_);
  char letters[4 * kLongest + 1] = {};
  if (length > kLongest || mxGetM(array_) > 1 ||
      mxGetString(array_, letters, sizeof letters) != 0 || std::strlen(letters) < length) {
    fail("badValue", name_, " is not one row of at most ", kLongest, " letters");
  }
  return letters;
}

const double* Value::doubles() const {
  if (mxIsSparse(array_)) fail("sparse", name_, " is sparse; give a full array");
  if (!mxIsDouble(array_))
    fail("wrongClass", name_, " is ", mxGetClassName(array_), "; give double");
  if (mxIsComplex(array_)) fail("complex", name_, " is complex; give real numbers");
  return static_cast<const double*>(mxGetData(array_));
}

const double* Value::numbers(size_t most, const char* form) const {
  const double* const given = doubles();
  const size_t count = mxGetNumberOfElements(array_);
  if (count != 1 && count != most)
    fail("wrongShape", name_, " has ", count, " elements; give ", form);
  return given;
}

std::vector<double> Value::finite(std::initializer_list<size_t> counts, const char* form) const {
  const double* const given = doubles();
  const size_t count = mxGetNumberOfElements(array_);
  if (std::find(counts.begin(), counts.end(), count) == counts.end())
    fail("wrongShape", name_, " has ", count, " elements; give ", form);
  for (size_t i = 0; i < count; ++i) {
    if (!std::isfinite(given[i]))
      fail("badValue", name_, " has the value ", given[i], "; give finite numbers");
  }
  return {given, given + count};
}

double Value::factor() const {
  const bool is_one_single = mxGetClassID(array_) == mxSINGLE_CLASS && !mxIsComplex(array_) &&
                             mxGetNumberOfElements(array_) == 1;
  const double value =
      is_one_single ? *static_cast<const float*>(mxGetData(array_)) : *numbers(1, "one number");
  if (!std::isfinite(value)) fail("badValue", name_, " is ", value, "; give a finite number");
  return value;
}

double Value::number(bool may_be_infinite) const {
  const double value = *numbers(1, "one number");
  if (!(value >= 0) || (std::isinf(value) && !may_be_infinite)) {
    fail("badValue", name_, " is ", value, "; give a ", may_be_infinite ? "" : "finite ",
         "number of at least 0");
  }
  return value;
}

std::array<int64_t, 4> Value::counts(size_t most, int64_t least, const char* form) const {
  const double* const given = numbers(most, form);
  std::array<int64_t, 4> values{};
  for (size_t i = 0; i < most; ++i) {
    const double value = given[mxGetNumberOfElements(array_) == 1 ? 0 : i];
    if (!(value >= static_cast<double>(least) && value <= INT32_MAX)) {
      fail("badValue", name_, " has the value ", value, "; give ", least, " to ", INT32_MAX);
    }
    values[i] = static_cast<int64_t>(value);
  }
  return values;
}

Pair Value::pair() const {
  const auto values = counts(2, 1, "one number or [vertical horizontal]");
  return {values[0], values[1]};
}

Sides Value::sides() const {
  const auto values = counts(4, 0, "one number or [top bottom left right]");
  return {values[0], values[1], values[2], values[3]};
}

Option flag(const char* name, bool& set) {
  return {name, false, [&set](const Value&) { set = true; }};
}

Option option(const char* name, Pair& value) {
  return {name, true, [&value](const Value& given) { value = given.pair(); }};
}

Option option(const char* name, Sides& value) {
  return {name, true, [&value](const Value& given) { value = given.sides(); }};
}

Option pooling_method(bool& average) {
  return {"Method", true, [&average](const Value& given) {
            const std::string method = given.text();
            average = same_word(method, "avg");
            if (!average && !same_word(method, "max"))
              fail("badValue", "Method is '", method, "'; give 'max' or 'avg'");
          }};
}

bool same_word(const std::string& given, const char* word) {
  // Not strcasecmp, which in a Turkish locale tells I from i.
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(given.begin(), given.end(), word, word + std::strlen(word),
                    [&](char a, char b) { return lower(a) == lower(b); });
}

const mxArray* read_arguments(Call& call, int count, const mxArray* const* arguments,
                              Signature signature) {
  int next = static_cast<int>(signature.required.size());
  if (count < next) {
    fail("wrongCount", "too few arguments (", count, "); give at least ",
         listed(signature.required));
  }
  const mxArray* const dy =
      next < count && !mxIsChar(arguments[next]) ? arguments[next++] : nullptr;
  const int outputs = dy != nullptr ? signature.backward_outputs : signature.forward_outputs;
  if (call.wants(outputs)) {
    fail("wrongCount", "too many outputs; a call ", dy != nullptr ? "with" : "without",
         " DZDY has at most ", outputs);
  }

  std::vector<Option>& options = signature.options;
  options.push_back({"Device", true, [&](const Value& value) { call.use_device(value.text()); }});
  options.push_back({"CuDNN", false, [&](const Value&) { call.use_cudnn(true); }});
  options.push_back({"NoCuDNN", false, [&](const Value&) { call.use_cudnn(false); }});
  options.push_back({"Verbose", false, [&](const Value&) { call.be_verbose(); }});
  while (next < count) {
    const std::string place =
        "argument " + std::to_string(next + 1) + ", where an option's name belongs,";
    const std::string name = Value(arguments[next++], place.c_str()).text();
    const Option& option = find(options, name);
    if (option.has_value && next == count)
      fail("wrongCount", option.name, " needs a value after it");
    option.apply(Value(option.has_value ? arguments[next++] : nullptr, option.name));
  }
  return dy;
}

void expect_count(const Array& array, const char* name, int64_t count, const char* meaning) {
  if (array.size() == count) return;
  fail("wrongShape", name, " has ", array.size(), " elements; give ", count, ", ", meaning);
}

void expect_cells(const Shape& x) {
  if (x.height > 0 && x.width > 0) return;
  fail("wrongShape", "X is ", x.text(), "; give it at least one row and one column");
}

void expect_gradient(const Array& dy, const Shape& result) {
  if (dy.shape() == result) return;
  fail("wrongShape", "DZDY is ", dy.shape().text(), "; give it the size of Y, ", result.text());
}

Shape windowed(const Shape& x, const char* name, Pair reach, Pair stride, Sides pad,
               int64_t channels) {
  expect_cells(x);
  const Pair padded{x.height + pad.top + pad.bottom, x.width + pad.left + pad.right};
  if (reach.vertical > padded.vertical || reach.horizontal > padded.horizontal) {
    fail("wrongShape", name, " covers ", reach, " cells, but X has only ", padded,
         " with its padding; give a larger X or more Pad");
  }
  return {(padded.vertical - reach.vertical) / stride.vertical + 1,
          (padded.horizontal - reach.horizontal) / stride.horizontal + 1, channels, x.count};
}

}  // namespace dnnshim::vl
