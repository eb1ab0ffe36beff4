// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Which memory spaces promise coarse grain, and that a target's View hands the answer on.

#include "kokkos/support.hpp"

// A Kokkos without HIP lacks these, and only their names count.
namespace Kokkos {
class HIPSpace;
class HIPManagedSpace;
class HIPHostPinnedSpace;
}  // namespace Kokkos

namespace kokkos_test {
namespace {

template <class Space>
struct array_in {
  using memory_space = Space;
};

template <class Space, class... Options>
constexpr bool is_promised = fa::detail::settings_of<
    fa::detail::policy_for<array_in<Space>, fa::policy<Options...>>>::is_coarse_grained;

static_assert(is_promised<Kokkos::HIPSpace> && is_promised<Kokkos::HIPSpace, fa::direct> &&
              is_promised<Kokkos::HIPSpace, fa::coarse_grained>);
static_assert(!is_promised<Kokkos::HIPSpace, fa::any_memory> &&
              !is_promised<Kokkos::HIPManagedSpace> && !is_promised<Kokkos::HIPHostPinnedSpace> &&
              !is_promised<Kokkos::HostSpace>);

template <class MemorySpace>
bool is_taken_for_coarse() {
  using accumulator = fa::detail::accumulator_for<fa::detail::add_op, double>;
  const Kokkos::View<double*, MemorySpace> view("cells", 1);
  const auto cells = fa::detail::array_for<double*>::of<space>(view);
  return fa::detail::destination<accumulator, 1>::in(cells).cells.is_coarse;
}

TEST(MemoryGrain, ATargetFollowsItsViewAndNotItsExecutionSpace) {
  EXPECT_EQ(is_taken_for_coarse<space::memory_space>(),
            (std::is_same_v<space::memory_space, Kokkos::HIPSpace>));
#if defined(KOKKOS_ENABLE_HIP)
  EXPECT_FALSE(is_taken_for_coarse<Kokkos::HIPManagedSpace>());
  EXPECT_FALSE(is_taken_for_coarse<Kokkos::HIPHostPinnedSpace>());
#endif
}

}  // namespace
}  // namespace kokkos_test
