// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/atomic/update/transfer.hpp>
#include <floatomic/detail/atomic/update/update.hpp>

#include <type_traits>

// Hands a call that needs a lock to Kokkos, and any other to update.hpp or transfer.hpp.
//
// A value needs a lock if it is too wide for one word, lies across two, or must be copied by its
// own constructor. We keep no locks. Kokkos does, and by using those, a program's calls of Kokkos'
// atomics and of ours may meet on such a cell.
//
// Invariant. A lock does not keep out a member-wise add. So a struct whose sums go member by member
// never gets one for a sum or an exchange: a call that would need it is refused.
namespace floatomic::detail {

// The Kokkos headers declare a better find_locks, and give its result these members:
//   T update<Op, S>(T* cell, const T& value)     gives the old value
//   T load(T* cell)
//   T compare_exchange(T* cell, const T& expected, const T& desired)
// The public functions take the answer as a template argument. So a file that has Kokkos never gets
// the code of one that has not.
template <class T>
struct lock_query {};
void find_locks(...);
template <class T>
using locks_for = decltype(find_locks(lock_query<T>{}));

// A store or an exchange, as an operation to make under a lock.
struct replace_op {
  template <class S, class T>
  static FLOATOMIC_FUNCTION bool apply(T& cell, const T& value) {
    cell = value;
    return true;
  }
};

template <class T>
inline constexpr bool sums_by_operator =
    add_op::kind_of<T> == kind::own_operator || sub_op::kind_of<T> == kind::own_operator;

template <class Op, class T>
FLOATOMIC_FUNCTION constexpr bool may_lock() {
  if constexpr (std::is_void_v<Op>) {
    return !has_members<T> || sums_by_operator<T>;
  } else {
    constexpr kind found = Op::template kind_of<T>;
    constexpr bool is_sum = std::is_same_v<Op, add_op> || std::is_same_v<Op, sub_op>;
    return found == kind::own_operator || found == kind::complex ||
           (found == kind::memberwise && is_sum && sums_by_operator<T>);
  }
}

enum class locking { never, if_misaligned, always };

// Op is void for a load, a store or an exchange.
template <class Op, class S, class Locks, class Cell, class T = std::remove_cv_t<Cell>>
FLOATOMIC_FUNCTION constexpr locking locking_for() {
  constexpr bool is_as_in_kokkos =
      !S::in_thread && !S::in_system && !S::acquires && !S::releases && !S::wants_per_member;
  if constexpr (std::is_void_v<Locks> || !is_as_in_kokkos || std::is_const_v<Cell> ||
                is_number<T> || !may_lock<Op, T>()) {
    return locking::never;
  } else if constexpr (!copies_as_bytes<T> || !fits_one_word<active_primitives<S>, T>) {
    return locking::always;
  } else {
#if defined(FLOATOMIC_PASS_GPU)
    // Kokkos takes no lock for these, and would fault with no word of why.
    if (sizeof(T) <= 8) return locking::never;
#endif
    return alignof(T) < sizeof(T) ? locking::if_misaligned : locking::never;
  }
}

template <locking When, class T>
FLOATOMIC_FUNCTION bool needs_lock(const T* cell) {
  return When == locking::always || !detail::is_aligned_to<sizeof(T)>(cell);
}

// The functions below also refuse a misuse. Cell may be const or volatile, and T is not.

template <class Op, bool Returns, class S, class Locks, class Cell, class T>
FLOATOMIC_FUNCTION T update_or_lock([[maybe_unused]] Cell* cell, T value) {
  constexpr locking when = locking_for<Op, S, Locks, Cell>();
  if constexpr (when != locking::never) {
    if (detail::needs_lock<when>(cell))
      return Locks::template update<Op, S>(const_cast<T*>(cell), value);
  }
  if constexpr (when != locking::always) {
    if constexpr (can_update<Op, Cell, S, Returns>)
      return detail::update<Op, Returns, S>(const_cast<T*>(cell), value);
  }
  return value;
}

template <class S, class Locks, class Cell, class T = std::remove_cv_t<Cell>>
FLOATOMIC_FUNCTION T load_or_lock(const Cell* cell) {
  auto* const source = const_cast<T*>(cell);
  constexpr locking when = locking_for<void, S, Locks, Cell>();
  if constexpr (when != locking::never) {
    if (detail::needs_lock<when>(source)) return Locks::load(source);
  }
  if constexpr (when != locking::always) {
    if constexpr (can_load<Cell, S>) return detail::load<S>(source);
  }
  return *source;
}

// Without Returns it is a store.
template <bool Returns, class S, class Locks, class Cell, class T>
FLOATOMIC_FUNCTION T exchange_or_lock([[maybe_unused]] Cell* cell, T value) {
  constexpr locking when = locking_for<void, S, Locks, Cell>();
  if constexpr (when != locking::never) {
    if (detail::needs_lock<when>(cell))
      return Locks::template update<replace_op, S>(const_cast<T*>(cell), value);
  }
  if constexpr (when != locking::always) {
    if constexpr (can_write<Cell, S, Returns>)
      return detail::exchange<Returns, S>(const_cast<T*>(cell), value);
  }
  return value;
}

template <class S, class Locks, class Cell, class T>
FLOATOMIC_FUNCTION T compare_exchange_or_lock([[maybe_unused]] Cell* cell,
                                              [[maybe_unused]] T expected, T desired) {
  constexpr locking when = locking_for<void, S, Locks, Cell>();
  if constexpr (when != locking::never) {
    if (detail::needs_lock<when>(cell))
      return Locks::compare_exchange(const_cast<T*>(cell), expected, desired);
  }
  if constexpr (when != locking::always) {
    if constexpr (can_transform<Cell, S>)
      return detail::compare_exchange<S>(const_cast<T*>(cell), expected, desired);
  }
  return desired;
}

}  // namespace floatomic::detail
