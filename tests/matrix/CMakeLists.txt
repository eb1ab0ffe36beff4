# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
floatomic_add_gtest(matrix_market_test SOURCES matrix_market_test.cpp LIBRARIES floatomic_matrix)
