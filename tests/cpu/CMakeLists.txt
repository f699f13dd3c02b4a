# The CPU engine: its answers at sizes that reach its blocks and threads, and its manners.
dnnshim_add_test(cpu_test answers_test.cpp onednn_abi_test.cpp)
target_link_libraries(cpu_test PRIVATE dnnshim_tool_parts)
dnnshim_sanitize(cpu_test)

add_library(cpu_plugin MODULE plugin.cpp)
dnnshim_own_target(cpu_plugin)
set_target_properties(cpu_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(cpu_plugin PRIVATE dnnshim::static)
target_link_options(cpu_plugin PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin.map")

dnnshim_add_test(cpu_threads_test threads_test.cpp)
target_link_libraries(cpu_threads_test PRIVATE test_support)
target_compile_definitions(cpu_threads_test PRIVATE PLUGIN="$<TARGET_FILE:cpu_plugin>")
add_dependencies(cpu_threads_test cpu_plugin)
dnnshim_sanitize(cpu_threads_test threads)

# Left to itself, oneDNN takes few problems as small as these.
foreach(list ops edges)
  add_test(NAME onednn_${list} COMMAND dnnshim_tool check "${PROJECT_SOURCE_DIR}/tests/cases/${list}.txt")
  set_tests_properties(onednn_${list} PROPERTIES
    ENVIRONMENT "DNNSHIM_DEVICE=cpu;DNNSHIM_ONEDNN=1"
    SKIP_REGULAR_EXPRESSION "oneDNN cannot be opened")
endforeach()
