// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/config.hpp>
#include <floatomic/detail/meaning/identity.hpp>
#include <floatomic/detail/plan/report.hpp>
#include <floatomic/detail/update/transfer.hpp>
#include <floatomic/detail/update/update.hpp>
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

template <class Op, form Form, class Policy, class Cell, class T>
FLOATOMIC_FUNCTION T checked_update([[maybe_unused]] Cell* cell, T value) {
  using S = settings_of<Policy>;
  constexpr bool returns = Form != form::no_value;
  if constexpr (!can_update<Op, Cell, S, returns>) {
    return value;
  } else if constexpr (Form == form::new_value) {
    return detail::combined<Op, S>(detail::update<Op, true, S>(const_cast<T*>(cell), value), value);
  } else {
    return detail::update<Op, returns, S>(const_cast<T*>(cell), value);
  }
}

template <class Op, class Policy, class T>
FLOATOMIC_FUNCTION T checked_combine(T a, [[maybe_unused]] const T& b) {
  if constexpr (can_combine<Op, T>) Op::template apply<settings_of<Policy>>(a, b);
  return a;
}

}  // namespace detail

// These return nothing, and are the fastest.

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION void atomic_add(T* cell, detail::value_of<T> value, Policy = {}) {
  detail::checked_update<detail::add_op, detail::form::no_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION void atomic_sub(T* cell, detail::value_of<T> value, Policy = {}) {
  detail::checked_update<detail::sub_op, detail::form::no_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION void atomic_min(T* cell, detail::value_of<T> value, Policy = {}) {
  detail::checked_update<detail::min_op, detail::form::no_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION void atomic_max(T* cell, detail::value_of<T> value, Policy = {}) {
  detail::checked_update<detail::max_op, detail::form::no_value, Policy>(cell, value);
}

// These return the old value.

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_fetch_add(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::add_op, detail::form::old_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_fetch_sub(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::sub_op, detail::form::old_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_fetch_min(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::min_op, detail::form::old_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_fetch_max(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::max_op, detail::form::old_value, Policy>(cell, value);
}

// These return the new value.

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_add_fetch(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::add_op, detail::form::new_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_sub_fetch(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::sub_op, detail::form::new_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_min_fetch(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::min_op, detail::form::new_value, Policy>(cell, value);
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_max_fetch(T* cell, detail::value_of<T> value,
                                                        Policy = {}) {
  return detail::checked_update<detail::max_op, detail::form::new_value, Policy>(cell, value);
}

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
template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_load(const T* cell, Policy = {}) {
  using S = detail::settings_of<Policy>;
  const auto* const source = const_cast<const detail::value_of<T>*>(cell);
  if constexpr (detail::can_load<T, S>) {
    return detail::load<S>(source);
  } else {
    return *source;
  }
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION void atomic_store(T* cell, detail::value_of<T> value, Policy = {}) {
  using S = detail::settings_of<Policy>;
  if constexpr (detail::can_store<T, S>) {
    detail::exchange<false, S>(const_cast<detail::value_of<T>*>(cell), value);
  }
}

template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION detail::value_of<T> atomic_exchange(T* cell, detail::value_of<T> value,
                                                       Policy = {}) {
  using S = detail::settings_of<Policy>;
  if constexpr (detail::can_exchange<T, S>) {
    return detail::exchange<true, S>(const_cast<detail::value_of<T>*>(cell), value);
  } else {
    return value;
  }
}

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

/// Where a maximum starts: -inf in each member, and the highest index.
template <class T>
FLOATOMIC_FUNCTION constexpr T max_identity() {
  return detail::extreme_identity<detail::max_op, T>();
}

/// Where a minimum starts: +inf in each member, and the highest index.
template <class T>
FLOATOMIC_FUNCTION constexpr T min_identity() {
  return detail::extreme_identity<detail::min_op, T>();
}

/// How a call on a T is carried out by the processor that asks: call it in a kernel for the GPU.
template <class T, class Policy = policy<>>
FLOATOMIC_FUNCTION constexpr method method_of(operation call, Policy = {}) {
  return detail::reported_method<detail::settings_of<Policy>, T>(call);
}

}  // namespace floatomic
