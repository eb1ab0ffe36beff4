// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/base/compiles.hpp>

#include <utility>

// The operators with which a type may add and subtract by itself.
namespace floatomic::detail {

template <class T>
using own_plus = decltype(T(std::declval<T&>() + std::declval<T&>()));
template <class T>
using own_minus = decltype(T(std::declval<T&>() - std::declval<T&>()));

// Kokkos' Sum and ScatterView combine with these, so a type written for them may have no others.
template <class T>
using own_plus_equals = decltype(std::declval<T&>() += std::declval<const T&>());
template <class T>
using own_minus_equals = decltype(std::declval<T&>() -= std::declval<const T&>());

template <class T>
inline constexpr bool has_own_sum = compiles<own_plus, T> || compiles<own_plus_equals, T> ||
                                    compiles<own_minus, T> || compiles<own_minus_equals, T>;

}  // namespace floatomic::detail
