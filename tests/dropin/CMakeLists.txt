foreach(major RANGE 4 9)
  set(client dropin_client${major})
  add_executable(${client} arithmetic.c client.c convolution.c layers.c passed.c)
  dnnshim_own_target(${client})
  set_target_properties(${client} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/bin")
  target_include_directories(${client} PRIVATE "${PROJECT_BINARY_DIR}/dnnshim/cudnn-${major}/include")
  target_link_libraries(${client} PRIVATE dnnshim_cudnn${major} m ${CMAKE_DL_LIBS})
  add_dependencies(${client} standins standin_driver standin_cublas)

  add_test(NAME ${client} COMMAND ${client} cpu)
  set_tests_properties(${client} PROPERTIES ENVIRONMENT "DNNSHIM_DEVICE=cpu;DNNSHIM_CUDNN=/absent")
  dnnshim_sanitize(${client})

  add_test(NAME ${client}_gpu COMMAND ${client} gpu)
  set_tests_properties(${client}_gpu PROPERTIES
    LABELS gpu SKIP_RETURN_CODE 77 ENVIRONMENT DNNSHIM_DEVICE=cuda)

  # Old code on a new library, and new code on an old one. The stand-in driver loads no kernels,
  # and cuDNN 4's batch norm needs them on either side.
  set(standins "${PROJECT_BINARY_DIR}/standin")
  foreach(installed 7.6 9.2)
    if(major GREATER 4)
      add_test(NAME ${client}_on_${installed} COMMAND ${client} stand-in)
      set_tests_properties(${client}_on_${installed} PROPERTIES ENVIRONMENT
        "DNNSHIM_DEVICE=cuda;DNNSHIM_CUDNN=${standins}/${installed};LD_LIBRARY_PATH=${standins}/driver")
    endif()
  endforeach()
endforeach()

dnnshim_add_test(dropin_test dropin_test.cpp graph_api_test.cpp)
target_link_libraries(dropin_test PRIVATE test_support)
dnnshim_sanitize(dropin_test)
dnnshim_add_test(mixing_test mixing_test.cpp)
target_link_libraries(mixing_test PRIVATE dnnshim::dnnshim ${CMAKE_DL_LIBS})
set_tests_properties(mixing_test PROPERTIES LABELS gpu)
foreach(test dropin_test mixing_test)
  target_include_directories(${test} PRIVATE .. "${PROJECT_BINARY_DIR}/dnnshim/cudnn-8/include")
  target_compile_definitions(${test} PRIVATE DNNSHIM_WITHOUT_CUDA_RUNTIME=)
  target_link_libraries(${test} PRIVATE dnnshim_cudnn8)
  add_dependencies(${test} standins standin_driver standin_old_driver standin_cublas)
endforeach()
foreach(driver driver old-driver)
  add_test(NAME mixing_test_on_${driver} COMMAND mixing_test)
  set_tests_properties(mixing_test_on_${driver} PROPERTIES
    LABELS "sanitize;threads"
    ENVIRONMENT "DNNSHIM_DEVICE=cuda;DNNSHIM_CUDNN=${standins}/5.1;LD_LIBRARY_PATH=${standins}/${driver}")
endforeach()
add_dependencies(sanitize_tests mixing_test)
add_dependencies(threads_tests mixing_test)

dnnshim_add_python_test(binaries_test ctypes "${PROJECT_BINARY_DIR}" "${CMAKE_C_COMPILER}"
                        "${CMAKE_CXX_COMPILER}" "${DNNSHIM_NVCC}")

dnnshim_add_python_test(acceptance_test ctypes "${PROJECT_BINARY_DIR}" descriptors)
dnnshim_add_python_test(acceptance_test ctypes "${PROJECT_BINARY_DIR}" gpu AS acceptance_test_gpu)
set_tests_properties(acceptance_test_gpu PROPERTIES LABELS gpu)

add_executable(dnnshim-drop-in-speed speed.cpp)
dnnshim_own_target(dnnshim-drop-in-speed)
target_link_libraries(dnnshim-drop-in-speed PRIVATE dnnshim_tool_parts)
add_dependencies(dnnshim-drop-in-speed dnnshim_cudnn9)
