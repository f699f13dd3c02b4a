set(sources "${PROJECT_SOURCE_DIR}/mex")

# The backend header and the functions, on a stand-in for MATLAB's calls.
set(entry_points "")
foreach(function vl_nnconv vl_nnconvt vl_nnpool vl_nnbnorm vl_nnnormalize vl_nnbilinearsampler
                 vl_nnroipool vl_taccummex)
  list(APPEND entry_points "${sources}/${function}.cpp")
  set_source_files_properties("${sources}/${function}.cpp" PROPERTIES
    COMPILE_DEFINITIONS mexFunction=${function})
endforeach()
dnnshim_add_test(mex_test backend_test.cpp functions_test.cpp standin/standin.cpp
  "${sources}/arguments.cpp" "${sources}/convolution.cpp" ${entry_points})
target_include_directories(mex_test PRIVATE standin)
target_compile_definitions(mex_test PRIVATE DNNSHIM_MEX_GPU_ARRAY)
target_link_libraries(mex_test PRIVATE dnnshim::dnnshim ${CMAKE_DL_LIBS})
add_dependencies(mex_test standins standin_driver)
dnnshim_sanitize(mex_test)

# The same program again: its GPU cases on a stand-in driver and cuDNN, then alone on a real GPU.
add_test(NAME mex_test_on_standins COMMAND mex_test)
set_tests_properties(mex_test_on_standins PROPERTIES LABELS sanitize ENVIRONMENT
  "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin/driver;DNNSHIM_CUDNN=${PROJECT_BINARY_DIR}/standin/9.2")
add_test(NAME mex_test_on_gpu COMMAND mex_test --gtest_filter=*gpu*)
get_test_property(mex_test SKIP_REGULAR_EXPRESSION ran_nothing)
set_tests_properties(mex_test_on_gpu PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "${ran_nothing}")

set(skip_reason "")
find_program(DNNSHIM_OCTAVE octave-cli)
mark_as_advanced(DNNSHIM_OCTAVE)
if(NOT DNNSHIM_OCTAVE OR NOT TARGET dnnshim_octave)
  set(skip_reason "the MEX files were not built for Octave")
elseif(DNNSHIM_SANITIZE)
  set(skip_reason "Octave cannot load files that were built with a sanitizer")
else()
  # A user's MEX file, in the oldest language that the header allows.
  add_library(heap_in_use MODULE octave/heap_in_use.cpp)
  dnnshim_own_target(heap_in_use)
  set_target_properties(heap_in_use PROPERTIES CXX_STANDARD 11 PREFIX "" SUFFIX .mex
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(heap_in_use PRIVATE dnnshim::dnnshim dnnshim_octave)
endif()

# Runs a line of Octave, which raises an error to fail.
function(add_octave_test name device code)
  if(skip_reason)
    add_test(NAME ${name} COMMAND sh -c "echo skipped: ${skip_reason}; exit 77")
  else()
    add_test(NAME ${name} COMMAND "${DNNSHIM_OCTAVE}" --quiet --norc --no-history
      --path "${PROJECT_BINARY_DIR}/dnnshim/mex" --path "${CMAKE_CURRENT_SOURCE_DIR}/octave"
      --path "${PROJECT_SOURCE_DIR}/examples/octave" --path "${CMAKE_CURRENT_BINARY_DIR}"
      --eval "${code}")
  endif()
  # The last: a compiler newer than the system's, whose C++ runtime Octave has already loaded.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT DNNSHIM_DEVICE=${device}
    SKIP_REGULAR_EXPRESSION "a GPU was asked for, but;version .(GLIBCXX|CXXABI)_[0-9.]+. not found")
endfunction()

foreach(device cpu cuda)
  foreach(subject convolution pooling batch_norm layers)
    add_octave_test(octave_${subject}_${device} ${device} ${subject}_test)
  endforeach()
  add_octave_test(octave_digits_${device} ${device} "assert(train_digits() >= 97)")
endforeach()
set_tests_properties(octave_convolution_cuda octave_pooling_cuda octave_batch_norm_cuda
                     octave_layers_cuda octave_digits_cuda PROPERTIES LABELS gpu)
add_octave_test(octave_arguments cpu arguments_test)
add_octave_test(octave_install cpu "install_test('${DNNSHIM_HAS_STATIC_LIBSTDCXX}')")
add_octave_test(octave_leaks cpu leaks_test)
# malloc counts the blocks in its caches, and a new thread's arena, as in use.
set_property(TEST octave_leaks APPEND PROPERTY ENVIRONMENT
  GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1)
