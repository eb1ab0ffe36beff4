# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
add_library(floatomic_matrix STATIC generate.cpp line_reader.cpp matrix_market.cpp)
target_compile_features(floatomic_matrix PUBLIC cxx_std_17)
target_include_directories(floatomic_matrix PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(floatomic_matrix PRIVATE floatomic_warnings)
