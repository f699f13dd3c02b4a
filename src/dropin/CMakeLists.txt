# For each cuDNN major, a folder shaped like NVIDIA's archive: dnnshim/cudnn-N/{include,lib64}.
# Its library only leads to the core. Each folder has a hard link to that, and so works wherever it
# is copied. The core's name begins like cuDNN's parts, since people copy libcudnn*.
file(GLOB sources CONFIGURE_DEPENDS *.cpp generated/*.cpp)
add_library(dnnshim_dropin_core SHARED ${sources})
dnnshim_own_target(dnnshim_dropin_core)
target_link_libraries(dnnshim_dropin_core PRIVATE dnnshim_objects)
set(script "${CMAKE_CURRENT_SOURCE_DIR}/core.map")
set_target_properties(dnnshim_dropin_core PROPERTIES
  OUTPUT_NAME cudnn_dnnshim SUFFIX ".so.${PROJECT_VERSION}" LINK_DEPENDS "${script}"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/dnnshim/cudnn-9/lib64" SKIP_BUILD_RPATH ON)
target_link_options(dnnshim_dropin_core PRIVATE
  "LINKER:--version-script=${script}" LINKER:-Bsymbolic LINKER:-z,nodelete)
add_custom_command(TARGET dnnshim_dropin_core POST_BUILD VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-Ddropins=${PROJECT_BINARY_DIR}/dnnshim"
          -P "${PROJECT_SOURCE_DIR}/cmake/LinkCore.cmake")
add_custom_target(dnnshim_dropins)

set(headers_8 adv_infer adv_train backend cnn_infer cnn_train ops_infer ops_train)
set(headers_9 adv backend cnn gnn_ops graph ops subquadratic_ops)

# A library of exports.c whose symbols have the version `version`.
function(add_dialect_library target major name version folder)
  add_library(${target} SHARED exports.c)
  dnnshim_own_target(${target})
  add_dependencies(dnnshim_dropins ${target})
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  file(GENERATE OUTPUT "${script}" CONTENT
       "${version} {\n  global: cudnn*; dnnshim${major}_*; dnnshimDropInDialect;\n  local: *;\n};\n")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY "${folder}"
    LINK_DEPENDS "${script}" SKIP_BUILD_RPATH ON)
  target_include_directories(${target} BEFORE PRIVATE generated/cudnn-${major} ..)
  target_compile_definitions(${target} PRIVATE DNNSHIM_WITHOUT_CUDA_RUNTIME=)
  # Symbolic, so that two dialects in one process each keep to themselves.
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${script}" LINKER:-Bsymbolic LINKER:-z,nodelete)
endfunction()

function(lead_to_core target)
  target_sources(${target} PRIVATE find_core.c)
  target_compile_definitions(${target} PRIVATE
    "DNNSHIM_CORE_FILE=\"libcudnn_dnnshim.so.${PROJECT_VERSION}\"")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(${target} dnnshim_dropin_core)
endfunction()

# libNAME.so in the folder that only `dnnshim exec` uses.
function(add_empty_library target major name)
  add_library(${target} SHARED mark.c)
  dnnshim_own_target(${target})
  add_dependencies(dnnshim_dropins ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/dnnshim/cudnn-${major}/exec")
endfunction()

# For binaries, apart from lib64, where it would hide the real 9. It has no libcudnn.so link, since
# that name is taken below.
add_dialect_library(dnnshim_face 9 cudnn libcudnn.so.9 "${PROJECT_BINARY_DIR}/dnnshim/cudnn-9/exec")
lead_to_core(dnnshim_face)
target_compile_definitions(dnnshim_face PRIVATE DNNSHIM_FACE)
add_empty_library(dnnshim_beneath 9 dnnshim-beneath)
target_link_libraries(dnnshim_face PRIVATE dnnshim_beneath)
target_link_options(dnnshim_face PRIVATE LINKER:--no-as-needed)
set_property(TARGET dnnshim_face PROPERTY SOVERSION)
set_target_properties(dnnshim_face PROPERTIES SUFFIX .so.9
  SKIP_BUILD_RPATH OFF BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")

foreach(major RANGE 4 9)
  set(root "${PROJECT_BINARY_DIR}/dnnshim/cudnn-${major}")
  # A source build for 9 must be able to sit beside the real 9.
  if(major EQUAL 9)
    set(name dnnshim-cudnn)
    set(version DNNSHIM_CUDNN_9)
    set(for_binaries dnnshim_face)
    set(beside "")
  else()
    set(name cudnn)
    set(version libcudnn.so.${major})
    set(for_binaries dnnshim_cudnn${major})
    set(beside /../lib64)
  endif()
  add_dialect_library(dnnshim_cudnn${major} ${major} ${name} ${version} "${root}/lib64")
  lead_to_core(dnnshim_cudnn${major})

  # Once loaded, it answers a dlopen of the bare name with the dialect's functions.
  add_empty_library(dnnshim_bare${major} ${major} cudnn)
  target_link_libraries(dnnshim_bare${major} PRIVATE ${for_binaries})
  target_link_options(dnnshim_bare${major} PRIVATE LINKER:--no-as-needed)
  set_target_properties(dnnshim_bare${major} PROPERTIES
    SKIP_BUILD_RPATH OFF BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN${beside}")

  file(MAKE_DIRECTORY "${root}/include" "${root}/lib" "${root}/lib64")
  file(GLOB headers "generated/cudnn-${major}/*.h")
  foreach(header IN LISTS headers)
    configure_file("${header}" "${root}/include/" COPYONLY)
  endforeach()
  foreach(part IN LISTS headers_${major})
    file(GENERATE OUTPUT "${root}/include/cudnn_${part}.h" CONTENT "#include \"cudnn.h\"\n")
  endforeach()

  # Finders look at the top of the folder, in lib, or in lib64.
  # lib is a folder of links and not a link, which CPack 3.16 would follow.
  foreach(file libcudnn.so lib${name}.so.${major})
    file(CREATE_LINK lib64/${file} "${root}/${file}" SYMBOLIC)
    file(CREATE_LINK ../lib64/${file} "${root}/lib/${file}" SYMBOLIC)
  endforeach()
  foreach(header IN LISTS headers)
    get_filename_component(header "${header}" NAME)
    file(CREATE_LINK include/${header} "${root}/${header}" SYMBOLIC)
  endforeach()
  if(major EQUAL 9)
    file(CREATE_LINK lib${name}.so.9 "${root}/lib64/libcudnn.so" SYMBOLIC)
  endif()
endforeach()

# Apart from lib64, because a real cuDNN 8 would load these in place of its own.
foreach(part IN LISTS headers_8)
  if(part STREQUAL "backend")
    continue()
  endif()
  add_dialect_library(dnnshim_cudnn8_${part} 8 cudnn_${part} libcudnn_${part}.so.8
                      "${PROJECT_BINARY_DIR}/dnnshim/cudnn-8/sublibraries")
  target_compile_definitions(dnnshim_cudnn8_${part} PRIVATE DNNSHIM_SUBLIBRARY)
  target_link_libraries(dnnshim_cudnn8_${part} PRIVATE dnnshim_cudnn8)
  set_target_properties(dnnshim_cudnn8_${part} PROPERTIES
    SKIP_BUILD_RPATH OFF BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib64")
endforeach()
