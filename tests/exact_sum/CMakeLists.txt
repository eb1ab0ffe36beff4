floatomic_add_gtest(exact_sum_test SOURCES exact_sum_test.cpp bins_test.cpp)
