// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The memory that host scatters take, and what they do when there is none.

#include "gpu_runtime.hpp"
#include "kokkos/allocator.hpp"
#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>
#include <tuple>
#include <vector>

namespace kokkos_test {

using fa::scatter_method;
using host = Kokkos::DefaultHostExecutionSpace;
using Sum = fa::ScatterSum<double* [3], host>;
using rows_view = Kokkos::View<double* [3], host>;
using duplicated =
    fa::ScatterView<double* [3], rows_view::array_layout, host, Kokkos::Experimental::ScatterSum,
                    Kokkos::Experimental::ScatterDuplicated>;

constexpr int rows = 300000;
constexpr std::size_t target_bytes = rows * 3 * sizeof(double);
constexpr std::size_t bookkeeping_bytes = 4096;  // Labels, and a list of the threads.

// Each call adds to its own row and to one nearby, as on a mesh.
struct banded {
  template <class Out>
  KOKKOS_FUNCTION void operator()(int i, const Out& out) const {
    for (int c = 0; c < 3; ++c) out(i, c) += 1, out((i + 500) % rows, c) += c;
  }
};

// From a line such as "VmSize: 120 kB".
std::size_t bytes_in(const char* path, const std::string& name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.rfind(name, 0) == 0) return 1024 * std::stoul(line.substr(name.size()));
  }
  ADD_FAILURE() << "no " << name << " in " << path;
  return 0;
}

std::size_t resident_bytes() { return bytes_in("/proc/self/smaps_rollup", "Anonymous:"); }

// The bytes of private cells that Kokkos Tools has been told of.
std::atomic<std::int64_t> shown_bytes{0};
std::atomic<const void*> last_shown{nullptr};

template <int Sign>
void count_shown(Kokkos_Profiling_SpaceHandle /*space*/, const char* label, const void* data,
                 std::uint64_t bytes) {
  if (std::strcmp(label, "floatomic::scatter::cells") != 0) return;
  shown_bytes += Sign * static_cast<std::int64_t>(bytes);
  last_shown = data;
}

long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

void empty_pool() { fa::detail::pooled_copies.free_all(); }

// While it lives, `new` and the address space each have so many bytes left.
class scarcity {
 public:
  explicit scarcity(std::size_t left) {
    getrlimit(RLIMIT_AS, &before_);
    const rlimit lower{bytes_in("/proc/self/status", "VmSize:") + left + (1 << 20),
                       before_.rlim_max};
    setrlimit(RLIMIT_AS, &lower);
    allocator::limit = allocator::allocated_bytes + left;
  }
  ~scarcity() {
    allocator::limit = SIZE_MAX;
    setrlimit(RLIMIT_AS, &before_);
  }

 private:
  rlimit before_{};
};

struct Memory : testing::Test {
  const rows_view cells{"cells", rows};
  const std::size_t threads = static_cast<std::size_t>(host().concurrency());

  Memory() { empty_pool(); }

  template <class Run>
  static std::size_t bytes_taken_by(Run run) {
    const std::size_t before = allocator::allocated_bytes;
    run();
    return allocator::allocated_bytes - before;
  }

  std::size_t bytes_to_scatter(const Sum& target) const {
    return bytes_taken_by([&] { fa::parallel_scatter(rows, banded{}, target); });
  }

  static void fill(const duplicated& scatter, int first = 0, int end = rows) {
    Kokkos::parallel_for(Kokkos::RangePolicy<host>(first, end),
                         [&](int i) { banded{}(i, scatter.access()); });
  }

  void expect_rounds(int rounds) const {
    int wrong = 0;
    for (int i = 0; i < rows; ++i) {
      for (int c = 0; c < 3; ++c) wrong += cells(i, c) == rounds * (1 + c) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0);
  }
};

TEST_F(Memory, AtomicsAllocateNoCells) {
  EXPECT_LE(bytes_to_scatter(Sum(cells, {scatter_method::atomics})), bookkeeping_bytes);
}

