# What the shared test body does not model: complex products, types with operators, neutral values.
floatomic_add_gtest(operations_test SOURCES meaning.cpp)
