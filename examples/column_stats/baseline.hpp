// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "column_stats/kernels.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

// The same kernel on Kokkos' own atomics, and a clock to compare the two.
namespace column_stats {

template <class Value>
struct columns_on_kokkos : columns<Value> {
  KOKKOS_FUNCTION void include([[maybe_unused]] int row, int column, Value x) const {
    Kokkos::atomic_add(&this->sum(column), x);
    if constexpr (is_real<Value>) {
      Kokkos::atomic_fetch_min(&this->min(column), x);
      if constexpr (has_argmax<Value>()) {
        raise(&this->max(column), peak<Value>{x, row});
      } else {
        Kokkos::atomic_fetch_max(&this->max(column).value, x);
      }
    }
  }

  template <class Peak>
  static KOKKOS_FUNCTION void raise(Peak* cell, Peak x) {
#if defined(KOKKOS_ENABLE_SERIAL_ATOMICS)
    if (x > *cell) *cell = x;  // Kokkos 3.4 has no atomic max of a struct. It would be this.
#elif KOKKOS_VERSION < 30700
    floatomic::atomic_max(cell, x);
#else
    Kokkos::atomic_fetch_max(cell, x);
#endif
  }
};

template <class Value>
void scatter_on_kokkos(const entries<Value>& a, const columns<Value>& stats) {
  const columns_on_kokkos<Value> out{stats};
  Kokkos::parallel_for(
      "column_stats::baseline", a.value.size(),
      KOKKOS_LAMBDA(std::size_t i) { out.include(a.row(i), a.column(i), a.value(i)); });
}

template <class Value, class Scatter>
double seconds_of(const Scatter& run, const entries<Value>& a, const columns<Value>& out) {
  reset(out);
  Kokkos::fence();
  const Kokkos::Timer timer;
  run(a, out);
  Kokkos::fence();
  return timer.seconds();
}

struct timing {
  double on_kokkos, on_floatomic;
};

// Kokkos takes a lock for the argmax, which can make a single run long if a column is crowded.
class series {
 public:
  template <class Measure>
  void add_unless_long(const Measure& measure) {
    constexpr double enough_seconds = 1;
    if (std::accumulate(seconds_.begin(), seconds_.end(), 0.0) < enough_seconds)
      seconds_.push_back(measure());
  }

  double median() {
    std::sort(seconds_.begin(), seconds_.end());
    return seconds_[seconds_.size() / 2];
  }

 private:
  std::vector<double> seconds_;
};

// The two take turns, and each gets its median. The columns end with floatomic's result.
template <class Value>
timing race(const entries<Value>& a, const columns<Value>& out) {
  constexpr int runs = 25;  // On a GPU, floatomic tries its methods in the first dozen.
  const auto on_kokkos = [&] { return seconds_of(scatter_on_kokkos<Value>, a, out); };
  const auto on_floatomic = [&] {
    return seconds_of(scatter<Kokkos::Experimental::ScatterSum, Value>, a, out);
  };
  series kokkos, ours;
  for (int run = 0; run < runs; ++run) {
    kokkos.add_unless_long(on_kokkos);
    ours.add_unless_long(on_floatomic);
  }
  on_floatomic();
  return {kokkos.median(), ours.median()};
}

inline void print(timing seconds) {
  std::printf("scatter   %.3g ms with floatomic, %.3g ms with Kokkos::atomic_*: ",
              seconds.on_floatomic * 1e3, seconds.on_kokkos * 1e3);
  const auto [least, most] = std::minmax(seconds.on_kokkos, seconds.on_floatomic);
  if (most < 1e-5) {
    std::puts("too quick to compare");
  } else if (most < 1.05 * least) {
    std::puts("they are level");
  } else {
    std::printf("%s is %.2f times as fast\n", least < seconds.on_kokkos ? "floatomic" : "Kokkos",
                most / least);
  }
  if (!std::is_same_v<policy, floatomic::policy<>>) {
    std::puts(
        "          This Kokkos has one thread, so both use plain code. For threads or a GPU,\n"
        "          set Kokkos_ROOT to a Kokkos that has them.");
  }
}

}  // namespace column_stats
