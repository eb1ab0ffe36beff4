// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "random/fronts.hpp"

TEST(RandomKernels, MaximaOfAStridedLine) {
  random_kernels::fronts<double*, Kokkos::LayoutStride, true>::expect_all_to_agree();
}
