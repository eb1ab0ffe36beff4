# Each release leaves a program here, VERSION.cpp, that uses every name which it made public. Such
# a program stands for users' code, so it is never edited: SHA256SUMS holds the proof.
floatomic_add_test(releases_are_unedited "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_SOURCE_DIR}/unedited.cmake")

add_custom_target(release_programs)
if(NOT TARGET floatomic::floatomic)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM LAST_ONLY version)
  set(program release_${version})
  add_executable(${program} "${source}")
  add_dependencies(release_programs ${program})
  floatomic_use_kernels(${program} KOKKOS)
  if(TARGET floatomic::mpi AND NOT FLOATOMIC_GPU)
    target_link_libraries(${program} PRIVATE floatomic::mpi)
    target_compile_definitions(${program} PRIVATE FLOATOMIC_HAS_MPI)
  endif()
  floatomic_add_test(${program} ${program})
  set_tests_properties(${program} PROPERTIES PASS_REGULAR_EXPRESSION "all names work" LABELS kokkos)
endforeach()
