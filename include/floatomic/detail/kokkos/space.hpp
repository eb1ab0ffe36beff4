// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace floatomic::detail {

// Stands in for a mistaken argument, so that the assertion is the only error.
template <class Space>
struct require_space {
  static_assert(Kokkos::is_space<Space>::value,
                "floatomic: the second template argument is a Kokkos space, and the policy comes "
                "third; a scatter target takes any layout, and names none");
  using type = std::conditional_t<Kokkos::is_space<Space>::value, Space, Kokkos::HostSpace>;
};

template <class Space>
using checked_space = typename require_space<Space>::type;

template <class Space>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

template <class Space>
using long_range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

}  // namespace floatomic::detail
