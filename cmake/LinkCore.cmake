# Gives each dialect's folder under `dropins` a hard link to the core, which dialect 9's holds.
file(GLOB cores "${dropins}/cudnn-9/lib64/libcudnn_dnnshim.so.*")
foreach(core IN LISTS cores)
  get_filename_component(core_name "${core}" NAME)
  foreach(major RANGE 4 8)
    file(CREATE_LINK "${core}" "${dropins}/cudnn-${major}/lib64/${core_name}" COPY_ON_ERROR)
  endforeach()
endforeach()
