# find_package(sortlab) defines sortlab::sortlab. Paths are relative to this file, so the prefix may be moved.
include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit)

if(NOT TARGET sortlab::sortlab)
  get_filename_component(_sortlab_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(sortlab::sortlab SHARED IMPORTED)
  set_target_properties(sortlab::sortlab PROPERTIES
    IMPORTED_LOCATION "${_sortlab_prefix}/lib/libsortlab.so.1"
    IMPORTED_SONAME libsortlab.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_sortlab_prefix}/include"
    INTERFACE_LINK_LIBRARIES CUDA::cudart)
  unset(_sortlab_prefix)
endif()
