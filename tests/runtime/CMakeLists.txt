# Loading cuDNN, and working with a driver, on a machine that needs no GPU.
set(driver_dir "${PROJECT_BINARY_DIR}/standin/driver")
set(other_minor_dir "${PROJECT_BINARY_DIR}/standin/other-minor")

function(add_loadable target folder name major source)
  add_library(${target} SHARED ${source})
  dnnshim_own_target(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SUFFIX .so.${major} LIBRARY_OUTPUT_DIRECTORY "${folder}")
  add_dependencies(runtime_test ${target})
endfunction()

dnnshim_add_test(runtime_test
  borrowing_test.cpp driver_test.cpp engines_test.cpp errata_test.cpp loader_test.cpp
  rule_test.cpp versions_test.cpp)
target_compile_definitions(runtime_test PRIVATE
  DRIVER_DIR="${driver_dir}" OTHER_MINOR_DIR="${other_minor_dir}")
target_link_libraries(runtime_test PRIVATE test_support)
add_dependencies(runtime_test standins standin_driver standin_old_driver)
dnnshim_sanitize(runtime_test)

# The base sub-library of an imagined 9.3, and files with the names of the cuBLAS that 9.2 and 8.9 want.
add_loadable(standin_other_minor "${other_minor_dir}" cudnn_graph 9 ../standin/sublibrary.c)
add_loadable(standin_cublas "${driver_dir}" cublasLt 11 ../standin/sublibrary.c)
add_loadable(standin_cublas_12 "${driver_dir}" cublas 12 ../standin/sublibrary.c)
add_loadable(standin_cublas_lt_12 "${driver_dir}" cublasLt 12 ../standin/sublibrary.c)
add_dependencies(standin_cublas standin_cublas_12 standin_cublas_lt_12)
foreach(target standin_other_minor standin_cublas standin_cublas_12 standin_cublas_lt_12)
  target_compile_definitions(${target} PRIVATE
    STANDIN_MAJOR=9 STANDIN_VERSION=90300 STANDIN_CUDART=11080 IS_BASE
    OWN_VERSION=cudnn_graph_version BASE_VERSION=cudnn_graph_version)
  target_link_options(${target} PRIVATE LINKER:--default-symver)
endforeach()

add_test(NAME abi_against_headers COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/abi_check.sh"
  "${CMAKE_CXX_COMPILER}")
set_tests_properties(abi_against_headers PROPERTIES SKIP_RETURN_CODE 77)
