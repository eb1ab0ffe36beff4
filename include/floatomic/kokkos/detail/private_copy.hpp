// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/shared_cells.hpp>

#include <type_traits>

namespace floatomic::detail {

// How private copies start, and how they reach the target.
template <class Op, class T, class Policy>
struct private_copy {
  using S = settings_of<Policy>;

  // We know no neutral value for a type's own operator.
  static constexpr bool is_possible = Op::template kind_of<T> != kind::own_operator &&
                                      Op::template kind_of<T> != kind::unsupported &&
                                      (Op::selects || sub_op::kind_of<T> != kind::own_operator);

  // Changes no cell: -0 in a sum, and otherwise what loses to everything, a NaN included.
  template <class U = T>
  static KOKKOS_FUNCTION U neutral() {
    if constexpr (is_indexed<U>) {
      using parts = indexed_parts<U>;
      return U{neutral<typename parts::value_type>(), last_index<typename parts::index_type>};
    } else if constexpr (!is_scalar<U>) {
      members_of<U> parts;
      for (auto& member : parts.at) member = neutral<member_of<U>>();
      return detail::from_bytes<U>(parts);
    } else if constexpr (Op::selects && S::propagates_nan) {
      return detail::extreme_identity<Op, U>();
    } else {
      // This NaN has the sign that integer order replaces.
      using format = float_format<U>;
      constexpr word_of<U> sign = std::is_same_v<Op, min_op> ? 0 : format::sign;
      return detail::from_bytes<U>(word_of<U>{Op::selects ? sign | format::quiet_nan : sign});
    }
  }

  static KOKKOS_FUNCTION T merged(const T& a, const T& b) { return detail::combined<Op, S>(a, b); }

  // Even adding -0 would change the bits of a NaN, or flush a subnormal.
  static KOKKOS_FUNCTION void flush(T* cell, const T& total, sharing with) {
    if (Op::selects || !is_negative_zero(total))
      shared_cell<T, Policy>{cell, with}.template contribute<Op>(total);
  }

 private:
  template <class U>
  static KOKKOS_FUNCTION bool is_negative_zero([[maybe_unused]] const U& x) {
    bool is_zero = true;
    if constexpr (is_scalar<U>) {
      is_zero = detail::to_word(x) == float_format<U>::sign;
    } else if constexpr (has_members<U>) {
      for (const auto member : detail::from_bytes<members_of<U>>(x).at)
        is_zero &= is_negative_zero(member);
    }
    return is_zero;
  }
};

}  // namespace floatomic::detail
