// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Scatters on every kind of host team: other instances, nested regions and threads of the user's.
// Their sums must not depend on knowing how many threads there are, or on their numbers.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <atomic>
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

template <class Op>
void add_ones_through_a_captured_accessor(const host_cells& cells) {
  const OpenMP instance(3);
  const fa::ScatterView<double*, Kokkos::LayoutRight, OpenMP, Op> scatter(instance, cells);
  const auto access = scatter.access();
  const Kokkos::RangePolicy<OpenMP> range(instance, 0, ones);
  Kokkos::parallel_for(range, [=](int i) { access(i % 3) += 1; });
  Kokkos::parallel_for(range, [&](int i) { access(i % 3) += 1; });
#if defined(KOKKOS_ENABLE_SERIAL)
  const auto by_value = [](auto copy, int i) { copy(i % 3) += 1; };
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Serial>(0, 3), [=](int i) {
    by_value(scatter.access(), i), by_value(access, i);
    access(i) -= 2;
  });
#endif
  fa::contribute(cells, scatter);
}

TEST_P(Threads, AnAccessorServesWhicheverThreadUsesIt) {
  add_ones_through_a_captured_accessor<Kokkos::Experimental::ScatterSum>(cells);
  add_ones_through_a_captured_accessor<fa::ScatterReproducible>(cells);
  EXPECT_EQ(download(cells), std::vector<double>(3, 4 * ones / 3));
}

// Each of two threads runs `step(instance, cells)` many times, which adds 1 to each cell.
template <class Step>
void expect_two_instances_to_lose_nothing(int threads_each, Step step) {
  constexpr int rounds = 150;
  const host_cells shared("shared", 1 << 14);
  const auto run = [&](const OpenMP& instance) {
    for (int round = 0; round < rounds; ++round)
      step(Kokkos::RangePolicy<OpenMP>(instance, 0, 1 << 14), shared);
  };
  const OpenMP first(threads_each), second(threads_each);
  std::thread other(run, second);
  run(first);
  other.join();
  EXPECT_TRUE(same_bits(download(shared), std::vector<double>(shared.size(), 2 * rounds)));
}

TEST(TwoInstances, MayScatterIntoOneView) {
  for (const int threads_each : {1, 2}) {
    expect_two_instances_to_lose_nothing(
        threads_each, [](const auto& range, const host_cells& shared) {
          fa::parallel_scatter(
              range, [](int i, const HostSum::accessor& out) { out(i) += 1; }, HostSum(shared));
        });
  }
}

template <class Op>
void expect_contributions_to_meet() {
  expect_two_instances_to_lose_nothing(1, [](const auto& range, const host_cells& shared) {
    const fa::ScatterView<double*, Kokkos::LayoutRight, OpenMP, Op> scatter(range.space(), shared);
    Kokkos::parallel_for(range, [&](int i) { scatter.access()(i) += 1; });
    fa::contribute(range.space(), shared, scatter);
  });
}

TEST(TwoInstances, MayContributeToOneView) {
  expect_contributions_to_meet<Kokkos::Experimental::ScatterSum>();
  expect_contributions_to_meet<fa::ScatterReproducible>();
}

// The default instance would merge plainly, if it were alone.
TEST(TwoInstances, MayBeTheDefaultOneAndAnother) {
  constexpr int cells = 1 << 14, steps = 200;
  const host_cells sums("sums", cells);
  const auto scatter_on = [&](const OpenMP& instance, fa::scatter_method method) {
    const HostSum target(sums, {method});
    for (int step = 0; step < steps; ++step) {
      fa::parallel_scatter(
          Kokkos::RangePolicy<OpenMP>(instance, 0, cells),
          [](int i, const HostSum::accessor& out) { out(i) += 1; }, target);
    }
  };
  fa::detail::host_instances = fa::detail::default_instance_only;
  std::thread other(scatter_on, OpenMP(2), fa::scatter_method::atomics);
  scatter_on(OpenMP(), fa::scatter_method::private_copies);
  other.join();
  EXPECT_EQ(download(sums), std::vector<double>(cells, 2 * steps));
}

// The unexpected thread makes the reset free the copies of the others.
TEST(KeptAccessor, StaysGoodAcrossAReset) {
  constexpr int calls = 2000000;
  const host_cells sum("sum", 1);
  fa::ScatterView<double*, Kokkos::LayoutRight, OpenMP> scatter(OpenMP(2), sum);
  const auto kept = scatter.access();
  const auto add_from_another_thread = [&] {
    for (int i = 0; i < calls; ++i) {
      scatter.access()(0) += 1;
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }
  };
  std::thread first([&] {
    scatter.access()(0) += 1;
    std::thread(add_from_another_thread).join();
  });
  first.join();
  scatter.reset();
  std::thread(add_from_another_thread).join();
  std::thread second(add_from_another_thread);
  for (int i = 0; i < calls; ++i) {
    kept(0) += 1;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  second.join();
  fa::contribute(sum, scatter);
  EXPECT_EQ(sum(0), 3.0 * calls);
}

TEST_P(Threads, AKeptTargetTriesAtomicsWhereCopiesAreCostly) {
  using method = fa::scatter_method;
  constexpr int size = 1 << 20, calls = size / 2;
  for (const int reached : {size, 1000}) {
    const host_cells many("many", size);
    const HostSum target(many);
    const auto scatter = [&, instance = OpenMP(6)] {
      return fa::parallel_scatter(
          Kokkos::RangePolicy<OpenMP>(instance, 0, calls),
          [=](int i, const HostSum::accessor& out) { out(i * 521 % reached) += 1; }, target);
    };
    EXPECT_EQ(scatter(), method::private_copies);
    EXPECT_EQ(scatter(), method::private_copies);
    EXPECT_EQ(scatter(), reached == size ? method::atomics : method::private_copies);
    scatter();
    std::vector<double> expected(size);
    for (int i = 0; i < calls; ++i) expected[static_cast<std::size_t>(i * 521 % reached)] += 4;
    EXPECT_TRUE(same_bits(download(many), expected));
  }
}

}  // namespace kokkos_test
#else
TEST(Threads, OnOpenMPInstances) { GTEST_SKIP() << "needs Kokkos 4 with OpenMP"; }
#endif
