# libnd4j's ops and DLPack, on the CPU, on the stand-ins and on a GPU.
dnnshim_add_test(nd4j_test
  arrays.cpp dlpack_test.cpp errors_test.cpp meaning_test.cpp random_test.cpp reference.cpp)
target_link_libraries(nd4j_test PRIVATE test_support)
add_dependencies(nd4j_test standins)
dnnshim_sanitize(nd4j_test)

# Where DLPack's own header is installed, the test is compiled against that.
find_path(DNNSHIM_DLPACK_INCLUDE_DIR dlpack/dlpack.h)
mark_as_advanced(DNNSHIM_DLPACK_INCLUDE_DIR)
if(DNNSHIM_DLPACK_INCLUDE_DIR)
  target_include_directories(nd4j_test SYSTEM PRIVATE "${DNNSHIM_DLPACK_INCLUDE_DIR}")
  target_compile_definitions(nd4j_test PRIVATE HAVE_DLPACK)
endif()

set_tests_properties(nd4j_test PROPERTIES ENVIRONMENT "GTEST_FILTER=-*cuda:Nd4jGpu.*")
add_test(NAME nd4j_gpu_test COMMAND nd4j_test "--gtest_filter=*cuda:Nd4jGpu.*")
get_test_property(nd4j_test SKIP_REGULAR_EXPRESSION skipped)
set_tests_properties(nd4j_gpu_test PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "${skipped}")

add_caller(nd4j_c_caller c_caller.c)
add_caller(nd4j_any_integer any_integer.cpp)

dnnshim_add_example(dnnshim-nd4j-speed speed.cpp)
