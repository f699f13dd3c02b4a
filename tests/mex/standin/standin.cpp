#include "standin.h"

#include <gtest/gtest.h>

#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <cstring>

#include "dnnshim/handle.hpp"

using dnnshim::standin::Value;

namespace {

int live_objects = 0;
void (*exit_handler)() = nullptr;
std::jmp_buf on_error;
dnnshim::standin::Outcome* outcome = nullptr;

struct Counted {
  Counted() { ++live_objects; }
  Counted(const Counted& /*other*/) : Counted() {}
  ~Counted() { --live_objects; }
};

std::string formatted(const char* format, va_list arguments) {
  char text[4096];
  std::vsnprintf(text, sizeof text, format, arguments);
  return text;
}

}  // namespace

struct mxArray : Counted {
  // Cells without a value start as NaN.
  explicit mxArray(const Value& from) : value(from), handle(from.on_gpu ? "cuda,nocudnn" : "cpu") {
    for (const mwSize extent : value.extents) count *= extent;
    value.values.resize(count, NAN);
    const std::vector<float> singles(value.values.begin(), value.values.end());
    void* memory = nullptr;
    dnnshim::check(dnnshimMalloc(handle, &memory, bytes() + 1));
    data.reset(memory, [owner = handle](void* used) { dnnshimFree(owner, used); });
    const void* const cells =
        is_single() ? static_cast<const void*>(singles.data()) : value.values.data();
    dnnshim::check(dnnshimUpload(handle, memory, cells, bytes()));
  }

  Value gathered() const {
    Value now = value;
    std::vector<float> singles(count);
    void* const cells = is_single() ? static_cast<void*>(singles.data()) : now.values.data();
    dnnshim::check(dnnshimDownload(handle, cells, data.get(), bytes()));
    if (is_single()) now.values.assign(singles.begin(), singles.end());
    return now;
  }
  bool is_single() const { return value.type == mxSINGLE_CLASS; }
  size_t bytes() const { return count * (is_single() ? 4 : 8); }

  Value value;
  size_t count = 1;
  dnnshim::Handle handle;
  std::shared_ptr<void> data;
};

struct mxGPUArray {
  mxArray array;
};

namespace {

// MATLAB's ordinary calls see only an object where there is a gpuArray.
const Value& host(const mxArray* array) {
  EXPECT_FALSE(array->value.on_gpu) << "a gpuArray was read as a host array";
  return array->value;
}

}  // namespace

mxArray* mxCreateNumericArray(mwSize rank, const mwSize* extents, mxClassID type, mxComplexity) {
  return new mxArray({{extents, extents + rank}, {}, type});
}
void mxDestroyArray(mxArray* array) { delete array; }
void mxFree(void* memory) {
  --live_objects;
  delete[] static_cast<mwSize*>(memory);
}

bool mxIsChar(const mxArray* array) { return array->value.type == mxCHAR_CLASS; }
bool mxIsClass(const mxArray* array, const char* name) {
  return std::strcmp(mxGetClassName(array), name) == 0;
}
bool mxIsComplex(const mxArray* array) { return host(array).complex; }
bool mxIsDouble(const mxArray* array) { return mxIsClass(array, "double"); }
bool mxIsNumeric(const mxArray* array) { return !array->value.on_gpu && !mxIsChar(array); }
bool mxIsSparse(const mxArray* array) { return !array->value.on_gpu && array->value.sparse; }
mxClassID mxGetClassID(const mxArray* array) { return host(array).type; }
const char* mxGetClassName(const mxArray* array) {
  if (array->value.on_gpu) return "gpuArray";
  if (array->value.type == mxINT32_CLASS) return "int32";
  return mxIsChar(array) ? "char" : array->is_single() ? "single" : "double";
}
void* mxGetData(const mxArray* array) {
  return host(array).values.empty() ? nullptr : array->data.get();
}
const mwSize* mxGetDimensions(const mxArray* array) { return host(array).extents.data(); }
size_t mxGetM(const mxArray* array) { return host(array).extents[0]; }
mwSize mxGetNumberOfDimensions(const mxArray* array) { return host(array).extents.size(); }
size_t mxGetNumberOfElements(const mxArray* array) { return host(array).values.size(); }
int mxGetString(const mxArray* array, char* buffer, mwSize size) {
  if (array->count >= size) return 1;
  for (const double letter : host(array).values) *buffer++ = static_cast<char>(letter);
  *buffer = '\0';
  return 0;
}

