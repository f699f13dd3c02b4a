# Everything but main(), so that the tests can run the tool against a stand-in.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp")
add_library(dnnshim_tool_parts STATIC ${sources})
dnnshim_own_target(dnnshim_tool_parts)
dnnshim_embed_toolchain_table(dnnshim_tool_parts)
target_link_libraries(dnnshim_tool_parts PUBLIC dnnshim_internal)

add_executable(dnnshim_tool main.cpp)
dnnshim_own_target(dnnshim_tool)
set_target_properties(dnnshim_tool PROPERTIES OUTPUT_NAME dnnshim)
target_link_libraries(dnnshim_tool PRIVATE dnnshim_tool_parts)
