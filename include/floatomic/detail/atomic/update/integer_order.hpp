// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/float_format.hpp>

#include <type_traits>

// A float min or max in one integer instruction, where a CAS loop would be needed otherwise.
//
// Floats with a clear sign bit compare as their bits do when read as signed integers. Floats with
// the sign bit set compare as unsigned integers do, but in reverse. So a max with a positive
// operand is a signed integer max, and with a negative one an unsigned integer min; a min is the
// mirror image. Either is right for a cell of any sign, and puts -0 below +0. The operand must be
// no NaN, and a NaN in the cell needs the check at the end of this file. tests/proof proves all of
// this. Cost: one instruction for each sign present in the warp.
namespace floatomic::detail {

// Returns the old value.
template <class P, class S, bool IsMax, class T>
FLOATOMIC_FUNCTION T integer_order_step(T* cell, T value) {
  using word = word_of<T>;
  using signed_word = std::make_signed_t<word>;
  auto* const unsigned_cell = reinterpret_cast<word*>(cell);
  auto* const signed_cell = reinterpret_cast<signed_word*>(cell);
  const word bits = detail::to_word(value);
  const auto signed_bits = detail::from_bytes<signed_word>(value);
  const bool is_negative = detail::has_sign_bit(value);
  if constexpr (P::predicates && !S::is_sequential) {
    // Behind a branch, the second instruction would wait for the first one's reply.
    const T if_negative = detail::from_bytes<T>(
        P::template fetch_extreme<S, !IsMax>(unsigned_cell, bits, is_negative));
    const T if_positive = detail::from_bytes<T>(
        P::template fetch_extreme<S, IsMax>(signed_cell, signed_bits, !is_negative));
    return is_negative ? if_negative : if_positive;
  } else {
    return is_negative
               ? detail::from_bytes<T>(P::template fetch_extreme<S, !IsMax>(unsigned_cell, bits))
               : detail::from_bytes<T>(
                     P::template fetch_extreme<S, IsMax>(signed_cell, signed_bits));
  }
}

// As an integer, a positive NaN beats every operand of a max, and a negative NaN every operand of a
// min, though both should lose. The step has then changed nothing, so the caller may start again.
template <bool IsMax, class T>
FLOATOMIC_FUNCTION bool survives_integer_order(T old) {
  return detail::is_nan(old) && detail::has_sign_bit(old) != IsMax;
}

}  // namespace floatomic::detail
