// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/detail/meaning/operations.hpp>

namespace floatomic::detail {

template <class T>
inline constexpr bool has_identity = is_scalar<T> || is_indexed<T> || has_members<T>;

// The value that loses every min or max of Op against a number.
template <class Op, class T>
FLOATOMIC_FUNCTION constexpr T extreme_identity() {
  if constexpr (is_float_or_double<T>) {
    return static_cast<T>(Op::is_max ? -__builtin_huge_val() : __builtin_huge_val());
  } else if constexpr (is_scalar<T>) {
    using format = float_format<T>;
    return detail::from_bytes<T>(
        word_of<T>{Op::is_max ? format::sign | format::infinity : format::infinity});
  } else if constexpr (is_indexed<T>) {
    using parts = indexed_parts<T>;
    return T{extreme_identity<Op, typename parts::value_type>(),
             last_index<typename parts::index_type>};
  } else if constexpr (has_members<T>) {
    members_of<T> parts{};
    for (auto& member : parts.at) member = extreme_identity<Op, member_of<T>>();
    return detail::from_bytes<T>(parts);
  } else {
    static_assert(has_identity<T>,
                  "floatomic: identities exist for floats, structs of floats and indexed values; "
                  "give another type a Kokkos::reduction_identity, or its own starting value");
    return T{};
  }
}

}  // namespace floatomic::detail
