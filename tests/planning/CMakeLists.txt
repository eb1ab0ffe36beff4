floatomic_add_gtest(planning_test SOURCES planning_test.cpp gpu_choice.cpp)
