# Runs an example once on the CPU and once on the GPU. The rest of the arguments are its check.
function(add_example_test name target)
  foreach(device cpu cuda)
    add_test(NAME example_${name}_${device}
      COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/run_example.sh" ${device} ${ARGN}
              ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${target}>)
    set_tests_properties(example_${name}_${device} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  set_tests_properties(example_${name}_cuda PROPERTIES LABELS gpu)
endfunction()

# Builds the program in a page of the manual, which must print what the page says.
function(add_page_test name page)
  set(page "${PROJECT_SOURCE_DIR}/${page}")
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_command(OUTPUT "${stem}.cpp" "${stem}.txt"
    COMMAND "${CMAKE_COMMAND}" "-DPAGE=${page}" "-DSTEM=${stem}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/extract_example.cmake"
    DEPENDS extract_example.cmake "${page}"
    VERBATIM)
  dnnshim_add_example(${name}_example "${stem}.cpp")
  set_target_properties(${name}_example PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  add_example_test(${name} ${name}_example prints "${stem}.txt")
endfunction()

add_page_test(readme README.md)
add_page_test(porting docs/porting.md)
add_page_test(training docs/training.md)
add_example_test(wrappers dnnshim-wrappers prints "${CMAKE_CURRENT_SOURCE_DIR}/wrappers.txt")
add_example_test(digits dnnshim-digits reaches 97)

if(TARGET dnnshim-digits-mpi AND MPIEXEC_EXECUTABLE)
  set(digits "${PROJECT_SOURCE_DIR}/examples/digits")
  dnnshim_add_example(across_processes across_processes.cpp "${digits}/mpi.cpp")
  set_target_properties(across_processes PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_include_directories(across_processes PRIVATE "${digits}")
  target_link_libraries(across_processes PRIVATE MPI::MPI_CXX)
  # Open MPI otherwise refuses root, and more processes than cores.
  set(three env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      OMPI_MCA_rmaps_base_oversubscribe=1 DNNSHIM_THREADS=1 "${MPIEXEC_EXECUTABLE}" -n 3)
  add_example_test(across across_processes passes - ${three})
  add_example_test(digits_mpi dnnshim-digits-mpi reaches 97 ${three})
else()
  add_test(NAME example_across_cpu COMMAND sh -c "echo MPI is not installed; exit 77")
  set_tests_properties(example_across_cpu PROPERTIES SKIP_RETURN_CODE 77)
endif()

# Running a source file takes a JDK, which is what has javac.
find_program(DNNSHIM_JAVAC javac)
find_file(DNNSHIM_JNA jna.jar PATHS /usr/share/java)
mark_as_advanced(DNNSHIM_JAVAC DNNSHIM_JNA)
if(DNNSHIM_JAVAC AND DNNSHIM_JNA AND NOT DNNSHIM_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME example_java COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/run_example.sh" cpu prints
           "${CMAKE_CURRENT_SOURCE_DIR}/java.txt" java -cp "${DNNSHIM_JNA}"
           -Djna.library.path=$<TARGET_FILE_DIR:dnnshim>
           "${PROJECT_SOURCE_DIR}/examples/java/Convolution.java")
else()
  add_test(NAME example_java COMMAND sh -c "echo It needs a JDK, JNA and a plain build; exit 77")
endif()
set_tests_properties(example_java PROPERTIES SKIP_RETURN_CODE 77)

dnnshim_add_python_test(nd4j_command_test numpy $<TARGET_FILE:dnnshim-nd4j>)
if(TARGET dnnshim-resnet18)
  dnnshim_add_python_test(resnet18_test torch $<TARGET_FILE:dnnshim-resnet18>)
else()
  add_test(NAME resnet18_test COMMAND sh -c "echo nlohmann-json is not installed; exit 77")
  set_tests_properties(resnet18_test PROPERTIES SKIP_RETURN_CODE 77)
endif()
