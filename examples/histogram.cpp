// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Three ways to fill an array from many threads: atomic_view, parallel_scatter, reproducible sums.

#include <floatomic/kokkos.hpp>

#include <cstdio>

constexpr int samples = 100000, bins = 10;

KOKKOS_INLINE_FUNCTION int bin_of(int i) { return i % bins; }
KOKKOS_INLINE_FUNCTION double weight_of(int i) { return 0.25 * (i % 3); }

void with_atomic_view(const Kokkos::View<double*>& histogram) {
  const auto counts = floatomic::atomic_view(histogram);
  Kokkos::parallel_for(
      "histogram", samples, KOKKOS_LAMBDA(int i) { counts(bin_of(i)) += weight_of(i); });
}

void with_parallel_scatter(const Kokkos::View<double*>& histogram) {
  using Sum = floatomic::ScatterSum<double*>;
  floatomic::parallel_scatter(
      "histogram", samples,
      KOKKOS_LAMBDA(int i, const Sum::accessor& counts) { counts(bin_of(i)) += weight_of(i); },
      Sum(histogram));
}

void with_reproducible_scatter(const Kokkos::View<double*>& histogram) {
  using Sum = floatomic::ScatterReproducibleSum<double*>;
  floatomic::parallel_scatter(
      "histogram", samples,
      KOKKOS_LAMBDA(int i, const Sum::accessor& counts) { counts(bin_of(i)) += weight_of(i); },
      Sum(histogram));
}

void with_reproducible_kernel(const Kokkos::View<double*>& histogram) {
  using Sum = floatomic::ScatterReproducibleSum<double*>;
  const Sum sum(histogram, /*bound=*/1.0);
  sum.accumulate(Kokkos::DefaultExecutionSpace(), [](const Sum::accessor& counts) {
    Kokkos::parallel_for(
        "histogram", samples, KOKKOS_LAMBDA(int i) { counts(bin_of(i)) += weight_of(i); });
  });
}

double reproducible_total(const Kokkos::View<double*>& histogram) {
  floatomic::exact_sum<double> total;
  floatomic::parallel_reduce(
      "total", bins,
      KOKKOS_LAMBDA(int i, floatomic::exact_sum<double>& sum) { sum += histogram(i); },
      floatomic::ReproducibleSum<double>(total));
  return total.value();
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::printf("totals");
  for (const auto fill : {with_atomic_view, with_parallel_scatter, with_reproducible_scatter,
                          with_reproducible_kernel}) {
    const Kokkos::View<double*> histogram("histogram", bins);
    fill(histogram);
    std::printf(" %.2f", reproducible_total(histogram));
  }
  std::printf("\n");
}
