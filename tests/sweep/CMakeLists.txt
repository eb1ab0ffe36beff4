floatomic_add_parallel_program(sweep_test sweep.cpp)
target_link_libraries(sweep_test PRIVATE floatomic_test_harness)
if(FLOATOMIC_GPU)
  floatomic_add_check(gpu every_input sweep_test)
else()
  target_compile_options(sweep_test PRIVATE -O1) # Quicker to build than to run faster.
  floatomic_add_test(sampled_inputs sweep_test 16)
endif()
