# The install rules. No installed file names the prefix, so the tree can be moved.

# Plain lib on every distribution, as in the build folder.
if(DNNSHIM_TOP_LEVEL AND NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Object code libraries (lib)")
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/dnnshim")
set(generated "${PROJECT_BINARY_DIR}/generated/install")

set(libraries dnnshim dnnshim_nd4j_helpers)
if(NOT DNNSHIM_WHEEL)
  list(APPEND libraries dnnshim_static)
endif()
install(TARGETS ${libraries} EXPORT dnnshim INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/dnnshim DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES nd4j/platform_helpers.cpp DESTINATION dnnshim/nd4j)
if(DNNSHIM_BUILD_TOOL)
  install(TARGETS dnnshim_tool)
endif()

# Where no compiler or loader looks by itself, so the system's cuDNN is never shadowed.
if(DNNSHIM_BUILD_DROP_IN)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/dnnshim" DESTINATION . USE_SOURCE_PERMISSIONS
          PATTERN mex EXCLUDE PATTERN "libcudnn_dnnshim.*" EXCLUDE)
  install(TARGETS dnnshim_dropin_core LIBRARY DESTINATION dnnshim/cudnn-9/lib64)
endif()
if(DNNSHIM_BUILD_DROP_IN AND NOT DNNSHIM_WHEEL)
  install(CODE [[set(dropins "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/dnnshim")]])
  install(SCRIPT cmake/LinkCore.cmake)
endif()

# What a C program must add to link the static library: stdc++ and m, with GCC.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_DUPLICATES cxx_runtime)

configure_file(cmake/dnnshimConfig.cmake.in "${generated}/dnnshimConfig.cmake" @ONLY)
write_basic_package_version_file("${generated}/dnnshimConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion)
install(FILES "${generated}/dnnshimConfig.cmake" "${generated}/dnnshimConfigVersion.cmake"
        DESTINATION "${package_folder}")
install(EXPORT dnnshim NAMESPACE dnnshim:: FILE dnnshimTargets.cmake
        DESTINATION "${package_folder}")
install(DIRECTORY cmake/modules DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_includedir
     "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_private ${cxx_runtime} ${CMAKE_DL_LIBS})
list(TRANSFORM pc_private PREPEND -l REGEX "^[^-/]")
list(JOIN pc_private " " pc_private)
configure_file(cmake/dnnshim.pc.in "${generated}/dnnshim.pc" @ONLY)
install(FILES "${generated}/dnnshim.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