int mexAtExit(void (*handler)()) {
  exit_handler = handler;
  return 0;
}
void mexErrMsgIdAndTxt(const char* identifier, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  outcome->identifier = identifier;
  outcome->message = formatted(format, arguments);
  va_end(arguments);
  std::longjmp(on_error, 1);
}
const char* mexFunctionName() { return "function"; }
int mexPrintf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  outcome->printed += formatted(format, arguments);
  va_end(arguments);
  return 0;
}

int mxInitGPU() { return MX_GPU_SUCCESS; }
bool mxGPUIsValidGPUData(const mxArray* array) { return array->value.on_gpu; }
const mxGPUArray* mxGPUCreateFromMxArray(const mxArray* array) { return new mxGPUArray{*array}; }
mxGPUArray* mxGPUCreateGPUArray(mwSize rank, const mwSize* extents, mxClassID type, mxComplexity,
                                mxGPUInitialize) {
  Value value({extents, extents + rank}, {}, type);
  value.on_gpu = true;
  return new mxGPUArray{mxArray(value)};
}
mxArray* mxGPUCreateMxArrayOnGPU(const mxGPUArray* array) { return new mxArray(array->array); }
void mxGPUDestroyGPUArray(const mxGPUArray* array) { delete array; }

bool mxGPUIsSparse(const mxGPUArray* array) { return array->array.value.sparse; }
mxClassID mxGPUGetClassID(const mxGPUArray* array) { return array->array.value.type; }
mxComplexity mxGPUGetComplexity(const mxGPUArray* array) {
  return array->array.value.complex ? mxCOMPLEX : mxREAL;
}
void* mxGPUGetData(mxGPUArray* array) { return array->array.data.get(); }
const void* mxGPUGetDataReadOnly(const mxGPUArray* array) { return array->array.data.get(); }
const mwSize* mxGPUGetDimensions(const mxGPUArray* array) {
  const std::vector<mwSize>& extents = array->array.value.extents;
  auto* const copy = new mwSize[extents.size()];
  ++live_objects;
  std::copy(extents.begin(), extents.end(), copy);
  return copy;
}
mwSize mxGPUGetNumberOfDimensions(const mxGPUArray* array) {
  return array->array.value.extents.size();
}

namespace dnnshim::standin {
namespace {

void call_until_error(Function function, int nlhs, mxArray** plhs, int nrhs, const mxArray** prhs) {
  if (setjmp(on_error) == 0) function(nlhs, plhs, nrhs, prhs);
}

}  // namespace

Value::Value(const char* text)
    : Value({1, std::strlen(text)}, {text, text + std::strlen(text)}, mxCHAR_CLASS) {}
Value::Value(std::initializer_list<double> row) : Value({1, row.size()}, row, mxDOUBLE_CLASS) {}
Value::Value(std::vector<mwSize> shape, std::vector<double> cells, mxClassID kind)
    : extents(std::move(shape)), values(std::move(cells)), type(kind) {}

Outcome call(Function function, int outputs, const std::vector<Value>& inputs, size_t may_change) {
  Outcome result;
  outcome = &result;
  const std::vector<mxArray> arrays(inputs.begin(), inputs.end());
  std::vector<const mxArray*> prhs;
  std::vector<Value> before;
  for (const mxArray& array : arrays) {
    prhs.push_back(&array);
    before.push_back(array.gathered());
  }
  std::vector<mxArray*> plhs(8);
  const int live = live_objects;
  call_until_error(function, outputs, plhs.data(), static_cast<int>(prhs.size()), prhs.data());
  outcome = nullptr;
  for (int i = 0; i < static_cast<int>(plhs.size()); ++i) {
    const std::unique_ptr<mxArray> output(plhs[i]);
    EXPECT_EQ(output != nullptr, result.identifier.empty() &&
                                     i < std::max(outputs, may_change < inputs.size() ? 0 : 1))
        << "output " << i;
    if (output != nullptr) result.outputs.push_back(output->gathered());
  }
  EXPECT_EQ(live_objects, live) << "something leaked";
  for (size_t i = 0; i < arrays.size(); ++i) {
    const std::vector<double> now = arrays[i].gathered().values;
    if (i == may_change) result.changed = now;
    EXPECT_TRUE(now.empty() || i == may_change ||
                std::memcmp(now.data(), before[i].values.data(), now.size() * 8) == 0)
        << "input " << i << " changed";
  }
  return result;
}

void clear_mex() {
  if (exit_handler != nullptr) std::exchange(exit_handler, nullptr)();
}

std::string gpu_absence() {
  try {
    const Handle gpu("cuda");
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace dnnshim::standin
