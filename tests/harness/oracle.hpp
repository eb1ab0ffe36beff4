// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/platform.hpp>

#include <cmath>

// IEEE 754's minimum and maximum through the processor's floating-point comparisons. The library
// compares bits, so the two share neither code nor method.
namespace oracle {

template <class Number>
FLOATOMIC_FUNCTION Number extreme(bool is_max, bool nan_wins, Number a, Number b) {
  if (std::isnan(a)) return nan_wins ? a : b;
  if (std::isnan(b)) return nan_wins ? b : a;
  if (a == b) return std::signbit(a) == is_max ? b : a;
  return (a > b) == is_max ? a : b;
}

// Zeros are told apart, and all NaNs are alike.
template <class Number>
FLOATOMIC_FUNCTION bool same(Number a, Number b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace oracle
