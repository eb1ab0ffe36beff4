// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/products.hpp>

#include <utility>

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

template <class T>
using own_remainder = decltype(T(std::declval<T&>() % std::declval<T&>()));

struct mod_op : integer_operation<own_remainder> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    if constexpr (is_integer<T>) {
      // From our quotient, which is defined for the divisors 0 and -1 too.
      const T quotient = detail::combined<div_op, S>(cell, value);
      return replace(cell,
                     detail::wrapping(cell) - detail::wrapping(quotient) * detail::wrapping(value));
    } else {
      return replace(cell, cell % value);
    }
  }
};

// None of these reads first from a cache, though bits that are set already would allow it. Programs
// build locks from them, and a thread that spins on a stale read would never see the lock released.
template <instruction Native, template <class...> class Operator>
struct bitwise_operation : integer_operation<Operator> {
  static constexpr instruction native = Native;

  template <class T>
  static constexpr bool folds = is_integer<T>;
};

template <class T>
using own_and = decltype(T(std::declval<T&>() & std::declval<T&>()));

struct and_op : bitwise_operation<instruction::bit_and, own_and> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    return replace(cell, cell & value);
  }
};

template <class T>
using own_or = decltype(T(std::declval<T&>() | std::declval<T&>()));

struct or_op : bitwise_operation<instruction::bit_or, own_or> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    return replace(cell, cell | value);
  }
};

template <class T>
using own_xor = decltype(T(std::declval<T&>() ^ std::declval<T&>()));

struct xor_op : bitwise_operation<instruction::bit_xor, own_xor> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    return replace(cell, cell ^ value);
  }
};

template <class T>
using own_nand = decltype(T(~(std::declval<T&>() & std::declval<T&>())));

// It is not associative, so lanes cannot fold it.
struct nand_op : integer_operation<own_nand> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T value) {
    return replace(cell, ~(cell & value));
  }
};

// C++ leaves a shift undefined if its count is negative or reaches the width, and processors differ
// on it. Here such a count shifts out every bit.
template <class Integer>
FLOATOMIC_FUNCTION bool shifts_all_out(Integer count) {
  return detail::wrapping(count) >= 8 * sizeof(Integer);
}

template <class T>
using own_lshift = decltype(T(std::declval<T&>() << std::declval<T&>()));

struct lshift_op : integer_operation<own_lshift> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T count) {
    if constexpr (is_integer<T>) {
      return replace(cell, detail::shifts_all_out(count) ? 0 : detail::wrapping(cell) << count);
    } else {
      return replace(cell, cell << count);
    }
  }
};

template <class T>
using own_rshift = decltype(T(std::declval<T&>() >> std::declval<T&>()));

// A signed integer keeps its sign.
struct rshift_op : integer_operation<own_rshift> {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, T count) {
    if constexpr (is_integer<T>) {
      if (detail::shifts_all_out(count)) return replace(cell, cell >> (8 * sizeof(T) - 1) >> 1);
    }
    return replace(cell, cell >> count);
  }
};

}  // namespace floatomic::detail
