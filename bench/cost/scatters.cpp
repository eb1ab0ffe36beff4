// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Four scatter kernels, built with Kokkos' ScatterView, by the rename, and with our launch too.

#if defined(WITH_FLOATOMIC)
#include <floatomic/scatter_view.hpp>
namespace scatter = floatomic;
#else
#include <Kokkos_ScatterView.hpp>
namespace scatter = Kokkos::Experimental;
#endif

#if defined(WITH_OUR_LAUNCH)
namespace launch = floatomic;
#else
namespace launch = Kokkos;
#endif

using indices = Kokkos::View<const int*>;
using weights = Kokkos::View<const double*>;

void histogram(Kokkos::View<double*>& bins, const indices& bin, const weights& weight) {
  auto sums = scatter::create_scatter_view(bins);
  launch::parallel_for(
      bin.size(), KOKKOS_LAMBDA(std::size_t i) { sums.access()(bin(i)) += weight(i); });
  scatter::contribute(bins, sums);
}

void forces(Kokkos::View<double* [3]>& force, const indices& other, const weights& push) {
  auto sums = scatter::create_scatter_view(force);
  launch::parallel_for(
      other.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto f = sums.access();
        for (int c = 0; c < 3; ++c) f(other(i), c) -= push(3 * i) * (c + 1);
      });
  scatter::contribute(force, sums);
}

void charge(Kokkos::View<double***>& grid, const indices& cell, const weights& weight) {
  auto sums = scatter::create_scatter_view(grid);
  launch::parallel_for(
      cell.size(), KOKKOS_LAMBDA(std::size_t p) {
        const auto rho = sums.access();
        const int i = cell(p) % 64, j = cell(p) / 64 % 64, k = cell(p) / 4096;
        for (int n = 0; n < 8; ++n) rho(i + n / 4, j + n / 2 % 2, k + n % 2) += weight(p) * n;
      });
  scatter::contribute(grid, sums);
}

void centroids(Kokkos::View<float**>& total, const indices& cluster, const weights& x) {
  auto sums = scatter::create_scatter_view(total);
  const std::size_t columns = total.extent(1);
  launch::parallel_for(
      cluster.size(), KOKKOS_LAMBDA(std::size_t i) {
        const auto sum = sums.access();
        for (std::size_t c = 0; c < columns; ++c)
          sum(cluster(i), c) += static_cast<float>(x(i * columns + c));
      });
  scatter::contribute(total, sums);
}
