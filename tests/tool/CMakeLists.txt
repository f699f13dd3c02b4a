set(cases "${PROJECT_SOURCE_DIR}/tests/cases")

add_executable(dnnshim-standin standin_main.cpp)
dnnshim_own_target(dnnshim-standin)
target_link_libraries(dnnshim-standin PRIVATE dnnshim_tool_parts)
add_dependencies(dnnshim-standin standins)

dnnshim_add_test(tool_test
  compare_test.cpp fit_rule_test.cpp fuzz_readers.cpp plans_test.cpp problems_test.cpp
  readers_test.cpp selection_test.cpp)
target_link_libraries(tool_test PRIVATE dnnshim_tool_parts test_support)
target_compile_definitions(tool_test PRIVATE
  CASES_DIR="${cases}" STANDIN_DIR="${PROJECT_BINARY_DIR}/standin")
add_dependencies(tool_test standins)
dnnshim_sanitize(tool_test)
# Instrumented, the whole takes many minutes. Other tests tune, and the CPU and the stand-ins of 4.0,
# 7.6 and 9.2 reach every engine.
if(DNNSHIM_SANITIZE)
  set_tests_properties(tool_test PROPERTIES ENVIRONMENT
    "GTEST_FILTER=-Plans.*:Selection.Tuning*:*/5_1:*/6_0:*/10_0:Everywhere.*/8_9:*Verify*/7_6")
endif()

dnnshim_add_python_test(command_test numpy "${PROJECT_BINARY_DIR}" "${cases}")
dnnshim_add_python_test(pytorch_test torch $<TARGET_FILE:dnnshim_tool> "${cases}/ops.txt"
                        "${cases}/conventions.txt" "${cases}/softmax.txt" "${cases}/layers.txt")
set_property(TEST pytorch_test APPEND PROPERTY ENVIRONMENT DNNSHIM_DEVICE=cpu)
dnnshim_add_python_test(bench_scripts_test torch "${PROJECT_SOURCE_DIR}/scripts")

# The lists on a GPU: on the default engines, on the classic one, on our kernels alone, and held
# to each older version.
function(add_gpu_check name variable)
  foreach(list ops edges regressions softmax layers)
    add_test(NAME gpu_${list}_${name} COMMAND dnnshim_tool check "${cases}/${list}.txt")
    set_tests_properties(gpu_${list}_${name} PROPERTIES
      LABELS gpu
      ENVIRONMENT "DNNSHIM_DEVICE=cuda;${variable}"
      SKIP_REGULAR_EXPRESSION "a GPU was asked for, but")
  endforeach()
endfunction()

# Some lines of each list need our kernels.
if(DNNSHIM_NVCC)
  add_gpu_check(default DNNSHIM_ENGINES=)
  add_gpu_check(classic DNNSHIM_ENGINES=cudnn_classic,cuda)
  add_gpu_check(cuda DNNSHIM_ENGINES=cuda)
  foreach(version 4.0 5.1 6.0 7.6 8.9)
    add_gpu_check(${version} DNNSHIM_MAX_VERSION=${version})
  endforeach()
endif()
