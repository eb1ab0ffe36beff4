// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>
#include <floatomic/detail/atomic/update/locks.hpp>

namespace floatomic::detail {

// Kokkos' atomics, for the cells that need a lock (update/locks.hpp).
//
// Kokkos locks a cell by its address and applies the type's + or ==. So a wrapper of the cell's
// size, whose + is one of our operations, makes any of them under the lock that Kokkos' own calls
// take.
class kokkos_locks {
  // Where Kokkos' atomics are plain code, the compiler must know that all of these are one cell.
  template <class Op, class S, class T>
  struct __attribute__((may_alias)) operand {
    T value;

    KOKKOS_FUNCTION operand operator+(const operand& other) const {
      return {detail::combined<Op, S>(value, other.value)};
    }
    KOKKOS_FUNCTION void operator+=(const operand& other) { *this = *this + other; }  // Kokkos 3.
    KOKKOS_FUNCTION bool operator==(const operand& other) const {
      return detail::is_as_expected(value, other.value);
    }
  };

 public:
  template <class Op, class S, class T>
  static KOKKOS_FUNCTION T update(T* cell, const T& value) {
    using wrapped = operand<Op, S, T>;
    return Kokkos::atomic_fetch_add(reinterpret_cast<wrapped*>(cell), wrapped{value}).value;
  }

  template <class T>
  static KOKKOS_FUNCTION T load(T* cell) {
#if KOKKOS_VERSION >= 40000
    return Kokkos::atomic_load(cell);
#else
    return *cell;  // It has no such function, and on Serial no locks.
#endif
  }

  template <class T>
  static KOKKOS_FUNCTION T compare_exchange(T* cell, const T& expected, const T& desired) {
    using wrapped = operand<replace_op, settings<>, T>;
    return Kokkos::atomic_compare_exchange(reinterpret_cast<wrapped*>(cell), wrapped{expected},
                                           wrapped{desired})
        .value;
  }
};

template <class T>
kokkos_locks find_locks(lock_query<T>);

}  // namespace floatomic::detail
