add_library(kokkos_test_main OBJECT main.cpp)
target_link_libraries(kokkos_test_main PUBLIC floatomic_test_base)
floatomic_use_kernels(kokkos_test_main KOKKOS)

add_executable(kokkos_test
  value_types.cpp kernel_shapes.cpp atomic_view.cpp halves.cpp integer_scatter.cpp
  reducers.cpp scatter.cpp reproducible.cpp
  reproducible_view.cpp nested_sums.cpp wide_sums.cpp
  scatter_arguments.cpp target_policies.cpp threads.cpp senders.cpp launches.cpp
  lanes_out_of_step.cpp landing.cpp locks.cpp pool.cpp
  scatter_view.cpp scatter_view_sequences.cpp memory_grain.cpp report.cpp)
target_link_libraries(kokkos_test PRIVATE kokkos_test_main floatomic_test_body)
# Its files have most of their templates in common.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(kokkos_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
endif()

add_executable(kokkos_bounds_test bounds.cpp)
target_compile_definitions(kokkos_bounds_test PRIVATE KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
target_link_libraries(kokkos_bounds_test PRIVATE floatomic_test_base)

# A program of its own, as it replaces the allocator.
add_executable(kokkos_memory_test memory.cpp allocator.cpp)
target_link_libraries(kokkos_memory_test PRIVATE floatomic_test_base)

foreach(test kokkos_test kokkos_bounds_test kokkos_memory_test)
  floatomic_use_kernels(${test} KOKKOS)
  floatomic_add_test(${test} ${test})
  set_tests_properties(${test} PROPERTIES LABELS kokkos)
endforeach()
set_tests_properties(kokkos_bounds_test PROPERTIES
  PASS_REGULAR_EXPRESSION "scatter index out of bounds")
