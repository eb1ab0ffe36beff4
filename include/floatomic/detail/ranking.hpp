// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/float_format.hpp>

#include <cmath>
#include <type_traits>

namespace floatomic::detail {

template <class Value, class Index>
inline constexpr bool is_indexable = is_float_or_double<Value> && std::is_integral_v<Index> &&
                                     (sizeof(Index) == 4 || sizeof(Index) == 8);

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
    return !plainly_loses(a, b) && rank(a) > rank(b);
  }

  template <class T, class Index>
  static FLOATOMIC_FUNCTION bool beats(T a, Index a_index, T b, Index b_index) {
    return !plainly_loses(a, b) && outranks(rank(a), a_index, rank(b), b_index);
  }

  template <class Rank, class Index>
  static FLOATOMIC_FUNCTION bool outranks(Rank a, Index a_index, Rank b, Index b_index) {
    return a == b ? a_index < b_index : a > b;
  }

 private:
  // On a CPU one comparison settles most calls. It is false for NaNs and ties, flushed or not.
  template <class T>
  static FLOATOMIC_FUNCTION bool plainly_loses([[maybe_unused]] const T& a,
                                               [[maybe_unused]] const T& b) {
#if defined(FLOATOMIC_PASS_HOST) && !__FINITE_MATH_ONLY__
    if constexpr (is_float_or_double<T>) return IsMax ? std::isless(a, b) : std::isless(b, a);
#endif
    return false;
  }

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
