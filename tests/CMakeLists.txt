# A GoogleTest program that CTest runs as one test: dnnshim_add_test(NAME SOURCE...).
# It lands in build/tests/bin, and is reported as skipped when it ran nothing to the end.
function(dnnshim_add_test name)
  add_executable(${name} ${ARGN})
  dnnshim_own_target(${name})
  dnnshim_precompile(${name} gtest/gtest.h)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  # Optimising GoogleTest's macros costs minutes and gains nothing.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE GTest::GTest GTest::Main Threads::Threads)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "PASSED  \\] 0 tests\\.\n\\[  SKIPPED \\][^\n]*\n(\\[  SKIPPED \\][^\n]*\n)*$")
endfunction()

# Marks a test for the sanitizer builds: dnnshim_sanitize(NAME [threads]).
# Each label has a target that builds its tests alone.
add_custom_target(sanitize_tests)
add_custom_target(threads_tests)
function(dnnshim_sanitize name)
  foreach(label sanitize ${ARGN})
    add_dependencies(${label}_tests ${name})
  endforeach()
  set_property(TEST ${name} APPEND PROPERTY LABELS sanitize ${ARGN})
endfunction()

# The kernel cannot start a cross-compiled program, so tests that start one need this command.
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
if(emulator)
  add_compile_definitions(EMULATOR="${emulator}")
endif()

# Runs NAME.py: dnnshim_add_python_test(NAME MODULE ARGUMENT... [AS OTHER_NAME]).
# Takes the first Python that has the module: a system's packages are often not on PATH's.
function(dnnshim_add_python_test script module)
  cmake_parse_arguments(PARSE_ARGV 2 TEST "" AS "")
  set(name ${script})
  if(TEST_AS)
    set(name ${TEST_AS})
  endif()
  find_program(DNNSHIM_PYTHON python3)
  mark_as_advanced(DNNSHIM_PYTHON)
  set(chosen "${DNNSHIM_PYTHON}")
  foreach(python /usr/bin/python3 "${DNNSHIM_PYTHON}")
    execute_process(
      COMMAND "${python}" -c "import importlib.util as u; exit(not u.find_spec('${module}'))"
      RESULT_VARIABLE missing OUTPUT_QUIET ERROR_QUIET)
    if(missing EQUAL 0)
      set(chosen "${python}")
    endif()
  endforeach()
  if(chosen)
    add_test(NAME ${name} COMMAND "${chosen}" "${CMAKE_CURRENT_SOURCE_DIR}/${script}.py"
             ${TEST_UNPARSED_ARGUMENTS})
  else()
    add_test(NAME ${name} COMMAND sh -c "echo Python is not installed; exit 77")
  endif()
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT "DNNSHIM_TEST_EMULATOR=${emulator}")
endfunction()

add_subdirectory(standin)
add_subdirectory(driver)
add_subdirectory(support)
add_subdirectory(real)
add_subdirectory(toolkit)
add_subdirectory(runtime)
add_subdirectory(api)
add_subdirectory(tool)
if(DNNSHIM_BUILD_DROP_IN)
  add_subdirectory(dropin)
  add_subdirectory(launch)
endif()
add_subdirectory(sequences)
add_subdirectory(cpu)
add_subdirectory(mex)
add_subdirectory(gpu)
add_subdirectory(examples)
add_subdirectory(install)
add_subdirectory(released)
