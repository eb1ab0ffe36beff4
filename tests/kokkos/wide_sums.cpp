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
    fa::parallel_reduce(Kokkos::TeamThreadRange(member, 6), add, fa::ReproducibleSum<four>(sum));
    return sum.value();
  });
  // One of the threads gets no index.
  expect_sums_and_untouched_scratch([&](const host_teams::member_type& member) {
    sum_of_four sum;
    fa::parallel_reduce(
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
    fa::parallel_reduce(
        Kokkos::TeamThreadRange(member, 6),
        [](int i, int& own_last, sum_of_four& own) { own += term(own_last = i); },
        Kokkos::Max<int, Kokkos::HostSpace>(last), fa::ReproducibleSum<four>(sum));
    EXPECT_EQ(last, 5);
    return sum.value();
  });
  const auto add = [](int i, int j, sum_of_four& sum) { sum += term(3 * i + j); };
  expect_sums_and_untouched_scratch([&](const host_teams::member_type& member) {
    sum_of_four by_threads, by_lanes;
    fa::parallel_reduce(Kokkos::TeamThreadMDRange(member, 2, 3), add, by_threads);
    fa::parallel_reduce(Kokkos::TeamVectorMDRange(member, 2, 3), add, by_lanes);
    EXPECT_EQ(by_lanes.value().a, 15);
    return by_threads.value();
  });
}
#endif

// As a molecular dynamics code reduces its energies and virial.
struct eight {
  double at[8];
};
using sum_of_eight = fa::exact_sum<eight>;
constexpr int wide_points = 5000;

// Of either sign and any size, so that the words of a shared sum wrap both ways.
KOKKOS_INLINE_FUNCTION eight wide_term(int i) {
  const double x = 1.0 / (i + 1), large = i % 2 == 0 ? 1e300 : -1e300;
  return {{x, -x, large, large * x, 5e-324 * i, i < 2 ? large : x * 1e-300, -1, i == 7 ? -inf : x}};
}

void expect_serial_sum(const sum_of_eight& sum) {
  sum_of_eight serial;
  for (int i = 0; i < wide_points; ++i) serial += wide_term(i);
  const eight expected = serial.value(), found = sum.value();
  EXPECT_EQ(found.at[6], -wide_points);
  EXPECT_TRUE(same_bits<double>({found.at, found.at + 8}, {expected.at, expected.at + 8}));
}

struct add_wide_terms {
  KOKKOS_FUNCTION void operator()(int i, sum_of_eight& sum) const { sum += wide_term(i); }
};

TEST(WideSums, EightDoublesReduceInEveryFormOfCall) {
  sum_of_eight by_count, by_policy;
  fa::parallel_reduce("wide", wide_points, add_wide_terms{}, fa::ReproducibleSum<eight>(by_count));
  expect_serial_sum(by_count);
  const Kokkos::View<sum_of_eight> in_view("sum");
  fa::parallel_reduce(Kokkos::RangePolicy<>(0, wide_points), add_wide_terms{},
                      fa::ReproducibleSum<eight, space::memory_space>(in_view));
  expect_serial_sum(download(in_view)[0]);
  fa::parallel_reduce("wide", Kokkos::RangePolicy<>(0, wide_points), add_wide_terms{}, by_policy);
  expect_serial_sum(by_policy);
}

struct with_final {
  KOKKOS_FUNCTION void operator()(int /*i*/, sum_of_eight& sum) const { sum += eight{{1}}; }
  KOKKOS_FUNCTION void final(sum_of_eight& sum) const { sum += eight{{1000}}; }
};

struct on_the_host {
  using execution_space = Kokkos::DefaultHostExecutionSpace;
  const std::vector<double>* terms;

  void operator()(std::size_t i, sum_of_eight& first, sum_of_eight& second) const {
    first += eight{{(*terms)[i]}};
    second -= eight{{(*terms)[i]}};
  }
};

