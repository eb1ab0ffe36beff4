# add_misuse_cases(SOURCE GROUP): builds SOURCE once for each line `#if defined(CASE)  // TEXT`,
# and once with the `#elif defined(REMEDIES)` that follows each of those lines.
# Sets `targets`. GROUP may be empty.
function(add_misuse_cases source group)
  cmake_path(GET source STEM stem)
  set(pattern "^#(el)?if defined\\(([A-Z_0-9]+)\\) +// (.*)$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} cases REGEX "${pattern}")
  add_library(misuse_${stem} OBJECT ${source})
  target_compile_definitions(misuse_${stem} PRIVATE REMEDIES)
  floatomic_build_with("${group}" misuse_${stem})
  set(targets misuse_${stem})
  foreach(line IN LISTS cases)
    string(REGEX MATCH "${pattern}" line "${line}")
    set(case ${CMAKE_MATCH_2})
    set(text "${CMAKE_MATCH_3}")
    string(TOLOWER misuse_${stem}_${case} target)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
    target_compile_definitions(${target} PRIVATE ${case})
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    floatomic_add_check("${group}" ${target}
      "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target ${target})
    set_tests_properties(${target} PROPERTIES
      PASS_REGULAR_EXPRESSION "(error|fatal) *:[^\n]*${text}"
      FAIL_REGULAR_EXPRESSION "error *:.*error *:"
      RESOURCE_LOCK build_folder)
    list(APPEND targets ${target})
  endforeach()
  set(targets ${targets} PARENT_SCOPE)
endfunction()

foreach(source core.cpp unknown_device.cpp)
  add_misuse_cases(${source} "")
  foreach(target IN LISTS targets)
    target_link_libraries(${target} PRIVATE floatomic::core)
  endforeach()
endforeach()
# GCC's one message holds the word twice, so only another line counts as a second error.
set_tests_properties(misuse_unknown_device_in_kernel PROPERTIES
  FAIL_REGULAR_EXPRESSION "error *:.*\n.*error *:")

if(TARGET floatomic::floatomic)
  add_misuse_cases(kokkos.cpp "")
  foreach(target IN LISTS targets)
    floatomic_use_kernels(${target} KOKKOS)
  endforeach()

  # Only the Sacado of this Kokkos' Trilinos works with it. Debian's includes Teuchos and MPI.
  if(EXISTS "${Kokkos_INCLUDE_DIRS}/Sacado.hpp" AND EXISTS "${Kokkos_INCLUDE_DIRS}/Teuchos_Time.hpp"
     AND TARGET floatomic::mpi)
    add_misuse_cases(sacado.cpp "")
    foreach(target IN LISTS targets)
      floatomic_use_kernels(${target} KOKKOS)
      target_link_libraries(${target} PRIVATE floatomic::mpi)
    endforeach()
    add_executable(sacado_sums $<TARGET_OBJECTS:misuse_sacado>)
    target_link_libraries(sacado_sums PRIVATE floatomic::floatomic floatomic::mpi)
    foreach(part teuchoscomm teuchoscore)
      find_library(FLOATOMIC_${part} NAMES trilinos_${part} ${part} REQUIRED)
      target_link_libraries(sacado_sums PRIVATE ${FLOATOMIC_${part}})
    endforeach()
    floatomic_add_test(sacado_sums sacado_sums)
  else()
    floatomic_add_test(misuse_sacado sh -c "echo 'Skipped: this needs Sacado and MPI.' && exit 77")
  endif()
endif()

if(FLOATOMIC_PLAIN_NVCC)
  add_misuse_cases(sm_80.cu nvcc)
  foreach(target IN LISTS targets)
    target_link_libraries(${target} PRIVATE floatomic::core)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 80)
  endforeach()

  add_library(visible_memory OBJECT visible_memory.cu)
  target_link_libraries(visible_memory PRIVATE floatomic::core)
  target_compile_options(visible_memory PRIVATE -Werror=all-warnings)
  set_target_properties(visible_memory PROPERTIES CUDA_ARCHITECTURES 90)
  floatomic_build_with(nvcc visible_memory)
endif()
