// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <floatomic/kokkos/detail/memory_grain.hpp>
#include <floatomic/kokkos/detail/reduction_start.hpp>

#include <type_traits>

namespace floatomic::detail {

// Whether the policy says that others may be using the target during a scatter.
template <class S>
inline constexpr bool shares_target = S::template has<system_scope> || S::acquires || S::releases;

// One cell of a private copy, which holds a part of the target cell's result: how it starts, how
// two are merged, and how one reaches the target. A cell that still is as it started is blank, and
// leaves the target alone. Even adding -0 would change the bits of a NaN or flush a subnormal, and
// comparing with a signalling NaN could trap.
template <class Op, class T, class Policy>
struct partial_result {
  using S = settings_of<Policy>;
  static constexpr bool has_blank_bits = has_neutral<Op, T>;

  static KOKKOS_FUNCTION T blank() {
    if constexpr (has_neutral<Op, T>) {
      return detail::neutral<Op, S, T>();
    } else {
      return detail::reduction_start<Op, T>();
    }
  }

  static KOKKOS_FUNCTION bool is_blank([[maybe_unused]] const T& x) {
    if constexpr (has_neutral<Op, T>) {
      return detail::is_neutral<Op, S>(x);
    } else {
      return false;
    }
  }

  // Sums need no test, and so their loops are vectorised.
  static KOKKOS_FUNCTION void merge(T& into, const T& other) {
    if constexpr (!std::is_same_v<Op, add_op>) {
      if (is_blank(other)) return;
      if (is_blank(into)) return void(into = other);
    }
    Op::template apply<S>(into, other);
  }

  // Scope says who else may be updating the target's cell.
  template <class Scope>
  static KOKKOS_FUNCTION void flush(T* cell, const T& total) {
    if (!is_blank(total)) detail::update<Op, false, typename S::template with<Scope>>(cell, total);
  }

  // A target's policy may name a narrow scope, as true of the user's own threads or teams. It is
  // not true of those that merge copies.
  using everybody = std::conditional_t<S::template has<system_scope>, system_scope, device_scope>;

  // For the threads of a block, which have different cells, so that a sum has nothing to fold.
  static KOKKOS_FUNCTION void flush_from_block(T* cell, const T& total, bool is_coarse) {
    using shared = typename S::template with<everybody>;
    using how = std::conditional_t<Op::selects, shared, typename shared::template with<direct>>;
    if (!is_blank(total)) detail::update_by_grain<Op, how>(is_coarse, cell, total);
  }
};

}  // namespace floatomic::detail
