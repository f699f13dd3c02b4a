// The little of oneDNN's C interface that we use, for its majors 2 and 3. A test compares it with
// the installed header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dnnshim::impl::dnnl {

constexpr int kOutOfMemory = 1;
constexpr unsigned kSequential = 1, kOpenMp = 2;
constexpr int kCpuEngine = 1;
constexpr unsigned kInOrder = 1;
constexpr int kFloat = 3, kAnyFormat = 1;
constexpr int kTraining = 64, kDirect = 1;
constexpr int kUserScratchpad = 1, kStrictMath = 0;
constexpr int kQueryName = 8, kQueryArgument = 255;
constexpr int kSource = 1, kDestination = 17, kWeights = 33, kBiases = 41, kScratchpad = 80;
constexpr int kGradient = 128;  // added to the number of an argument

using Dims = int64_t[12];

struct Version {
  int major, minor, patch;
  const char* hash;
  unsigned cpu_runtime, gpu_runtime;
};

struct Argument {
  int role;
  void* memory;
};

// Major 2 has the caller keep a description, of a tensor or of a convolution, in a struct.
struct Storage {
  alignas(16) char bytes[8192];
};

// X(name without its prefix, result, parameters)
#define DNNSHIM_DNNL_FUNCTIONS(X)                                       \
  X(engine_create, int, (void**, int, size_t))                          \
  X(stream_create, int, (void**, void*, unsigned))                      \
  X(stream_destroy, int, (void*))                                       \
  X(memory_create, int, (void**, const void*, void*, void*))            \
  X(memory_set_data_handle, int, (void*, void*))                        \
  X(memory_destroy, int, (void*))                                       \
  X(memory_desc_equal, int, (const void*, const void*))                 \
  X(memory_desc_get_size, size_t, (const void*))                        \
  X(primitive_attr_create, int, (void**))                               \
  X(primitive_attr_set_scratchpad_mode, int, (void*, int))              \
  X(reorder_primitive_desc_create, int,                                 \
    (void**, const void*, void*, const void*, void*, const void*))      \
  X(primitive_desc_query, int, (const void*, int, int, void*))          \
  X(primitive_desc_query_md, const void*, (const void*, int, int))      \
  X(primitive_desc_destroy, int, (void*))                               \
  X(primitive_create, int, (void**, const void*))                       \
  X(primitive_execute, int, (const void*, void*, int, const Argument*)) \
  X(primitive_destroy, int, (void*))

// Since 2.5.
#define DNNSHIM_DNNL_OPTIONAL_FUNCTIONS(X) X(primitive_attr_set_fpmath_mode, int, (void*, int))

#define DNNSHIM_DNNL_TENSORS const void*, const void*, const void*
#define DNNSHIM_DNNL_WINDOW const int64_t*, const int64_t*, const int64_t*, const int64_t*

#define DNNSHIM_DNNL_2_FUNCTIONS(X)                                                      \
  X(memory_desc_init_by_strides, int, (void*, int, const int64_t*, int, const int64_t*)) \
  X(memory_desc_init_by_tag, int, (void*, int, const int64_t*, int, int))                \
  X(dilated_convolution_forward_desc_init, int,                                          \
    (void*, int, int, DNNSHIM_DNNL_TENSORS, const void*, DNNSHIM_DNNL_WINDOW))           \
  X(dilated_convolution_backward_data_desc_init, int,                                    \
    (void*, int, DNNSHIM_DNNL_TENSORS, DNNSHIM_DNNL_WINDOW))                             \
  X(dilated_convolution_backward_weights_desc_init, int,                                 \
    (void*, int, DNNSHIM_DNNL_TENSORS, const void*, DNNSHIM_DNNL_WINDOW))                \
  X(primitive_desc_create, int, (void**, const void*, const void*, void*, const void*))

#define DNNSHIM_DNNL_3_FUNCTIONS(X)                                                            \
  X(memory_desc_create_with_strides, int, (void**, int, const int64_t*, int, const int64_t*))  \
  X(memory_desc_create_with_tag, int, (void**, int, const int64_t*, int, int))                 \
  X(memory_desc_destroy, int, (void*))                                                         \
  X(convolution_forward_primitive_desc_create, int,                                            \
    (void**, void*, int, int, DNNSHIM_DNNL_TENSORS, const void*, DNNSHIM_DNNL_WINDOW,          \
     const void*))                                                                             \
  X(convolution_backward_data_primitive_desc_create, int,                                      \
    (void**, void*, int, DNNSHIM_DNNL_TENSORS, DNNSHIM_DNNL_WINDOW, const void*, const void*)) \
  X(convolution_backward_weights_primitive_desc_create, int,                                   \
    (void**, void*, int, DNNSHIM_DNNL_TENSORS, const void*, DNNSHIM_DNNL_WINDOW, const void*,  \
     const void*))

struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define DNNSHIM_MEMBER(name, Result, parameters) Result(*name) parameters = nullptr;
  DNNSHIM_DNNL_FUNCTIONS(DNNSHIM_MEMBER)
  DNNSHIM_DNNL_OPTIONAL_FUNCTIONS(DNNSHIM_MEMBER)
  DNNSHIM_DNNL_2_FUNCTIONS(DNNSHIM_MEMBER)
  DNNSHIM_DNNL_3_FUNCTIONS(DNNSHIM_MEMBER)
#undef DNNSHIM_MEMBER
};

}  // namespace dnnshim::impl::dnnl
