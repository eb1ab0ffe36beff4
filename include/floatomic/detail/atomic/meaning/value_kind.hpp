// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/float_format.hpp>
#include <floatomic/detail/atomic/meaning/integer.hpp>
#include <floatomic/detail/atomic/meaning/members.hpp>
#include <floatomic/indexed.hpp>

#include <type_traits>
#include <utility>

namespace floatomic::detail {

// How one operation combines two values of a type.
enum class kind {
  unsupported,
  scalar,        // as floating-point numbers
  integer,       // as integers that wrap
  memberwise,    // each member with its counterpart
  indexed,       // by value, and on a tie by index
  complex,       // as complex numbers, where that is not member-wise
  own_operator,  // by the type's operator, of whose laws we know nothing
};

template <class T>
inline constexpr bool is_number = is_scalar<T> || is_integer<T>;

// A long double has no format that we know, and so counts as a type with operators.
template <class T>
inline constexpr bool may_have_operators =
    std::is_class_v<T> || std::is_enum_v<T> || std::is_floating_point_v<T>;

// The kind of T under an operation that never works member by member. Operators are the type's own
// operators that could perform it.
template <class T, template <class...> class... Operators>
constexpr kind unsplit_kind() {
  if constexpr (is_scalar<T>) {
    return kind::scalar;
  } else if constexpr (is_integer<T>) {
    return kind::integer;
  } else if constexpr (!may_have_operators<T> || is_indexed<T>) {
    return kind::unsupported;
  } else {
    return (compiles<Operators, T> || ...) ? kind::own_operator : kind::unsupported;
  }
}

// The same under an operation that may. A memberwise declaration comes before the type's operators,
// and they come before members that we found by ourselves.
template <class T, template <class...> class... Operators>
constexpr kind splittable_kind() {
  if constexpr (is_number<T> || is_indexed<T> || !std::is_class_v<T>) {
    return unsplit_kind<T, Operators...>();
  } else if constexpr (is_declared_memberwise<T>) {
    return kind::memberwise;
  } else if constexpr (unsplit_kind<T, Operators...>() == kind::own_operator) {
    return kind::own_operator;
  } else {
    return has_members<T> ? kind::memberwise : kind::unsupported;
  }
}

// Whether the arithmetic is ours, so that we know its laws and its neutral value.
template <kind Kind>
inline constexpr bool is_built_in = Kind != kind::unsupported && Kind != kind::own_operator;

}  // namespace floatomic::detail
