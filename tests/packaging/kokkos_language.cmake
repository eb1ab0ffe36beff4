# What any program does for a Kokkos that was built as CMake's CUDA or HIP language.
if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
  enable_language(${Kokkos_COMPILE_LANGUAGE})
  get_target_property(sources app SOURCES)
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ${Kokkos_COMPILE_LANGUAGE})
  set_target_properties(app PROPERTIES
    ${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES ${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES})
endif()
