// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/config.hpp>
#include <floatomic/detail/atomic/meaning/float_format.hpp>

#include <cstdint>

// Halves compute as floats. A float has over twice a half's digits, so rounding a sum, product or
// quotient to a float and then to a half equals rounding it once.
//
// The conversions work on the bits, as a program may turn off those of the vendors' types.
namespace floatomic::detail {

// In integer steps, for a processor that has no instructions for it.
template <int FractionBits>
class half_bits {
  using half = ieee_format<std::uint16_t, FractionBits>;
  using single = float_format<float>;
  static constexpr int dropped_bits = single::fraction_bits - FractionBits;
  // Between the two formats' exponent fields. A bfloat16 has a float's.
  static constexpr std::uint32_t bias_gap =
      single::one - (std::uint32_t{half::one} << dropped_bits);

  // To nearest, and on a tie to even.
  static FLOATOMIC_FUNCTION std::uint32_t shifted_right(std::uint32_t bits, std::uint32_t shift) {
    return (bits + (1U << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
  }

  static FLOATOMIC_FUNCTION std::uint32_t widened_magnitude(std::uint32_t bits) {
    if constexpr (bias_gap != 0) {
      if (bits >= half::infinity) return bits << dropped_bits | single::infinity;
      if (bits < half::smallest_normal) return detail::to_word(static_cast<float>(bits) * 0x1p-24F);
    }
    return (bits << dropped_bits) + bias_gap;
  }

  static FLOATOMIC_FUNCTION std::uint32_t narrowed_magnitude(std::uint32_t bits) {
    if (bits > single::infinity) return half::quiet_nan;
    if (bias_gap != 0 && bits < bias_gap + single::smallest_normal) {
      // A subnormal half keeps one digit less for each step that the exponent falls short.
      const std::uint32_t shift =
          dropped_bits + 1 + (bias_gap >> single::fraction_bits) - (bits >> single::fraction_bits);
      const std::uint32_t digits = bits % single::smallest_normal + single::smallest_normal;
      return shift < 32 ? shifted_right(digits, shift) : 0;
    }
    const std::uint32_t rounded = shifted_right(bits - bias_gap, dropped_bits);
    return rounded < half::infinity ? rounded : std::uint32_t{half::infinity};
  }

 public:
  static FLOATOMIC_FUNCTION float widen(std::uint16_t bits) {
    const std::uint32_t sign = std::uint32_t{bits} << 16 & single::sign;
    return detail::from_bytes<float>(sign | widened_magnitude(bits & half::magnitude));
  }

  static FLOATOMIC_FUNCTION std::uint16_t narrow(float x) {
    const std::uint32_t sign = detail::to_word(x) >> 16 & half::sign;
    return static_cast<std::uint16_t>(sign | narrowed_magnitude(detail::magnitude_bits(x)));
  }
};

// A half as a float. Floats and doubles stay as they are.
template <class T, class P = native_primitives>
FLOATOMIC_FUNCTION auto widened(const T& x) {
  constexpr int fraction_bits = float_format<T>::fraction_bits;
  if constexpr (is_float_or_double<T>) {
    return x;
  } else if constexpr (P::template converts_half<fraction_bits>) {
    return P::template widen<fraction_bits>(detail::to_word(x));
  } else {
    return half_bits<fraction_bits>::widen(detail::to_word(x));
  }
}

template <class T, class Wide, class P = native_primitives>
FLOATOMIC_FUNCTION T narrowed(Wide x) {
  constexpr int fraction_bits = float_format<T>::fraction_bits;
  if constexpr (is_float_or_double<T>) {
    return x;
  } else if constexpr (P::template converts_half<fraction_bits>) {
    return detail::from_bytes<T>(P::template narrow<fraction_bits>(x));
  } else {
    return detail::from_bytes<T>(half_bits<fraction_bits>::narrow(x));
  }
}

}  // namespace floatomic::detail
