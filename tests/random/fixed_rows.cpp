// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "random/fronts.hpp"

TEST(RandomKernels, SumsOfRowsOfThreeFloats) {
  random_kernels::fronts<float* [3], Kokkos::LayoutRight>::expect_all_to_agree();
}
