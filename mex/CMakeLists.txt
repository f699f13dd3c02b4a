# The MEX files and their help, in dnnshim/mex, for each of Octave and MATLAB that is found. The
# two have different extensions, so they share the folder.
include(FindHosts.cmake)
if(NOT mex_hosts)
  return()
endif()

set(folder "${PROJECT_BINARY_DIR}/dnnshim/mex")
set(functions vl_nnconv vl_nnconvt vl_nnpool vl_nnbnorm vl_nnnormalize vl_nnbilinearsampler
              vl_nnroipool vl_taccummex)
add_custom_target(dnnshim_mex)

file(READ help/common.txt common_help)
foreach(function IN LISTS functions)
  file(READ help/${function}.txt help)
  file(GENERATE OUTPUT "${folder}/${function}.m" CONTENT "${help}${common_help}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS help/${function}.txt help/common.txt)
endforeach()

function(write_installer)
  list(JOIN functions "', '" functions)
  configure_file(dnnshim_install.m.in "${folder}/dnnshim_install.m" @ONLY)
endfunction()
write_installer()

# MATLAB loads its own libstdc++, which is often older than the compiler's. So the MEX files, and a
# build of the library that lies beside them, carry theirs.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++)
check_cxx_source_compiles("namespace __gnu_cxx { void __freeres(); }
                           int main() { __gnu_cxx::__freeres(); }" DNNSHIM_HAS_STATIC_LIBSTDCXX)
set(own_runtime "")
set(runtime_sources "")
if(DNNSHIM_HAS_STATIC_LIBSTDCXX AND NOT DNNSHIM_SANITIZE)
  set(own_runtime -static-libstdc++)
  set(runtime_sources free_runtime.cpp)
elseif("matlab" IN_LIST mex_hosts)
  message(WARNING "dnnshim: there is no static libstdc++, so MATLAB may refuse the MEX files")
endif()

add_library(dnnshim_mex_library SHARED $<TARGET_OBJECTS:dnnshim_objects>)
dnnshim_own_target(dnnshim_mex_library)
set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
set_target_properties(dnnshim_mex_library PROPERTIES
  OUTPUT_NAME dnnshim_mex LIBRARY_OUTPUT_DIRECTORY "${folder}" LINK_DEPENDS "${exports}")
target_include_directories(dnnshim_mex_library INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(dnnshim_mex_library PRIVATE pthread ${CMAKE_DL_LIBS})
target_link_options(dnnshim_mex_library PRIVATE
  "LINKER:--version-script=${exports}" LINKER:-z,nodelete ${own_runtime})
if(DNNSHIM_INSTALL)
  install(TARGETS dnnshim_mex_library LIBRARY DESTINATION dnnshim/mex)
  install(FILES "${folder}/dnnshim_install.m" DESTINATION dnnshim/mex)
endif()

foreach(host IN LISTS mex_hosts)
  add_library(dnnshim_${host}_common STATIC arguments.cpp convolution.cpp)
  dnnshim_own_target(dnnshim_${host}_common)
  set_target_properties(dnnshim_${host}_common PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(dnnshim_${host}_common PUBLIC dnnshim_mex_library dnnshim_${host})
  foreach(function IN LISTS functions)
    set(target dnnshim_${host}_${function})
    add_library(${target} MODULE ${function}.cpp ${runtime_sources})
    dnnshim_own_target(${target})
    set_target_properties(${target} PROPERTIES
      OUTPUT_NAME ${function} PREFIX "" SUFFIX .${${host}_extension}
      LIBRARY_OUTPUT_DIRECTORY "${folder}" LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
    target_link_libraries(${target} PRIVATE dnnshim_${host}_common)
    # The standard library's templates would otherwise be exported, and keep the file loaded.
    target_link_options(${target} PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" ${own_runtime})
    add_dependencies(dnnshim_mex ${target})
    if(DNNSHIM_INSTALL)
      install(TARGETS ${target} LIBRARY DESTINATION dnnshim/mex)
      install(FILES "${folder}/${function}.m" DESTINATION dnnshim/mex)
    endif()
  endforeach()
endforeach()
