// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Exact sums of structs that are wider than the buffers of Kokkos' reductions.

#include "kokkos/support.hpp"

#include <algorithm>

namespace kokkos_test {

struct four {
  double a, b, c, d;
};
using sum_of_four = fa::exact_sum<four>;
using host_teams = Kokkos::TeamPolicy<Kokkos::DefaultHostExecutionSpace>;

// Over 0 to 5, these add up to {15, 6, -6e300, 6e-300}.
four term(int i) { return {i + 0.0, i == 0 ? 1e200 : i == 5 ? -1e200 : 1.5, -1e300, 1e-300}; }

// Runs `reduce(team)` on a team of two, with a pattern in its scratch memory.
template <class Reduce>
void expect_sums_and_untouched_scratch(Reduce reduce) {
  if (Kokkos::DefaultHostExecutionSpace().concurrency() < 2) GTEST_SKIP() << "needs two threads";
  constexpr int bytes = 4096;
  const auto body = [&](const host_teams::member_type& member) {
    auto* const scratch = static_cast<char*>(member.team_shmem().get_shmem(bytes));
    if (member.team_rank() == 0) std::fill_n(scratch, bytes, 'x');
    member.team_barrier();
    const four sum = reduce(member);
    member.team_barrier();
    EXPECT_EQ(std::count(scratch, scratch + bytes, 'x'), bytes);
    EXPECT_EQ((std::vector{sum.a, sum.b, sum.c, sum.d}),
              (std::vector{15.0, 6.0, 6 * -1e300, 6 * 1e-300}));
  };
  Kokkos::parallel_for(host_teams(1, 2).set_scratch_size(0, Kokkos::PerTeam(bytes)), body);
}

TEST(WideSums, AHostTeamsReducerLeavesItsScratchAlone) {
  const auto add = [](int i, sum_of_four& sum) { sum += term(i); };
  expect_sums_and_untouched_scratch([&](const host_teams::member_type& member) {
    sum_of_four sum;
    Kokkos::parallel_reduce(Kokkos::TeamThreadRange(member, 6), add,
                            fa::ReproducibleSum<four>(sum));
    return sum.value();
  });
  // One of the threads gets no index.
  expect_sums_and_untouched_scratch([&](const host_teams::member_type& member) {
    sum_of_four sum;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(member, std::size_t{1}),
        [&](std::size_t, sum_of_four& own) {
          for (int i = 0; i < 6; ++i) add(i, own);
        },
        sum);
    return sum.value();
  });
}

#if KOKKOS_VERSION >= 40200
TEST(WideSums, SoDoSeveralReducersAndSeveralDimensions) {
  expect_sums_and_untouched_scratch([](const host_teams::member_type& member) {
    sum_of_four sum;
    int last = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(member, 6),
        [](int i, int& own_last, sum_of_four& own) { own += term(own_last = i); },
        Kokkos::Max<int, Kokkos::HostSpace>(last), fa::ReproducibleSum<four>(sum));
    EXPECT_EQ(last, 5);
    return sum.value();
  });
  const auto add = [](int i, int j, sum_of_four& sum) { sum += term(3 * i + j); };
  expect_sums_and_untouched_scratch([&](const host_teams::member_type& member) {
    sum_of_four by_threads, by_lanes;
    Kokkos::parallel_reduce(Kokkos::TeamThreadMDRange(member, 2, 3), add, by_threads);
    Kokkos::parallel_reduce(Kokkos::TeamVectorMDRange(member, 2, 3), add, by_lanes);
    EXPECT_EQ(by_lanes.value().a, 15);
    return by_threads.value();
  });
}
#endif

}  // namespace kokkos_test
