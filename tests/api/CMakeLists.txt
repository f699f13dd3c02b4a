# The public API as its users meet it, on the CPU and on the stand-ins.
dnnshim_add_test(api_test
  handle_test.cpp layers_test.cpp ops_test.cpp ported_program.c reports_test.cpp rnn_test.cpp
  wrappers_test.cpp)
# A program of its own, because it replaces operator new.
dnnshim_add_test(allocation_test allocation_test.cpp)
dnnshim_add_test(threads_test threads_test.cpp)
foreach(test api_test allocation_test threads_test)
  target_link_libraries(${test} PRIVATE test_support)
  add_dependencies(${test} standins)
endforeach()
dnnshim_sanitize(api_test)
dnnshim_sanitize(allocation_test)
dnnshim_sanitize(threads_test threads)

# These see only the public headers and the shared library.
function(add_caller name)
  add_executable(${name} ${ARGN})
  dnnshim_own_target(${name})
  set_target_properties(${name} PROPERTIES
    CXX_STANDARD 11
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_compile_options(${name} PRIVATE -O0 -Wsign-conversion)
  target_link_libraries(${name} PRIVATE dnnshim::dnnshim)
  add_test(NAME ${name} COMMAND ${name})
endfunction()
add_caller(cxx11_caller cxx11_caller.cpp)
add_caller(ported_layers ported_layers.c)
set_tests_properties(ported_layers PROPERTIES ENVIRONMENT DNNSHIM_DEVICE=cpu)

add_subdirectory(nd4j)

dnnshim_add_python_test(lint_shared_test ctypes)
add_test(NAME layering COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}/src"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake")
