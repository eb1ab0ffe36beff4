// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_format.hpp>

// Halves compute as floats. A float has over twice a half's digits, so rounding a sum, product or
// quotient to a float and then to a half equals rounding it once.
namespace floatomic::detail {

template <class T>
FLOATOMIC_FUNCTION auto widened(const T& x) {
  if constexpr (is_float_or_double<T>) {
    return x;
  } else {
    return static_cast<float>(x);
  }
}

template <class T, class Wide>
FLOATOMIC_FUNCTION T narrowed(Wide x) {
  return static_cast<T>(x);
}

}  // namespace floatomic::detail