TEST_F(Memory, AKeptTargetAllocatesOnlyOnce) {
  for (const auto method : {scatter_method::private_copies, scatter_method::private_pages}) {
    empty_pool();
    const Sum target(cells, {method, SIZE_MAX});
    const std::size_t at_first = resident_bytes();
    bytes_to_scatter(target);
    const std::size_t after_one = resident_bytes();
    EXPECT_GT(after_one, at_first + target_bytes / 2);
    EXPECT_LE(bytes_to_scatter(target), bookkeeping_bytes);
    EXPECT_LE(resident_bytes(), after_one + target_bytes / 10);
  }
  expect_rounds(4);
}

TEST_F(Memory, PagesGrowWithWhatIsTouchedAndNotWithTheThreads) {
  const std::size_t before = resident_bytes();
  const Sum target(cells, {scatter_method::private_pages, SIZE_MAX});
  bytes_to_scatter(target);
  EXPECT_LE(resident_bytes(), before + target_bytes + target_bytes / 4);
  expect_rounds(1);
}

TEST_F(Memory, WholeCopiesOccupyOnlyWhatIsTouched) {
  const std::size_t most = target_bytes + target_bytes / 4;
  std::size_t before = resident_bytes();
  const Sum target(cells, {scatter_method::private_copies, SIZE_MAX});
  bytes_to_scatter(target);
  EXPECT_LE(resident_bytes(), before + most);

  before = resident_bytes();
  const duplicated scatter(cells);
  fill(scatter);
  fa::contribute(cells, scatter);
  EXPECT_LE(resident_bytes(), before + most);
  expect_rounds(2);
}

TEST_F(Memory, PagesThatADriftingBandHasLeftAreGivenBack) {
  constexpr int steps = 60, band = rows / steps;
  const std::size_t before = resident_bytes();
  duplicated scatter(cells);
  for (int step = 0; step < steps; ++step) {
    scatter.reset();
    fill(scatter, step * band, (step + 1) * band);
    fa::contribute(cells, scatter);
  }
  EXPECT_LE(resident_bytes(), before + target_bytes / 2);
  expect_rounds(1);
}

TEST_F(Memory, AGivenBoundHolds) {
  const std::size_t before = resident_bytes();
  const Sum target(cells, {scatter_method::private_pages, target_bytes / 2});
  bytes_to_scatter(target);
  EXPECT_LE(resident_bytes(), before + target_bytes / 2);
  expect_rounds(1);
}

TEST_F(Memory, ScattersLoseNothingWhenItRunsOut) {
  int rounds = 0, fallbacks = 0;
  for (const auto method : {scatter_method::private_copies, scatter_method::private_pages}) {
    for (const std::size_t left :
         {bookkeeping_bytes, 16 * bookkeeping_bytes, target_bytes / 2, target_bytes * 3 / 2}) {
      empty_pool();
      const Sum target(cells, {method, SIZE_MAX});
      {
        const scarcity limited(left);
        fallbacks += fa::parallel_scatter(rows, banded{}, target) != method ? 1 : 0;
      }
      expect_rounds(++rounds);
    }
  }
  EXPECT_GT(fallbacks, 0);
}

TEST_F(Memory, AScatterViewThrowsWhenItIsMadeOrNever) {
  {
    const scarcity limited(target_bytes / 2);
    EXPECT_THROW(duplicated{cells}, std::bad_alloc);
  }
  duplicated scatter(cells);
  for (int round = 1; round <= 2; ++round) {
    {
      const scarcity limited(bookkeeping_bytes / 8);
      fill(scatter);
    }
    expect_rounds(round - 1);
    {
      const scarcity limited(bookkeeping_bytes);
      fa::contribute(cells, scatter);
    }
    expect_rounds(round);
    scatter.reset();
  }
}

TEST_F(Memory, AScatterViewMadeAnewOrResizedTouchesNoNewPages) {
  duplicated resized(cells);
  const auto run_steps = [&](int first_spare_rows) {
    for (int spare_rows = first_spare_rows; spare_rows < first_spare_rows + 4; ++spare_rows) {
      const duplicated anew("anew", rows + spare_rows);
      resized.resize(rows + spare_rows);
      resized.reset();
      for (const duplicated& scatter : {anew, resized})
        fill(scatter), fa::contribute(cells, scatter);
    }
  };
  run_steps(1), run_steps(5);
  const long before = page_faults();
  run_steps(9);
  EXPECT_LT(page_faults() - before, static_cast<long>(target_bytes / (64 << 10)));
  expect_rounds(24);
}

