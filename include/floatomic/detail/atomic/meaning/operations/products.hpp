// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/config.hpp>
#include <floatomic/detail/atomic/meaning/half_conversion.hpp>
#include <floatomic/detail/atomic/meaning/operations/basic_operation.hpp>

#include <type_traits>
#include <utility>

namespace floatomic::detail {

template <class T>
using own_times = decltype(T(std::declval<T&>() * std::declval<T&>()));

// A struct that adds member by member need not multiply so: it may be a user's complex number.
template <class T, template <class...> class Operator>
inline constexpr kind product_kind =
    is_complex<T> && is_declared_memberwise<T> ? kind::complex : unsplit_kind<T, Operator>();

struct mul_op : basic_operation {
  template <class T>
  static constexpr kind kind_of = product_kind<T, own_times>;
  // A warp's floats easily overflow together, and would then make a NaN of a cell that holds 0.
  template <class T>
  static constexpr bool folds = kind_of<T> == kind::integer;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (kind_of<T> == kind::scalar) {
      cell = detail::narrowed<T>(detail::widened(cell) * detail::widened(value));
    } else if constexpr (kind_of<T> == kind::integer) {
      cell = static_cast<T>(detail::wrapping(cell) * detail::wrapping(value));
    } else if constexpr (kind_of<T> == kind::complex) {
      // Spelled out, as device code may not call the operators of std::complex.
      const auto a = detail::from_bytes<members_of<T>>(cell);
      const auto b = detail::from_bytes<members_of<T>>(value);
      cell = detail::from_bytes<T>(members_of<T>{
          {a.at[0] * b.at[0] - a.at[1] * b.at[1], a.at[0] * b.at[1] + a.at[1] * b.at[0]}});
    } else {
      cell = T(cell * value);
    }
    return true;
  }

  template <class S, class Number>
  static FLOATOMIC_FUNCTION Number neutral() {
    if constexpr (is_scalar<Number>) {
      return detail::from_bytes<Number>(word_of<Number>{float_format<Number>::one});
    } else {
      return 1;
    }
  }
};

template <class T>
using own_divide = decltype(T(std::declval<T&>() / std::declval<T&>()));

struct div_op : basic_operation {
  template <class T>
  static constexpr kind kind_of = product_kind<T, own_divide>;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (kind_of<T> == kind::scalar) {
      cell = detail::narrowed<T>(detail::widened(cell) / detail::widened(value));
    } else if constexpr (kind_of<T> == kind::integer) {
      cell = integer_quotient(cell, value);
    } else if constexpr (kind_of<T> == kind::complex) {
      const auto a = detail::from_bytes<members_of<T>>(cell);
      const auto b = detail::from_bytes<members_of<T>>(value);
      cell = detail::from_bytes<T>(complex_quotient(a.at[0], a.at[1], b.at[0], b.at[1]));
    } else {
      cell = T(cell / value);
    }
    return true;
  }

 private:
  template <class Integer>
  static FLOATOMIC_FUNCTION Integer integer_quotient(Integer a, Integer b) {
    if (b == 0) {
      native_primitives::stop("floatomic: an integer cell is divided by zero");
      return a;
    }
    if constexpr (std::is_signed_v<Integer>) {
      // The lowest integer has no negative, and wraps to itself.
      if (b == -1) return static_cast<Integer>(0 - detail::wrapping(a));
    }
    return static_cast<Integer>(a / b);
  }

  // (a + bi) / (c + di) by Smith's method: the fraction is reduced by the larger of c and d, as
  // c * c + d * d would overflow long before the quotient does.
  template <class Real>
  static FLOATOMIC_FUNCTION pack<Real, 2> complex_quotient(Real a, Real b, Real c, Real d) {
    if (detail::magnitude_bits(d) == 0) return {{a / c, b / c}};
    if (detail::magnitude_bits(c) >= detail::magnitude_bits(d)) {
      const Real ratio = d / c, divisor = c + d * ratio;
      return {{(a + b * ratio) / divisor, (b - a * ratio) / divisor}};
    }
    const Real ratio = c / d, divisor = c * ratio + d;
    return {{(a * ratio + b) / divisor, (b * ratio - a) / divisor}};
  }
};

}  // namespace floatomic::detail
