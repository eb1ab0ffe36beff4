// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/float_format.hpp>

#include <type_traits>

namespace floatomic::detail {

template <class Value, class Index>
inline constexpr bool is_indexable = is_float_or_double<Value> && std::is_integral_v<Index> &&
                                     (sizeof(Index) == 4 || sizeof(Index) == 8);

// The one definition of which float wins a min or a max.
template <bool IsMax, bool NanWins>
struct ranking {
  // The higher rank wins. All NaNs share one end, which no number reaches.
  template <class T>
  static FLOATOMIC_FUNCTION word_of<T> rank(const T& x) {
    using word = word_of<T>;
    constexpr word ones = static_cast<word>(-1);
    const word flip = detail::has_sign_bit(x) ? ones : float_format<T>::sign;
    const auto ascending = static_cast<word>(detail::to_word(x) ^ flip);
    if (detail::is_nan(x)) return NanWins ? ones : word{0};
    return IsMax ? ascending : static_cast<word>(~ascending);
  }

  template <class T>
  static FLOATOMIC_FUNCTION bool beats(const T& a, const T& b) {
    return rank(a) > rank(b);
  }

  template <class T, class Index>
  static FLOATOMIC_FUNCTION bool beats(T a, Index a_index, T b, Index b_index) {
    return rank(a) > rank(b) || (rank(a) == rank(b) && a_index < b_index);
  }
};

}  // namespace floatomic::detail
