find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(includes "-I${PROJECT_SOURCE_DIR}/include" "-I${FLOATOMIC_GENERATED_INCLUDE_DIR}")
separate_arguments(flags NATIVE_COMMAND "${CMAKE_${FLOATOMIC_LANGUAGE}_FLAGS}")
set(compile "${CMAKE_${FLOATOMIC_LANGUAGE}_COMPILER}" ${flags} ${includes})

if(TARGET floatomic::floatomic)
  get_target_property(kokkos_includes Kokkos::kokkoscore INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM kokkos_includes PREPEND -isystem)
  floatomic_add_test(hip_spaces Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_spaces.py"
    ${compile} ${kokkos_includes})
  set_tests_properties(hip_spaces PROPERTIES LABELS kokkos)
endif()
if(NOT FLOATOMIC_LANGUAGE STREQUAL "HIP")
  return()
endif()

add_executable(hip_wide_on_host wide_whole.cpp)
floatomic_use_kernels(hip_wide_on_host)
floatomic_add_test(hip_wide_on_host hip_wide_on_host)

add_library(hip_wide_in_kernel OBJECT EXCLUDE_FROM_ALL wide_whole.cpp)
floatomic_use_kernels(hip_wide_in_kernel)
target_compile_definitions(hip_wide_in_kernel PRIVATE WHOLE_IN_KERNEL)
floatomic_add_test(hip_wide_in_kernel
  "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target hip_wide_in_kernel)
set_tests_properties(hip_wide_in_kernel PROPERTIES
  PASS_REGULAR_EXPRESSION "error: [^\n]*no 16-byte CAS[^\n]*per_member" RUN_SERIAL ON)

set(check Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_assembly.py")
list(TRANSFORM CMAKE_HIP_ARCHITECTURES REPLACE ":.*" "" OUTPUT_VARIABLE targets)
list(REMOVE_DUPLICATES targets)
foreach(target IN LISTS targets)
  floatomic_add_test(hip_assembly_${target} ${check} ${target} ${compile})
endforeach()
floatomic_add_test(hip_assembly_unsafe ${check} gfx90a ${compile} -munsafe-fp-atomics)
floatomic_add_test(hip_flags Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/check_flags.py"
  "${CMAKE_HIP_COMPILER}" ${includes})
