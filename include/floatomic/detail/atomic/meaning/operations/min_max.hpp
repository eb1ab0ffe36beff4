// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/basic_operation.hpp>
#include <floatomic/detail/atomic/meaning/scoring.hpp>

#include <utility>

namespace floatomic::detail {

template <class T>
using own_less = decltype(bool(std::declval<T&>() < std::declval<T&>()));
template <class T>
using own_greater = decltype(bool(std::declval<T&>() > std::declval<T&>()));

template <class T, template <class...> class... Operators>
constexpr kind compared_kind() {
  if constexpr (is_indexed<T>) {
    return kind::indexed;
  } else if constexpr (is_complex<T>) {
    return kind::unsupported;
  } else if constexpr (keeps_own_comparison<T>) {
    return unsplit_kind<T, Operators...>();
  } else {
    return splittable_kind<T, Operators...>();
  }
}

// min and max, which differ only in direction.
template <bool IsMax>
struct extreme_op : basic_operation {
  static constexpr bool selects = true;
  static constexpr bool is_max = IsMax;
  static constexpr instruction native = IsMax ? instruction::max : instruction::min;

  template <class T>
  static constexpr kind kind_of =
      IsMax ? compared_kind<T, own_greater, own_less>() : compared_kind<T, own_less>();
  template <class T>
  static constexpr bool folds = is_built_in<kind_of<T>>;

  template <class S>
  using rule = scoring<IsMax, S::propagates_nan>;

  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (kind_of<T> == kind::memberwise) {
      return detail::apply_to_members<extreme_op, S>(cell, value);
    } else if constexpr (kind_of<T> == kind::scalar) {
      if (!rule<S>::beats(value, cell)) return false;
      cell = S::propagates_nan ? with_one_nan(value) : value;
    } else if constexpr (kind_of<T> == kind::indexed) {
      using parts = indexed_parts<T>;
      if (!rule<S>::beats(parts::value(value), parts::index(value), parts::value(cell),
                          parts::index(cell))) {
        return false;
      }
      cell = T{with_one_nan(parts::value(value)), parts::index(value)};
    } else {
      if (!wins_by_operator(value, cell)) return false;
      cell = value;
    }
    return true;
  }

  // The infinity, or the limit of an integer, that loses to every other number.
  template <class Number>
  static FLOATOMIC_FUNCTION constexpr Number worst_number() {
    if constexpr (is_integer<Number>) {
      return IsMax ? lowest_integer<Number> : highest_integer<Number>;
    } else if constexpr (is_float_or_double<Number>) {
#if defined(FLOATOMIC_ASSUMES_FINITE)
      // Users get this as a constant, and Clang would drop code of theirs that has an infinity.
      constexpr double greatest = sizeof(Number) == 4 ? double{__FLT_MAX__} : __DBL_MAX__;
#else
      constexpr double greatest = __builtin_huge_val();
#endif
      return static_cast<Number>(IsMax ? -greatest : greatest);
    } else {
      return with_losing_sign<Number>(float_format<Number>::infinity);
    }
  }

  // Where NaNs are ignored, even the worst number would replace a cell's NaN, so a NaN is neutral.
  template <class S, class Number>
  static FLOATOMIC_FUNCTION Number neutral() {
    if constexpr (is_integer<Number>) {
      return worst_number<Number>();
    } else {
      using format = float_format<Number>;
      return with_losing_sign<Number>(S::propagates_nan ? format::infinity : format::quiet_nan);
    }
  }

 private:
  // A NaN of this sign also loses an integer min or max, and so never needs the slower CAS.
  template <class T>
  static FLOATOMIC_FUNCTION T with_losing_sign(word_of<T> magnitude) {
    return detail::from_bytes<T>(
        static_cast<word_of<T>>(IsMax ? magnitude | float_format<T>::sign : magnitude));
  }

  // Whichever NaN comes first, the same bits result.
  template <class T>
  static FLOATOMIC_FUNCTION T with_one_nan(const T& x) {
    return detail::is_nan(x) ? detail::from_bytes<T>(word_of<T>{float_format<T>::quiet_nan}) : x;
  }

  template <class T>
  static FLOATOMIC_FUNCTION bool wins_by_operator(T& value, T& cell) {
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

}  // namespace floatomic::detail
