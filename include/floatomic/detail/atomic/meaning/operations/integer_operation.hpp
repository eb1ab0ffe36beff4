// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/basic_operation.hpp>

namespace floatomic::detail {

// An operation that floats do not have. Operator is a type's own operator for it.
template <template <class...> class Operator>
struct integer_operation : basic_operation {
  static constexpr bool is_for_integers = true;

  template <class T>
  static constexpr kind kind_of = is_scalar<T> ? kind::unsupported : unsplit_kind<T, Operator>();

  template <class T>
  static constexpr bool trusts_neutral = false;

 protected:
  // Ends an `apply`. An integer that stays as it is need not be written.
  template <class T, class Result>
  static FLOATOMIC_FUNCTION bool replace(T& cell, const Result& result) {
    const T next = static_cast<T>(result);
    if constexpr (is_integer<T>) {
      if (next == cell) return false;
    }
    cell = next;
    return true;
  }
};

}  // namespace floatomic::detail
