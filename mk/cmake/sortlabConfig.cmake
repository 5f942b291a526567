# find_package(sortlab) defines sortlab::headers, and sortlab::sortlab if the library is installed. Paths are relative
# to this file, so the prefix may be moved.
get_filename_component(_sortlab_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET sortlab::headers)
  add_library(sortlab::headers INTERFACE IMPORTED)
  set_target_properties(sortlab::headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_sortlab_prefix}/include")
  if(CMAKE_CUDA_COMPILER_LOADED)
    set_target_properties(sortlab::headers PROPERTIES INTERFACE_COMPILE_FEATURES cuda_std_17)
  endif()
endif()

if(NOT TARGET sortlab::sortlab AND EXISTS "${_sortlab_prefix}/lib/libsortlab.so.1")
  include(CMakeFindDependencyMacro)
  find_dependency(CUDAToolkit)
  add_library(sortlab::sortlab SHARED IMPORTED)
  set_target_properties(sortlab::sortlab PROPERTIES
    IMPORTED_LOCATION "${_sortlab_prefix}/lib/libsortlab.so.1"
    IMPORTED_SONAME libsortlab.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_sortlab_prefix}/include"
    INTERFACE_LINK_LIBRARIES CUDA::cudart)
endif()
unset(_sortlab_prefix)
