// Compiles only if every row of cudnn_abi.h that covers this cudnn.h agrees with it.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <type_traits>

#include "runtime/cudnn_abi.h"

using cudaStream_t = struct CUstream_st*;
using cudaGraph_t = struct CUgraph_st*;
#define __LIBRARY_TYPES_H__
enum libraryPropertyType { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL };

// Our view of a type: enums are int, and handles and structs are void.
template <class T>
struct Erased {
  using Type =
      std::conditional_t<std::is_enum_v<T>, int, std::conditional_t<std::is_class_v<T>, void, T>>;
};
template <class T>
struct Erased<T*> {
  using Type = typename Erased<T>::Type*;
};
// An array of handles that is only read.
template <class T>
struct Erased<T* const*> {
  using Type = const typename Erased<T>::Type**;
};
template <class Result, class... Parameters>
struct Erased<Result(Parameters...)> {
  using Type = typename Erased<Result>::Type(typename Erased<Parameters>::Type...);
};

// A name that this header lacks resolves to these, and matches nothing.
namespace absent {
enum Value { kAbsent = -1 };
#define FUNCTION(member, symbol, since, until, type) extern Value symbol;
DNNSHIM_CUDNN_CALLS(FUNCTION)
#define CONSTANT(name, value, since, until) constexpr Value CUDNN_##name = kAbsent;
DNNSHIM_CUDNN_CONSTANTS(CONSTANT)
#define STATUS(name, value, since, until) extern const Value CUDNN_STATUS_##name;
DNNSHIM_CUDNN_STATUSES(STATUS)

namespace real {
#include <cudnn.h>

constexpr int kVersion = CUDNN_MAJOR * 10000 + CUDNN_MINOR * 100 + CUDNN_PATCHLEVEL;
#define OUTSIDE(since, until) (kVersion < since || kVersion >= until)

#define CHECK_FUNCTION(member, symbol, since, until, type)                                     \
  static_assert(OUTSIDE(since, until) || std::is_same_v<Erased<decltype(symbol)>::Type, type>, \
                #member);
DNNSHIM_CUDNN_CALLS(CHECK_FUNCTION)
#define CHECK_CONSTANT(name, value, since, until) \
  static_assert(OUTSIDE(since, until) || CUDNN_##name == value, #name);
DNNSHIM_CUDNN_CONSTANTS(CHECK_CONSTANT)
#define CHECK_STATUS(name, value, since, until) \
  static_assert(OUTSIDE(since, until) || CUDNN_STATUS_##name == value, #name);
DNNSHIM_CUDNN_STATUSES(CHECK_STATUS)

// As cudnn_convolution.cpp reads it.
static_assert(sizeof(cudnnConvolutionFwdAlgoPerf_t) == 48);
static_assert(offsetof(cudnnConvolutionFwdAlgoPerf_t, status) == 4);

}  // namespace real
}  // namespace absent
