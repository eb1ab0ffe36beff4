// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/float_add.hpp>
#include <floatomic/detail/atomic/meaning/operations/basic_operation.hpp>

#include <type_traits>

namespace floatomic::detail {

struct add_op : basic_operation {
  static constexpr instruction native = instruction::add;

  template <class T>
  static constexpr kind kind_of = splittable_kind<T, own_plus, own_plus_equals>();
  template <class T>
  static constexpr bool folds = is_built_in<kind_of<T>>;
  // A partial sum that starts from the neutral value also receives subtractions.
  template <class T>
  static constexpr bool trusts_neutral =
      is_built_in<splittable_kind<T, own_minus, own_minus_equals>()>;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (kind_of<T> == kind::scalar) {
      cell = detail::float_add<S::keeps_subnormals>(cell, value);
    } else if constexpr (kind_of<T> == kind::integer) {
      cell = static_cast<T>(detail::wrapping(cell) + detail::wrapping(value));
    } else if constexpr (kind_of<T> == kind::memberwise) {
      detail::apply_to_members<add_op, S>(cell, value);
    } else if constexpr (compiles<own_plus, T>) {
      cell = T(cell + value);
    } else {
      cell += value;
    }
    return true;
  }

  // -0, since adding +0 would turn a cell's -0 into +0.
  template <class S, class Number>
  static FLOATOMIC_FUNCTION Number neutral() {
    if constexpr (is_scalar<Number>) {
      return detail::from_bytes<Number>(word_of<Number>{float_format<Number>::sign});
    } else {
      return 0;
    }
  }
};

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
};

}  // namespace floatomic::detail
