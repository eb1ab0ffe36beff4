// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_format.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace floatomic::detail {

template <class Value, class Index>
inline constexpr bool is_indexable = is_float_or_double<Value> && std::is_integral_v<Index> &&
                                     (sizeof(Index) == 4 || sizeof(Index) == 8);

// Loses every tie.
template <class Index>
inline constexpr Index last_index = std::numeric_limits<Index>::max();

// The one definition of which float wins a min or a max.
template <bool IsMax, bool NanWins>
struct ranking {
  // The higher rank wins. Ranks are the bits in numeric order, turned round the circle of unsigned
  // words until the NaNs of both signs meet at one end, where they all get the same rank.
  template <class T>
  static FLOATOMIC_FUNCTION word_of<T> rank(const T& x) {
    using word = word_of<T>;
    constexpr auto nan_rank = static_cast<word>(NanWins ? 2 * turn<T> : 2 * turn<T> - 1);
    const auto ascending = static_cast<word>(detail::to_word(x) ^ flip<T>(detail::has_sign_bit(x)));
    // Reversed by subtraction: LLVM's PTX back end miscompiles the 64-bit complement of `flip`.
    const auto turned = static_cast<word>(IsMax ? turn<T> + ascending : turn<T> - 1 - ascending);
    return (turned > nan_rank) == NanWins ? nan_rank : turned;
  }

  template <class T>
  static FLOATOMIC_FUNCTION T value_at(word_of<T> rank) {
    using word = word_of<T>;
    const auto ascending = static_cast<word>(IsMax ? rank - turn<T> : turn<T> - 1 - rank);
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
    // and flushed subnormals need ranks.
    if constexpr (is_float_or_double<T>) {
      if (IsMax ? std::isless(a, b) : std::isless(b, a)) return false;
      if (__builtin_expect(std::islessgreater(a, b), 1)) return true;
      if (__builtin_expect(detail::to_word(a) == detail::to_word(b), 1)) return a_index < b_index;
    }
#endif
    return outranks(rank(a), a_index, rank(b), b_index);
  }

  template <class Rank, class Index>
  static FLOATOMIC_FUNCTION bool outranks(Rank a, Index a_index, Rank b, Index b_index) {
    return a == b ? a_index < b_index : a > b;
  }

 private:
  // The number of NaNs of one sign, forwards or backwards.
  template <class T>
  static constexpr auto turn = static_cast<word_of<T>>(
      NanWins ? 1 - float_format<T>::smallest_normal : float_format<T>::smallest_normal - 1);

  template <class T>
  static FLOATOMIC_FUNCTION word_of<T> flip(bool is_negative) {
    using word = word_of<T>;
    return static_cast<word>((word{0} - is_negative) | float_format<T>::sign);
  }
};

}  // namespace floatomic::detail
