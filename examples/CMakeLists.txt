# Examples use only the public API, in the oldest languages that it supports.
function(dnnshim_add_example name)
  add_executable(${name} ${ARGN})
  dnnshim_own_target(${name})
  set_target_properties(${name} PROPERTIES CXX_STANDARD 11 C_EXTENSIONS OFF)
  target_link_libraries(${name} PRIVATE dnnshim::dnnshim)
endfunction()

add_subdirectory(digits)
add_subdirectory(nd4j)
add_subdirectory(resnet18)
dnnshim_add_example(dnnshim-wrappers wrappers/convolution.c)
