// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The memory that host scatters take, and what they do when there is none.

#include "gpu_runtime.hpp"
#include "kokkos/allocator.hpp"
#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <cstdint>
#include <cstdio>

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

struct Memory : testing::Test {
  const rows_view cells{"cells", rows};
  const std::size_t threads = static_cast<std::size_t>(host().concurrency());

  ~Memory() override { allocator::limit = SIZE_MAX; }

  template <class Run>
  static std::size_t bytes_taken_by(Run run) {
    const std::size_t before = allocator::allocated_bytes;
    run();
    return allocator::allocated_bytes - before;
  }

  std::size_t bytes_to_scatter(const Sum& target) const {
    return bytes_taken_by([&] { fa::parallel_scatter(rows, banded{}, target); });
  }

  static std::size_t bytes_to_fill(const duplicated& scatter) {
    return bytes_taken_by([&] {
      Kokkos::parallel_for(Kokkos::RangePolicy<host>(0, rows),
                           [&](int i) { banded{}(i, scatter.access()); });
    });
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
    EXPECT_GE(bytes_to_scatter(target), target_bytes);
    EXPECT_LE(bytes_to_scatter(target), bookkeeping_bytes);
  }
  expect_rounds(4);
}

TEST_F(Memory, PagesGrowWithWhatIsTouchedAndNotWithTheThreads) {
  const std::size_t most = target_bytes + (threads + 1) * (target_bytes / 50);
  EXPECT_LE(bytes_to_scatter(Sum(cells, {scatter_method::private_pages})), most);
  duplicated scatter(cells);
  EXPECT_LE(bytes_to_fill(scatter), std::max(most, 2 * target_bytes + bookkeeping_bytes));
  scatter.reset();
  EXPECT_LE(bytes_to_fill(scatter), bookkeeping_bytes);
  fa::contribute(cells, scatter);
  expect_rounds(2);
}

TEST_F(Memory, AGivenBoundHoldsInTheMiddleOfAKernel) {
  constexpr std::size_t bound = target_bytes / 2, fixed_bytes = 48 << 10;
  const std::size_t taken = bytes_to_scatter(Sum(cells, {scatter_method::private_pages, bound}));
  EXPECT_LE(taken, bound + fixed_bytes);
  EXPECT_GE(taken, bound / 2);
  expect_rounds(1);
}

TEST_F(Memory, ScattersLoseNothingWhenItRunsOut) {
  int rounds = 0, refusals = 0;
  for (const auto method : {scatter_method::private_copies, scatter_method::private_pages}) {
    for (const std::size_t left :
         {bookkeeping_bytes, 16 * bookkeeping_bytes, target_bytes / 2, target_bytes * 3 / 2}) {
      const Sum target(cells, {method, SIZE_MAX});
      allocator::limit = allocator::allocated_bytes + left;
      try {
        bytes_to_scatter(target);
        ++rounds;
      } catch (const std::bad_alloc&) {
        ++refusals;
      }
      allocator::limit = SIZE_MAX;
      expect_rounds(rounds);
    }
  }
  EXPECT_GT(rounds, 0);
  EXPECT_GT(refusals, 0);
}

TEST_F(Memory, AScatterViewLosesNothingWhenItRunsOut) {
  int rounds = 0;
  for (const std::size_t left : {bookkeeping_bytes / 8, target_bytes / 2}) {
    duplicated scatter(cells);
    for (int step = 0; step < 2; ++step) {
      scatter.reset();
      allocator::limit = allocator::allocated_bytes + left;
      bytes_to_fill(scatter);
      allocator::limit = SIZE_MAX;
      expect_rounds(rounds);
      fa::contribute(cells, scatter);
      expect_rounds(++rounds);
    }
  }
}

}  // namespace kokkos_test

int main(int argc, char** argv) {
#if defined(GPU_API)
  if (!gpu::is_present()) return std::puts("Skipped: no GPU is present."), 77;
#endif
  const Kokkos::ScopeGuard kokkos;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
