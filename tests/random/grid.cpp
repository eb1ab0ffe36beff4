// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "random/fronts.hpp"

TEST(RandomKernels, SumsOnAGrid) {
  random_kernels::fronts<double***, Kokkos::LayoutLeft>::expect_all_to_agree();
}
