// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/operations/basic_operation.hpp>

namespace floatomic::detail {

// Sets bits. Bits that are set already cost only a read.
struct or_op : basic_operation {
  template <class T>
  static constexpr kind kind_of = is_integer<T> ? kind::integer : kind::unsupported;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    const bool is_new = (cell & value) != value;
    cell = static_cast<T>(cell | value);
    return is_new;
  }

  template <class S, class Number>
  static FLOATOMIC_FUNCTION Number neutral() {
    return 0;
  }
};

}  // namespace floatomic::detail
