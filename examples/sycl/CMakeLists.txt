add_executable(example_sycl extremes.cpp)
floatomic_use_kernels(example_sycl)
add_test(NAME example.sycl COMMAND example_sycl)
set_tests_properties(example.sycl PROPERTIES PASS_REGULAR_EXPRESSION "sum 450000, peak 9")
