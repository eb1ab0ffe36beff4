// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// floatomic::parallel_for and parallel_reduce beside Kokkos' own. Each kernel also fills a small
// ScatterView, so that a GPU gives it a tile wherever it may.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <algorithm>
#include <atomic>
#include <string>
#include <thread>

#if !defined(KOKKOS_CLASS_LAMBDA)
#define KOKKOS_CLASS_LAMBDA [ =, *this ]  // A Kokkos that was configured for C++14 lacks it.
#endif

namespace kokkos_test::launches {

namespace ke = Kokkos::Experimental;
using counts_view = Kokkos::View<double*>;
using counts_scatter = fa::ScatterView<double*, counts_view::array_layout, space, ke::ScatterSum,
                                       ke::ScatterNonDuplicated, ke::ScatterAtomic>;
constexpr int points = 20000;

struct by_kokkos {
  template <class... Arguments>
  static void each(Arguments&&... arguments) {
    Kokkos::parallel_for(std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments>
  static void reduce(Arguments&&... arguments) {
    Kokkos::parallel_reduce(std::forward<Arguments>(arguments)...);
  }
};

struct by_floatomic {
  template <class... Arguments>
  static void each(Arguments&&... arguments) {
    fa::parallel_for(std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments>
  static void reduce(Arguments&&... arguments) {
    fa::parallel_reduce(std::forward<Arguments>(arguments)...);
  }
};

struct counting {
  counts_scatter counts;

  KOKKOS_FUNCTION void count(std::int64_t i) const { counts.access()((i % 8 + 8) % 8) += 1; }
};

// `run(launch, counting)` gives a result, which must be the expected one under both launches.
template <class Run>
void expect_of_both(double calls, double expected, Run run) {
  const auto outcome = [&](auto launch) {
    const counts_view counts("counts", 8);
    EXPECT_EQ(run(launch, counting{counts_scatter(counts)}), expected);
    Kokkos::fence();
    return download(counts);
  };
  const std::vector<double> ours = outcome(by_floatomic{});
  EXPECT_EQ(ours, outcome(by_kokkos{}));
  double all = 0;
  for (const double count : ours) all += count;
  EXPECT_EQ(all, calls);
}

struct twice {};

struct visit : counting {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { count(i); }
  KOKKOS_FUNCTION void operator()(twice, std::int64_t i) const { count(i), count(i + 1); }
  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t j, std::int64_t k) const {
    count(i + 3 * j + 5 * k);
  }
};

template <class Execution>
void expect_visits(double calls, const Execution& execution) {
  expect_of_both(calls, 0, [&](auto launch, const counting& base) {
    launch.each(execution, visit{base});
    return 0.0;
  });
}

TEST(Launches, VisitEachPointOfAnyRangeOnce) {
  using signed_index = Kokkos::IndexType<int>;
  using box = Kokkos::MDRangePolicy<Kokkos::Rank<3>, signed_index>;
  expect_visits(points, std::size_t{points});
  expect_visits(0, std::size_t{0});
  expect_visits(0, Kokkos::RangePolicy<>(7, 7));
  expect_visits(2 * points, Kokkos::RangePolicy<twice>(3, points + 3));
  expect_visits(points, Kokkos::RangePolicy<signed_index>(-points + 5, 5));
  expect_visits(
      points, Kokkos::RangePolicy<Kokkos::Schedule<Kokkos::Dynamic>>(0, points).set_chunk_size(7));
  expect_visits(points, box({-3, 0, 2}, {17, 50, 22}));
  expect_visits(points, box({-3, 0, 2}, {17, 50, 22}, {4, 4, 2}));
  expect_visits(0, box({0, 0, 0}, {17, 0, 22}));
}

struct sums : counting {
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { count(i), sum += i; }
};

struct two_results : counting {
  KOKKOS_FUNCTION void operator()(int i, double& sum, int& most) const {
    count(i), sum += i, most = i > most ? i : most;
  }
};

constexpr double sum_of_points = points * (points - 1.0) / 2;

TEST(Launches, ReduceIntoVariablesViewsAndReducers) {
  expect_of_both(points, sum_of_points, [](auto launch, const counting& base) {
    double sum = -1;
    launch.reduce("named", std::size_t{points}, sums{base}, sum);
    return sum;
  });
  expect_of_both(0, 0, [](auto launch, const counting& base) {
    double sum = -1;
    launch.reduce(std::size_t{0}, sums{base}, sum);
    return sum;
  });
  expect_of_both(points, sum_of_points, [](auto launch, const counting& base) {
    const Kokkos::View<double> sum("sum");
    launch.reduce(Kokkos::RangePolicy<>(0, points), sums{base}, sum);
    return download(sum)[0];
  });
  expect_of_both(points, sum_of_points + points - 1, [](auto launch, const counting& base) {
    double sum = -1;
    int most = -1;
    launch.reduce("two", Kokkos::RangePolicy<>(0, points), two_results{base}, sum,
                  Kokkos::Max<int>(most));
    return sum + most;
  });
}

// Kokkos 3 joins volatile values.
#if KOKKOS_VERSION < 30700
template <class T>
using joined = volatile T;
#else
template <class T>
using joined = T;
#endif

// The largest index, plus 1000.
struct tagged_largest : counting {
  using value_type = int;

  KOKKOS_FUNCTION void operator()(twice, int i, int& most) const {
    count(i), most = i > most ? i : most;
  }
  KOKKOS_FUNCTION void operator()(twice, int i, const fa::ScatterSum<double*>::accessor& out,
                                  int& most) const {
    out(0) += 1, most = i > most ? i : most;
  }
  KOKKOS_FUNCTION void init(twice, int& most) const { most = -1; }
  KOKKOS_FUNCTION void join(twice, joined<int>& into, const joined<int>& from) const {
    if (from > into) into = +from;
  }
  KOKKOS_FUNCTION void final(twice, int& most) const { most += 1000; }
};

struct three_sums : counting {
  using value_type = double[];
  unsigned value_count = 3;

  KOKKOS_FUNCTION void operator()(int i, double* sum) const { count(i), sum[i % 3] += 1; }
};

struct only_final : counting {
  using value_type = double;

  KOKKOS_FUNCTION void operator()(int /*i*/, double& sum) const { sum += 1; }
  KOKKOS_FUNCTION void final(double& sum) const { counts.access()(0) += sum; }
};

struct sealed final : counting {
  KOKKOS_FUNCTION void operator()(int i, double& sum) const { count(i), sum += i; }
};

TEST(Launches, KeepAFunctorsInitJoinAndFinal) {
  const Kokkos::RangePolicy<twice> range(0, points);
  expect_of_both(points, points + 999, [&](auto launch, const counting& base) {
    int most = 0;
    launch.reduce(range, tagged_largest{base}, most);
    return most;
  });
  expect_of_both(points, (points - 2) / 3.0, [](auto launch, const counting& base) {
    double sum[3] = {};
    launch.reduce(std::size_t{points}, three_sums{base}, sum);
    return sum[2];
  });
  expect_of_both(points, 0, [](auto launch, const counting& base) {
    launch.reduce(std::size_t{points}, only_final{base});
    return 0;
  });
  expect_of_both(points, sum_of_points, [](auto launch, const counting& base) {
    double sum = 0;
    launch.reduce(std::size_t{points}, sealed{base}, sum);
    return sum;
  });

  const counts_view calls("calls", 1);
  int most = 0;
  fa::parallel_scatter(range, tagged_largest{}, fa::ScatterSum<double*>(calls), most);
  EXPECT_EQ(most, points + 999);
  EXPECT_EQ(download(calls)[0], points);
}

struct in_teams : counting {
  KOKKOS_FUNCTION void operator()(const team& member, double& sum) const {
    if (member.team_shmem().get_shmem(1000) == nullptr) return;
    double own = 0;
    fa::parallel_reduce(
        Kokkos::TeamThreadRange(member, 10), [&](int i, double& part) { part += i; }, own);
    fa::parallel_for(Kokkos::TeamThreadRange(member, 10), [&](int i) { count(i); });
    if (member.team_rank() == 0) sum += own;
  }
};

TEST(Launches, RunTeamsWithTheirScratchAndNestedRanges) {
  SKIP_UNLESS_TEAMS_REDUCE();
  expect_of_both(70, 7 * 45, [](auto launch, const counting& base) {
    double sum = 0;
    launch.reduce(teams(7, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(1024)), in_teams{base},
                  sum);
    return sum;
  });
}

// Notes the most threads in a block, and whether the kernel has a tile.
struct looks_at_block : counting {
  Kokkos::View<int*> seen;

  KOKKOS_FUNCTION void operator()(int i, int j = 0) const {
    count(i + j);
#if defined(__CUDA_ARCH__)
    unsigned scratch_bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(scratch_bytes));
    fa::atomic_max(&seen(0), static_cast<int>(blockDim.x * blockDim.y * blockDim.z));
    fa::atomic_max(&seen(1), scratch_bytes > 0 ? 1 : 0);
#endif
  }
};

TEST(Launches, TakeATileOnlyWhereThePolicyLeavesTheBlocksOpen) {
#if defined(KOKKOS_ENABLE_CUDA)
  const auto seen_under = [](const auto& policy) {
    const Kokkos::View<int*> seen("seen", 2);
    fa::parallel_for(policy, looks_at_block{{counts_scatter("counts", 8)}, seen});
    return download(seen);
  };
  using square = Kokkos::MDRangePolicy<Kokkos::Rank<2>>;
  EXPECT_EQ(seen_under(Kokkos::RangePolicy<>(0, points))[1], 1);
  EXPECT_EQ(seen_under(square({0, 0}, {200, 200}))[1], 1);
  EXPECT_EQ(seen_under(square({0, 0}, {200, 200}, {8, 8})), (std::vector<int>{64, 0}));
  EXPECT_LE(seen_under(Kokkos::RangePolicy<Kokkos::LaunchBounds<64, 1>>(0, points))[0], 64);
#else
  GTEST_SKIP() << "needs CUDA";
#endif
}

// More ScatterViews than a block has tiles, as in a large application: one that is unallocated,
// copies of one, and several types.
struct many_scatters {
  counts_scatter unallocated, first, copy_of_first;
  fa::ScatterView<int*> integers;
  fa::ScatterView<float* [3]> rows;
  fa::ScatterView<Kokkos::complex<double>*> phases;
  fa::ScatterView<std::int64_t*> fifth;

  void run() const {
    fa::parallel_for(
        points, KOKKOS_CLASS_LAMBDA(int i) {
          static_cast<void>(unallocated.access());
          first.access()(i % 2) += 1;
          copy_of_first.access()(0) -= 2;
          integers.access()(i % 2) -= 3;
          const auto row = rows.access();
          for (int c = 0; c < 3; ++c) row(0, c) += static_cast<float>(c);
          phases.access()(1) += Kokkos::complex<double>(1, -1);
          fifth.access()(0)++;
        });
  }
};

TEST(Launches, FindTheScatterViewsOfAClass) {
  const counts_view doubles("doubles", 2);
  const Kokkos::View<int*> integers("integers", 2);
  const Kokkos::View<float* [3]> rows("rows", 1);
  const Kokkos::View<Kokkos::complex<double>*> phases("phases", 2);
  const Kokkos::View<std::int64_t*> fifth("fifth", 1);
  const many_scatters all{{}, doubles, doubles, integers, rows, phases, fifth};
  all.run();
  fa::contribute(integers, all.integers);
  fa::contribute(rows, all.rows);
  fa::contribute(phases, all.phases);
  fa::contribute(fifth, all.fifth);
  EXPECT_EQ(download(doubles), (std::vector<double>{-1.5 * points, points / 2.0}));
  EXPECT_EQ(download(integers), std::vector<int>(2, -3 * points / 2));
  EXPECT_EQ(download(rows), (std::vector<float>{0, points, 2 * points}));
  EXPECT_EQ(download(phases)[1], Kokkos::complex<double>(points, -points));
  EXPECT_EQ(download(fifth)[0], points);
}

#if KOKKOS_VERSION >= 40300
// They share one kernel, and so its timings.
TEST(Launches, MayComeFromSeveralHostThreadsOnTheirInstances) {
  if (space().concurrency() < 2) GTEST_SKIP() << "needs two threads";
  constexpr int steps = 20, calls = 1 << 17;
  const Kokkos::View<double*> counts("counts", 100000);
  Kokkos::fence();
  std::vector<std::thread> threads;
  for (const space& instance : ke::partition_space(space(), std::vector<int>{1, 1})) {
    threads.emplace_back([instance, &counts] {
      for (int step = 0; step < steps; ++step) {
        fa::parallel_for(Kokkos::RangePolicy<>(instance, 0, calls),
                         visit{{counts_scatter(counts)}});
        instance.fence();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(download(counts)[7], 2.0 * steps * calls / 8);
}

// On the host, whichever comes first has to add the last terms to the threads' copies.
TEST(Launches, TwoInstancesMayReadOneReproducibleSumAtOnce) {
  if (!on_host || space().concurrency() < 2) GTEST_SKIP() << "needs two host threads";
  constexpr int terms = 200, cells = terms << 10;
  const Kokkos::View<double*> origin("origin", cells);
  const auto instances = ke::partition_space(space(), std::vector<int>{1, 1});
  for (int round = 0; round < 100; ++round) {
    const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(origin);
    // The cells that are read first are added last.
    for (int i = terms; i-- > 0;) sums.access()((i << 10) + round) += 1;
    const Kokkos::View<double*> read[] = {Kokkos::View<double*>("first", cells),
                                          Kokkos::View<double*>("second", cells)};
    std::atomic<int> ready{0};
    const auto contribute = [&](std::size_t which) {
      for (++ready; ready < 2;) std::this_thread::yield();
      fa::contribute(instances[which], read[which], sums);
    };
    std::thread first(contribute, 0), second(contribute, 1);
    first.join();
    second.join();
    for (const auto& view : read) {
      const std::vector<double> found = download(view);
      ASSERT_EQ(std::count(found.begin(), found.end(), 1.0), terms) << "in round " << round;
    }
  }
}

std::vector<std::string> labels;

TEST(Launches, KeepTheirLabelsInKokkosTools) {
  namespace tools = Kokkos::Tools::Experimental;
  const counting base{counts_scatter("counts", 8)};
  const auto note = [](const char* name, std::uint32_t, std::uint64_t*) {
    if (std::string(name).rfind("floatomic::", 0) != 0) labels.emplace_back(name);
  };
  tools::set_begin_parallel_for_callback(note);
  tools::set_begin_parallel_reduce_callback(note);
  double sum = 0;
  fa::parallel_for("deposit", points, visit{base});
  fa::parallel_reduce("energy", points, sums{base}, sum);
  tools::set_callbacks({});
  EXPECT_EQ(labels, (std::vector<std::string>{"deposit", "energy"}));
}
#else
TEST(Launches, InstancesAndTools) { GTEST_SKIP() << "needs Kokkos 4.3"; }
#endif

// Argument-dependent lookup finds both namespaces here, and must take Kokkos' function.
TEST(Launches, ABareCallStaysKokkos) {
  using Kokkos::parallel_reduce;
  double sum = 0;
  parallel_reduce(Kokkos::RangePolicy<>(0, points), sums{{counts_scatter("counts", 8)}},
                  fa::Sum<double>(sum));
  EXPECT_EQ(sum, sum_of_points);
}

}  // namespace kokkos_test::launches