TEST_F(Memory, ToolsSeeTheCopiesAndThePoolIsBounded) {
  const auto all_copies = static_cast<std::int64_t>(threads * target_bytes);
  fill(duplicated(cells));
  EXPECT_GE(shown_bytes, all_copies);
  EXPECT_LE(shown_bytes, all_copies * 5 / 4);

  std::vector<duplicated> many;
  many.reserve(100);
  for (int i = 0; i < 100; ++i) many.emplace_back(cells);
  many.clear();
  EXPECT_LE(shown_bytes, 16 * all_copies * 5 / 4);

  for (int i = 0; i < 100; ++i) duplicated("much smaller", 10);
  EXPECT_LT(shown_bytes, all_copies / 100);
}

TEST_F(Memory, ThePoolKeepsNoCopiesThatOccupyMoreThanItsBound) {
  constexpr int far_apart = 5000;
  const auto touch = [&](int count) {
    const duplicated large("large", 2 * far_apart * count);
    Kokkos::parallel_for(Kokkos::RangePolicy<host>(0, static_cast<int>(threads)), [&](int) {
      for (int i = 0; i < count; ++i) large.access()(2 * far_apart * i, 0) += 1;
    });
  };
  touch(1500);  // Spread over 360 MB of each copy.
  EXPECT_EQ(shown_bytes, 0);
  touch(500);
  EXPECT_GT(shown_bytes, 0);
}

TEST_F(Memory, ThePoolMakesRoomWhenMemoryIsShort) {
  fill(duplicated("too large to fit", 4 * rows));
  const scarcity limited(target_bytes / 2);
  const duplicated scatter(cells);
  fill(scatter);
  fa::contribute(cells, scatter);
  expect_rounds(1);
}

TEST_F(Memory, ThePoolMakesRoomForTheOtherArraysOfAReproducibleScatterView) {
  using reproducible =
      fa::ScatterView<double* [3], rows_view::array_layout, host, fa::ScatterReproducible>;
  fill(duplicated("too large to fit", 20 * rows));
  // The copies take four words a cell, with room to grow. Eleven more are shared.
  const scarcity limited(threads * target_bytes * 5);
  EXPECT_NO_THROW(reproducible{cells});
}

TEST_F(Memory, ALongRowThatGotOnlyZerosIsGivenBack) {
  constexpr int length = 3 * rows;
  const std::size_t before = resident_bytes();
  fa::ScatterView<double**, Kokkos::LayoutRight, host, Kokkos::Experimental::ScatterSum,
                  Kokkos::Experimental::ScatterDuplicated>
      scatter("row", 1, length);
  Kokkos::parallel_for(Kokkos::RangePolicy<host>(0, length),
                       [&](int i) { scatter.access()(0, i) += 0; });
  for (int step = 0; step < 10; ++step) scatter.reset();
  EXPECT_LE(resident_bytes(), before + target_bytes / 4);
}

// The threads of an instance need no cores to take memory.
std::vector<host> instances() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40000
  return {host(16), host(128)};
#else
  return {host()};
#endif
}

TEST_F(Memory, ASmallScatterViewTakesLittleMoreThanACacheLinePairForEachThread) {
  using small =
      fa::ScatterView<double*, Kokkos::LayoutRight, host, Kokkos::Experimental::ScatterSum,
                      Kokkos::Experimental::ScatterDuplicated>;
  const Kokkos::View<double*, host> patch("patch", 8);
  for (const host& instance : instances()) {
    const auto count = static_cast<std::size_t>(fa::detail::count_threads(instance).expected);
    EXPECT_LE(bytes_taken_by([&] { small(instance, patch); }), 128 * count + 1400);
  }
}

