# These load the libraries into Python.
if(DNNSHIM_SANITIZE OR NOT DNNSHIM_BUILD_DROP_IN)
  return()
endif()

foreach(test rnn_test ctc_test)
  dnnshim_add_python_test(${test} torch "${PROJECT_BINARY_DIR}" host)
  dnnshim_add_python_test(${test} torch "${PROJECT_BINARY_DIR}" gpu AS ${test}_gpu)
  set_tests_properties(${test}_gpu PROPERTIES LABELS gpu)
endforeach()
dnnshim_add_python_test(real_releases_test torch "${PROJECT_BINARY_DIR}" real)

add_executable(dnnshim-rnn-speed speed.cpp)
dnnshim_own_target(dnnshim-rnn-speed)
target_include_directories(dnnshim-rnn-speed PRIVATE .. "${PROJECT_BINARY_DIR}/dnnshim/cudnn-8/include")
target_compile_definitions(dnnshim-rnn-speed PRIVATE DNNSHIM_WITHOUT_CUDA_RUNTIME=)
target_link_libraries(dnnshim-rnn-speed PRIVATE dnnshim_internal dnnshim_cudnn8)
