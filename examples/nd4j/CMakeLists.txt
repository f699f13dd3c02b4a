# It computes through the public API, but reads and writes NumPy files with the tool's C++17 code.
set(src "${PROJECT_SOURCE_DIR}/src")
dnnshim_add_example(dnnshim-nd4j array_file.cpp main.cpp
  "${src}/core/text.cpp" "${src}/runtime/system.cpp" "${src}/tool/files.cpp" "${src}/tool/npy.cpp")
set_target_properties(dnnshim-nd4j PROPERTIES CXX_STANDARD 17)
target_include_directories(dnnshim-nd4j PRIVATE "${src}")
target_link_libraries(dnnshim-nd4j PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
