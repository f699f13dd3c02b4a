// Our declarations of oneDNN against its installed header.
#include "engines/cpu/onednn_abi.h"

#include <gtest/gtest.h>

#if __has_include(<dnnl.h>)
#include <dnnl.h>
#endif

namespace dnnshim::impl::dnnl {
namespace {

#if DNNL_VERSION_MAJOR == 2 || DNNL_VERSION_MAJOR == 3

// How a value travels: its size, or 0 for a pointer.
template <class T>
size_t passing() {
  return std::is_pointer_v<T> ? 0 : sizeof(std::conditional_t<std::is_pointer_v<T>, char, T>);
}

template <class Result, class... Parameters>
std::vector<size_t> shape_of(Result (*)(Parameters...)) {
  return {passing<Result>(), passing<Parameters>()...};
}

TEST(OneDnnAbi, FunctionsMatch) {
#define DNNSHIM_COMPARE(name, ...)                                                              \
  EXPECT_EQ(shape_of(Functions().name), shape_of(static_cast<decltype(&dnnl_##name)>(nullptr))) \
      << #name;
  DNNSHIM_DNNL_FUNCTIONS(DNNSHIM_COMPARE)
#if DNNL_VERSION_MAJOR == 2
  DNNSHIM_DNNL_2_FUNCTIONS(DNNSHIM_COMPARE)
  EXPECT_GE(sizeof(Storage), sizeof(dnnl_convolution_desc_t));
#else
  DNNSHIM_DNNL_3_FUNCTIONS(DNNSHIM_COMPARE)
#endif
#if DNNL_VERSION_MAJOR == 3 || DNNL_VERSION_MINOR >= 5
  DNNSHIM_DNNL_OPTIONAL_FUNCTIONS(DNNSHIM_COMPARE)
  EXPECT_EQ(kStrictMath, dnnl_fpmath_mode_strict);
#endif
}

TEST(OneDnnAbi, ValuesMatch) {
  const std::pair<int64_t, int64_t> pairs[] = {
      {kOutOfMemory, dnnl_out_of_memory},
      {kSequential, DNNL_RUNTIME_SEQ},
      {kOpenMp, DNNL_RUNTIME_OMP},
      {kCpuEngine, dnnl_cpu},
      {kInOrder, dnnl_stream_in_order},
      {kFloat, dnnl_f32},
      {kAnyFormat, dnnl_format_tag_any},
      {kTraining, dnnl_forward_training},
      {kDirect, dnnl_convolution_direct},
      {kUserScratchpad, dnnl_scratchpad_mode_user},
      {kQueryName, dnnl_query_impl_info_str},
      {kQueryArgument, dnnl_query_exec_arg_md},
      {kSource, DNNL_ARG_FROM},
      {kDestination, DNNL_ARG_TO},
      {kWeights, DNNL_ARG_WEIGHTS},
      {kBiases, DNNL_ARG_BIAS},
      {kScratchpad, DNNL_ARG_SCRATCHPAD},
      {kGradient + kSource, DNNL_ARG_DIFF_SRC},
      {kGradient + kDestination, DNNL_ARG_DIFF_DST},
      {kGradient + kWeights, DNNL_ARG_DIFF_WEIGHTS},
      {sizeof(Dims), sizeof(dnnl_dims_t)},
      {offsetof(Version, cpu_runtime), offsetof(dnnl_version_t, cpu_runtime)},
      {offsetof(Argument, memory), offsetof(dnnl_exec_arg_t, memory)},
      {sizeof(Argument), sizeof(dnnl_exec_arg_t)}};
  for (const auto& pair : pairs) EXPECT_EQ(pair.first, pair.second) << "pair " << &pair - pairs;
}

#else
TEST(OneDnnAbi, Matches) { GTEST_SKIP() << "the header of oneDNN 2 or 3 is not installed"; }
#endif

}  // namespace
}  // namespace dnnshim::impl::dnnl
