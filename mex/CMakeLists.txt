# The MEX files and their help, in dnnshim/mex, for each of Octave and MATLAB that is found. The
# two have different extensions, so they share the folder.
include(FindHosts.cmake)
if(NOT mex_hosts)
  return()
endif()

set(folder "${PROJECT_BINARY_DIR}/dnnshim/mex")
set(functions vl_nnconv vl_nnconvt vl_nnpool vl_nnbnorm)
add_custom_target(dnnshim_mex)

file(READ help/common.txt common_help)
foreach(function IN LISTS functions)
  file(READ help/${function}.txt help)
  file(GENERATE OUTPUT "${folder}/${function}.m" CONTENT "${help}${common_help}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS help/${function}.txt help/common.txt)
endforeach()

# One relative run path serves the build folder and the installed tree.
set(run_path "$ORIGIN/../../lib")
if(CMAKE_INSTALL_LIBDIR AND NOT CMAKE_INSTALL_LIBDIR STREQUAL "lib")
  file(RELATIVE_PATH installed "${CMAKE_INSTALL_PREFIX}/dnnshim/mex" "${CMAKE_INSTALL_FULL_LIBDIR}")
  list(INSERT run_path 0 "$ORIGIN/${installed}")
endif()

foreach(host IN LISTS mex_hosts)
  add_library(dnnshim_${host}_common STATIC arguments.cpp convolution.cpp)
  dnnshim_own_target(dnnshim_${host}_common)
  set_target_properties(dnnshim_${host}_common PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(dnnshim_${host}_common PUBLIC dnnshim::dnnshim dnnshim_${host})
  foreach(function IN LISTS functions)
    set(target dnnshim_${host}_${function})
    add_library(${target} MODULE ${function}.cpp)
    dnnshim_own_target(${target})
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${function} PREFIX "" SUFFIX .${${host}_extension}
      LIBRARY_OUTPUT_DIRECTORY "${folder}" LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${run_path}")
    target_link_libraries(${target} PRIVATE dnnshim_${host}_common)
    # The standard library's templates would otherwise be exported, and keep the file loaded.
    target_link_options(${target} PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    add_dependencies(dnnshim_mex ${target})
    if(DNNSHIM_INSTALL)
      install(TARGETS ${target} LIBRARY DESTINATION dnnshim/mex)
      install(FILES "${folder}/${function}.m" DESTINATION dnnshim/mex)
    endif()
  endforeach()
endforeach()
