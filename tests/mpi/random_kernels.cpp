// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// The random kernels, with their points dealt out among the ranks.

#include "kokkos/support.hpp"
#include "random/trial.hpp"

#include <floatomic/mpi.hpp>
#include <floatomic/scatter_view.hpp>

#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

namespace random_kernels {

// This rank takes every so many points. The terms span up to 90 binades.
template <class T, class... Ranks>
std::vector<T> sums_of(const trial& drawn, int first, int every, const Ranks&... ranks) {
  const Kokkos::View<T*> cells("cells", static_cast<std::size_t>(drawn.work.rows) *
                                            static_cast<std::size_t>(drawn.work.columns));
  const auto sums = fa::create_scatter_view<fa::ScatterReproducible>(cells);
  kernel<T, 1, terms::rough> points{drawn.work, drawn.first_extent, drawn.inner, drawn.outer};
  for (int step = 0; step < drawn.steps; ++step, ++points.work.seed) {
    fa::parallel_for(
        "points", drawn.work.points / every + 1,
        KOKKOS_LAMBDA(int i) { points(first + i * every, sums.access()); });
    fa::contribute(cells, sums, ranks...);
  }
  return kokkos_test::download(cells);
}

TEST(Mpi, RandomKernelsGiveTheBitsOfOneRank) {
  int rank = 0, size = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for_each_trial(0, [&](const trial& drawn) {
    const fa::mpi::ranks all(MPI_COMM_WORLD);
    EXPECT_EQ(sums_of<double>(drawn, rank, size, all), sums_of<double>(drawn, 0, 1));
    EXPECT_EQ(sums_of<float>(drawn, rank, size, all), sums_of<float>(drawn, 0, 1));
  });
}

}  // namespace random_kernels
