// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// A scatter gets the same results whichever scatter or thread had its copies before.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <future>
#include <random>
#include <set>
#include <thread>

namespace kokkos_test {

namespace ke = Kokkos::Experimental;

// Twice it updates a few runs of rows, and contributes or not. Says whether the View is right.
template <class Op, class T, class Layout = Kokkos::LayoutRight>
bool use_a_new_scatter_view(const host_space& instance, std::mt19937& random) {
  const auto below = [&](std::size_t limit) { return random() % limit; };
  // Sizes close enough to share copies, on either side of where those become sparse.
  const std::size_t cells = (below(4) == 0 ? 230000 : 3000) * (8 + below(4)) / 8;
  // Rows within a piece, over several, on either side of long, and as long as can be.
  const std::size_t lengths[] = {1 + below(5), 1 + below(150), 505 + below(15),
                                 cells / (1 + below(3))};
  const std::size_t columns = lengths[below(4)], rows = cells / columns;

  using view_type = Kokkos::View<T**, Layout, host_space>;
  std::vector<T> found(rows * columns, 1), expected = found, given(found.size());
  const view_type view(found.data(), rows, columns), serial(given.data(), rows, columns);
  const fa::ScatterView<T**, Layout, host_space, Op, ke::ScatterDuplicated> scatter(instance, view);
  const auto combine = [](T& cell, T term) {
    cell = std::is_same_v<Op, ke::ScatterMax> ? std::max(cell, term) : cell + term;
  };
  for (int kernel = 0; kernel < 2; ++kernel) {
    const std::size_t calls = below(600), start = below(cells);
    const std::size_t step = below(2) == 0 ? 1 : below(rows);
    const auto row_of = [&](std::size_t i) { return (start + i * step) % rows; };
    const auto column_of = [&](std::size_t i) { return (start + i * 7) % columns; };
    Kokkos::parallel_for(Kokkos::RangePolicy<host_space>(instance, 0, calls), [&](std::size_t i) {
      scatter.access()(row_of(i), column_of(i)).update(static_cast<T>(i));
    });
    for (std::size_t i = 0; i < calls; ++i)
      combine(serial(row_of(i), column_of(i)), static_cast<T>(i));
    if (below(3) == 0) continue;
    fa::contribute(instance, view, scatter);
    for (std::size_t i = 0; i < given.size(); ++i) combine(expected[i], given[i]);
  }
  return found == expected;
}

void expect_nothing_to_be_inherited(const host_space& instance, unsigned seed) {
  // They have cells of one size, with different bits when they are empty.
  const auto kinds = {use_a_new_scatter_view<ke::ScatterSum, double>,
                      use_a_new_scatter_view<ke::ScatterMax, double>,
                      use_a_new_scatter_view<ke::ScatterSum, std::int64_t>,
                      use_a_new_scatter_view<ke::ScatterSum, double, Kokkos::LayoutLeft>};
  std::mt19937 random(seed);
  for (int round = 0; round < 300; ++round)
    ASSERT_TRUE(kinds.begin()[random() % kinds.size()](instance, random)) << "round " << round;
}

TEST(Pool, PassesNoUpdateOn) { expect_nothing_to_be_inherited(host_space(), 1); }

TEST(Pool, ServesSeveralHostThreads) {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40000
  std::thread second(expect_nothing_to_be_inherited, host_space(2), 2);
  expect_nothing_to_be_inherited(host_space(2), 3);
  second.join();
#else
  GTEST_SKIP() << "needs Kokkos 4 with OpenMP";
#endif
}

// Compilers look up a thread's copy once for a whole function, even across a reset.
TEST(Copies, StayWithAThreadForAsLongAsItLives) {
  using fa::detail::thread_copies;
  thread_copies copies({sizeof(double), nullptr, false}, 1, 1);
  copies.serve(host_space(), 1, 1);
  const auto copy_of_a_new_thread = [&] {
    void* found = nullptr;
    std::thread([&] { found = thread_copies::own_cells(&copies); }).join();
    return found;
  };
  std::promise<void*> first_copy;
  std::promise<void> is_over;
  std::thread lasting([&] {
    first_copy.set_value(thread_copies::own_cells(&copies));
    is_over.get_future().wait();
  });
  void* const taken = first_copy.get_future().get();
  std::set<void*> others;
  for (int step = 0; step < 100; ++step) {
    others.insert(copy_of_a_new_thread());
    copies.clear(host_space(), false);
  }
  EXPECT_EQ(others.count(taken), 0U);
  EXPECT_LT(others.size(), 50U) << "a thread that ends leaves its copy to a later one";
  is_over.set_value();
  lasting.join();
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST(PooledMemory, KeepsASixtyFourthOfALargeGpu) {
  using memory = fa::detail::pooled_memory<Kokkos::Cuda>;
  const Kokkos::Cuda gpu;
  const std::size_t share = gpu.cuda_device_prop().totalGlobalMem / 64;
  if (share < fa::detail::tuning::gpu::launch_memory) GTEST_SKIP() << "this GPU is small";
  const char label = 0;
  for (const std::size_t bytes : {share, share + 1}) {
    memory::idle.free_all();
    memory(gpu, bytes).leave_with(&label);
    EXPECT_EQ(memory(gpu, bytes).contents() == &label, bytes == share);
  }
}
#endif

}  // namespace kokkos_test
