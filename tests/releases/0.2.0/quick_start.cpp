// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cstdio>
#include <floatomic/kokkos.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  const Kokkos::View<float*> sum("sum", 8), peak("peak", 8);
  Kokkos::deep_copy(peak, floatomic::max_identity<float>());
  Kokkos::parallel_for(
      1000, KOKKOS_LAMBDA(int i) {
        const float x = -0.5F * static_cast<float>(i);
        floatomic::atomic_add(&sum(i % 8), x);   // was Kokkos::atomic_add
        floatomic::atomic_max(&peak(i % 8), x);  // exact for NaN and -0 too
      });

  float lowest_peak = 0, first_sum = 0;
  Kokkos::parallel_reduce(
      8, KOKKOS_LAMBDA(int i, float& low) { low = floatomic::minimum(low, peak(i)); },
      floatomic::Min<float>(lowest_peak));

  Kokkos::deep_copy(first_sum, Kokkos::subview(sum, 0));
  std::printf("first sum %g, lowest peak %g\n", first_sum, lowest_peak);
}
