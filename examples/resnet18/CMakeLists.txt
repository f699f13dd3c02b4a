dnnshim_add_example(dnnshim-resnet18
  file.cpp image.cpp json.cpp labels.cpp main.cpp network.cpp preprocess.cpp safetensors.cpp)

# Without these libraries it reads PPM images only. A compiler with a system root of its own cannot
# use the ones that CMake finds on the host, so each is tried.
include(CheckCXXSourceCompiles)
function(read_images_with package source header call)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    return()
  endif()
  set(CMAKE_REQUIRED_LIBRARIES ${package}::${package})
  check_cxx_source_compiles("#include <fstream>\n#include <${header}>\nint main() { ${call}; }"
                            DNNSHIM_${package}_WORKS)
  if(DNNSHIM_${package}_WORKS)
    target_sources(dnnshim-resnet18 PRIVATE ${source})
    target_compile_definitions(dnnshim-resnet18 PRIVATE HAVE_${package})
    target_link_libraries(dnnshim-resnet18 PRIVATE ${package}::${package})
  endif()
endfunction()
read_images_with(JPEG jpeg.cpp jpeglib.h "jpeg_mem_src(0, 0, 0)")
read_images_with(PNG png.cpp png.h "png_image_free(0)")
