// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "one_meaning/finite_math.hpp"

#include <gtest/gtest.h>

// With one symbol for both, the linker would keep either file's code for the two of them.
TEST(FiniteMath, GetsFunctionsOfItsOwn) {
  const max_function usual = floatomic::atomic_max<float>, finite = max_under_finite_math();
  EXPECT_NE(usual, finite);
  float cell = 1;
  usual(&cell, 2, {});
  finite(&cell, 3, {});
  EXPECT_EQ(cell, 3);
}
