// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <gtest/gtest.h>

// For a test whose own inputs or reference values need infinities, NaNs or exact rounding.
#if __FINITE_MATH_ONLY__
#define SKIP_UNDER_FAST_MATH() GTEST_SKIP() << "the test's own arithmetic needs IEEE's rules"
#else
#define SKIP_UNDER_FAST_MATH() static_cast<void>(0)
#endif
