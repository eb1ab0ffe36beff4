// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/config.hpp>
#include <floatomic/detail/atomic/meaning/identity.hpp>
#include <floatomic/detail/atomic/plan/report.hpp>
#include <floatomic/detail/atomic/update/locks.hpp>
#include <floatomic/indexed.hpp>
#include <floatomic/memberwise.hpp>
#include <floatomic/method.hpp>
#include <floatomic/policy.hpp>

#include <type_traits>

namespace floatomic {
namespace detail {

// The value is never deduced, so that atomic_max(&f, 0) compiles.
template <class Cell>
using value_of = std::remove_cv_t<Cell>;

enum class form { no_value, old_value, new_value };

template <class Op, form Form, class Policy, class Locks, class Cell, class T>
FLOATOMIC_FUNCTION T checked_update(Cell* cell, T value) {
  using S = settings_of<Policy>;
  if constexpr (!std::is_same_v<updated_as<Op, Cell>, Cell>) {
    using byte = updated_as<Op, Cell>;
    auto* const target = reinterpret_cast<byte*>(const_cast<T*>(cell));
    return detail::checked_update<Op, Form, Policy, Locks>(target, byte{value}) != 0;
  } else if constexpr (Form == form::new_value && combining_misuse<Op, T>() == misuse::none) {
    return detail::combined<Op, S>(detail::update_or_lock<Op, true, S, Locks>(cell, value), value);
  } else {
    return detail::update_or_lock < Op, Form != form::no_value, S, Locks > (cell, value);
  }
}

// An increment or a decrement.
template <class Op, form Form, class Policy, class Locks, class Cell, class T = value_of<Cell>>
FLOATOMIC_FUNCTION T checked_step(Cell* cell) {
  if constexpr (can_step<T>) {
    return detail::checked_update<Op, Form, Policy, Locks>(cell, detail::one<T>());
  } else {
    return *const_cast<T*>(cell);
  }
}

template <class Op, class Policy, class T>
FLOATOMIC_FUNCTION T checked_combine(T a, [[maybe_unused]] const T& b) {
  if constexpr (can_combine<Op, T>) Op::template apply<settings_of<Policy>>(a, b);
  return a;
}

namespace proxies {
// For a proxy that has no function of its own. Those below take a tag for the name, and match
// better.
template <class Pointer, class... Rest>
FLOATOMIC_FUNCTION anything own(const void* /*name*/, const Pointer& /*proxy*/,
                                const Rest&... /*rest*/) {
  return detail::refuse_proxy<Pointer>();
}
}  // namespace proxies

}  // namespace detail

// The functions differ only in their names, which no template can supply.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
// The first declaration hides our own functions, so that only those of the proxy's type are found.
#define FLOATOMIC_FOR_PROXY(name)                                                          \
  namespace detail::proxies {                                                              \
  void name();                                                                             \
  template <class... Arguments>                                                            \
  FLOATOMIC_FUNCTION auto own(struct name##_tag*, const Arguments&... arguments)           \
      -> decltype(name(arguments...)) {                                                    \
    return name(arguments...);                                                             \
  }                                                                                        \
  }                                                                                        \
  template <class Pointer, class... Rest, class = detail::if_proxy<Pointer>>               \
  FLOATOMIC_FUNCTION auto name(const Pointer& proxy, const Rest&... rest) {                \
    return detail::proxies::own(static_cast<detail::proxies::name##_tag*>(nullptr), proxy, \
                                rest...);                                                  \
  }

#define FLOATOMIC_UPDATE(Result, name, Op, Form)                                             \
  template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>            \
  FLOATOMIC_FUNCTION Result name(T* cell, detail::value_of<T> value, Policy = {}) {          \
    return static_cast<Result>(                                                              \
        detail::checked_update<detail::Op, detail::form::Form, Policy, Locks>(cell, value)); \
  }                                                                                          \
  FLOATOMIC_FOR_PROXY(name)

#define FLOATOMIC_STEP(Result, name, Op, Form)                                      \
  template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>   \
  FLOATOMIC_FUNCTION Result name(T* cell, Policy = {}) {                            \
    return static_cast<Result>(                                                     \
        detail::checked_step<detail::Op, detail::form::Form, Policy, Locks>(cell)); \
  }                                                                                 \
  FLOATOMIC_FOR_PROXY(name)

#define FLOATOMIC_THREE_FORMS(DEFINE, Op, gives_nothing, gives_old, gives_new) \
  DEFINE(void, gives_nothing, Op, no_value)                                    \
  DEFINE(detail::value_of<T>, gives_old, Op, old_value)                        \
  DEFINE(detail::value_of<T>, gives_new, Op, new_value)
// NOLINTEND(bugprone-macro-parentheses)

// Each takes (cell, value, policy = {}). The first of a row returns nothing, and is the fastest.
// The second returns the old value, and the third the new one.
// clang-format off
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, add_op, atomic_add, atomic_fetch_add, atomic_add_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, sub_op, atomic_sub, atomic_fetch_sub, atomic_sub_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, min_op, atomic_min, atomic_fetch_min, atomic_min_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, max_op, atomic_max, atomic_fetch_max, atomic_max_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, mul_op, atomic_mul, atomic_fetch_mul, atomic_mul_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, div_op, atomic_div, atomic_fetch_div, atomic_div_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, mod_op, atomic_mod, atomic_fetch_mod, atomic_mod_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, and_op, atomic_and, atomic_fetch_and, atomic_and_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, or_op, atomic_or, atomic_fetch_or, atomic_or_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, xor_op, atomic_xor, atomic_fetch_xor, atomic_xor_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, nand_op, atomic_nand, atomic_fetch_nand, atomic_nand_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, lshift_op, atomic_lshift, atomic_fetch_lshift, atomic_lshift_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_UPDATE, rshift_op, atomic_rshift, atomic_fetch_rshift, atomic_rshift_fetch)

// These take (cell, policy = {}), and add or subtract 1.
FLOATOMIC_THREE_FORMS(FLOATOMIC_STEP, add_op, atomic_inc, atomic_fetch_inc, atomic_inc_fetch)
FLOATOMIC_THREE_FORMS(FLOATOMIC_STEP, sub_op, atomic_dec, atomic_fetch_dec, atomic_dec_fetch)
// clang-format on

/// Sets the cell to `f(cell)` and returns the old value. `f` may run more than once.
template <class T, class F, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_fetch_update(T* cell, F f, Policy = {}) {
  using S = detail::settings_of<Policy>;
  auto* const target = const_cast<detail::value_of<T>*>(cell);
  if constexpr (detail::can_transform<T, S>) {
    return detail::fetch_update<S>(target, f);
  } else {
    return *target;
  }
}

/// Never a cached read, so it can poll a cell.
template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_load(const T* cell, Policy = {}) {
  return detail::load_or_lock<detail::settings_of<Policy>, Locks>(cell);
}

template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>
FLOATOMIC_FUNCTION void atomic_store(T* cell, detail::value_of<T> value, Policy = {}) {
  detail::exchange_or_lock<false, detail::settings_of<Policy>, Locks>(cell, value);
}

template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_exchange(T* cell, detail::value_of<T> value,
                                                       Policy = {}) {
  return detail::exchange_or_lock<true, detail::settings_of<Policy>, Locks>(cell, value);
}

/// Stores `desired` if the cell has the bits of `expected`. Returns what it found.
template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_compare_exchange(T* cell,
                                                               detail::value_of<T> expected,
                                                               detail::value_of<T> desired,
                                                               Policy = {}) {
  return detail::compare_exchange_or_lock<detail::settings_of<Policy>, Locks>(cell, expected,
                                                                              desired);
}

// Kokkos' older names.

/// Returns whether it stored.
template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>
FLOATOMIC_FUNCTION bool atomic_compare_exchange_strong(T* cell, detail::value_of<T> expected,
                                                       detail::value_of<T> desired, Policy = {}) {
  return detail::is_as_expected(
      detail::compare_exchange_or_lock<detail::settings_of<Policy>, Locks>(cell, expected, desired),
      expected);
}

template <class T, class Policy = policy<>, class Locks = detail::locks_for<T>>
FLOATOMIC_FUNCTION void atomic_assign(T* cell, detail::value_of<T> value, Policy = {}) {
  detail::exchange_or_lock<false, detail::settings_of<Policy>, Locks>(cell, value);
}

FLOATOMIC_STEP(void, atomic_increment, add_op, no_value)
FLOATOMIC_STEP(void, atomic_decrement, sub_op, no_value)

FLOATOMIC_FOR_PROXY(atomic_load)
FLOATOMIC_FOR_PROXY(atomic_store)
FLOATOMIC_FOR_PROXY(atomic_exchange)
FLOATOMIC_FOR_PROXY(atomic_compare_exchange)

#undef FLOATOMIC_THREE_FORMS
#undef FLOATOMIC_STEP
#undef FLOATOMIC_UPDATE
#undef FLOATOMIC_FOR_PROXY

/// What atomic_max would leave in a cell that holds `a`.
template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION T maximum(T a, detail::value_of<T> b, Policy = {}) {
  return detail::checked_combine<detail::max_op, Policy>(a, b);
}

/// What atomic_min would leave in a cell that holds `a`.
template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION T minimum(T a, detail::value_of<T> b, Policy = {}) {
  return detail::checked_combine<detail::min_op, Policy>(a, b);
}

/// Where a maximum starts: -inf or the lowest integer in each member, and the highest index.
template <class T>
FLOATOMIC_FUNCTION constexpr T max_identity() {
  return detail::extreme_identity<detail::max_op, T>();
}

/// Where a minimum starts: +inf or the highest integer in each member, and the highest index.
template <class T>
FLOATOMIC_FUNCTION constexpr T min_identity() {
  return detail::extreme_identity<detail::min_op, T>();
}

/// How a call on a T is carried out by the processor that asks: call it in a kernel for the GPU.
template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION constexpr method method_of(operation call, Policy = {}) {
  return detail::answer<detail::which_method<detail::settings_of<Policy>, T>>(call);
}

/// Whether floatomic makes the call on a T by itself, with no lock of Kokkos'.
/// A whole value of 16 bytes counts, though some processors refuse it: `method_of` knows which.
template <class T, operation Call = operation::add, class Policy = policy<>>
inline constexpr bool is_supported = detail::answer<
    detail::whether_supported<detail::settings_of<Policy>, std::remove_volatile_t<T>>>(Call);

}  // namespace floatomic
