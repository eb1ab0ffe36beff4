// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// What a policy given to a scatter target promises, by whatever method the scatter runs.

#include "kokkos/support.hpp"

#include <atomic>
#include <cfenv>
#include <cstdint>
#include <thread>

namespace kokkos_test {

using fa::scatter_method;
using host_cells = Kokkos::View<double*, Kokkos::HostSpace>;

template <class Target>
struct add_to_each {
  typename Target::value_type x;
  int cells = 1;

  KOKKOS_FUNCTION void operator()(int i, const typename Target::accessor& out) const {
    out(i % cells).update(x);
  }
};

// 2^53 absorbs each 1 that is added by itself, but not two of them added together first.
template <class Option>
void expect_one_update_for_each_call() {
  using Sum = fa::ScatterSum<double*, space, fa::policy<Option>>;
  for (const scatter_method method : {scatter_method::automatic, scatter_method::private_copies}) {
    const auto cell = upload<double>({0x1p53});
    fa::parallel_scatter(100000, add_to_each<Sum>{1}, Sum(cell, {method}));
    EXPECT_EQ(download(cell)[0], 0x1p53);
  }
}

TEST(TargetPolicy, DirectAndOrderedUpdatesAreNotGatheredFirst) {
  expect_one_update_for_each_call<fa::direct>();
  expect_one_update_for_each_call<fa::seq_cst>();
}

// The promise is about the user's own calls, and the library's blocks are not bound by it.
KERNEL_TEST(TargetPolicy, ANarrowScopeDoesNotGovernTheMerge) {
  using Sum = fa::ScatterSum<double*, space, fa::policy<fa::thread_scope>>;
  const Kokkos::View<double*> cells("cells", 1000);
  fa::parallel_scatter(
      1000000,
      KOKKOS_LAMBDA(int i, const Sum::accessor& out) {
        if (i % 1000 == 0) out(i / 1000) += 1;
      },
      Sum(cells, {scatter_method::private_copies}));
  EXPECT_EQ(download(cells), std::vector<double>(1000, 1));
}

// Runs `scatter` some times while another thread adds ones to the cells in turn, and expects every
// one of those to have arrived, beside the ones that each scatter says it has added.
template <class Scatter>
void expect_no_loss_beside_another_thread(const host_cells& cells, Scatter scatter) {
  std::atomic<bool> is_done{false};
  double expected = 0;
  std::thread other([&] {
    for (std::size_t i = 0; !is_done; ++i, ++expected) fa::atomic_add(&cells(i % cells.size()), 1);
  });
  double added = 0;
  for (int round = 0; round < 30; ++round) added += scatter();
  is_done = true;
  other.join();
  double total = 0;
  for (const double x : download(cells)) total += x;
  EXPECT_EQ(total, expected + added);
}

TEST(TargetPolicy, SystemScopeHoldsWhateverMethodIsAsked) {
  using Sum = fa::ScatterSum<double*, host_space, fa::policy<fa::system_scope>>;
  for (const scatter_method method : {scatter_method::plain, scatter_method::private_copies}) {
    if (method == scatter_method::plain && host_space().concurrency() > 1) continue;
    const host_cells cells("cells", 2);
    expect_no_loss_beside_another_thread(cells, [&] {
      fa::parallel_scatter(500000, add_to_each<Sum>{1, 2}, Sum(cells, {method}));
      return 500000;
    });
  }
}

TEST(TargetPolicy, SystemScopeHoldsForAReproducibleSum) {
  using Sum = fa::ScatterReproducibleSum<double*, host_space, fa::policy<fa::system_scope>>;
  const host_cells cells("cells", 8);
  const Sum sum(cells);
  expect_no_loss_beside_another_thread(cells, [&] {
    // A call may wait some milliseconds for each cell that the other thread keeps busy.
    const Kokkos::Timer timer;
    int calls = 0;
    for (; calls < 300 && timer.seconds() < 0.05; ++calls)
      fa::parallel_scatter(4, add_to_each<Sum>{1, 4}, sum);
    return 4 * calls;
  });
}

// A trap is the flag being raised, so this needs no signal.
TEST(TargetPolicy, ACellThatGetsNothingIsNotEvenCompared) {
  using Max = fa::ScatterMax<double*, host_space>;
  const host_cells cells("cells", 2);
  cells(1) = std::numeric_limits<double>::signaling_NaN();
  const Max target(cells, {scatter_method::private_copies});
  const Kokkos::RangePolicy<host_space> each_thread(0, 64);
  Kokkos::parallel_for(each_thread, [](int) { std::feclearexcept(FE_INVALID); });
  fa::parallel_scatter(1000, add_to_each<Max>{2}, target);
  int raised = 0;
  Kokkos::parallel_reduce(
      each_thread, [](int, int& count) { count += std::fetestexcept(FE_INVALID); }, raised);
  EXPECT_EQ(raised, 0);
  EXPECT_EQ(cells(0), 2);
}

}  // namespace kokkos_test
