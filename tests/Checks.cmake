# Checks that are slow or need more tools form groups. `scripts/check GROUP` builds the target
# GROUP_checks and runs `ctest -C GROUP -L GROUP`. The empty group is the ordinary tests.
foreach(group proofs sanitizers nvcc gpu)
  add_custom_target(${group}_checks)
endforeach()

# Kokkos brings flags of its own, which these checks would have to replace.
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" AND NOT TARGET floatomic::floatomic)
  set(FLOATOMIC_PLAIN_NVCC ON)
endif()

# floatomic_add_check(GROUP NAME COMMAND...)
function(floatomic_add_check group name)
  if(group)
    floatomic_add_test(${name} ${ARGN} CONFIGURATIONS ${group})
    set_tests_properties(${name} PROPERTIES LABELS ${group})
  else()
    floatomic_add_test(${name} ${ARGN})
  endif()
endfunction()

# floatomic_build_with(GROUP TARGET): only the group builds the target.
function(floatomic_build_with group target)
  if(group)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(${group}_checks ${target})
  endif()
endfunction()

# floatomic_add_variant(GROUP TARGET FLAG...): the target builds known sources with other flags.
function(floatomic_add_variant group target)
  floatomic_build_with("${group}" ${target})
  target_compile_options(${target} PRIVATE ${ARGN})
  if(NOT FLOATOMIC_GPU)
    target_link_options(${target} PRIVATE ${ARGN})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# floatomic_add_parallel_program(NAME SOURCE): a program over harness/parallel.hpp.
function(floatomic_add_parallel_program name source)
  add_executable(${name} ${source})
  floatomic_use_kernels(${name})
  target_link_libraries(${name} PRIVATE floatomic_test_base)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
  if(FLOATOMIC_GPU)
    floatomic_build_with(gpu ${name})
  endif()
endfunction()
