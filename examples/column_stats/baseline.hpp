// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "column_stats/kernels.hpp"

#include <algorithm>
#include <array>

// The same kernel on Kokkos' own atomics, and a clock to compare the two.
namespace column_stats {

template <class Value>
struct columns_on_kokkos : columns<Value> {
  KOKKOS_FUNCTION void include([[maybe_unused]] int row, int column, Value x) const {
    Kokkos::atomic_add(&this->sum(column), x);
    if constexpr (is_real<Value>) {
      Kokkos::atomic_fetch_min(&this->min(column), x);
      // Kokkos 3.4 has no atomic max of a struct.
      if constexpr (has_argmax<Value>() && KOKKOS_VERSION >= 30700) {
        Kokkos::atomic_fetch_max(&this->max(column), peak<Value>{x, row});
      } else {
        Kokkos::atomic_fetch_max(&this->max(column).value, x);
      }
    }
  }
};

// The median of five runs. The columns hold the last run's result.
template <class Value, class Columns>
double seconds_to_scatter(const entries<Value>& a, const Columns& out) {
  std::array<double, 5> times{};
  for (double& time : times) {
    reset(out);
    Kokkos::fence();
    const Kokkos::Timer timer;
    scatter(a, out);
    Kokkos::fence();
    time = timer.seconds();
  }
  std::sort(times.begin(), times.end());
  return times[2];
}

}  // namespace column_stats
