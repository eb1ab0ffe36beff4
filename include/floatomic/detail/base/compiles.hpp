// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <type_traits>

namespace floatomic::detail {

template <class Void, template <class...> class Expression, class... Args>
inline constexpr bool compiles_with = false;
template <template <class...> class Expression, class... Args>
inline constexpr bool compiles_with<std::void_t<Expression<Args...>>, Expression, Args...> = true;

// Whether Expression<Args...> names a type.
template <template <class...> class Expression, class... Args>
inline constexpr bool compiles = compiles_with<void, Expression, Args...>;

}  // namespace floatomic::detail
