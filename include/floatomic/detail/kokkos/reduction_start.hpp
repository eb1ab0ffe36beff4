// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/kokkos/core.hpp>

#include <type_traits>

namespace floatomic::detail {

// As in Kokkos' Sum, even if the type has a + too.
template <class Op, class T>
inline constexpr bool joins_by_plus_equals =
    std::is_same_v<Op, add_op> && add_op::kind_of<T> == kind::own_operator &&
    compiles<own_plus_equals, T>;

template <class T>
using users_sum_identity = decltype(Kokkos::reduction_identity<T>::sum());
template <class T>
using users_min_identity = decltype(Kokkos::reduction_identity<T>::min());
template <class T>
using users_max_identity = decltype(Kokkos::reduction_identity<T>::max());

// Where a reduction starts. Only its author knows that for a type with its own operator.
template <class Op, class T>
KOKKOS_INLINE_FUNCTION T reduction_start() {
  constexpr bool is_own =
      Op::template kind_of<T> == kind::own_operator && !(Op::selects && keeps_own_comparison<T>);
  if constexpr (std::is_same_v<Op, add_op>) {
    if constexpr (is_own && compiles<users_sum_identity, T>) {
      return Kokkos::reduction_identity<T>::sum();
    } else if constexpr (is_own && std::is_default_constructible_v<T>) {
      return T{};
    } else {
      return detail::from_bytes<T>(char{0});
    }
  } else if constexpr (std::is_same_v<Op, mul_op> && is_own) {
    return Kokkos::reduction_identity<T>::prod();
  } else if constexpr (!Op::selects) {
    return detail::neutral<Op, settings<>, T>();
  } else if constexpr (is_own && Op::is_max && compiles<users_max_identity, T>) {
    return Kokkos::reduction_identity<T>::max();
  } else if constexpr (is_own && !Op::is_max && compiles<users_min_identity, T>) {
    return Kokkos::reduction_identity<T>::min();
  } else {
    const T infinite = detail::extreme_identity<Op, T>();
    if constexpr (is_own && has_members<T>) {
      // An order by magnitude, say, would let this start beat everything.
      if (T start = infinite;
          !Op::template apply<settings<>>(start, detail::from_bytes<T>(char{0}))) {
        Kokkos::abort(
            "floatomic: infinite members do not lose under this type's operator; give the type a "
            "Kokkos::reduction_identity");
      }
    }
    return infinite;
  }
}

// What an accumulator asks of Kokkos.
struct kokkos_library : kokkos_locks {
  template <class Op, class T>
  static KOKKOS_FUNCTION T start() {
    return detail::reduction_start<Op, T>();
  }
};

}  // namespace floatomic::detail
