add_executable(sycl_folding folding.cpp halves.cpp)
target_link_libraries(sycl_folding PRIVATE floatomic_test_base GTest::gtest_main)

# The shared body on one subject for each path, as a CPU device takes seconds to compile each.
add_executable(sycl_body ../flags/few_subjects.cpp)
target_link_libraries(sycl_body PRIVATE core_main floatomic_test_body)

foreach(test sycl_folding sycl_body)
  floatomic_use_kernels(${test})
  foreach(lanes 8 16 32)
    # A death test compiles its kernel a second time, so one width is enough for it.
    floatomic_add_test(${test}_${lanes} ${test} --gpu
      --gtest_filter=$<IF:$<EQUAL:${lanes},8>,*,-*DeathTest*>)
    # Only Intel's CPU device reads this.
    set_tests_properties(${test}_${lanes} PROPERTIES ENVIRONMENT CL_CONFIG_CPU_VECTORIZER_MODE=${lanes})
  endforeach()
endforeach()
