// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/float_add.hpp>
#include <floatomic/detail/meaning/ranking.hpp>
#include <floatomic/detail/meaning/value_kind.hpp>

// What each operation means, as pure functions that every back end and reducer shares.
// `apply` changes its first argument, and returns false if there was nothing to change.
namespace floatomic::detail {

template <class T, class F>
FLOATOMIC_FUNCTION void change_members(T& x, F change) {
  auto parts = detail::from_bytes<members_of<T>>(x);
  for (int i = 0; i < member_count<T>; ++i) change(parts.at[i], i);
  detail::copy_bytes(x, parts);
}

template <class Op, class S, class T>
FLOATOMIC_FUNCTION bool apply_to_members(T& cell, const T& value) {
  const auto values = detail::from_bytes<members_of<T>>(value);
  bool changed = false;
  detail::change_members(cell, [&](member_of<T>& member, int i) {
    changed |= Op::template apply<S>(member, values.at[i]);
  });
  return changed;
}

// With Negates, a - b. Own is the type's operator for it; without one, members are added.
template <bool Negates, template <class...> class... Own>
struct sum_op {
  static constexpr bool orders = false;
  template <class T>
  static constexpr kind kind_of = kind_under<T, orders, Own...>;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (kind_of<T> == kind::scalar) {
      cell = detail::float_add<S::keeps_subnormals>(cell, Negates ? detail::negated(value) : value);
    } else if constexpr (kind_of<T> == kind::memberwise) {
      detail::apply_to_members<sum_op, S>(cell, value);
    } else if constexpr (Negates) {
      cell = T(cell - value);
    } else {
      cell = T(cell + value);
    }
    return true;
  }
};

using add_op = sum_op<false, own_plus>;
using sub_op = sum_op<true, own_minus>;
using member_add_op = sum_op<false>;

template <bool IsMax>
struct extreme_op {
  static constexpr bool orders = true;
  static constexpr bool is_max = IsMax;
  template <class T>
  static constexpr kind kind_of =
      IsMax ? kind_under<T, orders, own_greater, own_less> : kind_under<T, orders, own_less>;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    using rule = ranking<IsMax, S::propagates_nan>;
    if constexpr (kind_of<T> == kind::memberwise) {
      return detail::apply_to_members<extreme_op, S>(cell, value);
    } else if constexpr (kind_of<T> == kind::scalar) {
      if (!rule::beats(value, cell)) return false;
      cell = S::propagates_nan ? with_one_nan(value) : value;
    } else if constexpr (kind_of<T> == kind::indexed) {
      using parts = indexed_parts<T>;
      if (!rule::beats(parts::value(value), parts::index(value), parts::value(cell),
                       parts::index(cell))) {
        return false;
      }
      cell = T{with_one_nan(parts::value(value)), parts::index(value)};
    } else {
      if (!wins_by_own_operator(value, cell)) return false;
      cell = value;
    }
    return true;
  }

 private:
  // Whichever NaN comes first, the same bits result.
  template <class T>
  static FLOATOMIC_FUNCTION T with_one_nan(const T& x) {
    return detail::is_nan(x) ? detail::from_bytes<T>(word_of<T>{float_format<T>::quiet_nan}) : x;
  }

  template <class T>
  static FLOATOMIC_FUNCTION bool wins_by_own_operator(T& value, T& cell) {
    if constexpr (!IsMax) {
      return bool(value < cell);
    } else if constexpr (compiles<own_greater, T>) {
      return bool(value > cell);
    } else {
      return bool(cell < value);
    }
  }
};

using min_op = extreme_op<false>;
using max_op = extreme_op<true>;

template <class Op, class S, class T>
FLOATOMIC_FUNCTION T combined(T cell, const T& value) {
  Op::template apply<S>(cell, value);
  return cell;
}

}  // namespace floatomic::detail
