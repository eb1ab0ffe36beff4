// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The memory that host scatters take, and what they do when there is none.

#include "gpu_runtime.hpp"
#include "kokkos/allocator.hpp"
#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>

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
  // Two threads get ordinary memory.
  const std::size_t most = (threads == 2 ? 2 : 1) * target_bytes + target_bytes / 4;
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
  if (threads <= 2) GTEST_SKIP() << "needs more than two threads";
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
    EXPECT_ANY_THROW(duplicated{cells});  // The type is Kokkos' choice.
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

}  // namespace kokkos_test

int main(int argc, char** argv) {
#if defined(HAS_GPU_RUNTIME)
  if (!gpu::is_present()) return std::puts("Skipped: no GPU is present."), 77;
#endif
  const Kokkos::ScopeGuard kokkos;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
