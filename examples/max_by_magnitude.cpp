// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// An operation of your own, through atomic_fetch_update. It needs no Kokkos.

#include <floatomic/atomic.hpp>

#include <cmath>
#include <cstdio>
#include <thread>
#include <vector>

// Keeps the value that is furthest from zero, with its sign.
void atomic_max_magnitude(double* cell, double x) {
  floatomic::atomic_fetch_update(cell,
                                 [x](double old) { return std::abs(x) > std::abs(old) ? x : old; });
}

int main() {
  double pivot = 0;
  std::vector<std::thread> threads;
  for (const double scale : {1.0, -3.0, 2.0}) {
    threads.emplace_back([&pivot, scale] {
      for (int i = 0; i <= 1000; ++i) atomic_max_magnitude(&pivot, scale * i);
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::printf("pivot %g\n", pivot);
}
