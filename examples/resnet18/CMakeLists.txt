# A compiler with a system root of its own cannot use the libraries that CMake finds on the host, so
# each is tried.
include(CheckCXXSourceCompiles)
find_package(nlohmann_json 3.6 QUIET)
if(nlohmann_json_FOUND)
  set(CMAKE_REQUIRED_LIBRARIES nlohmann_json::nlohmann_json)
  check_cxx_source_compiles("#include <nlohmann/json.hpp>\nint main() {}" DNNSHIM_JSON_WORKS)
endif()
if(NOT DNNSHIM_JSON_WORKS)
  message(STATUS "dnnshim: nlohmann-json was not found, so the ResNet-18 example is left out")
  return()
endif()

dnnshim_add_example(dnnshim-resnet18
  file.cpp image.cpp labels.cpp main.cpp network.cpp preprocess.cpp safetensors.cpp)
target_link_libraries(dnnshim-resnet18 PRIVATE nlohmann_json::nlohmann_json)

# Without these libraries it reads PPM images only.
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
