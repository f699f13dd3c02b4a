# Builds our kernels into a fat binary that the library embeds. CMake's CUDA language is not used:
# it would link the CUDA runtime, and make nvcc a requirement.
include("${CMAKE_CURRENT_LIST_DIR}/modules/DnnshimToolchain.cmake")

if(DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED DNNSHIM_NVCC)
  if(CMAKE_CUDA_COMPILER)
    set(DNNSHIM_NVCC "${CMAKE_CUDA_COMPILER}" CACHE FILEPATH "")
  else()
    set(DNNSHIM_NVCC OFF CACHE FILEPATH "")
  endif()
endif()
find_program(DNNSHIM_NVCC nvcc
  PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda PATH_SUFFIXES bin
  DOC "nvcc for dnnshim's own kernels, or OFF to build without them")
set(DNNSHIM_CUDA_ARCHITECTURES "" CACHE STRING
    "Such as 75;90, or all. By default those of the GPUs present, or else nvcc's oldest")
option(DNNSHIM_TUNED_KERNELS "Build the fast kernels: about a minute for each architecture" ON)

function(_dnnshim_present_gpus out)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE text RESULT_VARIABLE failed ERROR_QUIET)
  set(found "")
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${text}")
    string(REPLACE "." "" found "${found}")
    list(REMOVE_DUPLICATES found)
  endif()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Sets dnnshim_architectures to numbers, and dnnshim_nvcc_flags to what nvcc needs for them.
# Sets DNNSHIM_NVCC to OFF for this configuration if that nvcc cannot be used.
function(_dnnshim_configure_nvcc)
  dnnshim_nvcc_architectures(offered NVCC "${DNNSHIM_NVCC}")
  set(wanted ${DNNSHIM_CUDA_ARCHITECTURES})
  if(wanted STREQUAL "all")
    set(wanted ${offered})
  elseif(NOT wanted)
    _dnnshim_present_gpus(wanted)
  endif()
  if(NOT wanted AND offered)
    list(GET offered 0 wanted)
  endif()
  if(NOT wanted MATCHES "^[0-9;]*$")
    message(FATAL_ERROR "DNNSHIM_CUDA_ARCHITECTURES is '${wanted}'; use numbers such as 75;90, or all")
  endif()

  # A fat binary has no host code, so nvcc may keep a host compiler that differs from ours.
  set(host "")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host "${CMAKE_CUDA_HOST_COMPILER}")
  elseif(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    set(host "$ENV{CUDAHOSTCXX}")
  endif()
  if(host)
    set(judged_host "${host}")
  else()
    find_program(DNNSHIM_NVCC_HOST gcc)
    mark_as_advanced(DNNSHIM_NVCC_HOST)
    set(judged_host "${DNNSHIM_NVCC_HOST}")
  endif()
  dnnshim_check_toolchain(NVCC "${DNNSHIM_NVCC}" HOST_COMPILER "${judged_host}"
                          ARCHITECTURES ${wanted} FLAGS flags VERDICT verdict MESSAGE reason)
  if(verdict STREQUAL "unsupported" AND DNNSHIM_CUDA_ARCHITECTURES)
    message(FATAL_ERROR "${reason}")
  elseif(verdict STREQUAL "unsupported")
    message(WARNING "dnnshim is built without its own kernels. ${reason}")
    set(DNNSHIM_NVCC OFF PARENT_SCOPE)
    return()
  endif()

  if(host)
    list(APPEND flags -ccbin "${host}")
  endif()
  set(dnnshim_architectures "${wanted}" PARENT_SCOPE)
  set(dnnshim_nvcc_flags "${flags}" PARENT_SCOPE)
endfunction()

if(DNNSHIM_NVCC)
  _dnnshim_configure_nvcc()
endif()
if(DNNSHIM_NVCC)
  message(STATUS "dnnshim: kernels for architectures ${dnnshim_architectures}, by ${DNNSHIM_NVCC}")
else()
  message(STATUS "dnnshim: no nvcc, so no kernels of our own; cuDNN and the CPU still work")
endif()

# With PTX, so that the driver can compile for a later GPU.
function(_dnnshim_gencode out)
  set(flags "")
  foreach(number IN LISTS ARGN)
    list(APPEND flags "-gencode=arch=compute_${number},code=sm_${number}")
    set(last ${number})
  endforeach()
  if(ARGN)
    list(APPEND flags "-gencode=arch=compute_${last},code=compute_${last}")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# The kernels are large, and a GPU runs the code of an earlier one of its major. That does not
# hold for the GPUs of Arm boards.
function(_dnnshim_first_of_each_major out)
  set(kept "")
  foreach(number IN LISTS ARGN)
    math(EXPR major "${number} / 10")
    if(NOT DEFINED first_${major} OR number LESS first_${major}
       OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
      set(first_${major} ${number})
      list(APPEND kept ${number})
    endif()
  endforeach()
  set(${out} "${kept}" PARENT_SCOPE)
endfunction()

# Compiles kernels to NAME.fatbin for `embedder`, a C++ file, and tells it by macros which exist.
# The plain ones are C++11. The tuned ones are C++17, which takes nvcc 11.
function(dnnshim_embed_kernels embedder)
  if(NOT DNNSHIM_NVCC)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PLAIN;TUNED")
  set(definitions DNNSHIM_PLAIN_KERNELS "DNNSHIM_FATBIN_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")
  list(JOIN dnnshim_architectures "," numbers)
  list(APPEND definitions "DNNSHIM_ARCHITECTURES=${numbers}")
  execute_process(COMMAND "${DNNSHIM_NVCC}" --version OUTPUT_VARIABLE text ERROR_QUIET)
  if(DNNSHIM_TUNED_KERNELS AND text MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 11)
    list(APPEND definitions DNNSHIM_TUNED_KERNELS)
  else()
    message(STATUS "dnnshim: only the plain kernels are built")
    set(arg_TUNED "")
  endif()
  set(strict "")
  if(DNNSHIM_WERROR)
    set(strict -Xcudafe --promote_warnings)
  endif()

  _dnnshim_first_of_each_major(architectures ${dnnshim_architectures})
  _dnnshim_gencode(gencode ${architectures})
  set(fatbins "")
  foreach(source IN LISTS arg_TUNED arg_PLAIN)
    get_filename_component(name "${source}" NAME_WE)
    get_filename_component(folder "${source}" DIRECTORY)
    file(GLOB headers CONFIGURE_DEPENDS
         "${folder}/*.cuh" "${folder}/*_args.h" "${folder}/*_kernels.h" "${folder}/divisor.h"
         "${folder}/kernel_list.h" "${folder}/loops.h" engines/plain/kernel_args.h
         engines/plain/batchnorm_kernels.h engines/plain/pointwise_kernels.h
         core/element.h core/slot.h)
    set(dialect -std=c++11)
    if(source IN_LIST arg_TUNED)
      set(dialect -std=c++17 -Xfatbin -compress-all)
    endif()
    set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
    add_custom_command(OUTPUT "${fatbin}"
      COMMAND "${DNNSHIM_NVCC}" -fatbin ${dialect} ${dnnshim_nvcc_flags} ${gencode} ${strict}
              -I "${PROJECT_SOURCE_DIR}/src" "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${fatbin}"
      DEPENDS "${source}" ${headers}
      COMMENT "Building kernels ${source}"
      VERBATIM)
    list(APPEND fatbins "${fatbin}")
  endforeach()
  set_source_files_properties("${embedder}" PROPERTIES
    COMPILE_DEFINITIONS "${definitions}" OBJECT_DEPENDS "${fatbins}")
endfunction()
