# A project in one LANGUAGE, C or CXX, that uses an installed dnnshim.
cmake_minimum_required(VERSION 3.16)
project(using_package ${LANGUAGE})
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)

find_package(dnnshim ${REQUEST} REQUIRED)
find_package(dnnshim ${REQUEST} REQUIRED)  # as a subproject would

set(source_C ../programs/convolve.c)
set(source_CXX ../programs/convolve.cpp)
add_executable(with_shared ${source_${LANGUAGE}})
target_link_libraries(with_shared PRIVATE dnnshim::dnnshim)
add_executable(with_static ${source_${LANGUAGE}})
target_link_libraries(with_static PRIVATE dnnshim::static)

# As docs/nd4j.md has libnd4j do it, with stand-ins for its headers.
if(LANGUAGE STREQUAL CXX)
  add_library(samediff_obj OBJECT ${source_CXX})
  target_compile_features(samediff_obj PRIVATE cxx_std_17)
  target_include_directories(samediff_obj PRIVATE "${LIBND4J_HEADERS}")
  target_link_libraries(samediff_obj PRIVATE dnnshim::nd4j_helpers)
  add_executable(with_nd4j_helpers $<TARGET_OBJECTS:samediff_obj>)
  target_link_libraries(with_nd4j_helpers dnnshim::dnnshim)
endif()