KERNEL_TEST(WideSums, KeepAFunctorsFinalAndSpace) {
  sum_of_eight first, second;
  fa::parallel_reduce(100, with_final{}, first);
  EXPECT_EQ(first.value().at[0], 1100);
  const std::vector<double> terms = {1, 2, 4};
  fa::parallel_reduce(terms.size(), on_the_host{&terms}, first, second);
  EXPECT_EQ(first.value().at[0], 7);
  EXPECT_EQ(second.value().at[0], -7);
  fa::parallel_reduce(
      terms.size(),
      KOKKOS_LAMBDA(std::size_t, sum_of_eight& a, sum_of_eight& b) {
        a += eight{{1}}, b += eight{{2}};
      },
      first, second);
  EXPECT_EQ(first.value().at[0] + 10 * second.value().at[0], 63);
}

KERNEL_TEST(WideSums, FitAnyTileAndAnyTeam) {
  SKIP_UNLESS_TEAMS_REDUCE();
  fa::exact_sum<double> sum;
  fa::parallel_reduce(
      Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {40, 50}, {16, 16}),
      KOKKOS_LAMBDA(int, int j, fa::exact_sum<double>& own) { own += j; },
      fa::ReproducibleSum<double>(sum));
  EXPECT_EQ(sum.value(), 40 * 1225);

  const Kokkos::View<double*> totals("totals", 3);
  fa::parallel_for(
      teams(3, Kokkos::AUTO, on_host ? 1 : 4), KOKKOS_LAMBDA(const team& member) {
        sum_of_four by_threads, by_lanes;
        const auto add = [](int i, sum_of_four& own) { own += four{1.0 * i, 0, 0, 1}; };
        fa::parallel_reduce(Kokkos::TeamThreadRange(member, 100), add, by_threads);
        fa::parallel_reduce(Kokkos::TeamVectorRange(member, 10), add, by_lanes);
        Kokkos::single(Kokkos::PerTeam(member), [&] {
          totals(member.league_rank()) = by_threads.value().a + by_lanes.value().d;
        });
      });
  EXPECT_EQ(download(totals), std::vector<double>(3, 4960));
}

KERNEL_TEST(WideSums, EightDoublesShareAKernelWithAScatter) {
  using Sums = fa::ScatterReproducibleSum<double*>;
  const Kokkos::View<double*> cells("cells", 2);
  sum_of_eight total;
  fa::parallel_scatter(
      wide_points,
      KOKKOS_LAMBDA(int i, const Sums::accessor& out, sum_of_eight& sum) {
        out(i % 2) += 1;
        sum += wide_term(i);
      },
      Sums(cells), fa::ReproducibleSum<eight>(total));
  expect_serial_sum(total);
  EXPECT_EQ(download(cells), (std::vector<double>{wide_points / 2.0, wide_points / 2.0}));
}

struct add_in_teams {
  KOKKOS_FUNCTION std::size_t team_shmem_size(int /*team_size*/) const { return 64; }

  KOKKOS_FUNCTION void operator()(const team& member, sum_of_eight& sum, int& last,
                                  fa::exact_sum<float>& small) const {
    if (member.team_shmem().get_shmem(64) == nullptr) return;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, 100), [&](int j) {
      const int i = 100 * member.league_rank() + j;
      sum += wide_term(i);
      last = i > last ? i : last;
      small -= 0.5F;
    });
  }
};

// The host too calls what a GPU gets, so that it is tested everywhere.
TEST(WideSums, SeveralResultsOfTeamsAreReducedApartOrByKokkos) {
  SKIP_UNLESS_TEAMS_REDUCE();
  sum_of_eight sum;
  int last = 0;
  fa::exact_sum<float> small;
  const Kokkos::Max<int, Kokkos::HostSpace> highest(last);
  const teams policy(wide_points / 100, Kokkos::AUTO, on_host ? 1 : 4);
  fa::detail::reduce_apart<false>("wide", policy, add_in_teams{}, std::tuple<>(),
                                  fa::detail::as_reducer(sum), highest,
                                  fa::detail::as_reducer(small));
  expect_serial_sum(sum);
  sum = {};
  fa::parallel_reduce("wide", policy, add_in_teams{}, sum, highest, small);
  expect_serial_sum(sum);
  EXPECT_EQ(last, wide_points - 1);
  EXPECT_EQ(small.value(), -0.5F * wide_points);
}

}  // namespace kokkos_test
