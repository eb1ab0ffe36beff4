// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/half_conversion.hpp>

namespace floatomic::detail {

// Under a flush-to-zero mode, an add drops subnormal operands and results. This one keeps them: it
// scales both operands up by a power of two, using integer steps that no such mode touches, adds
// them, and scales the sum back. Scaling is exact, so the sum is the IEEE one. Only a pair of tiny
// operands pays for it.
template <class T>
class tiny_sum {
  using format = float_format<T>;
  using word = typename format::word;
  // Multiplies by the power of two that turns the smallest subnormal into 1.
  static constexpr word scale = format::one + (format::fraction_bits - 1) * format::smallest_normal;

  static FLOATOMIC_FUNCTION T scaled_up(T x) {
    const word bits = detail::magnitude_bits(x);
    const word up =
        bits < format::smallest_normal ? detail::to_word(static_cast<T>(bits)) : bits + scale;
    return detail::from_bytes<T>(up | (detail::to_word(x) & format::sign));
  }

  static FLOATOMIC_FUNCTION T scaled_down(T x) {
    const word bits = detail::magnitude_bits(x);
    const word down = bits < scale + format::smallest_normal
                          ? static_cast<word>(detail::from_bytes<T>(bits))
                          : bits - scale;
    return detail::from_bytes<T>(down | (detail::to_word(x) & format::sign));
  }

 public:
  // Beside any larger operand a subnormal rounds away, and the sum is never subnormal.
  static FLOATOMIC_FUNCTION bool is_tiny(T x) {
    return detail::magnitude_bits(x) < (format::fraction_bits + 4) * format::smallest_normal;
  }

  static FLOATOMIC_FUNCTION T add(T a, T b) { return scaled_down(scaled_up(a) + scaled_up(b)); }
};

template <bool KeepSubnormals, class T>
FLOATOMIC_FUNCTION T float_add(const T& a, const T& b) {
  if constexpr (is_float_or_double<T>) {
    if constexpr (KeepSubnormals) {
      if (tiny_sum<T>::is_tiny(a) && tiny_sum<T>::is_tiny(b)) return tiny_sum<T>::add(a, b);
    }
    return a + b;
  } else {
    return detail::narrowed<T>(
        detail::float_add<KeepSubnormals>(detail::widened(a), detail::widened(b)));
  }
}

}  // namespace floatomic::detail
