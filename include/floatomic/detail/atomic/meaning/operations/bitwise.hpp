// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/meaning/operations/integer_operation.hpp>

#include <utility>

// None of these reads first from a cache, though bits that are set already would allow it. Programs
// build locks from them, and a thread that spins on a stale read would never see the lock released.
namespace floatomic::detail {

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

}  // namespace floatomic::detail
