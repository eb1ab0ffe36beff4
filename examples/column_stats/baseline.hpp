// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "column_stats/kernels.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

// The same statistics by Kokkos alone, and a clock to compare the two.
namespace column_stats {

// Where its atomics are not plain code, Kokkos would take a lock for a double with its row. A
// second pass for the rows is far quicker.
template <class Real>
constexpr bool finds_rows_later =
    std::is_same_v<policy, floatomic::policy<>> && sizeof(peak<Real>) > 8;

template <class Real>
KOKKOS_FUNCTION void update_extremes_on_kokkos(const columns<Real>& out, [[maybe_unused]] int row,
                                               int column, Real x) {
  Kokkos::atomic_fetch_min(&out.min(column), x);
  peak<Real>& best = out.max(column);
  if constexpr (finds_rows_later<Real> || !has_argmax<Real>()) {
    Kokkos::atomic_fetch_max(&best.value, x);
  } else {
#if defined(KOKKOS_ENABLE_SERIAL_ATOMICS)
    // Kokkos 3.4 has no atomic max of a struct. It would be this.
    if (peak<Real>{x, row} > best) best = {x, row};
#elif KOKKOS_VERSION < 30700
    floatomic::atomic_max(&best, {x, row});
#else
    Kokkos::atomic_fetch_max(&best, peak<Real>{x, row});
#endif
  }
}

template <class Real>
KOKKOS_FUNCTION void update_extremes_on_kokkos(const columns<Kokkos::complex<Real>>& /*out*/,
                                               int /*row*/, int /*column*/,
                                               Kokkos::complex<Real> /*x*/) {}

// Kokkos' ScatterView is quickest if it is kept from run to run.
template <class Value, class Sums>
void scatter_on_kokkos(const entries<Value>& a, const columns<Value>& out, Sums sums) {
  Kokkos::View<Value*> sum = out.sum;
  sums.reset_except(sum);
  Kokkos::parallel_for(
      "column_stats::baseline", a.value.size(), KOKKOS_LAMBDA(std::size_t i) {
        sums.access()(a.column(i)) += a.value(i);
        update_extremes_on_kokkos(out, a.row(i), a.column(i), a.value(i));
      });
  Kokkos::Experimental::contribute(sum, sums);
  if constexpr (is_real<Value>) {
    // Where floatomic has no argmax either, neither side is timed with this pass.
    if (finds_rows_later<Value>) find_rows<true>(a, out);
  }
}

template <class Value, class Scatter>
double seconds_of(const Scatter& run, const columns<Value>& out) {
  reset(out);
  Kokkos::fence();
  const Kokkos::Timer timer;
  run();
  Kokkos::fence();
  return timer.seconds();
}

struct timing {
  double on_kokkos, on_floatomic;
};

// Kokkos' lock for a complex number can make a single run long if a column is crowded.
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
  const auto kept = Kokkos::Experimental::create_scatter_view(out.sum);
  const auto on_kokkos = [&] { return seconds_of([&] { scatter_on_kokkos(a, out, kept); }, out); };
  const auto on_floatomic = [&] {
    return seconds_of([&] { scatter<Kokkos::Experimental::ScatterSum>(a, out); }, out);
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
  std::printf("scatter   %.3g ms with floatomic, %.3g ms with Kokkos alone: ",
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
