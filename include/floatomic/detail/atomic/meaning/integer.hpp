// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/bits.hpp>

#include <limits>
#include <type_traits>

namespace floatomic::detail {

template <class T>
constexpr bool is_small_integer() {
  if constexpr (std::is_integral_v<T>) {
    return !std::is_same_v<T, bool> && sizeof(T) <= 8;
  } else {
    return false;
  }
}

template <class T>
inline constexpr bool is_integer = is_small_integer<T>();

// Constants, as device code may not call std::numeric_limits.
template <class Integer>
inline constexpr Integer lowest_integer = std::numeric_limits<Integer>::lowest();
template <class Integer>
inline constexpr Integer highest_integer = std::numeric_limits<Integer>::max();

// The same bits in a type whose arithmetic wraps. A short unsigned type would not do: it is
// promoted to int, whose overflow is undefined.
template <class Integer>
FLOATOMIC_FUNCTION auto wrapping(Integer x) {
  using bits = std::make_unsigned_t<Integer>;
  return static_cast<std::common_type_t<bits, unsigned>>(static_cast<bits>(x));
}

}  // namespace floatomic::detail
