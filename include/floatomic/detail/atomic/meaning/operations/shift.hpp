// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/integer_operation.hpp>

#include <utility>

// C++ leaves a shift undefined if its count is negative or reaches the width, and processors differ
// on it. Here such a count shifts out every bit.
namespace floatomic::detail {

template <class Integer>
FLOATOMIC_FUNCTION bool shifts_all_out(Integer count) {
  return detail::wrapping(count) >= 8 * sizeof(Integer);
}

template <class T>
using own_lshift = decltype(T(std::declval<T&>() << std::declval<T&>()));

struct lshift_op : integer_operation<own_lshift> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T count) {
    if constexpr (is_integer<T>) {
      return replace(cell, detail::shifts_all_out(count) ? 0 : detail::wrapping(cell) << count);
    } else {
      return replace(cell, cell << count);
    }
  }
};

template <class T>
using own_rshift = decltype(T(std::declval<T&>() >> std::declval<T&>()));

// A signed integer keeps its sign.
struct rshift_op : integer_operation<own_rshift> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T count) {
    if constexpr (is_integer<T>) {
      if (detail::shifts_all_out(count)) return replace(cell, cell >> (8 * sizeof(T) - 1) >> 1);
    }
    return replace(cell, cell >> count);
  }
};

}  // namespace floatomic::detail
