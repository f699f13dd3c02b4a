# The public API on a real GPU and cuDNN. Skipped where there is no GPU.
dnnshim_add_test(gpu_test gpu_test.cpp)
target_link_libraries(gpu_test PRIVATE test_support)
set_tests_properties(gpu_test PROPERTIES LABELS gpu)

# Every candidate of the tuned kernels: on an emulator, and on the GPU if there is one.
dnnshim_add_test(tuned_test tuned_test.cpp emulator.cpp)
add_library(emulated_kernels OBJECT emulated_kernels.cpp)
dnnshim_own_target(emulated_kernels)
target_include_directories(emulated_kernels PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_options(emulated_kernels PRIVATE -O1 -fno-strict-aliasing)
target_link_libraries(tuned_test PRIVATE dnnshim_tool_parts emulated_kernels)
set_target_properties(tuned_test PROPERTIES ENABLE_EXPORTS ON)
set_tests_properties(tuned_test PROPERTIES LABELS gpu)

add_executable(dnnshim-host-speed host_speed.cpp)
dnnshim_own_target(dnnshim-host-speed)
target_link_libraries(dnnshim-host-speed PRIVATE dnnshim_internal)
