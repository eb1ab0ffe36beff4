// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The atomics inside each kind of Kokkos kernel, and beside Kokkos' own.

#include "kokkos/support.hpp"

#include "harness/types.hpp"

#include <Kokkos_ScatterView.hpp>

#include <algorithm>
#include <numeric>

namespace kokkos_test {

using namespace Kokkos;  // Our names must not clash with theirs.

// Each call takes a ticket, so a lost, doubled or misplaced update shows.
struct ticket_office {
  View<float> next{"next"};
  View<int*> taken;

  explicit ticket_office(std::size_t count) : taken("taken", count) {}

  KOKKOS_FUNCTION void take() const {
    const auto ticket = static_cast<std::size_t>(fa::atomic_fetch_add(&next(), 1));
    if (ticket < taken.size()) taken(ticket) += 1;
  }

  void expect_each_taken_once() const {
    EXPECT_EQ(download(next)[0], static_cast<float>(taken.size()));
    EXPECT_EQ(download(taken), std::vector<int>(taken.size(), 1));
  }
};

KERNEL_TEST(Shapes, RangeWithLoopsOfUnequalLength) {
  const ticket_office office(1001 * 3);
  parallel_for(
      1001, KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < i % 7; ++k) office.take();
      });
  office.expect_each_taken_once();
}

KERNEL_TEST(Shapes, MDRange) {
  const ticket_office office(13 * 11 * 7);
  parallel_for(
      MDRangePolicy<Rank<3>>({0, 0, 0}, {13, 11, 7}, {5, 3, 3}),
      KOKKOS_LAMBDA(int, int, int) { office.take(); });
  office.expect_each_taken_once();
}

KERNEL_TEST(Shapes, TeamsAndVectorLanes) {
  const ticket_office office(9 * 21 * (11 + 1));
  parallel_for(
      teams(9, AUTO, on_host ? 1 : 8), KOKKOS_LAMBDA(const team& member) {
        parallel_for(TeamThreadRange(member, 21), [&](int) {
          parallel_for(ThreadVectorRange(member, 11), [&](int) { office.take(); });
          single(PerThread(member), [&] { office.take(); });
        });
      });
  office.expect_each_taken_once();
}

KERNEL_TEST(Shapes, BranchInsideAReduction) {
  const View<types::pair> cell("cell");
  double total = 0;
  parallel_reduce(
      1000,
      KOKKOS_LAMBDA(int i, double& sum) {
        if (i % 3 == 0) fa::atomic_add(&cell(), {1, 2});
        sum += i;
      },
      fa::Sum<double>(total));
  EXPECT_EQ(download(cell)[0].x, 334);
  EXPECT_EQ(download(cell)[0].y, 668);
  EXPECT_EQ(total, 499500);
}

KERNEL_TEST(Shapes, EachThreadAddsToItsOwnStackVariable) {
  const View<float*> out("out", 256);
  parallel_for(
      256, KOKKOS_LAMBDA(int i) {
        volatile float own = 0;
        fa::atomic_add(&own, static_cast<float>(i));
        out(i) = own;
      });
  std::vector<float> expected(256);
  std::iota(expected.begin(), expected.end(), 0.0F);
  EXPECT_EQ(download(out), expected);
}

KERNEL_TEST(BesideKokkos, BothLibrariesUpdateOneCell) {
  constexpr int count = 1 << 18;
  const View<double*> cells("cells", 2), tickets("tickets", count);
  parallel_for(
      count, KOKKOS_LAMBDA(int i) {
        const double x = i;
        if (i % 5 < 2) {
          tickets(i) = Kokkos::atomic_fetch_add(&cells(0), 1.0);
          Kokkos::atomic_fetch_max(&cells(1), x);
        } else {
          tickets(i) = fa::atomic_fetch_add(&cells(0), 1);
          fa::atomic_max(&cells(1), x);
        }
      });
  EXPECT_EQ(download(cells), (std::vector<double>{count, count - 1}));
  std::vector<double> sorted = download(tickets), expected(count);
  std::sort(sorted.begin(), sorted.end());
  std::iota(expected.begin(), expected.end(), 0.0);
  EXPECT_TRUE(same_bits(sorted, expected));
}

#if KOKKOS_VERSION >= 40000
// ScatterView calls atomic_min unqualified, which must not find ours.
KERNEL_TEST(BesideKokkos, ScatterViewTakesOurTypes) {
  using best = fa::indexed<float, int>;
  const View<best*> cells("cells", 2);
  deep_copy(cells, fa::min_identity<best>());
  Experimental::ScatterView<best*, space::array_layout, space::device_type,
                            Experimental::ScatterMin, Experimental::ScatterNonDuplicated,
                            Experimental::ScatterAtomic>
      scatter(cells);
  parallel_for(
      100, KOKKOS_LAMBDA(int i) {
        scatter.access()(i % 2).update(best{static_cast<float>(-(i / 10)), i});
      });
  EXPECT_EQ(download(cells), (std::vector<best>{{-9, 90}, {-9, 91}}));
}
#else
TEST(BesideKokkos, ScatterViewTakesOurTypes) {
  GTEST_SKIP() << "this ScatterView orders only numbers";
}
#endif

}  // namespace kokkos_test
