// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Built with Kokkos' bounds checking. Its last update is out of range, and must stop the program.

#include "gpu_runtime.hpp"

#include <floatomic/kokkos.hpp>

#include <csignal>
#include <cstdio>
#include <cstdlib>

int main() {
#if defined(HAS_GPU_RUNTIME)
  if (!gpu::is_present()) return std::puts("Skipped: no GPU is present."), 77;
#endif
  std::signal(SIGABRT, [](int) { std::_Exit(1); });  // CTest reads no output after a signal.
  const Kokkos::ScopeGuard kokkos;
  using Sum = floatomic::ScatterSum<float**>;
  const Kokkos::View<float**> target("target", 2, 3);
  floatomic::parallel_scatter(
      4, KOKKOS_LAMBDA(int i, const Sum::accessor& out) { out(0, i) += 1; }, Sum(target));
  Kokkos::fence();
}
