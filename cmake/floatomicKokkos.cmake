# Defines floatomic::floatomic over the Kokkos that has been found, or sets `problem_variable` to
# the reason why not. The build and the installed package share this, so one install of floatomic
# serves any Kokkos. Further arguments go to add_library.
function(floatomic_add_kokkos_target backend problem_variable)
  set(${problem_variable} "" PARENT_SCOPE)
  foreach(device OPENACC OPENMPTARGET HPX)
    if(Kokkos_ENABLE_${device})
      set(${problem_variable} "floatomic does not support Kokkos' ${device} device. Set \
Kokkos_ROOT to a Kokkos built for Serial, OpenMP, Threads, CUDA, HIP or SYCL." PARENT_SCOPE)
      return()
    endif()
  endforeach()

  string(TOUPPER "${backend}" backend)
  string(REPLACE PTX CUDA device "${backend}")
  if(device MATCHES "^(CUDA|HIP|SYCL)$" AND NOT Kokkos_ENABLE_${device})
    set(${problem_variable} "FLOATOMIC_BACKEND=${backend} needs a Kokkos built with ${device}, \
and the one in '${Kokkos_DIR}' is not. Set Kokkos_ROOT to one that is, use FLOATOMIC_BACKEND=AUTO, \
or do without Kokkos: -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON when building floatomic, \
COMPONENTS core when finding it." PARENT_SCOPE)
    return()
  endif()

  # Debian's package names an include directory that does not exist.
  if(TARGET trilinos_kokkoscore AND Kokkos_INCLUDE_DIRS)
    set_target_properties(Kokkos::kokkos PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
  endif()

  if(NOT TARGET floatomic::floatomic)
    add_library(floatomic::floatomic INTERFACE IMPORTED ${ARGN})
    target_link_libraries(floatomic::floatomic INTERFACE floatomic::core Kokkos::kokkos)
  endif()
endfunction()
