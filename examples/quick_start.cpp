// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <floatomic/kokkos.hpp>
#include <floatomic/scatter_view.hpp>

#include <cstdio>

KOKKOS_INLINE_FUNCTION float value_of(int i) { return -0.5F * static_cast<float>(i); }

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<float*> sum("sum", 8), peak("peak", 8);

  auto sums = floatomic::create_scatter_view(sum);  // was Kokkos::Experimental::
  const auto kernel = KOKKOS_LAMBDA(int i) { sums.access()(i % 8) += value_of(i); };
  floatomic::parallel_for("deposit", 1000, kernel);  // was Kokkos::
  floatomic::contribute(sum, sums);                  // was Kokkos::Experimental::

  Kokkos::deep_copy(peak, floatomic::max_identity<float>());
  Kokkos::parallel_for(
      1000, KOKKOS_LAMBDA(int i) {
        floatomic::atomic_max(&peak(i % 8), value_of(i));  // was Kokkos::
      });

  float lowest_peak = 0, first_sum = 0;
  Kokkos::parallel_reduce(
      8, KOKKOS_LAMBDA(int i, float& low) { low = floatomic::minimum(low, peak(i)); },
      floatomic::Min<float>(lowest_peak));

  Kokkos::deep_copy(first_sum, Kokkos::subview(sum, 0));
  std::printf("first sum %g, lowest peak %g\n", first_sum, lowest_peak);
}
