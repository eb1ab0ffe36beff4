// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/add.hpp>

#include <type_traits>

namespace floatomic::detail {

// Adds member by member even if the struct has a +, which has no say in a subtraction.
struct member_add_op : add_op {
  template <class T>
  static constexpr kind kind_of = splittable_kind<T>();
  template <class T>
  static constexpr bool folds = true;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (is_number<T>) {
      return add_op::apply<S>(cell, value);
    } else {
      return detail::apply_to_members<add_op, S>(cell, value);
    }
  }
};

// Unless the type has its own operator, a - b is exactly a + -b, and so as fast as a sum.
struct sub_op : basic_operation {
  template <class T>
  static constexpr kind kind_of = splittable_kind<T, own_minus, own_minus_equals>();

  template <class T>
  using substitute =
      std::conditional_t<is_number<T>, add_op,
                         std::conditional_t<kind_of<T> == kind::memberwise, member_add_op, void>>;

  template <class T>
  static FLOATOMIC_FUNCTION T substitute_operand(T value) {
    if constexpr (is_scalar<T>) {
      return detail::negated(value);
    } else if constexpr (is_integer<T>) {
      return static_cast<T>(0 - detail::wrapping(value));
    } else {
      detail::change_members(value, [](member_of<T>& x, int) { x = detail::negated(x); });
      return value;
    }
  }

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (kind_of<T> == kind::own_operator) {
      if constexpr (compiles<own_minus, T>) {
        cell = T(cell - value);
      } else {
        cell -= value;
      }
      return true;
    } else {
      return substitute<T>::template apply<S>(cell, substitute_operand(value));
    }
  }

  template <class S, class Number>
  static FLOATOMIC_FUNCTION Number neutral() {
    return substitute_operand(add_op::neutral<S, Number>());
  }
};

}  // namespace floatomic::detail