// `point(i)` gives the indices of one update.
template <class Point>
void expect_memory_to_follow(const host& instance, const Kokkos::View<double***, host>& grid,
                             int count, Point point) {
  const Kokkos::RangePolicy<host> range(instance, 0, count);
  const auto threads = static_cast<std::size_t>(fa::detail::count_threads(instance).expected);
  Kokkos::parallel_for(range, [](int) {});  // Starts the threads.
  empty_pool();
  const std::size_t before = resident_bytes();
  fa::ScatterView<double***, Kokkos::LayoutRight, host, Kokkos::Experimental::ScatterSum,
                  Kokkos::Experimental::ScatterDuplicated>
      scatter(instance, grid);
  for (int step = 0; step < 3; ++step) {
    scatter.reset(instance);
    Kokkos::parallel_for(range, [&](int i) { std::apply(scatter.access(), point(i)) += 1; });
    fa::contribute(instance, grid, scatter);
  }
  const std::size_t touched = static_cast<std::size_t>(count) * sizeof(double);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  EXPECT_LE(resident_bytes(), before + 4 * touched / 3 + (grid.extent(0) + 8 * threads) * 2 * page);
  EXPECT_EQ(std::apply(grid, point(count - 1)), 3);
  Kokkos::deep_copy(grid, 0);
}

TEST_F(Memory, FollowsTheTouchedCellsOfAnyShapeOnAnyNumberOfThreads) {
  const Kokkos::View<double***, host> line("line", 1, 1, 2000000), cube("cube", 128, 128, 128);
  Kokkos::deep_copy(line, 1), Kokkos::deep_copy(line, 0);
  Kokkos::deep_copy(cube, 1), Kokkos::deep_copy(cube, 0);
  for (const host& instance : instances()) {
    expect_memory_to_follow(instance, line, 2000000, [](int i) { return std::tuple(0, 0, i); });
    expect_memory_to_follow(instance, cube, 128 * 128,
                            [](int i) { return std::tuple(i / 128, 0, i % 128); });
  }
}

// Whatever the system's setting, the flags of a mapping say which pages it may have.
TEST_F(Memory, OnlyLongRunsOfTouchedCellsMayHaveHugePages) {
  if (!std::ifstream("/sys/kernel/mm/transparent_hugepage/enabled"))
    GTEST_SKIP() << "this system has no transparent huge pages";
  // Of the mapping that holds the middle of the first copy, which is this thread's.
  const auto has_flag = [](const char* flag) {
    const auto middle = reinterpret_cast<std::uintptr_t>(last_shown.load()) + target_bytes / 2;
    std::ifstream file("/proc/self/smaps");
    std::uintptr_t end = 0;
    for (std::string line; std::getline(file, line);) {
      if (line.find('-') < line.find(' '))
        end = std::stoul(line.substr(line.find('-') + 1), nullptr, 16);
      if (end > middle && line.rfind("VmFlags:", 0) == 0)
        return line.find(flag) != std::string::npos;
    }
    return false;
  };
  duplicated scatter(cells);
  for (int i = 0; i < rows; i += 1000) banded{}(i, scatter.access());
  scatter.reset();
  EXPECT_TRUE(has_flag(" nh"));
  for (int step = 1; step <= 3; ++step) {
    for (int i = 0; i < rows; ++i) banded{}(i, scatter.access());
    fa::contribute(cells, scatter);
    scatter.reset();
    EXPECT_TRUE(has_flag(" hg"));
    expect_rounds(step);
  }
}

}  // namespace kokkos_test

int main(int argc, char** argv) {
#if defined(HAS_GPU_RUNTIME)
  if (!gpu::is_present()) return std::puts("Skipped: no GPU is present."), 77;
#endif
#if defined(KOKKOS_ENABLE_OPENMP)
  // The allowances here are for a few threads. Tests of many name their own instances.
  omp_set_num_threads(std::min(omp_get_max_threads(), 8));
#endif
  Kokkos::initialize();
  Kokkos::Tools::Experimental::set_allocate_data_callback(kokkos_test::count_shown<1>);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(kokkos_test::count_shown<-1>);
  testing::InitGoogleTest(&argc, argv);
  const int failed = RUN_ALL_TESTS();
  {
    const kokkos_test::duplicated left_to_the_pool("cells", 10);
  }
  Kokkos::finalize();
  if (kokkos_test::shown_bytes != 0) return std::puts("Kokkos::finalize left copies behind."), 1;
  return failed;
}
