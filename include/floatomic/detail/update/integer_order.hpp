// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_format.hpp>

#include <type_traits>

namespace floatomic::detail {

// Floats with a clear sign bit order like signed integers, and those with it set like unsigned
// integers reversed. So one integer atomic is a float min or max, -0 included, for an operand that
// is no NaN. Returns the old value. Cost: one instruction for each sign present in the warp.
template <class P, class S, bool IsMax, class T>
FLOATOMIC_FUNCTION T integer_order_step(T* cell, T value) {
  using word = word_of<T>;
  using signed_word = std::make_signed_t<word>;
  const auto if_negative = [&](auto... condition) {
    return detail::from_bytes<T>(P::template fetch_extreme<S, !IsMax>(
        reinterpret_cast<word*>(cell), detail::to_word(value), condition...));
  };
  const auto if_positive = [&](auto... condition) {
    return detail::from_bytes<T>(
        P::template fetch_extreme<S, IsMax>(reinterpret_cast<signed_word*>(cell),
                                            detail::from_bytes<signed_word>(value), condition...));
  };
  const bool is_negative = detail::has_sign_bit(value);
  if constexpr (P::predicates && !S::is_sequential) {
    // Behind a branch, the second instruction would wait for the first one's reply.
    const T negatives_old = if_negative(is_negative), positives_old = if_positive(!is_negative);
    return is_negative ? negatives_old : positives_old;
  } else {
    return is_negative ? if_negative() : if_positive();
  }
}

// The step is wrong in one case: a NaN beyond the winning end stays in the cell. That step changed
// nothing, so the caller may start again by other means.
template <bool IsMax, class T>
FLOATOMIC_FUNCTION bool survives_integer_order(T old) {
  return detail::is_nan(old) && detail::has_sign_bit(old) != IsMax;
}

}  // namespace floatomic::detail
