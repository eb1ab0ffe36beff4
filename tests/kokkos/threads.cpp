// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Scatters on every kind of host team: other instances, nested regions and threads of the user's.
// Their sums must not depend on knowing how many threads there are, or on their numbers.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <thread>

#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40000
#include <omp.h>

namespace kokkos_test {

using Kokkos::OpenMP;
using HostSum = fa::ScatterSum<double*, OpenMP>;
using host_cells = Kokkos::View<double*, Kokkos::HostSpace>;

// Long enough for threads to be preempted in the middle of an update, even on one core.
constexpr int ones = 6000000;

struct add_one {
  KOKKOS_FUNCTION void operator()(int i, const HostSum::accessor& out) const { out(i % 3) += 1; }
  KOKKOS_FUNCTION void operator()(int i, int, const HostSum::accessor& out) const {
    (*this)(i, out);
  }
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<OpenMP>::member_type& member,
                                  const HostSum::accessor& out) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, ones / 100),
                         [&](int i) { (*this)(i, out); });
  }
};

void expect_sums_on(const OpenMP& instance, const HostSum& target, const host_cells& cells) {
  const auto expect_sum = [&](const char* name, const auto& policy) {
    std::fill_n(cells.data(), 3, 0);
    fa::parallel_scatter(policy, add_one{}, target);
    EXPECT_EQ(cells(0) + cells(1) + cells(2), ones) << name;
  };
  expect_sum("static", Kokkos::RangePolicy<OpenMP>(instance, 0, ones));
  expect_sum("dynamic", Kokkos::RangePolicy<OpenMP, Kokkos::Schedule<Kokkos::Dynamic>>(
                            instance, 0, ones, Kokkos::ChunkSize(1000)));
  expect_sum("MDRange",
             Kokkos::MDRangePolicy<OpenMP, Kokkos::Rank<2>>(instance, {0, 0}, {ones / 100, 100}));
  expect_sum("teams", Kokkos::TeamPolicy<OpenMP>(instance, 100, 1));
}

struct Threads : testing::TestWithParam<int> {
  const int levels_before = omp_get_max_active_levels();
  const host_cells cells{"cells", 3}, other_cells{"other cells", 3};

  Threads() { omp_set_max_active_levels(GetParam()); }
  ~Threads() override { omp_set_max_active_levels(levels_before); }

  static bool may_launch_in_a_region() { return KOKKOS_VERSION < 50100 || GetParam() > 1; }
};
INSTANTIATE_TEST_SUITE_P(ActiveLevels, Threads, testing::Values(1, 2));

TEST_P(Threads, AnInstanceMayHaveMoreThanTheDefault) {
  const OpenMP larger(OpenMP().concurrency() + 3);
  expect_sums_on(larger, HostSum(cells), cells);
  EXPECT_THROW(fa::parallel_scatter(Kokkos::RangePolicy<OpenMP>(larger, 0, 1), add_one{},
                                    HostSum(cells, {fa::scatter_method::plain})),
               std::invalid_argument);
}

TEST_P(Threads, OneTargetServesInstancesOfDifferentSizes) {
  const HostSum target(cells);
  for (const int threads : {2, 5, 1}) expect_sums_on(OpenMP(threads), target, cells);
}

TEST_P(Threads, AKernelMayBeLaunchedInsideARegionOfOne) {
  if (!may_launch_in_a_region()) GTEST_SKIP() << "this Kokkos refuses that without nesting";
  const OpenMP instance(4);
#pragma omp parallel num_threads(1)
  expect_sums_on(instance, HostSum(cells), cells);
}

TEST_P(Threads, PartitionsMayBeDrivenFromARegion) {
  if (!may_launch_in_a_region()) GTEST_SKIP() << "this Kokkos refuses that without nesting";
  const auto parts = Kokkos::Experimental::partition_space(OpenMP(8), std::vector<int>{1, 1});
#pragma omp parallel num_threads(2)
  {
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    const host_cells& own = thread == 0 ? cells : other_cells;
    expect_sums_on(parts[thread], HostSum(own), own);
  }
}

TEST_P(Threads, TwoInstancesMayShareATargetUnderSystemScope) {
  using Shared = fa::ScatterSum<double*, OpenMP, fa::policy<fa::system_scope>>;
  const Shared target(cells);
  const auto scatter_on = [&](const OpenMP& instance) {
    for (int round = 0; round < 100; ++round) {
      fa::parallel_scatter(
          Kokkos::RangePolicy<OpenMP>(instance, 0, 3000),
          [](int i, const Shared::accessor& out) { out(i % 3) += 1; }, target);
    }
  };
  const OpenMP first(2), second(3);
  std::thread other(scatter_on, second);
  scatter_on(first);
  other.join();
  EXPECT_EQ(download(cells), std::vector<double>(3, 200000));
}

using host_scatter = fa::ScatterView<double*, Kokkos::LayoutRight, OpenMP>;

void add_ones_on(const OpenMP& instance, const host_scatter& scatter) {
  Kokkos::parallel_for(Kokkos::RangePolicy<OpenMP>(instance, 0, ones),
                       [&](int i) { scatter.access()(i % 3) += 1; });
}

// Kokkos' own ScatterView would overrun its copies, or give two threads the same one.
TEST_P(Threads, AScatterViewServesThreadsThatItDidNotExpect) {
  host_scatter scatter(OpenMP(1), cells);
  for (int round = 1; round <= 2; ++round) {
    std::thread other(add_ones_on, OpenMP(3), scatter);
    add_ones_on(OpenMP(4), scatter);
    other.join();
    fa::contribute(cells, scatter);
    scatter.reset();
    EXPECT_EQ(download(cells), std::vector<double>(3, round * 2 * ones / 3));
  }
}

TEST_P(Threads, AKernelMayNotCaptureAThreadsAccessor) {
  const host_scatter scatter(OpenMP(2), cells);
  const auto access = scatter.access();
  EXPECT_DEATH(
      Kokkos::parallel_for(Kokkos::RangePolicy<OpenMP>(0, 9), [=](int) { access(0) += 1; }),
      "call access.. inside");
}

TEST_P(Threads, AKeptTargetFollowsItsInput) {
  constexpr int size = 1 << 20, calls = size / 8;
  const host_cells many("many", size);
  const HostSum target(many);
  const auto scatter_with = [&, instance = OpenMP(4)](int step) {
    return fa::parallel_scatter(
        Kokkos::RangePolicy<OpenMP>(instance, 0, calls),
        [=](int i, const HostSum::accessor& out) { out(i * step % size) += 1; }, target);
  };
  constexpr int banded = 1, everywhere = 521;
  EXPECT_EQ(scatter_with(banded), fa::scatter_method::private_pages);
  EXPECT_EQ(scatter_with(banded), fa::scatter_method::private_copies);
  EXPECT_EQ(scatter_with(everywhere), fa::scatter_method::private_copies);
  EXPECT_EQ(scatter_with(everywhere), fa::scatter_method::private_pages);
  std::vector<double> expected(size);
  for (std::size_t i = 0; i < calls; ++i) expected[i] += 2, expected[i * everywhere % size] += 2;
  EXPECT_TRUE(same_bits(download(many), expected));
}

}  // namespace kokkos_test
#else
TEST(Threads, OnOpenMPInstances) { GTEST_SKIP() << "needs Kokkos 4 with OpenMP"; }
#endif
