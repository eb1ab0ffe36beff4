// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/float_format.hpp>
#include <floatomic/detail/atomic/meaning/integer.hpp>

#include <cmath>
#include <type_traits>

namespace floatomic::detail {

template <class Value, class Index>
inline constexpr bool is_indexable = is_float_or_double<Value> && std::is_integral_v<Index> &&
                                     (sizeof(Index) == 4 || sizeof(Index) == 8);

// Loses every tie.
template <class Index>
inline constexpr Index last_index = highest_integer<Index>;

// The one definition of which float wins a min or a max.
//
// A float comparison cannot decide it: it calls -0 and +0 equal, is false for any NaN, and changes
// with fast-math flags and flush-to-zero modes. So each float gets a score, an unsigned integer,
// and the higher score wins. It takes three steps, of an instruction or two each:
//  1. Flip all bits of a negative float, and the sign bit of any other. The words now ascend as
//     -NaNs, -inf ... -0, +0 ... +inf, +NaNs. A min reverses that.
//  2. Add or subtract the number of NaNs of one sign. The NaNs at one end wrap around and join
//  those
//     at the other: at the top if NaNs win, and else at the bottom.
//  3. Give all NaNs one score, so that none beats another.
// Different numbers keep different scores, so `value_at` can undo it.
template <bool IsMax, bool NanWins>
struct scoring {
  template <class T>
  static FLOATOMIC_FUNCTION word_of<T> score(const T& x) {
    using word = word_of<T>;
    constexpr auto nan_score = static_cast<word>(NanWins ? 2 * offset<T> : 2 * offset<T> - 1);
    const auto ascending = static_cast<word>(detail::to_word(x) ^ flip<T>(detail::has_sign_bit(x)));
    // Reversed by subtraction: LLVM's PTX back end miscompiles the 64-bit complement of `flip`.
    const auto moved = static_cast<word>(IsMax ? offset<T> + ascending : offset<T> - 1 - ascending);
    return (moved > nan_score) == NanWins ? nan_score : moved;
  }

  template <class T>
  static FLOATOMIC_FUNCTION T value_at(word_of<T> score) {
    using word = word_of<T>;
    const auto ascending = static_cast<word>(IsMax ? score - offset<T> : offset<T> - 1 - score);
    const bool is_negative = (ascending & float_format<T>::sign) == 0;
    return detail::from_bytes<T>(static_cast<word>(ascending ^ flip<T>(is_negative)));
  }

  template <class T>
  static FLOATOMIC_FUNCTION bool beats(const T& a, const T& b) {
    return beats(a, 0, b, 0);
  }

  template <class T, class Index>
  static FLOATOMIC_FUNCTION bool beats(T a, Index a_index, T b, Index b_index) {
#if defined(FLOATOMIC_PASS_HOST) && !__FINITE_MATH_ONLY__
    // The fewer instructions a call takes, the more cache misses a CPU overlaps. Only NaNs, zeros
    // and flushed subnormals need scores.
    if constexpr (is_float_or_double<T>) {
      if (IsMax ? std::isless(a, b) : std::isless(b, a)) return false;
      if (__builtin_expect(std::islessgreater(a, b), 1)) return true;
      if (__builtin_expect(detail::to_word(a) == detail::to_word(b), 1)) return a_index < b_index;
    }
#endif
    return outscores(score(a), a_index, score(b), b_index);
  }

  template <class Score, class Index>
  static FLOATOMIC_FUNCTION bool outscores(Score a, Index a_index, Score b, Index b_index) {
    return a == b ? a_index < b_index : a > b;
  }

 private:
  // What step 2 adds: the number of NaNs of one sign, negated if NaNs win.
  template <class T>
  static constexpr auto offset = static_cast<word_of<T>>(
      NanWins ? 1 - float_format<T>::smallest_normal : float_format<T>::smallest_normal - 1);

  // The bits that step 1 flips.
  template <class T>
  static FLOATOMIC_FUNCTION word_of<T> flip(bool is_negative) {
    using word = word_of<T>;
    return static_cast<word>((word{0} - is_negative) | float_format<T>::sign);
  }
};

}  // namespace floatomic::detail
