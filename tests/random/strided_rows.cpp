// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "random/fronts.hpp"

TEST(RandomKernels, SumsOfStridedRows) {
  random_kernels::fronts<double**, Kokkos::LayoutStride>::expect_all_to_agree();
}
