// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/library_types.hpp>
#include <floatomic/detail/base/bits.hpp>

#include <type_traits>

namespace floatomic::detail {

// Floats are classified by their bits throughout, which fast-math flags leave alone.
template <class Word, int FractionBits>
struct ieee_format {
  using word = Word;
  static constexpr int fraction_bits = FractionBits;
  static constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);
  static constexpr Word magnitude = sign - 1;
  static constexpr Word smallest_normal = Word{1} << FractionBits;
  static constexpr Word infinity = sign - smallest_normal;
  static constexpr Word one = infinity >> 1 & infinity;
  static constexpr Word quiet_nan = infinity | smallest_normal >> 1;
};

using binary16 = ieee_format<std::uint16_t, 10>;
using bfloat16 = ieee_format<std::uint16_t, 7>;

struct no_format {};

template <class T>
constexpr auto library_format() {
  if constexpr (compiles<wrapped_by_kokkos, T>) {
    return library_format<wrapped_by_kokkos<T>>();
  } else {
    return std::conditional_t<is_vendor_half<T> || is_builtin_half<T>, binary16,
                              std::conditional_t<is_vendor_bfloat<T>, bfloat16, no_format>>{};
  }
}

template <class T>
struct float_format : decltype(library_format<T>()) {};
template <>
struct float_format<float> : ieee_format<std::uint32_t, 23> {};
template <>
struct float_format<double> : ieee_format<word64, 52> {};

// Whether T is one floating-point number.
template <class T, class = void>
inline constexpr bool is_scalar = false;
template <class T>
inline constexpr bool is_scalar<T, std::void_t<typename float_format<T>::word>> = true;

template <class T>
inline constexpr bool is_float_or_double = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
inline constexpr bool is_half = is_scalar<T> && !is_float_or_double<T>;

template <class T>
FLOATOMIC_FUNCTION word_of<T> magnitude_bits(const T& x) {
  return detail::to_word(x) & float_format<T>::magnitude;
}

template <class T>
FLOATOMIC_FUNCTION bool is_nan(const T& x) {
  return detail::magnitude_bits(x) > float_format<T>::infinity;
}

template <class T>
FLOATOMIC_FUNCTION bool has_sign_bit(const T& x) {
  return (detail::to_word(x) & float_format<T>::sign) != 0;
}

template <class T>
FLOATOMIC_FUNCTION T negated(const T& x) {
#if defined(FLOATOMIC_PASS_HOST)
  // This spares a trip to the integer registers. A GPU's negation may flush a subnormal.
  if constexpr (std::is_floating_point_v<T>) return -x;
#endif
  return detail::from_bytes<T>(static_cast<word_of<T>>(detail::to_word(x) ^ float_format<T>::sign));
}

}  // namespace floatomic::detail
