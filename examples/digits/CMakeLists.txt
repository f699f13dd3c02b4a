# The images are compiled in, a string each, so that the program runs from anywhere.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS digits.txt)
file(STRINGS digits.txt lines REGEX "^[0-9] ")
list(JOIN lines "\",\n\"" lines)
file(GENERATE OUTPUT digits.inc CONTENT "\"${lines}\"\n")

add_library(digits_training OBJECT dataset.cpp main.cpp network.cpp)
dnnshim_own_target(digits_training)
set_target_properties(digits_training PROPERTIES CXX_STANDARD 11)
target_include_directories(digits_training PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(digits_training PRIVATE dnnshim::dnnshim)
dnnshim_add_example(dnnshim-digits alone.cpp $<TARGET_OBJECTS:digits_training>)

if(TARGET MPI::MPI_CXX)
  dnnshim_add_example(dnnshim-digits-mpi mpi.cpp $<TARGET_OBJECTS:digits_training>)
  target_link_libraries(dnnshim-digits-mpi PRIVATE MPI::MPI_CXX)
endif()
