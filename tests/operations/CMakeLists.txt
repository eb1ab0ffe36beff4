# The operations and types that only the scatters reach.
floatomic_add_gtest(operations_test SOURCES meaning.cpp)

floatomic_add_parallel_program(contended_operations contended.cpp)
set(group "")
if(FLOATOMIC_GPU)
  set(group gpu)
endif()
floatomic_add_check("${group}" contended_operations contended_operations)
