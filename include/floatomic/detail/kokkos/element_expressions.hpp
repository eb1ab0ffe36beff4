// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>
#include <utility>

// An element of an atomic_view in an expression stands for its value. The conversion to that value
// is enough for the built-in operators. Those of a class are often templates, as for complex
// numbers, and a template looks through no conversion. So these load each element, and then let the
// values' own operator do the work.
//
// Only argument-dependent lookup finds this namespace, so it hides no other operator.
namespace floatomic::detail::expressions {

// The base of such an element, which has a value_type and converts to it.
struct loadable {};

template <class T>
inline constexpr bool is_loadable = std::is_base_of_v<loadable, std::remove_reference_t<T>>;

template <class T>
KOKKOS_FUNCTION decltype(auto) loaded(T&& x) {
  if constexpr (is_loadable<T>) {
    return x.operator typename std::remove_reference_t<T>::value_type();
  } else {
    return std::forward<T>(x);
  }
}

template <class T>
inline constexpr bool gives_class =
    std::is_class_v<std::remove_reference_t<decltype(expressions::loaded(std::declval<T>()))>>;

template <class... Operands>
using if_needed =
    std::enable_if_t<(is_loadable<Operands> || ...) && (gives_class<Operands> || ...)>;

// No template can supply an operator's name.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FLOATOMIC_UNARY(OP)                                                      \
  template <class A, class = if_needed<A>>                                       \
  KOKKOS_FUNCTION auto operator OP(A&& a)->decltype(OP expressions::loaded(a)) { \
    return OP expressions::loaded(a);                                            \
  }
#define FLOATOMIC_BINARY(OP)                                         \
  template <class A, class B, class = if_needed<A, B>>               \
  KOKKOS_FUNCTION auto operator OP(A&& a, B&& b)                     \
      ->decltype(expressions::loaded(a) OP expressions::loaded(b)) { \
    return expressions::loaded(a) OP expressions::loaded(b);         \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FLOATOMIC_UNARY(+) FLOATOMIC_UNARY(-) FLOATOMIC_UNARY(!) FLOATOMIC_UNARY(~)
FLOATOMIC_BINARY(+) FLOATOMIC_BINARY(-) FLOATOMIC_BINARY(*) FLOATOMIC_BINARY(/) FLOATOMIC_BINARY(%)
FLOATOMIC_BINARY(&) FLOATOMIC_BINARY(|) FLOATOMIC_BINARY(^) FLOATOMIC_BINARY(<<) FLOATOMIC_BINARY(>>)
FLOATOMIC_BINARY(==) FLOATOMIC_BINARY(!=) FLOATOMIC_BINARY(&&) FLOATOMIC_BINARY(||)
FLOATOMIC_BINARY(<) FLOATOMIC_BINARY(<=) FLOATOMIC_BINARY(>) FLOATOMIC_BINARY(>=)
// clang-format on

#undef FLOATOMIC_BINARY
#undef FLOATOMIC_UNARY

}  // namespace floatomic::detail::expressions
