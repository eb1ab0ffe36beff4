floatomic_add_parallel_program(load_test main.cpp)
set(group "")
if(FLOATOMIC_GPU)
  set(group gpu)
endif()
floatomic_add_check("${group}" load_checks load_test checks)
floatomic_add_check("${group}" load_controls load_test controls)
set_tests_properties(load_controls PROPERTIES RUN_SERIAL ON) # A race needs idle cores.

if(NOT FLOATOMIC_GPU)
  add_executable(load_tsan main.cpp)
  target_link_libraries(load_tsan PRIVATE floatomic_test_base)
  floatomic_add_variant(sanitizers load_tsan -O1 -g -fsanitize=thread)
  floatomic_add_check(sanitizers load_tsan load_tsan checks maxima pairs messages divergence)
  # x86 keeps the order of relaxed accesses, so only the sanitizer can fail this control.
  floatomic_add_check(sanitizers relaxed_messages_race load_tsan controls messages)
  set_tests_properties(relaxed_messages_race PROPERTIES PASS_REGULAR_EXPRESSION "data race")
elseif(FLOATOMIC_PLAIN_NVCC)
  floatomic_add_parallel_program(load_debug main.cpp)
  floatomic_add_variant(gpu load_debug -G)
  floatomic_add_check(gpu divergence_debug load_debug checks
    divergence pair_arms triple_arms unlike_arms)

  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.4) # For the 16-byte CAS.
    floatomic_add_parallel_program(cluster_test cluster.cu)
    set_target_properties(cluster_test PROPERTIES CUDA_ARCHITECTURES 90)
    floatomic_add_check(gpu cluster cluster_test)
  endif()
endif()
