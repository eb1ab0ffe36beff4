// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/div.hpp>
#include <floatomic/detail/atomic/meaning/operations/integer_operation.hpp>

#include <utility>

namespace floatomic::detail {

template <class T>
using own_remainder = decltype(T(std::declval<T&>() % std::declval<T&>()));

struct mod_op : integer_operation<own_remainder> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (is_integer<T>) {
      // From our quotient, which is defined for the divisors 0 and -1 too.
      const T quotient = detail::combined<div_op, S>(cell, value);
      return replace(cell,
                     detail::wrapping(cell) - detail::wrapping(quotient) * detail::wrapping(value));
    } else {
      return replace(cell, cell % value);
    }
  }
};

}  // namespace floatomic::detail
