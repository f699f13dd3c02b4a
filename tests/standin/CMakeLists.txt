# Test-only libraries that imitate one cuDNN version each, on host memory. See README.md.
add_custom_target(standins)

add_library(standin_shared OBJECT
  algorithms.cpp arithmetic.cpp backend.cpp batch_norm.cpp convolution.cpp ctc.cpp descriptors.cpp
  elementwise.cpp graph.cpp graph_engines.cpp graph_plans.cpp grid.cpp hooks.cpp launches.cpp
  layout.cpp lrn.cpp pooling.cpp rnn.cpp rnn_descriptors.cpp softmax.cpp status.cpp sublibraries.cpp
  values.cpp window.cpp)
dnnshim_own_target(standin_shared)
# Its accesses test the pointers that we pass. Checking its own arithmetic would only cost minutes.
if(DNNSHIM_SANITIZE)
  target_compile_options(standin_shared PRIVATE -O2 -fno-sanitize=undefined)
endif()

# standin/<release>/lib<name>.so.<major>, with that soname and symbol version. Like add_part, it
# reads release, major, version and cudart from add_standin.
function(add_standin_file target name)
  add_library(${target} SHARED ${ARGN})
  dnnshim_own_target(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    SUFFIX .so.${major}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/standin/${release}"
    SKIP_BUILD_RPATH ON)
  target_compile_definitions(${target} PRIVATE
    STANDIN_MAJOR=${major} STANDIN_VERSION=${version} STANDIN_CUDART=${cudart})
  # These files only forward. Callers name the argument types differently, which Clang's function
  # sanitizer would report.
  target_compile_options(${target} PRIVATE -O0 $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}.map")
  file(GENERATE OUTPUT "${script}"
    CONTENT "lib${name}.so.${major} { global: cudnn*; standin*; local: *; };\n")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}" LINKER:-Bsymbolic)
  add_dependencies(standins ${target})
endfunction()

# A sub-library: add_part(NAME [CHECK function] [SYMBOL version_variable] [NEEDS part...]).
function(add_part name)
  cmake_parse_arguments(PART "" "CHECK;SYMBOL" NEEDS ${ARGN})
  set(target standin_${release}_${name})
  add_standin_file(${target} cudnn_${name} sublibrary.c)
  target_compile_definitions(${target} PRIVATE
    BASE_VERSION=$<IF:$<EQUAL:${major},8>,cudnn_ops_infer_version,cudnn_graph_version>
    $<$<BOOL:${PART_CHECK}>:VERSION_CHECK=cudnn${PART_CHECK}VersionCheck>
    $<$<BOOL:${PART_SYMBOL}>:OWN_VERSION=cudnn_${PART_SYMBOL}_version>
    $<$<NOT:$<BOOL:${PART_NEEDS}>>:IS_BASE>)
  list(TRANSFORM PART_NEEDS PREPEND standin_${release}_)
  target_link_libraries(${target} PRIVATE ${PART_NEEDS})
  target_link_options(${target} PRIVATE LINKER:--no-as-needed)
  # The parts of 8.9 have no search path, so a loader must open them in order.
  if(major EQUAL 9)
    set_target_properties(${target} PROPERTIES
      SKIP_BUILD_RPATH OFF BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
  endif()
endfunction()

function(add_standin release version cudart)
  string(REGEX MATCH "^[0-9]+" major ${release})
  add_standin_file(standin_${release} cudnn exports.cpp $<TARGET_OBJECTS:standin_shared>)
  target_link_libraries(standin_${release} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  if(major EQUAL 8)
    add_part(ops_infer CHECK OpsInfer SYMBOL ops_infer)
    add_part(ops_train CHECK OpsTrain SYMBOL ops_train NEEDS ops_infer)
    add_part(cnn_infer CHECK CnnInfer SYMBOL cnn_infer NEEDS ops_infer)
    add_part(cnn_train CHECK CnnTrain NEEDS ops_infer ops_train cnn_infer)
    add_part(adv_infer CHECK AdvInfer SYMBOL adv_infer NEEDS ops_infer)
    add_part(adv_train CHECK AdvTrain NEEDS ops_infer ops_train adv_infer)
  elseif(major EQUAL 9)
    add_part(graph CHECK Graph SYMBOL graph)
    add_part(ops CHECK Ops SYMBOL ops_infer NEEDS graph)
    add_part(cnn CHECK Cnn NEEDS ops graph)
    add_part(adv CHECK Adv SYMBOL adv_infer NEEDS ops graph)
    add_part(engines_precompiled NEEDS graph)
    add_part(engines_runtime_compiled NEEDS graph)
    add_part(heuristic NEEDS graph)
  endif()
endfunction()

add_standin(4.0 4007 7000)
add_standin(5.1 5110 8000)
add_standin(6.0 6021 8000)
add_standin(7.6 7605 10020)
add_standin(8.9 8907 12020)
add_standin(9.2 90201 11080)
add_standin(10.0 100000 13000)
# Only for recurrent networks and CTC, which changed within these majors.
if(NOT DNNSHIM_SANITIZE)
  add_standin(7.0 7005 9000)
  add_standin(8.0 8005 11010)
endif()

dnnshim_add_test(standin_test behaviour_test.cpp files_test.cpp)
target_compile_definitions(standin_test PRIVATE
  STANDIN_DIR="${PROJECT_BINARY_DIR}/standin"
  TABLES_DIR="${PROJECT_SOURCE_DIR}/tables/cudnn"
  NM="${CMAKE_NM}")
target_link_libraries(standin_test PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(standin_test standins)
