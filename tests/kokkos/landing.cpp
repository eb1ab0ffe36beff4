// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// When an update can be seen: by its own thread, after a barrier, by a thread that polls, and on
// another instance.

#include "kokkos/support.hpp"

#include <floatomic/scatter_view.hpp>

#include <algorithm>

namespace kokkos_test {

namespace ke = Kokkos::Experimental;
using rows_view = Kokkos::View<double**>;

auto in_place(const rows_view& rows) {
  return fa::create_scatter_view<ke::ScatterSum, ke::ScatterNonDuplicated, ke::ScatterAtomic>(rows);
}

KERNEL_TEST(Landing, ATeamSeesItsUpdatesAfterABarrier) {
  constexpr int league = 50;
  const int threads = on_host ? std::min(2, space().concurrency()) : 128;
  const rows_view rows("rows", league, 3);
  const Kokkos::View<double*> seen("seen", league);
  const auto scatter = in_place(rows);
  Kokkos::parallel_for(
      teams(league, threads), KOKKOS_LAMBDA(const team& member) {
        const auto out = scatter.access();
        const int own = member.league_rank();
        for (int c = 0; c < 3; ++c) out(own, c) += 1;
        member.team_barrier();
        if (member.team_rank() == 0) seen(own) = rows(own, 0);
      });
  EXPECT_EQ(download(seen), std::vector<double>(league, threads));
}

KERNEL_TEST(Landing, AThreadsLaterStoreWins) {
  const rows_view rows("rows", 100, 3);
  const auto scatter = in_place(rows);
  Kokkos::parallel_for(
      100, KOKKOS_LAMBDA(int i) {
        const auto out = scatter.access();
        out(i, 0) += 5;
        rows(i, 0) = 0;
      });
  EXPECT_EQ(download(rows), std::vector<double>(300, 0));
}

KERNEL_TEST(Landing, AnAccessorFromOutsideTheKernelHoldsNothingBack) {
  const rows_view rows("rows", 100, 3);
  const auto scatter =
      fa::create_scatter_view<ke::ScatterSum, ke::ScatterDuplicated, ke::ScatterAtomic>(rows);
  const auto out = scatter.access();
  fa::parallel_for(300, KOKKOS_LAMBDA(int i) { out(i / 3, i % 3) += 1; });
  fa::contribute(rows, scatter);
  EXPECT_EQ(download(rows), std::vector<double>(300, 1));
}

// The second team raises the cell only once the first has read it, and so has it in its cache.
KERNEL_TEST(Landing, AFetchSeesAnotherTeamsUpdate) {
  if (space().concurrency() < 2) GTEST_SKIP() << "needs two threads";
  const Kokkos::View<double*> cells("cells", 96);
  Kokkos::parallel_for(
      teams(2, 1).set_chunk_size(1), KOKKOS_LAMBDA(const team& member) {
        double &polled = cells(0), &has_read = cells(32), &seen = cells(64);
        constexpr int patience = on_host ? 1 << 30 : 1 << 22;
        for (int i = 0; i < patience && member.league_rank() == 0 && seen == 0; ++i) {
          seen = fa::atomic_fetch_max(&polled, 0.0);
          if (i == 0) fa::atomic_store(&has_read, 1);
        }
        for (int i = 0; i < patience && member.league_rank() == 1; ++i) {
          if (fa::atomic_load(&has_read) == 1) return fa::atomic_max(&polled, 7);
        }
      });
  EXPECT_EQ(download(cells)[64], 7);
}

#if defined(KOKKOS_ENABLE_CUDA)
template <class Op>
void expect_cells_to_be_ready_on(const space& urgent) {
  constexpr int cells = 10000000;
  const Kokkos::View<double*> sums("sums", cells);
  Kokkos::fence();
  const auto scatter = fa::create_scatter_view<Op, ke::ScatterDuplicated, ke::ScatterAtomic>(sums);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(urgent, 0, 1000),
      KOKKOS_LAMBDA(int) { scatter.access()(cells - 1) += 1; });
  Kokkos::fence();
  fa::contribute(sums, scatter);
  EXPECT_EQ(download(sums).back(), 1000);
}

TEST(Landing, ANewScatterViewIsReadyOnAnyInstance) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -5), cudaSuccess);
  for (int round = 0; round < 3; ++round) {
    expect_cells_to_be_ready_on<ke::ScatterSum>(space(stream));
    expect_cells_to_be_ready_on<fa::ScatterReproducible>(space(stream));
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}
#else
TEST(Landing, ANewScatterViewIsReadyOnAnyInstance) { GTEST_SKIP() << "needs CUDA's streams"; }
#endif

}  // namespace kokkos_test
