# The library as objects: the shared library exports the C API, and the tool and the tests reach
# the layers below it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     core/*.cpp runtime/*.cpp engines/*.cpp ops/*.cpp api/*.cpp)
add_library(dnnshim_objects OBJECT ${sources})
dnnshim_own_target(dnnshim_objects)
target_include_directories(dnnshim_objects PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(dnnshim_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
dnnshim_embed_kernels(engines/cuda/images.cpp
  PLAIN engines/plain/plain.cu
  TUNED engines/tuned/pool.cu engines/tuned/depthwise.cu engines/tuned/channel.cu
        engines/tuned/any_depthwise.cu engines/tuned/any_pool.cu
        engines/tuned/copy.cu engines/tuned/layers.cu)

add_library(dnnshim_internal STATIC EXCLUDE_FROM_ALL)
dnnshim_own_target(dnnshim_internal)
target_link_libraries(dnnshim_internal PUBLIC dnnshim_objects)

function(dnnshim_add_library target kind public_name)
  add_library(${target} ${kind} $<TARGET_OBJECTS:dnnshim_objects>)
  add_library(dnnshim::${public_name} ALIAS ${target})
  dnnshim_own_target(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME dnnshim EXPORT_NAME ${public_name})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  # Not Threads::Threads: consumers would have to find it, which fails with only CUDA enabled.
  target_link_libraries(${target} PRIVATE pthread ${CMAKE_DL_LIBS})
endfunction()

dnnshim_add_library(dnnshim_static STATIC static)
dnnshim_add_library(dnnshim SHARED dnnshim)

# libnd4j compiles this file itself, with its own headers and flags.
add_library(dnnshim_nd4j_helpers INTERFACE)
add_library(dnnshim::nd4j_helpers ALIAS dnnshim_nd4j_helpers)
set_target_properties(dnnshim_nd4j_helpers PROPERTIES EXPORT_NAME nd4j_helpers)
target_sources(dnnshim_nd4j_helpers INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/nd4j/platform_helpers.cpp>"
  "$<INSTALL_INTERFACE:dnnshim/nd4j/platform_helpers.cpp>")
target_link_libraries(dnnshim_nd4j_helpers INTERFACE dnnshim)

# Hidden visibility alone would still export the standard library's templates.
set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(dnnshim PROPERTIES
  SOVERSION 0 LINK_DEPENDS "${exports}")
if(NOT DNNSHIM_WHEEL)
  set_target_properties(dnnshim PROPERTIES VERSION ${PROJECT_VERSION})
endif()
target_link_options(dnnshim PRIVATE "LINKER:--version-script=${exports}")
# Never unloaded: it registers exit handlers, and the GPU libraries that it opens must stay.
target_link_options(dnnshim PRIVATE LINKER:-z,nodelete)
