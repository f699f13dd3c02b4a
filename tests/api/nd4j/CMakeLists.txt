# libnd4j's ops and DLPack, on the CPU, on the stand-ins and on a GPU.
dnnshim_add_test(nd4j_test
  arrays.cpp dlpack_test.cpp errors_test.cpp helpers_test.cpp layers_test.cpp meaning_test.cpp
  random_test.cpp reference.cpp sequences_test.cpp "${PROJECT_SOURCE_DIR}/nd4j/platform_helpers.cpp")
target_include_directories(nd4j_test PRIVATE standin)
target_link_libraries(nd4j_test PRIVATE test_support)
add_dependencies(nd4j_test standins)
dnnshim_sanitize(nd4j_test)

set_tests_properties(nd4j_test PROPERTIES ENVIRONMENT "GTEST_FILTER=-*cuda:Nd4jGpu.*")
if(DNNSHIM_NVCC)
  add_test(NAME nd4j_gpu_test COMMAND nd4j_test "--gtest_filter=*cuda:Nd4jGpu.*")
else()
  add_test(NAME nd4j_gpu_test COMMAND sh -c "echo It needs our kernels, and so nvcc; exit 77")
endif()
get_test_property(nd4j_test SKIP_REGULAR_EXPRESSION skipped)
set_tests_properties(nd4j_gpu_test PROPERTIES
  LABELS gpu SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "${skipped}")

add_caller(nd4j_c_caller c_caller.c)
add_caller(nd4j_any_integer any_integer.cpp)

dnnshim_add_example(dnnshim-nd4j-speed speed.cpp)
